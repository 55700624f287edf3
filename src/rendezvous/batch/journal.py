"""The answers of an unfinished run, kept so that it can be resumed whatever the output's format."""

from __future__ import annotations

import json
import sqlite3
from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from typing import Any

from rendezvous.errors import InputError

# In format 1, the answers were always those of the first rows.
FORMAT_VERSION = 2
_SCHEMA = (
    f"PRAGMA user_version = {FORMAT_VERSION}",
    "CREATE TABLE IF NOT EXISTS conditions (name TEXT PRIMARY KEY, value TEXT NOT NULL)",
    "CREATE TABLE IF NOT EXISTS answers (row INTEGER PRIMARY KEY, json TEXT NOT NULL)",
)


class Journal:
    """The answers to `count` of the rows, saved in any order. A chunk is saved whole or not at all."""

    def __init__(self, db: sqlite3.Connection, folder: Path, conditions: Mapping[str, str]) -> None:
        self._db = db
        self.folder = folder
        """Beside the output, so that a file written here can be renamed to it."""
        with db:
            for statement in _SCHEMA:
                db.execute(statement)
            earlier = dict(db.execute("SELECT name, value FROM conditions"))
            self.changed = [name for name in conditions if earlier and earlier.get(name) != conditions[name]]
            """The conditions that differ from an earlier run's, whose answers are therefore dropped."""
            if earlier != conditions:
                db.execute("DELETE FROM answers")
                db.execute("DELETE FROM conditions")
                db.executemany("INSERT INTO conditions VALUES (?, ?)", conditions.items())
        self.count: int = db.execute("SELECT count(*) FROM answers").fetchone()[0]

    def add(self, answers: Sequence[tuple[int, str]]) -> None:
        with self._db:
            self._db.executemany("INSERT INTO answers VALUES (?, ?)", answers)
        self.count += len(answers)

    def has(self, row: int) -> bool:
        return self.count > 0 and any(self._db.execute("SELECT 1 FROM answers WHERE row = ?", [row]))

    def answer_to(self, row: int) -> dict[str, Any]:
        return dict(
            json.loads(self._db.execute("SELECT json FROM answers WHERE row = ?", [row]).fetchone()[0])
        )


@contextmanager
def open_journal(target: Path, conditions: Mapping[str, str]) -> Iterator[Journal]:
    """Open the journal in the folder `TARGET.partial`, for this process alone. Success removes the folder."""
    folder = target.with_name(f"{target.name}.partial")
    path = folder / "answers.sqlite"
    try:
        # The rows may be private.
        folder.mkdir(0o700, exist_ok=True)
    except OSError as error:
        raise InputError(f"cannot write {target}: {folder} cannot be made ({error.strerror})") from error
    try:
        with closing(sqlite3.connect(path, timeout=0)) as db:
            # The lock is held until the connection closes, and the system frees it if the process is killed.
            db.execute("PRAGMA locking_mode = EXCLUSIVE")
            db.execute("BEGIN EXCLUSIVE")
            if db.execute("PRAGMA user_version").fetchone()[0] > FORMAT_VERSION:
                raise InputError(f"{folder} is from a newer release: finish the run with that, or delete it")
            yield Journal(db, folder, conditions)
    except sqlite3.DatabaseError as error:
        if error.sqlite_errorcode == sqlite3.SQLITE_BUSY:
            raise InputError(f"another run is writing {target}") from error
        if isinstance(error, sqlite3.OperationalError):
            raise InputError(f"cannot save answers in {folder} ({error})") from error
        raise InputError(f"{folder} is damaged ({error}): delete it to start again") from error
    path.unlink()
    with suppress(OSError):
        folder.rmdir()
