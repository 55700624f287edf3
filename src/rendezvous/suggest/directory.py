"""A map's places, streets, addresses and areas, to look up by a prefix or by a point."""

from __future__ import annotations

import json
import math
import sqlite3
from dataclasses import replace
from functools import cache, lru_cache
from typing import Any, Literal, NamedTuple

from rendezvous.geo import METRES_PER_DEGREE, Bounds, Point, distance_m, wrap_lon
from rendezvous.maps.mapfile import MapFile
from rendezvous.maps.reindexing import derived_database
from rendezvous.progress import Progress
from rendezvous.suggest import tables
from rendezvous.suggest.building import DirectoryBuilder
from rendezvous.suggest.entries import DirectoryEntry, EntryFilter, EntryKind, translations_of
from rendezvous.suggest.keys import lookups
from rendezvous.suggest.tables import STEPS_PER_DEGREE
from rendezvous.text.language import load_language

# The most keys that a search reads from a small cell, and from one tier of a larger one.
SMALL_RUN, TIER_RUN = 120, 25
# A text this short begins too many names to rank them all, and reads this share of each run.
SHORT_TEXT, SHORT_SHARE = 2, 0.3
# An entry may be read from three shelves, and under two keys.
ROWS_PER_ENTRY = 6
# Added to the weight of a name that is typed in full, and of one that is within a walk or within the town.
NAME_BONUS, WALK_BONUS, TOWN_BONUS = 0.6, 0.6, 1.5
WALK_M, TOWN_M = 700, 15_000
# Two things of one name that are nearer than this are listed once: of one kind, and of two.
SAME_M, SAME_SITE_M = 80, 250
FIRST_REACH_M = 100
EVERYTHING = EntryFilter()

_WANTED = (
    "lat BETWEEN :south AND :north AND (lon - :west + :turn) % :turn <= :width "
    "AND substr(:kinds, kind, 1) = x'01'"
)
# The shorter way round the globe.
_EAST = "min(abs(lon - :lon), :turn - abs(lon - :lon))"
_METRES2 = f"((lat - :lat) * (lat - :lat) + {_EAST} * {_EAST} * :narrowing) * :step_m2"


class Suggestion(NamedTuple):
    entry: DirectoryEntry
    match: Literal["name", "words", "letters"]
    """What the text is: all of a name or an address, some of its words, or words with the last unfinished."""
    score: float


