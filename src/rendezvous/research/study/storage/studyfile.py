"""The study file: one SQLite database, changed only in whole transactions."""

from __future__ import annotations

import sqlite3
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Self

from rendezvous.files import atomic_write
from rendezvous.research.study.errors import StudyError
from rendezvous.research.study.storage.ledger import Ledger

# Format 2 has the tables of format 1, and one more state of a description, "spare".
FORMAT_VERSION = 2
APPLICATION_ID = int.from_bytes(b"RVST")
PATIENCE_S = 30

# Nothing refers to a row of the map file, which differs from one build to the next. records.py lists the
# values of `role`, `kind`, `state`, `origin`, `flag` and `reason`.
SCHEMA = f"""
PRAGMA application_id = {APPLICATION_ID};
PRAGMA user_version = {FORMAT_VERSION};
CREATE TABLE study (name TEXT NOT NULL, area TEXT NOT NULL, created_at REAL NOT NULL);
CREATE TABLE maps (  -- the last is in use
    id INTEGER PRIMARY KEY, path TEXT NOT NULL, sha256 TEXT NOT NULL, source TEXT NOT NULL,
    date TEXT NOT NULL, used_from REAL NOT NULL
);
CREATE TABLE participants (
    id INTEGER PRIMARY KEY, pseudonym TEXT NOT NULL UNIQUE, role TEXT NOT NULL, token_sha256 TEXT UNIQUE,
    invited_at REAL NOT NULL, qualified_at REAL, reviews_owed INTEGER NOT NULL DEFAULT 0
);
CREATE TABLE scenarios (
    id INTEGER PRIMARY KEY, start_lat REAL NOT NULL, start_lon REAL NOT NULL, goal_lat REAL NOT NULL,
    goal_lon REAL NOT NULL, walk_m REAL, shown TEXT
);
CREATE TABLE descriptions (  -- `state` and `pins_due` follow from the tables below
    id INTEGER PRIMARY KEY, scenario INTEGER NOT NULL REFERENCES scenarios,
    writer INTEGER NOT NULL REFERENCES participants, origin TEXT NOT NULL, text TEXT NOT NULL,
    pins_wanted INTEGER NOT NULL, written_at REAL NOT NULL, state TEXT NOT NULL, pins_due INTEGER NOT NULL
);
CREATE TABLE tasks (
    id INTEGER PRIMARY KEY, key TEXT NOT NULL UNIQUE, participant INTEGER NOT NULL REFERENCES participants,
    kind TEXT NOT NULL, scenario INTEGER NOT NULL REFERENCES scenarios,
    description INTEGER REFERENCES descriptions, state TEXT NOT NULL, given_at REAL NOT NULL,
    due_at REAL NOT NULL, ended_at REAL, UNIQUE (participant, scenario)
);
CREATE TABLE follows (  -- a pin or a flag
    id INTEGER PRIMARY KEY, task INTEGER NOT NULL UNIQUE REFERENCES tasks, lat REAL, lon REAL, error_m REAL,
    flag TEXT, comment TEXT NOT NULL
);
CREATE TABLE verdicts (  -- the last on a description stands
    id INTEGER PRIMARY KEY, description INTEGER NOT NULL REFERENCES descriptions, is_good INTEGER NOT NULL,
    feedback TEXT NOT NULL, made_at REAL NOT NULL
);
CREATE TABLE referrals (  -- pending until it has a verdict
    id INTEGER PRIMARY KEY, description INTEGER NOT NULL REFERENCES descriptions, reason TEXT NOT NULL,
    follow INTEGER REFERENCES follows, verdict INTEGER REFERENCES verdicts, made_at REAL NOT NULL
);
CREATE UNIQUE INDEX one_task_at_a_time ON tasks (participant) WHERE state = 'open';
CREATE INDEX tasks_by_scenario ON tasks (scenario);
CREATE INDEX tasks_by_description ON tasks (description);
CREATE INDEX descriptions_by_scenario ON descriptions (scenario);
CREATE INDEX descriptions_by_writer ON descriptions (writer);
CREATE INDEX descriptions_by_state ON descriptions (state, pins_due);
CREATE INDEX verdicts_by_description ON verdicts (description);
CREATE INDEX referrals_by_description ON referrals (description);
"""


class StudyFile:
    """An open study. It may be shared between threads, and other processes may have it open too."""

    def __init__(self, path: Path, clock: Callable[[], float] = time.time) -> None:
        self.path, self._clock, self._lock = path, clock, threading.Lock()
        if not path.is_file():
            raise StudyError(f"{path}: no such file (`rendezvous study create` makes one)")
        with self._explained():
            self._db = sqlite3.connect(path, PATIENCE_S, isolation_level=None, check_same_thread=False)
        try:
            with self._explained():
                self._check_format()
                # SQLite's default journal, unlike a write-ahead log, leaves every commit in the file itself.
                self._db.executescript("PRAGMA synchronous = EXTRA; PRAGMA foreign_keys = ON")
        except StudyError:
            self._db.close()
            raise

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        with self._lock:
            self._db.close()

    @contextmanager
    def reading(self) -> Iterator[Ledger]:
        """The study as it is at one moment."""
        with self._transaction("BEGIN") as ledger:
            yield ledger

    @contextmanager
    def writing(self) -> Iterator[Ledger]:
        """The study, with all other writers kept out. Changes are on disk once the block has ended."""
        with self._transaction("BEGIN IMMEDIATE") as ledger:
            if self._version < FORMAT_VERSION:
                self._db.execute(f"PRAGMA user_version = {FORMAT_VERSION}")
            yield ledger

    @contextmanager
    def _transaction(self, begin: str) -> Iterator[Ledger]:
        with self._lock, self._explained(), self._db:
            self._db.execute(begin)
            yield Ledger(self._db, self._clock())

    @property
    def _version(self) -> int:
        return int(self._db.execute("PRAGMA user_version").fetchone()[0])

    def _check_format(self) -> None:
        if self._db.execute("PRAGMA application_id").fetchone()[0] != APPLICATION_ID:
            raise StudyError(f"{self.path} is not a Rendezvous study")
        if (version := self._version) > FORMAT_VERSION:
            raise StudyError(
                f"{self.path} is from a newer release (study format {version}; this release reads up to "
                f"{FORMAT_VERSION}): upgrade rendezvous-geo"
            )

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except sqlite3.OperationalError as error:
            raise StudyError(f"cannot use {self.path} ({error})") from error
        except sqlite3.DatabaseError as error:
            if getattr(error, "sqlite_errorcode", None) not in (
                sqlite3.SQLITE_NOTADB,
                sqlite3.SQLITE_CORRUPT,
            ):
                raise
            raise StudyError(f"{self.path} is damaged or is not a Rendezvous study ({error})") from error


@contextmanager
def new_study(path: Path) -> Iterator[StudyFile]:
    """An empty study, which appears at `path` only if the block succeeds."""
    if not path.parent.is_dir():
        raise StudyError(f"cannot write {path}: there is no folder {path.parent}")
    _check_absent(path)
    with atomic_write(path) as draft:
        with closing(sqlite3.connect(draft)) as db:
            db.executescript(f"BEGIN; {SCHEMA} COMMIT")
        with StudyFile(draft) as study:
            yield study
        _check_absent(path)


def _check_absent(path: Path) -> None:
    if path.exists():
        raise StudyError(f"{path} exists, and a study is never overwritten: choose another name")
