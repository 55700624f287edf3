"""The map file: one SQLite database, stored by tile and read lazily."""

from __future__ import annotations

import hashlib
import json
import sqlite3
import threading
import weakref
import zlib
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import cached_property
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any
from zipfile import BadZipFile

import numpy as np

from rendezvous.errors import MapError
from rendezvous.geo import Bounds, Point
from rendezvous.maps.records import MapInfo, MapPlace, Way
from rendezvous.maps.tile_index import TileIndex
from rendezvous.maps.tiles import tile_at, tile_ranges

if TYPE_CHECKING:
    import shapely

FORMAT_VERSION = 1
APPLICATION_ID = int.from_bytes(b"RVMP")
# A start may lie this far outside the mapped area.
EDGE_MARGIN_M = 2000

# `places` and `ways` keep every OSM tag, so the sheets and words can be worked out again from the file alone.
SCHEMA = f"""
PRAGMA application_id = {APPLICATION_ID};
PRAGMA user_version = {FORMAT_VERSION};
CREATE TABLE info (json TEXT NOT NULL);
CREATE TABLE places (id INTEGER PRIMARY KEY, osm_id TEXT, tags TEXT NOT NULL, wkb BLOB NOT NULL);
CREATE TABLE ways (id INTEGER PRIMARY KEY, osm_id TEXT, tags TEXT NOT NULL, wkb BLOB NOT NULL, nodes BLOB);
CREATE TABLE places_by_tile (tile INTEGER, id INTEGER, PRIMARY KEY (tile, id)) WITHOUT ROWID;
CREATE TABLE ways_by_tile (tile INTEGER, id INTEGER, PRIMARY KEY (tile, id)) WITHOUT ROWID;
CREATE TABLE tiles (
    tile INTEGER PRIMARY KEY, sites INTEGER NOT NULL, blocks BLOB NOT NULL, sheet BLOB NOT NULL
);
CREATE TABLE words (word TEXT, tile INTEGER, PRIMARY KEY (word, tile)) WITHOUT ROWID;
"""


def select_in(table: str, bounds: Bounds | None) -> str:
    """The query for the rows of `places` or `ways` in the tiles that cover a box."""
    if bounds is None:
        return f"SELECT * FROM {table}"
    return f"SELECT * FROM {table} WHERE id IN (SELECT id {_from_tiles(f'{table}_by_tile', bounds)})"


def _from_tiles(table: str, bounds: Bounds | None) -> str:
    if bounds is None:
        return f"FROM {table}"
    runs = json.dumps([[run.start, run.stop - 1] for run in tile_ranges(bounds)])
    return (
        f"FROM (SELECT value FROM json_each('{runs}')) CROSS JOIN {table} "
        "ON tile BETWEEN json_extract(value, '$[0]') AND json_extract(value, '$[1]')"
    )


def _geometry(wkb: bytes) -> Any:
    # Locating needs no shapes, and need not wait for this import.
    import shapely

    try:
        return shapely.from_wkb(wkb)
    except shapely.GEOSException as error:
        raise ValueError(error) from error


def place_from_row(row: Sequence[Any]) -> MapPlace:
    return MapPlace(row[1], json.loads(row[2]), _geometry(row[3]))


def way_from_row(row: Sequence[Any]) -> Way:
    nodes = tuple(np.frombuffer(row[4], "<i8").tolist())
    return Way(row[1], json.loads(row[2]), nodes, _geometry(row[3]))


