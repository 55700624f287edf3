"""Build a map file: stream the OSM objects into it, then survey one tile at a time."""

from __future__ import annotations

import json
import sqlite3
import tempfile
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import closing
from dataclasses import replace
from datetime import UTC, datetime
from functools import lru_cache
from itertools import compress
from os import PathLike
from pathlib import Path

import numpy as np
import shapely

from rendezvous.errors import MapError
from rendezvous.geo import Array, Bounds, Point, wrap_lon
from rendezvous.maps.mapfile import SCHEMA, MapFile, place_from_row, select_in, way_from_row
from rendezvous.maps.osm import OsmReader
from rendezvous.maps.records import MapInfo, MapPlace, Way
from rendezvous.maps.sheet import INTERSECTION, STREET
from rendezvous.maps.survey import HALO_M, survey
from rendezvous.maps.tiles import tile_bounds, tiles_in

Progress = Callable[[str, int, int | None], None]
"""Called with a stage's name, how much of it is done, and its total if that is known."""

ATTRIBUTION = "© OpenStreetMap contributors, ODbL 1.0"
# Seas, national parks and the like are no landmarks, and would fill thousands of tiles.
LARGEST_PLACE_DEG = 1.0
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
        with tempfile.TemporaryDirectory(dir=target.parent, prefix=f".{target.name}.") as folder:
            draft = Path(folder) / "draft"
            with closing(sqlite3.connect(draft)) as db:
                db.executescript("PRAGMA journal_mode = OFF;" + SCHEMA)
                counts = _store(db, _nicknamed(reader, nicknames), bounds, report)
                if not counts:
                    where = " inside the bounding box" if bounds else ""
                    raise MapError(f"{source_name or source} has no streets or places{where}")
                if landmarks:
                    _check_near(db, landmarks, bounds)
                    counts["local_places"] = _store(db, landmarks, bounds, report)["places"]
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
            draft.replace(target)
    except (OSError, sqlite3.Error) as error:
        raise MapError(f"cannot write {target}: {getattr(error, 'strerror', None) or error}") from error
    return MapFile(target).info


def _nicknamed(
    items: Iterable[MapPlace | Way], nicknames: Mapping[str | None, list[str]]
) -> Iterator[MapPlace | Way]:
    """The items, with the nicknames for their OSM ids among their names."""
    unused = dict(nicknames)
    for item in items:
        if names := nicknames.get(item.osm_id):
            unused.pop(item.osm_id, None)
            other_names = ";".join(filter(None, [item.tags.get("alt_name"), *names]))
            item = replace(item, tags={"name": names[0].split(";")[0], **item.tags, "alt_name": other_names})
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
    db: sqlite3.Connection, items: Iterable[MapPlace | Way], bounds: Bounds | None, report: Progress
) -> Counter[str]:
    counts: Counter[str] = Counter()
    for done, item in enumerate(items):
        if done % 1000 == 0:
            report("Reading", done, None)
        geometry = _unbroken(item.geometry)
        tiles = _tiles_of(geometry, bounds)
        if not tiles:
            continue
        row = [item.osm_id, json.dumps(item.tags, separators=(",", ":")), geometry.wkb]
        table = "ways" if isinstance(item, Way) else "places"
        if isinstance(item, Way):
            row.append(np.array(item.nodes, "<i8").tobytes())
        row_id = db.execute(f"INSERT INTO {table} VALUES (NULL{', ?' * len(row)})", row).lastrowid
        db.executemany(f"INSERT INTO {table}_by_tile VALUES (?, ?)", [(tile, row_id) for tile in tiles])
        counts[table] += 1
    return counts


def _unbroken(geometry: shapely.Geometry) -> shapely.Geometry:
    """A shape that crosses the antimeridian, with its longitudes running on past 180."""
    west, _, east, _ = geometry.bounds
    if east - west <= 180:
        return geometry
    return shapely.transform(geometry, lambda xy: np.column_stack([xy[:, 0] % 360, xy[:, 1]]))


def _tiles_of(geometry: shapely.Geometry, bounds: Bounds | None) -> list[int]:
    box = Bounds(*geometry.bounds)
    if max(box.width_deg, box.north - box.south) > LARGEST_PLACE_DEG:
        return []
    tiles = tiles_in(box)
    if bounds is not None:
        if not _outline(bounds).intersects(geometry):
            return []
        tiles = list(set(tiles).intersection(tiles_in(bounds))) if len(tiles) > 1 else tiles
    if len(tiles) > 1:
        tiles = [tile for tile in tiles if _outline(tile_bounds(tile).padded(0.001)).intersects(geometry)]
    return tiles


@lru_cache(maxsize=256)
def _outline(bounds: Bounds) -> shapely.Geometry:
    """A box, and the same box a turn of the globe either way, for shapes at the antimeridian."""
    west = bounds.west + np.array([-360, 0, 360])
    outline = shapely.union_all(shapely.box(west, bounds.south, west + bounds.width_deg, bounds.north))
    shapely.prepare(outline)
    return outline


def _survey_tiles(db: sqlite3.Connection, counts: Counter[str], report: Progress) -> Bounds:
    """Store each tile's sheet, blocks and words, add to the counts, and return the map's extent."""
    tiles = _stored_tiles(db)
    streets: set[int] = set()
    corners = []
    for done, tile in enumerate(tiles):
        report("Surveying", done, len(tiles))
        rows = db.execute("SELECT places.* FROM places_by_tile JOIN places USING (id) WHERE tile = ?", [tile])
        places = {row[0]: place_from_row(row) for row in rows}
        halo = tile_bounds(tile).padded(HALO_M)
        sheet, blocks = survey(tile, places, _ways_in(db, halo))

        wkb = shapely.GeometryCollection([_unbroken(block) for block in blocks]).wkb
        db.execute("INSERT INTO tiles VALUES (?, ?, ?, ?)", [tile, len(sheet.sites), wkb, sheet.to_bytes()])
        present = set(sheet.edges["site"].tolist())
        words = {word for row, name, _ in sheet.names if row in present for word in name.split()}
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


def _ways_in(db: sqlite3.Connection, bounds: Bounds) -> list[Way]:
    rows = db.execute(select_in("ways", bounds)).fetchall()
    lines = shapely.from_wkb(np.array([row[3] for row in rows], dtype=object))
    return [way_from_row(row) for row in compress(rows, shapely.intersects(_outline(bounds), lines))]


def _extent(points: Array) -> Bounds:
    """The smallest box around rows of (lat, lon), which leaves out the widest gap in longitude."""
    lons = np.sort(points[:, 1])
    gap = int(np.argmax(np.diff(lons, append=lons[0] + 360)))
    west, east = np.round(wrap_lon([lons[(gap + 1) % len(lons)], lons[gap]]), 7).tolist()
    return Bounds(west, float(points[:, 0].min()), east, float(points[:, 0].max()))
