"""How a directory is stored.

A key is filed three times: in a small cell of a grid, in a large one, and worldwide. The last two are split
into tiers by weight. A search reads a bounded run of keys from each, so a larger map takes no longer.
"""

from __future__ import annotations

import math

from rendezvous.geo import Point

# Of all that goes into a directory. One of any other version is built again.
DIRECTORY_VERSION = 3
TABLES = """
CREATE TABLE kinds (id INTEGER PRIMARY KEY, json TEXT);
CREATE TABLE entries (id INTEGER PRIMARY KEY, osm_id TEXT, place INTEGER, json TEXT);
CREATE TABLE keys (
    shelf INTEGER, key TEXT, id INTEGER, kind INTEGER, weight INTEGER, is_whole INTEGER, lat INTEGER,
    lon INTEGER, PRIMARY KEY (shelf, key, id)
) WITHOUT ROWID;
CREATE TABLE spots (
    band INTEGER, lon INTEGER, id INTEGER, lat INTEGER, kind INTEGER, PRIMARY KEY (band, lon, id)
) WITHOUT ROWID;
"""
# Positions are whole numbers of about a metre, and weights are hundredths.
STEPS_PER_DEGREE, WEIGHT_STEPS = 100_000, 100
BAND_STEPS = 200
SMALL_CELL_DEG, LARGE_CELL_DEG = 0.025, 0.4
TIERS, TIER_WEIGHT = 6, 40


def _cell(lat: float, lon: float, size_deg: float) -> int:
    columns = round(360 / size_deg)
    return 1 + math.floor((lat + 91) / size_deg) * columns + math.floor(lon / size_deg) % columns


def small_shelf(lat: float, lon: float) -> int:
    return -_cell(lat, lon, SMALL_CELL_DEG)


def large_shelf(lat: float, lon: float) -> int:
    """That of the lowest tier. The worldwide one is 0."""
    return TIERS * _cell(lat, lon, LARGE_CELL_DEG)


def shelves_around(point: Point) -> tuple[list[int], list[int]]:
    """The shelves of the four small cells nearest a point, and those of the four large ones."""
    corners = [(north, east) for north in (-0.5, 0.5) for east in (-0.5, 0.5)]
    lat, lon = point
    small = [small_shelf(lat + y * SMALL_CELL_DEG, lon + x * SMALL_CELL_DEG) for y, x in corners]
    large = [large_shelf(lat + y * LARGE_CELL_DEG, lon + x * LARGE_CELL_DEG) for y, x in corners]
    return small, [shelf + tier for shelf in large for tier in range(TIERS)]
