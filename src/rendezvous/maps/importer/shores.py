"""The shores of lakes that are too large to be places, cut into stretches as a coastline is."""

from __future__ import annotations

from collections.abc import Iterable, Iterator

import numpy as np
import shapely

from rendezvous.maps.importer.rows import MapRow
from rendezvous.maps.tiles import TILE_DEG, tiles_at

STEP_DEG = 0.002
# A stretch is kept if a tile with anything else in it lies about this near.
REACH_DEG = TILE_DEG / 4


def shores(waters: Iterable[MapRow], tiles: list[int]) -> Iterator[MapRow]:
    """The stretches of shore beside the given tiles. The rest would spread a town's map around the lake."""
    for water in waters:
        shape = shapely.from_wkb(water.wkb)
        if shapely.get_dimensions(shape) == 2:
            shape = shapely.orient_polygons(shape, exterior_cw=True).boundary
        for line in shapely.get_parts(shapely.segmentize(shape, STEP_DEG)):
            points = shapely.get_coordinates(line)
            lon, lat = ((points[1:] + points[:-1]) / 2).T
            is_near = np.zeros(len(lat), dtype=bool)
            for north in (-REACH_DEG, REACH_DEG):
                for east in (-REACH_DEG, REACH_DEG):
                    is_near |= np.isin(tiles_at(lat + north, lon + east / np.cos(np.radians(lat))), tiles)
            tile = np.where(is_near, tiles_at(lat, lon), -1)
            firsts = np.flatnonzero(np.diff(tile, prepend=-2))
            for first, stop in zip(firsts, [*firsts[1:], len(tile)], strict=True):
                if tile[first] >= 0:
                    yield water._replace(wkb=shapely.LineString(points[first : stop + 1]).wkb)