class Directory:
    """It is built on first use, with `progress`, and kept in the cache. Threads may share it."""

    def __init__(self, map_file: MapFile, *, progress: Progress | None = None) -> None:
        self._map, self._language = map_file, load_language()

        def build(db: sqlite3.Connection) -> None:
            DirectoryBuilder(map_file, self._language, db).build(progress or (lambda *_: None))

        identity = map_file.sha256, tables.DIRECTORY_VERSION, self._language.full_words
        self._db = derived_database(map_file.path, identity, ".rvnames", build)
        rows = self._db.query("SELECT json FROM kinds ORDER BY id")
        kinds = [EntryKind(*json.loads(text)) for (text,) in rows]
        self._mask = lru_cache(maxsize=64)(lambda wanted: bytes(map(wanted.allows, kinds)))

    def suggest(
        self, text: str, near: Point | None = None, *, limit: int = 5, wanted: EntryFilter = EVERYTHING
    ) -> list[Suggestion]:
        """What a text begins the name or the address of, the most prominent and the nearest first."""
        small, large = tables.shelves_around(near) if near else ([], [])
        shelves = [*small, *large, *range(tables.TIERS)]
        values = self._values(near, wanted) | {f"s{at}": shelf for at, shelf in enumerate(shelves)}
        share = SHORT_SHARE if len(text.strip()) <= SHORT_TEXT else 1
        values |= {"small_run": round(share * SMALL_RUN), "tier_run": max(round(share * TIER_RUN), limit)}
        sql = _search_sql(len(small), len(shelves), is_filtered=wanted != EVERYTHING)
        rows: list[tuple[Any, ...]] = []
        for key, is_open in lookups(text, self._language).items():
            # A space sorts before "!", and every letter before "~".
            ends = {"key": key, "stop": key + ("~" if is_open else "!"), "most": ROWS_PER_ENTRY * (limit + 1)}
            rows += [(*row, key) for row in self._db.query(sql, values | ends)]
        found: list[Suggestion] = []
        seen = set()
        for score, number, lat, lon, key, is_whole, typed in sorted(rows, reverse=True):
            if len(found) == limit:
                break
            if number in seen:
                continue
            seen.add(number)
            entry = self._entry(number, lat, lon)
            if not any(is_same(entry, other.entry) for other in found):
                is_words = key[len(typed) :][:1] in ("", " ")
                found.append(
                    Suggestion(
                        entry,
                        "name" if is_whole and key == typed else "words" if is_words else "letters",
                        score,
                    )
                )
        return found

    def nearest(
        self, point: Point, radius_m: float, *, limit: int = 1, wanted: EntryFilter = EVERYTHING
    ) -> list[DirectoryEntry]:
        """What lies within a distance, the nearest first. A street's point is its nearest."""
        sql = (
            f"SELECT min({_METRES2}) AS metres2, id, lat, lon FROM spots "
            "WHERE band IN (SELECT value FROM json_each(:bands)) "
            f"AND lon BETWEEN :west AND :west + :width AND {_WANTED} "
            "GROUP BY id HAVING metres2 <= :reach2 ORDER BY 1 LIMIT :most"
        )
        reach_m = min(FIRST_REACH_M, radius_m)
        while True:
            rows = []
            for box in _halves(Bounds.around(point, reach_m)):
                values = self._values(point, replace(wanted, box=box))
                first, last = (
                    round(lat * STEPS_PER_DEGREE) // tables.BAND_STEPS for lat in (box.south, box.north)
                )
                values |= {"bands": str([*range(first, last + 1)]), "reach2": reach_m**2, "most": limit}
                rows += self._db.query(sql, values)
            nearest = {number: at for _, number, *at in sorted(rows, reverse=True)}
            if len(nearest) >= limit or reach_m >= radius_m:
                entries = [self._entry(number, *at) for number, at in nearest.items()]
                return sorted(entries, key=lambda entry: distance_m(entry.point, point))[:limit]
            reach_m = min(4 * reach_m, radius_m)

    def of_osm_id(self, osm_id: str | None, category: str) -> DirectoryEntry | None:
        """One way can be a street and a bridge, so the category must agree too."""
        rows = self._db.query("SELECT id FROM entries WHERE osm_id = ?", [osm_id])
        entries = [self._entry(number) for (number,) in rows]
        fitting = (entry for entry in entries if entry.category == category or len(entries) == 1)
        return next(fitting, None)

    def in_full(self, entry: DirectoryEntry) -> DirectoryEntry:
        """The entry with its extent and its translations. Those of a place are read from the map."""
        rows = self._db.query("SELECT place FROM entries WHERE id = ? AND place NOT NULL", [entry.id])
        if not rows:
            return entry
        place = self._map.place(rows[0][0])
        west, south, east, north = place.geometry.bounds
        extent = None
        if (west, south) != (east, north):
            west, east = wrap_lon([west, east]).round(7).tolist()
            extent = Bounds(west, south, east, north)
        return entry._replace(extent=extent, translations=translations_of(place.tags))

    def _entry(self, number: int, *at: int) -> DirectoryEntry:
        entry = DirectoryEntry(
            *json.loads(self._db.query("SELECT json FROM entries WHERE id = ?", [number])[0][0])
        )
        if entry.extent:
            entry = entry._replace(extent=Bounds(*entry.extent))
        if at and entry.layer == "street":
            return entry._replace(lat=at[0] / STEPS_PER_DEGREE, lon=at[1] / STEPS_PER_DEGREE)
        return entry

    def _values(self, near: Point | None, wanted: EntryFilter) -> dict[str, object]:
        """The parameters of `_WANTED` and `_METRES2`."""
        box, (lat, lon) = wanted.box or Bounds(-180, -90, 180, 90), near or (0, 0)
        degrees = box._asdict() | {"width": box.width_deg, "turn": 360, "lat": lat, "lon": lon}
        return {name: round(value * STEPS_PER_DEGREE) for name, value in degrees.items()} | {
            "kinds": self._mask(replace(wanted, box=None)),
            "narrowing": math.cos(math.radians(lat)) ** 2,
            "step_m2": (METRES_PER_DEGREE / STEPS_PER_DEGREE) ** 2,
        }


def is_same(one: DirectoryEntry, other: DirectoryEntry) -> bool:
    """Whether a list would seem to have one thing twice."""
    if one.id and one.id == other.id:
        return True
    if (one.name, one.layer) != (other.name, other.layer):
        return False
    return distance_m(one.point, other.point) < (SAME_M if one.category == other.category else SAME_SITE_M)


@cache
def _search_sql(small_shelves: int, shelves: int, *, is_filtered: bool) -> str:
    columns = f"weight, id, lat, lon, key, is_whole, {_METRES2 if small_shelves else 0} AS metres2"
    wanted = f"AND {_WANTED}" if is_filtered else ""
    runs = " UNION ALL ".join(
        f"SELECT * FROM (SELECT {columns} FROM keys WHERE shelf = :s{at} AND key >= :key AND key < :stop "
        f"{wanted} LIMIT :{'small_run' if at < small_shelves else 'tier_run'})"
        for at in range(shelves)
    )
    score = f"weight / {tables.WEIGHT_STEPS:f} + {NAME_BONUS} * (is_whole AND key = :key)"
    if small_shelves:
        for bonus, reach_m in ((WALK_BONUS, WALK_M), (TOWN_BONUS, TOWN_M)):
            score += f" + {bonus} / (1 + metres2 / {reach_m**2})"
    # Without the inner limit, which is none, SQLite sorts each run apart and merges them, in twice the time.
    return f"SELECT {score}, id, lat, lon, key, is_whole FROM ({runs} LIMIT -1) ORDER BY 1 DESC LIMIT :most"


def _halves(box: Bounds) -> list[Bounds]:
    """The box on each side of the antimeridian."""
    return [box] if box.west <= box.east else [box._replace(east=180), box._replace(west=-180)]
