"""Rebuild the index of a map that another release wrote: beside it in the cache or, on request, in it."""

from __future__ import annotations

import os
import shutil
import sqlite3
from collections.abc import Callable, Sequence
from contextlib import closing, suppress
from pathlib import Path

from rendezvous.errors import InputError, MapError
from rendezvous.files import atomic_write
from rendezvous.maps.cache_folder import cached_path
from rendezvous.maps.database import MapDatabase, check_map_target
from rendezvous.maps.schema import APPLICATION_ID, DRAFTING, INDEX_TABLES, INDEX_VERSION, STORED_TABLES
from rendezvous.progress import Progress

Fill = Callable[[sqlite3.Connection], None]


def current_index(stored: MapDatabase, progress: Progress | None) -> MapDatabase:
    """The map's own index if it is of this release's version, or else one rebuilt from its tags."""
    if stored.info()["index_version"] == INDEX_VERSION:
        return stored
    stat = stored.path.stat()
    identity = stored.path.resolve(), stat.st_size, stat.st_mtime_ns, stored.info()
    return derived_database(stored.path, identity, ".rvindex", lambda db: _rebuild(stored, db, progress))


def derived_database(map_path: Path, identity: Sequence[object], suffix: str, fill: Fill) -> MapDatabase:
    """Tables that are worked out from a map. They are kept in the cache, where that can be written."""
    if database := _cached(identity, suffix, fill):
        return database
    # SQLite keeps a nameless database in memory or in a temporary file, until it is closed.
    connection = sqlite3.connect("", check_same_thread=False)
    database = MapDatabase(connection, map_path)
    try:
        fill(connection)
    except sqlite3.Error as error:
        raise MapError(f"cannot rebuild the index of {map_path} ({error}): set RENDEZVOUS_CACHE") from error
    return database


def _cached(identity: Sequence[object], suffix: str, fill: Fill) -> MapDatabase | None:
    """None if the cache lacks the tables and cannot be written."""
    try:
        path = cached_path(*identity, suffix=suffix)
    except MapError:
        return None
    if database := _whole(path):
        return database
    from filelock import FileLock

    # A second process waits here, and then finds the tables.
    with suppress(OSError, InputError, sqlite3.Error), FileLock(path.with_suffix(".lock")):
        if not _whole(path):
            with atomic_write(path) as draft, closing(sqlite3.connect(draft)) as db:
                db.execute(f"PRAGMA application_id = {APPLICATION_ID}")
                fill(db)
    return _whole(path)


def _whole(path: Path) -> MapDatabase | None:
    try:
        return MapDatabase.from_file(path)
    except (MapError, OSError):
        return None


def _rebuild(stored: MapDatabase, db: sqlite3.Connection, progress: Progress | None) -> None:
    # Imported here so that opening a map with an index at hand does not wait for shapely and SciPy.
    from shapely import GEOSException

    from rendezvous.maps.map_index import write_index

    db.executescript(DRAFTING)
    with stored.decoding():
        try:
            write_index(stored.query, db, stored.info(), progress)
        except GEOSException as error:
            raise ValueError(error) from error


def upgrade_map(source: Path, target: Path, *, progress: Progress | None = None) -> bool:
    """Write the map `source` to `target`, which may be itself, with this release's index.

    False means that its index was already this release's.
    """
    stored = MapDatabase.from_file(source)
    is_stale: bool = stored.info()["index_version"] != INDEX_VERSION
    if target.exists() and target.samefile(source) and not is_stale:
        return False
    check_map_target(target)
    if target.exists() and not os.access(target, os.W_OK):
        raise MapError(f"{target} is read-only: name another file with --output")
    try:
        with atomic_write(target.resolve(), made_from=source) as draft:
            shutil.copyfile(source, draft)
            if is_stale:
                with closing(sqlite3.connect(draft)) as db:
                    db.executescript("".join(f"DROP TABLE IF EXISTS {table};" for table in INDEX_TABLES))
                    db.executescript(STORED_TABLES)
                    _rebuild(stored, db, progress)
            # Windows cannot replace a file that is open.
            stored.close()
    except InputError as error:
        raise MapError(str(error)) from error
    except sqlite3.Error as error:
        raise MapError(f"cannot write {target}: {error}") from error
    return is_stale
