"""The tables of a map file, and the three versions that it carries."""

from __future__ import annotations

import json

from rendezvous.geo import Bounds
from rendezvous.maps.tiles import tile_ranges

APPLICATION_ID = int.from_bytes(b"RVMP")
# Of the stored tables. A file of a later format is refused.
FORMAT_VERSION = 2
# Of all that is derived from the stored tables. An index of any other version is rebuilt from them.
INDEX_VERSION = 3
# Of what is taken from an OSM file. Only a new build from that file adds what an earlier importer left out.
IMPORTER_VERSION = 2
ADDED_BY_IMPORTER = {
    2: (
        "town and postcode boundaries",
        "interpolated addresses and those of street relations",
        "reserves, squares and large lakes that were left out",
        "motorway exits",
    ),
}

# These keep every OSM tag, so the index can be worked out again from the file alone.
# Format 1 has no `boundaries`.
STORED_TABLES = f"""
PRAGMA application_id = {APPLICATION_ID};
PRAGMA user_version = {FORMAT_VERSION};
CREATE TABLE IF NOT EXISTS places (
    id INTEGER PRIMARY KEY, osm_id TEXT, tags TEXT NOT NULL, wkb BLOB NOT NULL
);
CREATE TABLE IF NOT EXISTS ways (
    id INTEGER PRIMARY KEY, osm_id TEXT, tags TEXT NOT NULL, wkb BLOB NOT NULL, nodes BLOB
);
CREATE TABLE IF NOT EXISTS boundaries (
    id INTEGER PRIMARY KEY, osm_id TEXT, tags TEXT NOT NULL, wkb BLOB NOT NULL
);
CREATE TABLE IF NOT EXISTS places_by_tile (tile INTEGER, id INTEGER, PRIMARY KEY (tile, id)) WITHOUT ROWID;
CREATE TABLE IF NOT EXISTS ways_by_tile (tile INTEGER, id INTEGER, PRIMARY KEY (tile, id)) WITHOUT ROWID;
"""
INDEX_TABLES = {
    "info": "(json TEXT NOT NULL)",
    "tiles": "(tile INTEGER PRIMARY KEY, sites INTEGER NOT NULL, blocks BLOB NOT NULL, data BLOB NOT NULL)",
    "words": "(word TEXT, tile INTEGER, PRIMARY KEY (word, tile)) WITHOUT ROWID",
    "areas": "(id INTEGER PRIMARY KEY, json TEXT NOT NULL, rings BLOB NOT NULL)",
    "areas_by_tile": "(tile INTEGER, id INTEGER, PRIMARY KEY (tile, id)) WITHOUT ROWID",
    "area_names": "(name TEXT, rank INTEGER, lat REAL, lon REAL, PRIMARY KEY (name, rank)) WITHOUT ROWID",
}
# A draft is thrown away after any failure, so it needs no journal. The cache is 200 MB at most.
DRAFTING = "PRAGMA journal_mode = OFF; PRAGMA cache_size = -200000;"
STORED_TILES = "SELECT tile FROM places_by_tile UNION SELECT tile FROM ways_by_tile"


def select_in(table: str, bounds: Bounds | None) -> str:
    """The query for the rows of `places` or `ways` in the tiles that cover a box."""
    if bounds is None:
        return f"SELECT * FROM {table}"
    return f"SELECT * FROM {table} WHERE id IN (SELECT id {from_tiles(f'{table}_by_tile', bounds)})"


def from_tiles(table: str, bounds: Bounds | None) -> str:
    """The FROM clause for the rows of a table whose `tile` covers part of a box."""
    if bounds is None:
        return f"FROM {table}"
    runs = json.dumps([[run.start, run.stop - 1] for run in tile_ranges(bounds)])
    return (
        f"FROM (SELECT value FROM json_each('{runs}')) CROSS JOIN {table} "
        "ON tile BETWEEN json_extract(value, '$[0]') AND json_extract(value, '$[1]')"
    )
