"""Write the stored tables a batch at a time, and list each place and way under the tiles that it touches."""

from __future__ import annotations

import json
import sqlite3
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import compress, islice
from typing import NamedTuple

import numpy as np
import shapely

from rendezvous.geo import Array, Bounds
from rendezvous.maps.outlines import box_outline, tile_outline, unbroken
from rendezvous.maps.tiles import tile_ranges, tiles_at, tiles_in

# Seas, national parks and the like are no landmarks, and would fill thousands of tiles.
LARGEST_PLACE_DEG = 1.0
# About 2 m.
BOUNDARY_TOLERANCE_DEG = 2e-5
BATCH = 2000

_to_json = json.JSONEncoder(separators=(",", ":"), check_circular=False).encode


class MapRow(NamedTuple):
    """A row of one of the stored tables. Geometry stays WKB: shapely is quick only on whole arrays."""

    osm_id: str | None
    tags: dict[str, str]
    wkb: bytes
    table: str = "places"
    nodes: bytes | None = None
    """Of a way."""


def write_rows(
    db: sqlite3.Connection, rows: Iterable[MapRow], bounds: Bounds | None, too_large: list[MapRow]
) -> Iterator[Counter[str]]:
    """Write the rows that touch `bounds`. After each batch, yield how many places and ways it added.

    Places that are left out for their size are added to `too_large`.
    """
    remaining = iter(rows)
    while batch := list(islice(remaining, BATCH)):
        _write_boundaries(db, [row for row in batch if row.table == "boundaries"], bounds)
        yield Counter(
            places=_write(db, "places", [row for row in batch if row.table == "places"], bounds, too_large),
            ways=_write(db, "ways", [row for row in batch if row.table == "ways"], bounds, []),
        )


def span_deg(shapes: Array) -> Array:
    """The longer side of each shape's box."""
    west, south, east, north = shapely.bounds(shapes).T
    return np.asarray(np.maximum(east - west, north - south))


def _write_boundaries(db: sqlite3.Connection, rows: Sequence[MapRow], bounds: Bounds | None) -> None:
    for row in rows:
        shape = shapely.from_wkb(row.wkb)
        if shape.geom_type != "Point":
            # Part by part, since a country may have land on every side of the globe.
            parts = unbroken(shapely.get_parts(shape))
            shape = shapely.multipolygons(shapely.simplify(parts, BOUNDARY_TOLERANCE_DEG))
        if bounds is None or box_outline(bounds).intersects(shape):
            db.execute(
                "INSERT INTO boundaries VALUES (NULL, ?, ?, ?)", [row.osm_id, _to_json(row.tags), shape.wkb]
            )


def _write(
    db: sqlite3.Connection, table: str, rows: Sequence[MapRow], bounds: Bounds | None, too_large: list[MapRow]
) -> int:
    wkb = np.array([row.wkb for row in rows], dtype=object)
    shapes = unbroken(shapely.from_wkb(wkb))
    changed = shapely.bounds(shapes)[:, 2] > 180
    wkb[changed] = shapely.to_wkb(shapes[changed])
    too_large += [
        rows[at]._replace(wkb=wkb[at]) for at in np.flatnonzero(span_deg(shapes) > LARGEST_PLACE_DEG).tolist()
    ]

    (last_id,) = db.execute(f"SELECT coalesce(max(id), 0) FROM {table}").fetchone()
    records, by_tile = [], []
    for row, geometry, tiles in zip(rows, wkb, _tiles_of(shapes, bounds), strict=True):
        if tiles:
            last_id += 1
            record = last_id, row.osm_id, _to_json(row.tags), geometry
            records.append(record if row.nodes is None else (*record, row.nodes))
            by_tile += [(tile, last_id) for tile in tiles]
    if records:
        db.executemany(f"INSERT INTO {table} VALUES ({', '.join('?' * len(records[0]))})", records)
        db.executemany(f"INSERT INTO {table}_by_tile VALUES (?, ?)", by_tile)
    return len(records)


def _tiles_of(shapes: Array, bounds: Bounds | None) -> list[list[int]]:
    """The tiles that each shape touches; none if it is left out."""
    boxes = shapely.bounds(shapes)
    west, south, east, north = boxes.T
    is_kept = span_deg(shapes) <= LARGEST_PLACE_DEG
    if bounds is not None:
        is_kept &= shapely.intersects(box_outline(bounds), shapes)
    first, last = tiles_at(south, west), tiles_at(north, east)
    found = [[tile] if keep else [] for tile, keep in zip(first.tolist(), is_kept.tolist(), strict=True)]
    for index in np.flatnonzero(is_kept & (first != last)):
        tiles = tiles_in(Bounds(*boxes[index].tolist()))
        if bounds is not None:
            runs = tile_ranges(bounds)
            tiles = [tile for tile in tiles if any(tile in run for run in runs)]
        touches = shapely.intersects([tile_outline(tile) for tile in tiles], shapes[index])
        found[index] = list(compress(tiles, touches))
    return found
