"""A map's SQLite file, opened for reading, with its faults told as one-line errors."""

from __future__ import annotations

import json
import sqlite3
import threading
import weakref
import zlib
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any
from zipfile import BadZipFile

from rendezvous.errors import InputError, MapError
from rendezvous.maps.schema import APPLICATION_ID, FORMAT_VERSION

# In the header of an SQLite file.
_APPLICATION_ID_ENDS = 72


def check_map_target(path: Path) -> None:
    """Refuse to write a map over a file that is not one."""

    from rendezvous.files import check_replaceable

    def is_map(path: Path) -> bool:
        with path.open("rb") as file:
            return file.read(_APPLICATION_ID_ENDS).endswith(APPLICATION_ID.to_bytes(4))

    try:
        check_replaceable(path, "map", ".rvmap", is_map)
    except InputError as error:
        raise MapError(str(error)) from error


def sqlite_uri(uri: str) -> str:
    """A file's URI as SQLite takes it, which is with the host of a Windows share as part of the path."""
    return uri if uri.startswith("file:///") else uri.replace("file://", "file:////", 1)


class MapDatabase:
    """It may be shared between threads. Errors name `path`."""

    def __init__(self, connection: sqlite3.Connection, path: Path) -> None:
        self.path, self._connection, self._lock = path, connection, threading.Lock()
        self.close = weakref.finalize(self, connection.close)

    @classmethod
    def from_file(cls, path: Path) -> MapDatabase:
        """Open a whole file of a format that this release reads. Nothing is written, in it or beside it."""
        if not path.is_file():
            raise MapError(f"{path}: no such file")
        uri = f"{sqlite_uri(path.resolve().as_uri())}?mode=ro&immutable=1"
        try:
            db = cls(sqlite3.connect(uri, uri=True, check_same_thread=False), path)
        except sqlite3.Error as error:
            raise MapError(f"{path} cannot be opened ({error})") from error
        if db.query("PRAGMA application_id")[0][0] != APPLICATION_ID:
            raise MapError(f"{path} is not a Rendezvous map file")
        if db.format_version > FORMAT_VERSION:
            raise MapError(
                f"{path} is from a newer release (map format {db.format_version}; this release reads up to "
                f"{FORMAT_VERSION}): upgrade rendezvous-geo"
            )
        (size,) = db.query("SELECT page_count * page_size FROM pragma_page_count, pragma_page_size")[0]
        if path.stat().st_size < size:
            raise MapError(f"{path} is truncated or is not a Rendezvous map file")
        return db

    def detach(self) -> None:
        """Read from a private copy from now on, which SQLite deletes when it is closed."""
        copy = sqlite3.connect("", check_same_thread=False)
        with self._lock:
            try:
                self._connection.backup(copy)
            except sqlite3.Error as error:
                copy.close()
                raise MapError(f"cannot make a temporary copy of {self.path} ({error})") from error
            self.close()
            self._connection, self.close = copy, weakref.finalize(self, copy.close)

    @property
    def format_version(self) -> int:
        return int(self.query("PRAGMA user_version")[0][0])

    def info(self) -> dict[str, Any]:
        """What the file says of itself. Format 1 names no versions."""
        with self.decoding():
            stored = json.loads(self.query("SELECT json FROM info")[0][0])
            return {"index_version": 1, "importer_version": 1, **stored}

    @contextmanager
    def decoding(self) -> Iterator[None]:
        try:
            yield
        except (BadZipFile, zlib.error, ValueError, LookupError) as error:
            raise MapError(f"{self.path} is damaged ({error}): build it again") from error

    def query(self, sql: str, parameters: Sequence[Any] | Mapping[str, Any] = ()) -> list[Any]:
        try:
            with self._lock:
                return self._connection.execute(sql, parameters).fetchall()
        except sqlite3.DatabaseError as error:
            raise MapError(f"{self.path} is truncated or is not a Rendezvous map file ({error})") from error
