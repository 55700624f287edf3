"""Build a map file: stream the OSM objects into it, then survey one tile at a time."""

from __future__ import annotations

import json
import sqlite3
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping
from contextlib import closing
from datetime import UTC, datetime
from os import PathLike
from pathlib import Path

import numpy as np
import shapely

from rendezvous.errors import InputError, MapError
from rendezvous.files import atomic_write
from rendezvous.geo import Array, Bounds, Point, wrap_lon
from rendezvous.maps.indexing import HALO_M, Places, index_tile
from rendezvous.maps.mapfile import SCHEMA, MapFile, select_in
from rendezvous.maps.osm import OsmReader
from rendezvous.maps.outlines import box_outline, unbroken
from rendezvous.maps.records import MapInfo, MapPlace
from rendezvous.maps.roles import Role, role_of
from rendezvous.maps.rows import MapRow, write_rows
from rendezvous.maps.tile_index import INTERSECTION, STREET
from rendezvous.maps.tiles import tile_bounds, tiles_in
from rendezvous.maps.words import index_entries
from rendezvous.progress import Progress

ATTRIBUTION = "© OpenStreetMap contributors, ODbL 1.0"
FARTHEST_LOCAL_PLACE_M = 25_000
# The draft is thrown away after any failure, so it needs no journal. The cache is 200 MB at most.
_DRAFTING = "PRAGMA journal_mode = OFF; PRAGMA cache_size = -200000;"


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
    reader = OsmReader(source)
    if target.exists() and target.samefile(source):
        raise MapError(f"{target} is the source file: choose another name for the map")
    report = progress or (lambda *_: None)
    landmarks, nicknames = [], defaultdict(list)
    for place in local_places:
        if place.geometry.is_empty:
            nicknames[place.osm_id].append(place.tags["alt_name"])
        else:
            landmarks.append(place)
    try:
        with atomic_write(target) as draft, closing(sqlite3.connect(draft)) as db:
            db.executescript(_DRAFTING + SCHEMA)
            counts = _store(db, _nicknamed(reader, nicknames), bounds, report)
            if not counts:
                where = " inside the bounding box" if bounds else ""
                raise MapError(f"{source_name or source} has no streets or places{where}")
            if landmarks:
                _check_near(db, landmarks, bounds)
                rows = [MapRow(place.osm_id, place.tags, place.geometry.wkb) for place in landmarks]
                counts["local_places"] = _store(db, rows, bounds, report)["places"]
                counts["places"] += counts["local_places"]
            extent = _survey_tiles(db, counts, report)
            modified = datetime.fromtimestamp(source.stat().st_mtime, UTC).date().isoformat()
            info = {
                "source": source_name or source.name,
                "date": date or reader.date or modified,
                "attribution": ATTRIBUTION,
                "bounds": extent,
                "counts": {"places": 0, "ways": 0, **counts, **reader.skipped},
            }
            db.execute("INSERT INTO info VALUES (?)", [json.dumps(info)])
            db.commit()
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
    tiles = set(_stored_tiles(db))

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


def _stored_tiles(db: sqlite3.Connection) -> list[int]:
    return [
        tile for (tile,) in db.execute("SELECT tile FROM places_by_tile UNION SELECT tile FROM ways_by_tile")
    ]


def _store(
    db: sqlite3.Connection, rows: Iterable[MapRow], bounds: Bounds | None, report: Progress
) -> Counter[str]:
    counts: Counter[str] = Counter()
    report("Reading", 0, None)
    for added in write_rows(db, rows, bounds):
        counts += added
        report("Reading", counts.total(), None)
    return counts


def _survey_tiles(db: sqlite3.Connection, counts: Counter[str], report: Progress) -> Bounds:
    """Store each tile's sheet, blocks and words, add to the counts, and return the map's extent."""
    tiles = _stored_tiles(db)
    streets: set[int] = set()
    corners = []
    for done, tile in enumerate(tiles):
        report("Surveying", done, len(tiles))
        sheet, blocks = index_tile(
            tile, _places_in(db, tile), *_ways_in(db, tile_bounds(tile).padded(HALO_M))
        )

        wkb = shapely.GeometryCollection(list(unbroken(blocks))).wkb
        db.execute("INSERT INTO tiles VALUES (?, ?, ?, ?)", [tile, len(sheet.sites), wkb, sheet.to_bytes()])
        present = set(sheet.edges["site"].tolist())
        words = {word for row, name, _ in sheet.names if row in present for word in index_entries(name)}
        db.executemany("INSERT INTO words VALUES (?, ?)", [(word, tile) for word in sorted(words)])

        kind = sheet.sites["kind"]
        streets.update(sheet.sites["id"][kind == STREET].tolist())
        counts.update(
            intersections=int(np.sum(kind == INTERSECTION)),
            blocks=len(blocks),
            addresses=len({row for row, _, _ in sheet.addresses}),
            sites=len(kind),
        )
        here = sheet.sites[(kind != STREET) & sheet.sites["is_home"]]
        if len(here):
            corners += [(here["lat"].min(), here["lon"].min()), (here["lat"].max(), here["lon"].max())]
    counts["streets"] = len(streets)
    report("Surveying", len(tiles), len(tiles))
    return _extent(np.array(corners or [tile_bounds(tile).centre for tile in tiles]))


def _places_in(db: sqlite3.Connection, tile: int) -> Places:
    sql = "SELECT id, osm_id, tags, wkb FROM places_by_tile JOIN places USING (id) WHERE tile = ?"
    ids, osm_ids, tags, wkb = np.array(db.execute(sql, [tile]).fetchall(), dtype=object).reshape(-1, 4).T
    return Places(ids, osm_ids, json.loads(f"[{','.join(tags)}]"), shapely.from_wkb(wkb))


def _ways_in(db: sqlite3.Connection, bounds: Bounds) -> tuple[list[Role], Array]:
    """The role and the line of each way that touches a box and has a role."""
    sql = f"SELECT tags, wkb FROM ({select_in('ways', bounds)}) ORDER BY id"
    rows = [(role, wkb) for tags, wkb in db.execute(sql).fetchall() if (role := role_of(tags))]
    lines = shapely.from_wkb(np.array([wkb for _, wkb in rows], dtype=object))
    touches = np.flatnonzero(shapely.intersects(box_outline(bounds), lines))
    return [rows[index][0] for index in touches], lines[touches]


def _extent(points: Array) -> Bounds:
    """The smallest box around rows of (lat, lon), which leaves out the widest gap in longitude."""
    lons = np.sort(points[:, 1])
    gap = int(np.argmax(np.diff(lons, append=lons[0] + 360)))
    west, east = np.round(wrap_lon([lons[(gap + 1) % len(lons)], lons[gap]]), 7).tolist()
    return Bounds(west, float(points[:, 0].min()), east, float(points[:, 0].max()))
