"""Shapes in (lon, lat) that can be compared on both sides of the antimeridian."""

from __future__ import annotations

from functools import lru_cache

import numpy as np
import shapely

from rendezvous.geo import Array, Bounds
from rendezvous.maps.tiles import tile_bounds


def unbroken(shapes: Array) -> Array:
    """The shapes, with longitudes running on past 180 in those that cross the antimeridian."""
    west, _, east, _ = shapely.bounds(shapes).T
    crosses = east - west > 180
    if crosses.any():
        shapes = shapes.copy()
        shapes[crosses] = shapely.transform(
            shapes[crosses], lambda xy: np.column_stack([xy[:, 0] % 360, xy[:, 1]])
        )
    return shapes


def box_outline(bounds: Bounds) -> shapely.Geometry:
    """A box, and the same box a turn of the globe either way."""
    west = bounds.west + np.array([-360, 0, 360])
    outline = shapely.union_all(shapely.box(west, bounds.south, west + bounds.width_deg, bounds.north))
    shapely.prepare(outline)
    return outline


@lru_cache(maxsize=4096)
def tile_outline(tile: int) -> shapely.Geometry:
    """A millimetre wider than the tile, so that rounding loses nothing on its edge."""
    return box_outline(tile_bounds(tile).padded(0.001))
