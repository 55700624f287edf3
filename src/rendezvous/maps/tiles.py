"""The worldwide grid of tiles, about 2.2 km square, by which a map file is stored and read."""

from __future__ import annotations

import math

import numpy as np

from rendezvous.geo import Array, Bounds, Point, wrap_lon

TILE_DEG = 0.02
_ROWS = round(180 / TILE_DEG)
# A tile's number is its row times this, plus its column.
_ROW_STRIDE = 100_000
# Added to a coordinate, so that one on the edge of a tile falls north or east of it however it was rounded.
_NUDGE_DEG = 1e-9


def _row(lat: float) -> int:
    return min(int((lat + 90 + _NUDGE_DEG) / TILE_DEG), _ROWS - 1)


def _column_count(row: int) -> int:
    """Rows nearer the poles have fewer tiles, so that tiles stay square."""
    return max(1, round(360 / TILE_DEG * math.cos(math.radians((row + 0.5) * TILE_DEG - 90))))


def _column_counts(rows: Array) -> Array:
    distinct, which = np.unique(rows, return_inverse=True)
    return np.asarray(np.array([_column_count(row) for row in distinct.tolist()], np.int64)[which])


def tile_at(point: Point) -> int:
    row = _row(point.lat)
    return row * _ROW_STRIDE + int((point.lon + 180 + _NUDGE_DEG) % 360 / 360 * _column_count(row))


def tiles_at(lat: Array, lon: Array) -> Array:
    """`tile_at` for many points."""
    row = np.minimum(((lat + 90 + _NUDGE_DEG) / TILE_DEG).astype(np.int64), _ROWS - 1)
    count = _column_counts(row)
    return np.asarray(row * _ROW_STRIDE + ((lon + 180 + _NUDGE_DEG) % 360 / 360 * count).astype(np.int64))


def tile_bounds(tile: int) -> Bounds:
    row, column = divmod(tile, _ROW_STRIDE)
    width = 360 / _column_count(row)
    return Bounds(
        column * width - 180, row * TILE_DEG - 90, (column + 1) * width - 180, (row + 1) * TILE_DEG - 90
    )


def only_tile(tile: int) -> Bounds:
    """A box that this tile alone covers."""
    return Bounds.around(tile_bounds(tile).centre, 1)


def in_tile(tile: int, lat: Array, lon: Array) -> Array:
    """Which of the points lie in the tile."""
    box = tile_bounds(tile)
    lat, lon = lat + _NUDGE_DEG, wrap_lon(lon + _NUDGE_DEG)
    inside: Array = (lat >= box.south) & (lat < box.north) & (lon >= box.west) & (lon < box.east)
    return inside


def tile_ranges(bounds: Bounds) -> list[range]:
    """The runs of tile numbers that cover a box."""
    runs = []
    for row in range(_row(bounds.south), _row(bounds.north) + 1):
        count, base = _column_count(row), row * _ROW_STRIDE
        from_west_deg = bounds.west + 180 + _NUDGE_DEG
        first = int(from_west_deg / 360 * count)
        stop = min(int((from_west_deg + bounds.width_deg) / 360 * count) + 1, first + count)
        runs.append(range(base + first, base + min(stop, count)))
        if stop > count:
            runs.append(range(base, base + stop - count))
    return runs


def tiles_in(bounds: Bounds) -> list[int]:
    return [tile for run in tile_ranges(bounds) for tile in run]


def neighbours(tiles: Array) -> Array:
    """For each tile, a row of nine: itself and those around it, which hold all within 1 km of it."""
    steps = np.array([-1, 0, 1])
    row, column = np.divmod(tiles[:, None, None], _ROW_STRIDE)
    rows = np.clip(row + steps[:, None], 0, _ROWS - 1)
    counts = _column_counts(rows)
    level = ((column + 0.5) / counts[:, [1]] * counts).astype(np.int64)
    return np.asarray(rows * _ROW_STRIDE + (level + steps) % counts).reshape(-1, 9)
