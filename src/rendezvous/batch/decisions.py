"""The decisions of a review. Each is saved at once in a file beside the table, until the table has it."""

from __future__ import annotations

import json
import sqlite3
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import closing, contextmanager
from itertools import islice
from pathlib import Path
from typing import Any

from rendezvous.batch.located import Cells, LocatedRows
from rendezvous.batch.output import nested, plain
from rendezvous.errors import InputError
from rendezvous.tables import TableRow

FORMAT_VERSION = 1

Decided = Mapping[int, dict[str, Any]]
"""Answers as `Answer.to_dict` gives them, by the position of their row."""


def decisions_path(table: Path) -> Path:
    table = table.resolve()
    return table.with_name(f"{table.name}.review")


def state_of(path: Path) -> tuple[int, int] | None:
    about = path.stat() if path.exists() else None
    return about and (about.st_size, about.st_mtime_ns)


class Decisions:
    def __init__(self, db: sqlite3.Connection) -> None:
        self._db = db
        self.written_to: tuple[int, int] | None = None
        """The size and time of the table when it last held them all."""

    def __len__(self) -> int:
        return int(self._db.execute("SELECT count(*) FROM decisions").fetchone()[0])

    def save(self, position: int, key: str, answer: Mapping[str, Any]) -> None:
        with self._db:
            self._db.execute("REPLACE INTO decisions VALUES (?, ?, ?)", (position, key, json.dumps(answer)))
        self.written_to = None

    def are_in(self, table: Path) -> bool:
        """Whether the table has them all, and no other program has saved over it since."""
        return not len(self) or self.written_to == state_of(table)

    def matched(
        self, rows: Callable[[], Iterable[TableRow]], located: LocatedRows
    ) -> dict[int, dict[str, Any]]:
        """The decisions by the present position of their rows, which may have been sorted since."""
        waiting: dict[str, dict[int, str]] = defaultdict(dict)
        for position, key, text in self._db.execute("SELECT * FROM decisions ORDER BY rowid"):
            waiting[key][position] = text
        found, twins = {}, defaultdict[str, list[int]](list)
        places = {position for texts in waiting.values() for position in texts}
        for position, row in enumerate(islice(rows(), max(places) + 1) if places else ()):
            if position in places and position in waiting.get(key := located.key(row.values), ()):
                found[position] = waiting[key].pop(position)
        for position, row in enumerate(rows() if any(waiting.values()) else ()):
            key = located.key(row.values)
            if position not in found and key in waiting and len(twins[key]) < len(waiting[key]):
                twins[key].append(position)
        for key, positions in twins.items():
            for position, (old, text) in zip(positions, waiting[key].items(), strict=False):
                found[position] = text
                with self._db:
                    self._db.execute(
                        "UPDATE decisions SET row = ? WHERE row = ? AND key = ?", (position, old, key)
                    )
        return {position: json.loads(text) for position, text in found.items()}


@contextmanager
def open_decisions(table: Path, *, create: bool) -> Iterator[Decisions]:
    """The decisions beside a table, for this process alone."""
    path = decisions_path(table)
    if create:
        try:
            # The rows may be private.
            path.touch(0o600)
        except OSError as error:
            raise InputError(f"cannot keep decisions in {path} ({error.strerror})") from error
    try:
        with closing(
            sqlite3.connect(path if path.exists() else "", timeout=0, check_same_thread=False)
        ) as db:
            # The lock is held until the connection closes, and the system frees it if the process is killed.
            db.executescript("PRAGMA locking_mode = EXCLUSIVE; BEGIN EXCLUSIVE; COMMIT")
            if db.execute("PRAGMA user_version").fetchone()[0] > FORMAT_VERSION:
                raise InputError(f"{path} is from a newer release: finish the review with that")
            db.executescript(
                f"PRAGMA user_version = {FORMAT_VERSION}; CREATE TABLE IF NOT EXISTS decisions "
                "(row INTEGER, key TEXT, json TEXT NOT NULL, PRIMARY KEY (row, key))"
            )
            yield Decisions(db)
    except sqlite3.DatabaseError as error:
        if error.sqlite_errorcode == sqlite3.SQLITE_BUSY:
            raise InputError(f"{table} is being reviewed: finish that review first") from error
        raise InputError(f"cannot keep decisions in {path} ({error})") from error


def checked_answer(
    located: LocatedRows, row: Cells, decision: Mapping[str, Any] | None, *, as_nested: bool
) -> dict[str, Any] | None:
    """The row's answer if it is a person's. An edit in the table is later than any decision, and wins."""
    if decision is not None and not located.is_edited(row):
        return nested(decision) if as_nested else plain(nested(decision))
    correction = located.correction(row)
    return correction and located.answer(row, as_nested=as_nested) | correction
