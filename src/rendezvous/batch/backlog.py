"""The queries that still need an answer, sorted on disk by the area of their start.

On a large map, opening an area costs as much as locating a hundred descriptions in it.
"""

from __future__ import annotations

import json
import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from rendezvous.batch.queries import RowQuery
from rendezvous.geo import Point
from rendezvous.maps.tiles import tile_at

# The most is a few seconds of work: enough to pay for opening an area, and little to lose in a kill.
FEWEST_ROWS, MOST_ROWS = 25, 500
_MOST_CHARACTERS = 1_000_000
# Chunks shrink towards the end, so that the workers finish together.
_CHUNKS_LEFT_FOR_A_WORKER = 8
_NO_AREA = -1

Chunk = str
"""Numbered queries as JSON, which passes between processes and machines as it is."""


def queries_in(chunk: Chunk) -> Iterator[tuple[int, RowQuery]]:
    for row, text, start, *rest in json.loads(chunk):
        yield row, RowQuery(text, Point(*start) if isinstance(start, list) else start, *rest)


class Backlog:
    """True while it has queries left."""

    def __init__(self, db: sqlite3.Connection, queries: Iterable[tuple[int, RowQuery]]) -> None:
        records = (
            (tile_at(query.start) if isinstance(query.start, Point) else _NO_AREA, json.dumps([row, *query]))
            for row, query in queries
        )
        db.executescript("PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF")
        with db:
            db.execute("CREATE TABLE queries (area INTEGER, json TEXT)")
            self._left = db.executemany("INSERT INTO queries VALUES (?, ?)", records).rowcount
            db.execute("CREATE INDEX by_area ON queries (area)")
        self._sorted = db.execute("SELECT area, json FROM queries ORDER BY area, rowid")
        self._next: tuple[int, str] | None = self._sorted.fetchone()

    def __bool__(self) -> bool:
        return self._next is not None

    def take(self, workers: int) -> Chunk:
        """The next chunk. It ends where an area ends, unless that would make it too small or too large."""
        most = min(max(self._left // (_CHUNKS_LEFT_FOR_A_WORKER * workers), FEWEST_ROWS), MOST_ROWS)
        taken: list[str] = []
        characters = 0
        while self._next and len(taken) < most and characters < _MOST_CHARACTERS:
            (area, query), self._next = self._next, self._sorted.fetchone()
            taken.append(query)
            characters += len(query)
            if self._next and self._next[0] != area and len(taken) >= FEWEST_ROWS:
                break
        self._left -= len(taken)
        return f"[{','.join(taken)}]"


@contextmanager
def open_backlog(folder: Path, queries: Iterable[tuple[int, RowQuery]]) -> Iterator[Backlog]:
    """Sort numbered queries in a scratch file. Only this process may be using the folder."""
    path = folder / "backlog.sqlite"
    path.unlink(missing_ok=True)
    try:
        with closing(sqlite3.connect(path)) as db:
            yield Backlog(db, queries)
    finally:
        path.unlink(missing_ok=True)
