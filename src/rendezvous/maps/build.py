"""Build a map file: stream the OSM objects into it, then index one tile at a time."""

from __future__ import annotations

import sqlite3
import warnings
from collections import Counter
from collections.abc import Callable, Iterable
from contextlib import closing
from datetime import UTC, datetime
from os import PathLike
from pathlib import Path

from rendezvous.errors import InputError, MapError
from rendezvous.files import atomic_write
from rendezvous.geo import Bounds
from rendezvous.maps.database import check_map_target
from rendezvous.maps.importer.osm import OsmReader
from rendezvous.maps.importer.rows import MapRow, write_rows
from rendezvous.maps.importer.shores import shores
from rendezvous.maps.map_index import write_index
from rendezvous.maps.mapfile import MapFile
from rendezvous.maps.records import MapInfo, MapPlace
from rendezvous.maps.schema import DRAFTING, IMPORTER_VERSION, STORED_TABLES, STORED_TILES
from rendezvous.maps.tags import WATER, kinds
from rendezvous.maps.team_names import landmark_count, store_team_names
from rendezvous.progress import Progress

ATTRIBUTION = "© OpenStreetMap contributors, ODbL 1.0"


def build_map(
    source: str | PathLike[str],
    target: str | PathLike[str],
    *,
    bounds: Bounds | None = None,
    local_places: Iterable[MapPlace] = (),
    source_name: str | None = None,
    date: str | None = None,
    progress: Progress | None = None,
    note: Callable[[str], None] = warnings.warn,
) -> MapInfo:
    """Write the map file `target` from an OSM file. An existing `target` is replaced only on success."""
    source, target = Path(source), Path(target)
    reader = OsmReader(source, scratch_in=target.parent)
    if target.exists() and target.samefile(source):
        raise MapError(f"{target} is the source file: choose another name for the map")
    check_map_target(target)
    report = progress or (lambda *_: None)
    try:
        with atomic_write(target) as draft, closing(sqlite3.connect(draft)) as db:
            db.executescript(DRAFTING + STORED_TABLES)
            counts = _store(db, reader, bounds, report)
            if not counts:
                where = " inside the bounding box" if bounds else ""
                raise MapError(f"{source_name or source} has no streets or places{where}")
            if own := list(local_places):
                store_team_names(db, own, bounds=bounds, note=note)
                counts["local_places"] = landmark_count(db)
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
