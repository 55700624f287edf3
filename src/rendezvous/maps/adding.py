"""Add a team's own names to a built map. Only what they change is indexed again."""

from __future__ import annotations

import json
import os
import shutil
import sqlite3
from collections.abc import Callable, Iterable
from contextlib import closing
from pathlib import Path

from rendezvous.errors import InputError, MapError
from rendezvous.files import atomic_write
from rendezvous.maps.database import MapDatabase, check_map_target
from rendezvous.maps.map_index import update_index, write_index
from rendezvous.maps.records import MapPlace
from rendezvous.maps.schema import DRAFTING, INDEX_TABLES, INDEX_VERSION, STORED_TABLES
from rendezvous.maps.team_names import landmark_count, store_team_names
from rendezvous.progress import Progress


def add_to_map(
    source: Path,
    target: Path,
    places: Iterable[MapPlace],
    *,
    replace: bool,
    note: Callable[[str], None],
    progress: Progress | None = None,
) -> None:
    """Write the map `source` to `target`, which may be itself, with these landmarks and nicknames."""
    with closing(MapDatabase.from_file(source)) as stored:
        info = stored.info()
    check_map_target(target)
    if target.exists() and not os.access(target, os.W_OK):
        raise MapError(f"{target} is read-only: name another file with --output")
    try:
        with atomic_write(target.resolve(), made_from=source) as draft:
            shutil.copyfile(source, draft)
            with closing(sqlite3.connect(draft)) as db:
                db.executescript(DRAFTING + STORED_TABLES)
                before = landmark_count(db)
                changes = store_team_names(db, places, replace=replace, note=note)
                info["counts"]["local_places"] = landmark_count(db)
                info["counts"]["places"] += info["counts"]["local_places"] - before
                if changes.touches_areas or info["index_version"] != INDEX_VERSION:
                    db.executescript("".join(f"DROP TABLE IF EXISTS {table};" for table in INDEX_TABLES))
                    write_index(lambda sql, values: db.execute(sql, values).fetchall(), db, info, progress)
                else:
                    db.execute("UPDATE info SET json = ?", [json.dumps(info)])
                    update_index(db, changes, progress)
                db.commit()
    except InputError as error:
        raise MapError(str(error)) from error
    except sqlite3.Error as error:
        raise MapError(f"cannot write {target}: {error}") from error
