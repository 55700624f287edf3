"""The map file: one SQLite database, stored by tile and read lazily."""

from __future__ import annotations

import hashlib
import json
from collections.abc import Iterable, Sequence
from functools import cached_property, lru_cache
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from rendezvous.errors import MapError
from rendezvous.geo import Bounds, Plane, Point
from rendezvous.maps.boundaries import Boundary, area_key, boundary_from_row
from rendezvous.maps.database import MapDatabase
from rendezvous.maps.lifecycle import standing
from rendezvous.maps.records import KEPT_WAY_TAGS, MapInfo, MapPlace, SharedWayTags, Way, WayLines
from rendezvous.maps.reindexing import current_index
from rendezvous.maps.schema import from_tiles, select_in
from rendezvous.maps.tile_index import TileIndex
from rendezvous.maps.tiles import tile_at
from rendezvous.progress import Progress

if TYPE_CHECKING:
    import shapely

# A start may lie this far outside the mapped area.
EDGE_MARGIN_M = 2000


def _geometry(wkb: bytes) -> Any:
    # Locating needs no shapes, and need not wait for this import.
    import shapely

    try:
        return shapely.from_wkb(wkb)
    except shapely.GEOSException as error:
        raise ValueError(error) from error


def _places(rows: Iterable[Sequence[Any]]) -> list[MapPlace]:
    return [
        MapPlace(row[1], tags, _geometry(row[3])) for row in rows if (tags := standing(json.loads(row[2])))
    ]


def _ways(rows: Iterable[Sequence[Any]]) -> list[Way]:
    return [
        Way(row[1], tags, tuple(np.frombuffer(row[4], "<i8").tolist()), _geometry(row[3]))
        for row in rows
        if (tags := standing(json.loads(row[2]))) and "highway" in tags
    ]


@lru_cache(KEPT_WAY_TAGS)
def _way_tags(text: str) -> SharedWayTags | None:
    tags = standing(json.loads(text))
    return SharedWayTags(tags) if tags and "highway" in tags else None


