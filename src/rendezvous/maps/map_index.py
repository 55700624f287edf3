"""Derive a map's whole index from its stored places, ways and boundaries, one tile at a time.

Any change to what comes out needs a new `INDEX_VERSION`.
"""

from __future__ import annotations

import json
import sqlite3
from collections import Counter
from collections.abc import Callable, Collection, Mapping, Sequence
from itertools import compress
from typing import Any

import numpy as np
import shapely

from rendezvous.geo import Array, Bounds, Point, wrap_lon
from rendezvous.maps.address_tags import house_numbers, is_interpolated, street_of
from rendezvous.maps.boundary_index import BoundaryIndexer
from rendezvous.maps.indexing import HALO_M, Places, index_tile
from rendezvous.maps.lifecycle import standing
from rendezvous.maps.outlines import box_outline, unbroken
from rendezvous.maps.records import MapPlace
from rendezvous.maps.roles import Role, role_of
from rendezvous.maps.schema import INDEX_TABLES, INDEX_VERSION, STORED_TILES, select_in
from rendezvous.maps.splicing import spliced
from rendezvous.maps.team_names import TeamChanges
from rendezvous.maps.tile_index import INTERSECTION, STREET, TileIndex
from rendezvous.maps.tiles import tile_bounds
from rendezvous.maps.words import index_entries
from rendezvous.progress import Progress

Read = Callable[[str, Sequence[Any]], list[Any]]
"""Gives the rows of a query, with its parameters, on the stored tables."""


def write_index(
    read: Read, db: sqlite3.Connection, info: Mapping[str, Any], progress: Progress | None
) -> None:
    """Make the index tables in `db`. `info` is stored too, with the extent and the counts that are found."""
    report = progress or (lambda *_: None)
    for table, columns in INDEX_TABLES.items():
        db.execute(f"CREATE TABLE {table} {columns}")
    tiles = [tile for (tile,) in read(STORED_TILES, [])]
    counts: Counter[str] = Counter()
    streets: set[int] = set()
    corners = []
    indexer, areas = BoundaryIndexer(), dict[object, MapPlace]()
    left_out: set[int] = set()
    for done, tile in enumerate(tiles):
        report("Indexing", done, len(tiles))
        places = _places_in(read, tile, left_out)
        index, blocks = _whole_index(read, tile, places)
        _write_tile(db, tile, index, blocks.wkb)
        indexer.add_tile(tile, index)
        areas |= {
            row[1] or row[0]: MapPlace(*row[1:]) for row in zip(*places, strict=True) if "place" in row[2]
        }

        streets.update(index.sites["id"][index.sites["kind"] == STREET].tolist())
        counts.update(_counts(index), blocks=len(blocks.geoms))
        corners += _corners(index)
    counts["streets"] = len(streets)
    counts["places"] = read("SELECT count(*) FROM places", [])[0][0] - len(left_out)
    areas |= {boundary.osm_id: boundary for boundary in _boundaries(read)}
    counts["named_areas"] = indexer.write(db, areas.values())
    found = {
        "index_version": INDEX_VERSION,
        "bounds": _extent(np.array(corners or [tile_bounds(tile).centre for tile in tiles])),
        "counts": {**info["counts"], **counts},
    }
    db.execute("INSERT INTO info VALUES (?)", [json.dumps({**info, **found})])
    db.commit()
    report("Indexing", len(tiles), len(tiles))


def update_index(db: sqlite3.Connection, changes: TeamChanges, progress: Progress | None) -> None:
    """Bring the index up to date with changes that bear on no town or district."""

    def read(sql: str, values: Sequence[Any]) -> list[Any]:
        return db.execute(sql, values).fetchall()

    report = progress or (lambda *_: None)
    info = json.loads(read("SELECT json FROM info", [])[0][0])
    counts, box = Counter(info["counts"]), Bounds(*info["bounds"])
    beyond = []
    tiles = sorted(changes.tiles)
    db.execute("DELETE FROM words WHERE tile IN (SELECT value FROM json_each(?))", [json.dumps(tiles)])
    for done, tile in enumerate(tiles):
        report("Indexing", done, len(tiles))
        index = None
        for wkb, data in read("DELETE FROM tiles WHERE tile = ? RETURNING blocks, data", [tile]):  # noqa: B007
            index = TileIndex.from_bytes(data)
            counts.subtract(_counts(index))
        if any(
            read(f"SELECT 1 FROM {table}_by_tile WHERE tile = ? LIMIT 1", [tile])
            for table in ("places", "ways")
        ):
            if index and tile not in changes.street_tiles:
                index = spliced(index, _index_of_few(read, tile, changes.places), changes.places)
            else:
                index, blocks = _whole_index(read, tile, _places_in(read, tile, set()))
                wkb = blocks.wkb
            _write_tile(db, tile, index, wkb)
            counts.update(_counts(index))
            beyond += [corner for corner in _corners(index) if not box.contains(Point(*corner))]
    if beyond:
        box = _extent(np.array([(box.south, box.west), box.centre, (box.north, box.east), *beyond]))
    db.execute("UPDATE info SET json = ?", [json.dumps(info | {"counts": counts, "bounds": box})])