class MapFile:
    """An open map file. It may be shared between threads."""

    def __init__(self, path: str | PathLike[str]) -> None:
        self.path = Path(path)
        if not self.path.is_file():
            raise MapError(f"{self.path}: no such file")
        self._lock = threading.Lock()
        self._found_tiles: set[int] = set()
        uri = f"{self.path.resolve().as_uri()}?mode=ro&immutable=1"
        try:
            self._db = sqlite3.connect(uri, uri=True, check_same_thread=False)
        except sqlite3.Error as error:
            raise MapError(f"{self.path} cannot be opened ({error})") from error
        weakref.finalize(self, self._db.close)
        if self._query("PRAGMA application_id")[0][0] != APPLICATION_ID:
            raise MapError(f"{self.path} is not a Rendezvous map file")
        version = self._query("PRAGMA user_version")[0][0]
        if version > FORMAT_VERSION:
            raise MapError(
                f"{self.path} is from a newer release (map format {version}; this release reads up to "
                f"{FORMAT_VERSION}): upgrade rendezvous-geo"
            )
        (size,) = self._query("SELECT page_count * page_size FROM pragma_page_count, pragma_page_size")[0]
        if self.path.stat().st_size < size:
            raise MapError(f"{self.path} is truncated or is not a Rendezvous map file")
        with self._decoding():
            info = json.loads(self._query("SELECT json FROM info")[0][0])
            self.info = MapInfo(
                version,
                info["source"],
                info["date"],
                info["attribution"],
                Bounds(*info["bounds"]),
                info["counts"],
            )

    @contextmanager
    def _decoding(self) -> Iterator[None]:
        try:
            yield
        except (BadZipFile, zlib.error, ValueError, LookupError) as error:
            raise MapError(f"{self.path} is damaged ({error}): build it again") from error

    def _query(self, sql: str, parameters: Sequence[Any] = ()) -> list[Any]:
        try:
            with self._lock:
                return self._db.execute(sql, parameters).fetchall()
        except sqlite3.DatabaseError as error:
            raise MapError(f"{self.path} is truncated or is not a Rendezvous map file ({error})") from error

    @cached_property
    def sha256(self) -> str:
        with self.path.open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()

    def covers(self, point: Point) -> bool:
        """Whether anything is mapped within about 2 km of the point."""
        if self.info.bounds.contains(point) and self._has_tile(tile_at(point)):
            return True
        near = Bounds.around(point, EDGE_MARGIN_M)
        return self.info.bounds.padded(EDGE_MARGIN_M).contains(point) and bool(self.tiles(near))

    def _has_tile(self, tile: int) -> bool:
        if tile not in self._found_tiles and self._query("SELECT 1 FROM tiles WHERE tile = ?", [tile]):
            self._found_tiles.add(tile)
        return tile in self._found_tiles

    def places(self, bounds: Bounds | None = None) -> list[MapPlace]:
        """The places in the tiles that cover `bounds`, or all of them."""
        with self._decoding():
            return [place_from_row(row) for row in self._query(select_in("places", bounds))]

    def ways(self, bounds: Bounds | None = None) -> list[Way]:
        """The roads and paths in the tiles that cover `bounds`, or all of them."""
        with self._decoding():
            return [way_from_row(row) for row in self._query(select_in("ways", bounds))]

    def blocks(self, bounds: Bounds | None = None) -> list[shapely.Polygon]:
        """The blocks centred in the tiles that cover `bounds`, or all of them."""
        rows = self._query(f"SELECT blocks {_from_tiles('tiles', bounds)}")
        with self._decoding():
            return [block for (wkb,) in rows for block in _geometry(wkb).geoms]

    def place(self, place_id: int) -> MapPlace:
        """The place that a site's `id` stands for."""
        with self._decoding():
            return place_from_row(self._query("SELECT * FROM places WHERE id = ?", [place_id])[0])

    def tiles(self, bounds: Bounds | None = None) -> list[int]:
        """The tiles with anything in them that cover `bounds`, or all of them."""
        return sorted(tile for (tile,) in self._query(f"SELECT tile {_from_tiles('tiles', bounds)}"))

    def sheet(self, tile: int) -> TileIndex:
        with self._decoding():
            return TileIndex.from_bytes(self._query("SELECT sheet FROM tiles WHERE tile = ?", [tile])[0][0])

    def tiles_with(self, words: Iterable[str], *, most: int) -> set[int]:
        """Up to `most` tiles in which some name has one of the folded words, or pairs of words."""
        sql = "SELECT DISTINCT tile FROM words WHERE word IN (SELECT value FROM json_each(?)) LIMIT ?"
        return {tile for (tile,) in self._query(sql, [json.dumps(list(words)), most])}
