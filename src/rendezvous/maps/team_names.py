"""Store a team's own landmarks and nicknames: during a build, or in a map that is already built."""

from __future__ import annotations

import json
import sqlite3
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field

import shapely

from rendezvous.errors import MapError
from rendezvous.geo import Bounds, Point
from rendezvous.maps.importer.rows import MapRow, write_rows
from rendezvous.maps.indexing import HALO_M
from rendezvous.maps.records import MapPlace
from rendezvous.maps.schema import STORED_TILES
from rendezvous.maps.tags import TEAM_NAMES
from rendezvous.maps.tiles import tiles_in
from rendezvous.maps.words import fold

FARTHEST_LOCAL_PLACE_M = 25_000

_TABLES = ("places", "ways", "boundaries")
# Release 0.1 did not mark a team's landmarks, but they are the only named places that OpenStreetMap lacks.
_LANDMARKS = "FROM places WHERE osm_id IS NULL AND json_extract(tags, '$.name') IS NOT NULL"


@dataclass
class TeamChanges:
    tiles: set[int] = field(default_factory=set)
    """Those whose index is out of date."""
    street_tiles: set[int] = field(default_factory=set)
    """Those of them in which a street has changed, and not only places."""
    places: set[int] = field(default_factory=set)
    """The ids of the places that were added, changed or removed."""
    touches_areas: bool = False
    """Whether a town or a district was among the things changed."""

    def add(self, db: sqlite3.Connection, table: str, row: int) -> None:
        tags, wkb = db.execute(f"SELECT tags, wkb FROM {table} WHERE id = ?", [row]).fetchone()
        self.touches_areas |= table == "boundaries" or "place" in json.loads(tags)
        if table != "boundaries":
            box = Bounds(*shapely.from_wkb(wkb).bounds)
            for tile in tiles_in(box.padded(1)):
                sql = f"SELECT 1 FROM {table}_by_tile WHERE tile = ? AND id = ?"
                if table == "places" and db.execute(sql, [tile, row]).fetchone():
                    self.tiles.add(tile)
            self.street_tiles.update(tiles_in(box.padded(HALO_M + 1)) if table == "ways" else ())
            self.tiles |= self.street_tiles
            self.places.update([row] if table == "places" else ())


def landmark_count(db: sqlite3.Connection) -> int:
    return int(db.execute(f"SELECT count(*) {_LANDMARKS}").fetchone()[0])


def store_team_names(
    db: sqlite3.Connection,
    places: Iterable[MapPlace],
    *,
    bounds: Bounds | None = None,
    replace: bool = False,
    note: Callable[[str], None],
) -> TeamChanges:
    """A landmark replaces any earlier one of its name. With `replace`, all that the team had before goes."""
    landmarks: list[MapPlace] = []
    nicknames: dict[str | None, list[str]] = defaultdict(list)
    for place in places:
        if place.geometry.is_empty:
            nicknames[place.osm_id] += place.tags["alt_name"].split(";")
        else:
            landmarks.append(place)
    changes = TeamChanges()
    _check_near(db, landmarks, bounds)
    _store_landmarks(db, landmarks, bounds, replace, changes)
    unused = dict(nicknames)
    for table in _TABLES if nicknames or replace else ():
        wanted = "osm_id IN (SELECT value FROM json_each(?))"
        wanted += f" OR (osm_id IS NOT NULL AND instr(tags, '\"{TEAM_NAMES}\"'))" if replace else ""
        found = db.execute(f"SELECT id, osm_id, tags FROM {table} WHERE {wanted}", [json.dumps([*nicknames])])
        for row, osm_id, text in found.fetchall():
            unused.pop(osm_id, None)
            tags = json.loads(text)
            before = tags.pop(TEAM_NAMES, "")
            kept = [] if replace else before.split(";")
            if after := ";".join(dict.fromkeys(filter(None, [*kept, *nicknames.get(osm_id, ())]))):
                tags[TEAM_NAMES] = after
            if after != before:
                db.execute(f"UPDATE {table} SET tags = ? WHERE id = ?", [json.dumps(tags), row])
                changes.add(db, table, row)
    for osm_id, names in unused.items():
        note(f"warning: left out {osm_id} ({names[0]!r}), which is not on this map: give its lat and lon")
    return changes


def _store_landmarks(
    db: sqlite3.Connection,
    landmarks: Sequence[MapPlace],
    bounds: Bounds | None,
    replace: bool,
    changes: TeamChanges,
) -> None:
    fresh = {}
    for place in landmarks:
        tags = place.tags | {TEAM_NAMES: ";".join(filter(None, map(place.tags.get, ("name", "alt_name"))))}
        fresh[json.dumps(tags, sort_keys=True), place.geometry.wkb] = MapRow(None, tags, place.geometry.wkb)
    names = {fold(place.label) for place in landmarks}
    for row, text, wkb in db.execute(f"SELECT id, tags, wkb {_LANDMARKS}").fetchall():
        tags = json.loads(text)
        is_same = fresh.pop((json.dumps(tags, sort_keys=True), wkb), None) is not None
        if not is_same and (replace or fold(tags["name"]) in names):
            changes.add(db, "places", row)
            db.execute("DELETE FROM places WHERE id = ?", [row])
            db.executemany(
                "DELETE FROM places_by_tile WHERE tile = ? AND id = ?",
                [(tile, row) for tile in changes.tiles],
            )
    (last,) = db.execute("SELECT coalesce(max(id), 0) FROM places").fetchone()
    list(write_rows(db, fresh.values(), bounds, []))
    for (row,) in db.execute("SELECT id FROM places WHERE id > ?", [last]).fetchall():
        changes.add(db, "places", row)


def _check_near(db: sqlite3.Connection, landmarks: Sequence[MapPlace], bounds: Bounds | None) -> None:
    """Refuse a local place that is far from everything mapped, unless the bounding box leaves it out."""
    tiles = {tile for (tile,) in db.execute(STORED_TILES)} if landmarks else set()

    def is_near(point: Point) -> bool:
        return not tiles.isdisjoint(tiles_in(Bounds.around(point, FARTHEST_LOCAL_PLACE_M)))

    for place in landmarks:
        lat, lon = place.point
        if is_near(place.point):
            continue
        what = f"the local place {place.label!r} at latitude {lat:g}, longitude {lon:g} is far off the map"
        if abs(lon) <= 90 and is_near(Point(lon, lat)):
            raise MapError(f"{what}: its latitude and longitude are swapped")
        if bounds is None:
            raise MapError(f"{what}: correct it, or leave it out (a build has --bbox)")