def _whole_index(read: Read, tile: int, places: Places) -> tuple[TileIndex, shapely.GeometryCollection]:
    """The tile's index and its blocks."""
    index, blocks = index_tile(tile, places, *_ways_in(read, tile_bounds(tile).padded(HALO_M)))
    return index, shapely.GeometryCollection(list(unbroken(blocks)))


def _index_of_few(read: Read, tile: int, ids: Collection[int]) -> TileIndex:
    """An index that is good only for these places: it sees as far around them as a tile's does beyond it."""
    places = _places_in(read, tile, set(), only=ids)
    halo = tile_bounds(tile).padded(HALO_M)
    ways, lines = _ways_in(read, halo, near=places.shapes)
    return index_tile(tile, places, ways, lines)[0]


def _counts(index: TileIndex) -> dict[str, int]:
    return {
        "intersections": int(np.sum(index.sites["kind"] == INTERSECTION)),
        "addresses": len({address[0] for address in index.addresses}),
        "sites": len(index.sites),
    }


def _corners(index: TileIndex) -> list[tuple[float, float]]:
    here = index.sites[(index.sites["kind"] != STREET) & index.sites["is_home"]]
    return [(end(here["lat"]), end(here["lon"])) for end in (np.min, np.max)] if len(here) else []


def _write_tile(db: sqlite3.Connection, tile: int, index: TileIndex, blocks: bytes) -> None:
    db.execute("INSERT INTO tiles VALUES (?, ?, ?, ?)", [tile, len(index.sites), blocks, index.to_bytes()])
    present = set(index.edges["site"].tolist())
    words = {word for row, name, _ in index.names if row in present for word in index_entries(name)}
    db.executemany("INSERT INTO words VALUES (?, ?)", [(word, tile) for word in sorted(words)])


def _boundaries(read: Read) -> list[MapPlace]:
    if not read("SELECT 1 FROM sqlite_master WHERE name = 'boundaries'", []):
        return []
    rows = read("SELECT osm_id, tags, wkb FROM boundaries ORDER BY id", [])
    return [MapPlace(osm_id, json.loads(tags), shapely.from_wkb(wkb)) for osm_id, tags, wkb in rows]


def _places_in(read: Read, tile: int, left_out: set[int], *, only: Collection[int] | None = None) -> Places:
    """A tile's places as they stand. The ids of those that are gone or redundant are added to `left_out`."""
    sql = "SELECT id, osm_id, tags, wkb FROM places_by_tile JOIN places USING (id) WHERE tile = ?"
    sql += "" if only is None else f" AND id IN ({','.join(map(str, only))})"
    ids, osm_ids, texts, wkb = np.array(read(sql, [tile]), dtype=object).reshape(-1, 4).T
    tags = [standing(stored) or {} for stored in json.loads(f"[{','.join(texts)}]")]
    is_kept = np.array([bool(own) for own in tags], dtype=bool)
    if made := [at for at, own in enumerate(tags) if is_interpolated(own)]:
        mapped = {address for own in tags if not is_interpolated(own) for address in _addresses(own)}
        is_kept[made] = [mapped.isdisjoint(_addresses(tags[at])) for at in made]
    left_out.update(ids[~is_kept].tolist())
    return Places(
        ids[is_kept], osm_ids[is_kept], list(compress(tags, is_kept)), shapely.from_wkb(wkb[is_kept])
    )


def _addresses(tags: dict[str, str]) -> list[tuple[str, str]]:
    return [(number, street_of(tags)) for number in house_numbers(tags)]


def _ways_in(read: Read, bounds: Bounds, *, near: Array | None = None) -> tuple[list[Role], Array]:
    """The role and line of each way that has a role, touches a box, and is within a halo of any `near`."""
    rows = read(f"SELECT tags, wkb FROM ({select_in('ways', bounds)}) ORDER BY id", [])
    lines = shapely.from_wkb(np.array([wkb for _, wkb in rows], dtype=object))
    touches = shapely.intersects(box_outline(bounds), lines)
    if near is not None:
        boxes = (box_outline(Bounds(*shape.bounds).padded(HALO_M)) for shape in near)
        touches &= np.any([shapely.intersects(box, lines) for box in boxes], axis=0)
    roles = {at: role for at in np.flatnonzero(touches).tolist() if (role := role_of(rows[at][0]))}
    return list(roles.values()), lines[list(roles)]


def _extent(points: Array) -> Bounds:
    """The smallest box around rows of (lat, lon), which leaves out the widest gap in longitude."""
    lons = np.sort(points[:, 1])
    gap = int(np.argmax(np.diff(lons, append=lons[0] + 360)))
    west, east = np.round(wrap_lon([lons[(gap + 1) % len(lons)], lons[gap]]), 7).tolist()
    return Bounds(west, float(points[:, 0].min()), east, float(points[:, 0].max()))
