"""Where a map file has anything to show: its outline, its liveliest spot, and the tiles of a view."""

from __future__ import annotations

from functools import cached_property
from typing import Any

import numpy as np
import shapely

from rendezvous._kernels import Nearest
from rendezvous.geo import Plane, Point
from rendezvous.maps.mapfile import MapFile
from rendezvous.maps.tile_index import PLACE, STREET
from rendezvous.maps.tiles import tile_bounds
from rendezvous.server.drawing import as_geojson, drawn_box

# A view of up to this many tiles is drawn in full, and up to the second number in outline.
MOST_FULL_TILES = 12
MOST_OUTLINE_TILES = 150
# A map with more tiles than that is outlined on a grid this many cells across.
OUTLINE_CELLS = 96
SAMPLED_TILES = 48
BUSY_RADIUS_M = 300


class Coverage:
    def __init__(self, map_file: MapFile) -> None:
        self._map = map_file
        self._tiles = np.array(map_file.tiles())
        self._boxes = np.array([tile_bounds(tile) for tile in self._tiles.tolist()])

    def __contains__(self, tile: int) -> bool:
        return tile in self._tiles

    def tiles_to_draw(self, west: float, south: float, east: float, north: float) -> list[str]:
        """The paths of the drawings for a view, or none if it is too wide. Longitudes may run past 180."""
        wests, souths, easts, norths = self._boxes.T
        with np.errstate(invalid="ignore"):
            across = (easts - west) % 360 <= east - west + (easts - wests)
        tiles = self._tiles[across & (souths <= north) & (norths >= south)]
        if len(tiles) > MOST_OUTLINE_TILES:
            return []
        return [f"{'full' if len(tiles) <= MOST_FULL_TILES else 'outline'}/{tile}" for tile in tiles]

    @cached_property
    def summary(self) -> dict[str, Any]:
        """What the page needs to open this map."""
        info = self._map.info
        return {
            "attribution": info.attribution,
            "bounds": list(info.bounds),
            "centre": self.busiest_point._asdict(),
            "outline": as_geojson(self._outline()),
        }

    @cached_property
    def busiest_point(self) -> Point:
        """Where places are thickest, judged from an even sample of the tiles."""
        sample = self._tiles[:: -(-len(self._tiles) // SAMPLED_TILES)].tolist()
        tiles = (self._map.tile_index(tile).sites for tile in sample)
        standing = (sites[sites["is_home"] & (sites["kind"] != STREET)] for sites in tiles)
        sites = max(standing, key=lambda sites: (np.sum(sites["kind"] == PLACE), len(sites)))
        if not len(sites):
            return self._map.info.bounds.centre
        if np.any(sites["kind"] == PLACE):
            sites = sites[sites["kind"] == PLACE]
        plane = Plane(Point(sites["lat"][0], sites["lon"][0]))
        at = plane.project(sites["lat"], sites["lon"])
        probes = at[:: len(at) // 200 + 1]
        tree = Nearest(at)
        crowds = (tree.inside(probe, BUSY_RADIUS_M) for probe in probes)
        return plane.point(at[max(crowds, key=len)].mean())

    def _outline(self) -> shapely.Geometry:
        if len(self._tiles) <= MOST_OUTLINE_TILES:
            return shapely.union_all([drawn_box(self._map, tile) for tile in self._tiles.tolist()])
        bounds = self._map.info.bounds
        cell_deg = max(bounds.width_deg, bounds.north - bounds.south) / OUTLINE_CELLS
        cells = np.hstack([np.floor(self._boxes[:, :2] / cell_deg), np.ceil(self._boxes[:, 2:] / cell_deg)])
        return shapely.union_all(shapely.box(*(np.unique(cells, axis=0) * cell_deg).T))