class MapFile:
    """An open map file. It may be shared between threads.

    An index from another release is rebuilt, with `progress`, and kept in the cache. The file is only read.
    """

    def __init__(self, path: str | PathLike[str], *, progress: Progress | None = None) -> None:
        self.path = Path(path)
        self._found_tiles: set[int] = set()
        self._stored = MapDatabase.from_file(self.path)
        self._index = current_index(self._stored, progress)
        self._decoding = self._stored.decoding
        with self._decoding():
            info = self._index.info()
            self.info = MapInfo(
                self._stored.format_version,
                info["source"],
                info["date"],
                info["attribution"],
                Bounds(*info["bounds"]),
                info["counts"],
                self._stored.info()["index_version"],
                info["importer_version"],
            )

    @cached_property
    def sha256(self) -> str:
        with self.path.open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()

    def detach(self) -> None:
        """Go on with a temporary copy of the file, which may then be written over."""
        self._stored.detach()
        _ = self.sha256

    def check(self, progress: Progress | None = None) -> None:
        """Read all of the map, and raise MapError if any of it is damaged."""
        report = progress or (lambda *_: None)
        report("Checking", 0, None)
        for db in {self._stored, self._index}:
            if (fault := db.query("PRAGMA quick_check(1)")[0][0]) != "ok":
                raise MapError(f"{self.path} is damaged ({fault.splitlines()[-1]}): build it again")
        tiles = self.tiles()
        with self._decoding():
            for done, tile in enumerate(tiles, 1):
                self.tile_index(tile)
                _geometry(self._index.query("SELECT blocks FROM tiles WHERE tile = ?", [tile])[0][0])
                self.boundaries([tile], Plane(self.info.bounds.centre))
                for table, decode in (("places", _places), ("ways", _ways)):
                    ids = f"SELECT id FROM {table}_by_tile WHERE tile = ?"
                    decode(self._stored.query(f"SELECT * FROM {table} WHERE id IN ({ids})", [tile]))
                report("Checking", done, len(tiles))

    def covers(self, point: Point) -> bool:
        """Whether anything is mapped within about 2 km of the point."""
        if self.info.bounds.contains(point) and self._has_tile(tile_at(point)):
            return True
        near = Bounds.around(point, EDGE_MARGIN_M)
        return self.info.bounds.padded(EDGE_MARGIN_M).contains(point) and bool(self.tiles(near))

    def _has_tile(self, tile: int) -> bool:
        if tile not in self._found_tiles and self._index.query("SELECT 1 FROM tiles WHERE tile = ?", [tile]):
            self._found_tiles.add(tile)
        return tile in self._found_tiles

    def places(self, bounds: Bounds | None = None) -> list[MapPlace]:
        """The places in the tiles that cover `bounds`, or all of them."""
        with self._decoding():
            return _places(self._stored.query(select_in("places", bounds)))

    def ways(self, bounds: Bounds | None = None) -> list[Way]:
        """The roads and paths in the tiles that cover `bounds`, or all of them."""
        with self._decoding():
            return _ways(self._stored.query(select_in("ways", bounds)))

    def named_ways(self, tile: int) -> list[Way]:
        """The roads and paths of a tile that have a name or a number."""
        sql = (
            "SELECT ways.* FROM ways_by_tile JOIN ways USING (id) "
            "WHERE tile = ? AND (instr(tags, 'name') OR instr(tags, '\"ref\"'))"
        )
        with self._decoding():
            return [way for way in _ways(self._stored.query(sql, [tile])) if way.name]

    def way_lines(self, tiles: Sequence[int]) -> WayLines:
        """The roads and paths that touch some tiles, read without shapely."""
        ids = "SELECT id FROM ways_by_tile WHERE tile IN (SELECT value FROM json_each(?))"
        sql = f"SELECT tags, wkb FROM ways WHERE id IN ({ids}) ORDER BY id"
        rows = self._stored.query(sql, [json.dumps(list(tiles))])
        with self._decoding():
            ways = [(tags, wkb) for text, wkb in rows if (tags := _way_tags(text))]
            return WayLines.from_wkb([tags for tags, _ in ways], [wkb for _, wkb in ways])

    def blocks(self, bounds: Bounds | None = None) -> list[shapely.Polygon]:
        """The blocks centred in the tiles that cover `bounds`, or all of them."""
        rows = self._index.query(f"SELECT blocks {from_tiles('tiles', bounds)}")
        with self._decoding():
            return [block for (wkb,) in rows for block in _geometry(wkb).geoms]

    def place(self, place_id: int) -> MapPlace:
        """The place that a site's `id` stands for."""
        with self._decoding():
            return _places(self._stored.query("SELECT * FROM places WHERE id = ?", [place_id]))[0]

    def tiles(self, bounds: Bounds | None = None) -> list[int]:
        """The tiles with anything in them that cover `bounds`, or all of them."""
        return sorted(tile for (tile,) in self._index.query(f"SELECT tile {from_tiles('tiles', bounds)}"))

    def tile_index(self, tile: int) -> TileIndex:
        with self._decoding():
            return TileIndex.from_bytes(
                self._index.query("SELECT data FROM tiles WHERE tile = ?", [tile])[0][0]
            )

    def tiles_with(self, words: Iterable[str], *, most: int) -> set[int]:
        """Up to `most` tiles in which some name has one of the folded words, or pairs of words."""
        sql = "SELECT DISTINCT tile FROM words WHERE word IN (SELECT value FROM json_each(?)) LIMIT ?"
        return {tile for (tile,) in self._index.query(sql, [json.dumps(list(words)), most])}

    def boundaries(self, tiles: Sequence[int], plane: Plane) -> list[Boundary]:
        """The named areas that touch some tiles, whole, in a plane."""
        ids = "SELECT id FROM areas_by_tile WHERE tile IN (SELECT value FROM json_each(?))"
        rows = self._index.query(
            f"SELECT json, rings FROM areas WHERE id IN ({ids})", [json.dumps(list(tiles))]
        )
        with self._decoding():
            return [boundary_from_row(text, rings, plane) for text, rings in rows]

    def boundary_tags(self) -> dict[str | None, dict[str, str]]:
        """The tags of each stored boundary, by its OSM id."""
        if not self._stored.query("SELECT 1 FROM sqlite_master WHERE name = 'boundaries'"):
            return {}
        with self._decoding():
            rows = self._stored.query("SELECT osm_id, tags FROM boundaries")
            return {osm_id: json.loads(tags) for osm_id, tags in rows}

    def areas_named(self, folded: str) -> list[Point]:
        """The centre of each town, district or postcode of a name, anywhere on the map, the surest first."""
        sql = "SELECT lat, lon FROM area_names WHERE name = ? ORDER BY rank"
        return [Point(*row) for row in self._index.query(sql, [area_key(folded)])]
