"""Write places and ways into a map file, a batch at a time, and list each under the tiles that it touches."""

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
BATCH = 2000

_to_json = json.JSONEncoder(separators=(",", ":"), check_circular=False).encode


class MapRow(NamedTuple):
    """A place, or a way if it has `nodes`. Geometry stays WKB: shapely is quick only on whole arrays."""

    osm_id: str | None
    tags: dict[str, str]
    wkb: bytes
    nodes: bytes | None = None


def write_rows(
    db: sqlite3.Connection, rows: Iterable[MapRow], bounds: Bounds | None
) -> Iterator[Counter[str]]:
    """Write the rows that touch `bounds`. After each batch, yield how many it added to each table."""
    remaining = iter(rows)
    while batch := list(islice(remaining, BATCH)):
        yield Counter(
            places=_write(db, "places", [row for row in batch if row.nodes is None], bounds),
            ways=_write(db, "ways", [row for row in batch if row.nodes is not None], bounds),
        )


def _write(db: sqlite3.Connection, table: str, rows: Sequence[MapRow], bounds: Bounds | None) -> int:
    wkb = np.array([row.wkb for row in rows], dtype=object)
    shapes = unbroken(shapely.from_wkb(wkb))
    changed = shapely.bounds(shapes)[:, 2] > 180
    wkb[changed] = shapely.to_wkb(shapes[changed])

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
    is_kept = np.maximum(east - west, north - south) <= LARGEST_PLACE_DEG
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
