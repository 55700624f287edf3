"""Build a map file: stream the OSM objects into it, then index one tile at a time."""

from __future__ import annotations

import sqlite3
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping
from contextlib import closing
from datetime import UTC, datetime
from os import PathLike
from pathlib import Path

from rendezvous.errors import InputError, MapError
from rendezvous.files import atomic_write
from rendezvous.geo import Bounds, Point
from rendezvous.maps.database import check_map_target
from rendezvous.maps.importer.osm import OsmReader
from rendezvous.maps.importer.rows import MapRow, write_rows
from rendezvous.maps.importer.shores import shores
from rendezvous.maps.map_index import write_index
from rendezvous.maps.mapfile import MapFile
from rendezvous.maps.records import MapInfo, MapPlace
from rendezvous.maps.schema import DRAFTING, IMPORTER_VERSION, STORED_TABLES, STORED_TILES
from rendezvous.maps.tags import WATER, kinds
from rendezvous.maps.tiles import tiles_in
from rendezvous.progress import Progress

ATTRIBUTION = "© OpenStreetMap contributors, ODbL 1.0"
FARTHEST_LOCAL_PLACE_M = 25_000


def build_map(
    source: str | PathLike[str],
    target: str | PathLike[str],
    *,
    bounds: Bounds | None = None,
    local_places: Iterable[MapPlace] = (),
    source_name: str | None = None,
    date: str | None = None,
    progress: Progress | None = None,
) -> MapInfo:
    """Write the map file `target` from an OSM file. An existing `target` is replaced only on success."""
    source, target = Path(source), Path(target)
    reader = OsmReader(source, scratch_in=target.parent)
    if target.exists() and target.samefile(source):
        raise MapError(f"{target} is the source file: choose another name for the map")
    check_map_target(target)
    report = progress or (lambda *_: None)
    landmarks, nicknames = [], defaultdict(list)
    for place in local_places:
        if place.geometry.is_empty:
            nicknames[place.osm_id].append(place.tags["alt_name"])
        else:
            landmarks.append(place)
    try:
        with atomic_write(target) as draft, closing(sqlite3.connect(draft)) as db:
            db.executescript(DRAFTING + STORED_TABLES)
            counts = _store(db, _nicknamed(reader, nicknames), bounds, report)
            if not counts:
                where = " inside the bounding box" if bounds else ""
                raise MapError(f"{source_name or source} has no streets or places{where}")
            if landmarks:
                _check_near(db, landmarks, bounds)
                rows = [MapRow(place.osm_id, place.tags, place.geometry.wkb) for place in landmarks]
                counts["local_places"] = _store(db, rows, bounds, report)["places"]
                counts["places"] += counts["local_places"]
            modified = datetime.fromtimestamp(source.stat().st_mtime, UTC).date().isoformat()
            info = {
                "source": source_name or source.name,
                "date": date or reader.date or modified,
                "attribution": ATTRIBUTION,
                "importer_version": IMPORTER_VERSION,
                "counts": {"places": 0, "ways": 0, **counts, **reader.skipped},
            }
            write_index(lambda sql, values: db.execute(sql, values).fetchall(), db, info, progress)
    except InputError as error:
        raise MapError(str(error)) from error
    except sqlite3.Error as error:
        raise MapError(f"cannot write {target}: {error}") from error
    return MapFile(target).info


def _nicknamed(items: Iterable[MapRow], nicknames: Mapping[str | None, list[str]]) -> Iterator[MapRow]:
    """The items, with the nicknames for their OSM ids among their names."""
    unused = dict(nicknames)
    for item in items:
        if names := nicknames.get(item.osm_id):
            unused.pop(item.osm_id, None)
            other_names = ";".join(filter(None, [item.tags.get("alt_name"), *names]))
            item = item._replace(tags={"name": names[0].split(";")[0], **item.tags, "alt_name": other_names})
        yield item
    for osm_id, names in unused.items():
        raise MapError(f"{osm_id} ({names[0]!r}) is no place or street on this map: give its lat and lon")


def _check_near(db: sqlite3.Connection, landmarks: Iterable[MapPlace], bounds: Bounds | None) -> None:
    """Refuse a local place that is far from everything mapped, unless the bounding box leaves it out."""
    tiles = {tile for (tile,) in db.execute(STORED_TILES)}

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
            raise MapError(f"{what}: correct it, or leave it out with --bbox")


def _store(
    db: sqlite3.Connection, rows: Iterable[MapRow], bounds: Bounds | None, report: Progress
) -> Counter[str]:
    counts: Counter[str] = Counter()
    report("Reading", 0, None)
    too_large: list[MapRow] = []
    for added in write_rows(db, rows, bounds, too_large):
        counts += added
        report("Reading", counts.total(), None)
    if waters := [row for row in too_large if not WATER.isdisjoint(kinds(row.tags))]:
        tiles = [tile for (tile,) in db.execute(STORED_TILES)]
        counts += sum(write_rows(db, shores(waters, tiles), bounds, []), Counter())
    return counts
