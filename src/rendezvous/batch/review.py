"""A review of a located table: its doubtful rows, least sure first, and what a person decides about each."""

from __future__ import annotations

import sqlite3
from collections.abc import Iterator, Mapping
from contextlib import closing, contextmanager
from itertools import islice
from typing import Any, NamedTuple

from rendezvous.batch.columns import SAMPLE_ROWS, Columns
from rendezvous.batch.decisions import Decisions, decisions_path, open_decisions
from rendezvous.batch.located import CHECKED, LocatedFile, status_of
from rendezvous.batch.queries import RowQuery, query_of
from rendezvous.batch.write_back import write_back
from rendezvous.errors import InputError
from rendezvous.tables import TableRow, parse_number


class DoubtfulRow(NamedTuple):
    where: str
    cells: dict[str, Any]
    """The user's own."""
    query: RowQuery
    stored: dict[str, Any]
    """The table's answer, as the fields of a JSON row."""
    decision: dict[str, Any] | None


class Review:
    """Its rows are numbered from 0, least sure first. One thread at a time may use it."""

    def __init__(
        self, file: LocatedFile, columns: Columns, below: float, decisions: Decisions, db: sqlite3.Connection
    ) -> None:
        self.path, self._file, self._decisions, self._db = file.path, file, decisions, db
        source, self._located = file.skim()
        self._source = source
        names = list(source.header or next(source.rows()).values)
        try:
            sample = (row.values for row in islice(source.rows(), SAMPLE_ROWS))
            columns = columns.without(*sorted(self._located.implied)).fitted(names, sample)
            layout = columns.check(names)
        except InputError as error:
            raise InputError(f"{self.path}: {error}") from error
        self._columns = columns.in_system(source.systems.get(layout.point or ""))
        self.notes = [*source.notes, layout.in_words()]
        self._decided = decisions.matched(source.rows, self._located)
        self.row_count = 0
        db.execute("CREATE TABLE doubtful (confidence REAL, position INTEGER, row BLOB)")
        db.executemany("INSERT INTO doubtful VALUES (?, ?, ?)", self._doubtful(below))
        db.execute(
            "CREATE TABLE queue AS SELECT rowid AS id, position FROM doubtful ORDER BY confidence, rowid"
        )
        self.count: int = db.execute("SELECT count(*) FROM queue").fetchone()[0]
        self.open_count = self.count

    def _doubtful(self, below: float) -> Iterator[tuple[float, int, bytes]]:
        for position, row in enumerate(self._source.rows()):
            self.row_count += 1
            status = status_of(row.values)
            if status == CHECKED or (status == "located" and not below) or position in self._decided:
                continue
            cell = row.values.get("confidence")
            confidence = cell if isinstance(cell, float) else parse_number(cell) or 0
            if status == "located" and confidence >= below:
                continue
            with self._file.at(row):
                if self._located.is_edited(row.values):
                    continue
            yield confidence, position, self._source.pack(row)

    def _stored(self, number: int) -> tuple[int, TableRow]:
        query = "SELECT d.position, row FROM queue q JOIN doubtful d ON d.rowid = id WHERE q.rowid = ?"
        if not 0 <= number < self.count:
            raise InputError(f"there is no doubtful row {number + 1}, only {self.count:,}")
        position, packed = self._db.execute(query, [number + 1]).fetchone()
        return position, self._source.unpack(packed)

    def row(self, number: int) -> DoubtfulRow:
        position, (where, values, _) = self._stored(number)
        stored = self._located.answer(values, as_nested=True)
        query = self._located.kept_problem(values) or query_of(values, self._columns)
        return DoubtfulRow(where, self._located.inputs(values), query, stored, self._decided.get(position))

    def decide(self, number: int, answer: Mapping[str, Any]) -> None:
        position, row = self._stored(number)
        decision = {**answer, "status": CHECKED}
        self._decisions.save(position, self._located.key(row.values), decision)
        self.open_count -= position not in self._decided
        self._decided[position] = decision

    @property
    def decided_count(self) -> int:
        return len(self._decisions)

    def next_open(self, after: int = -1) -> int | None:
        """The next row that has no decision, going round to the first."""
        query = "SELECT rowid - 1, position FROM queue WHERE rowid > ? ORDER BY rowid"
        rows = (row for start in (after + 1, 0) for row in self._db.execute(query, [start]))
        return next((number for number, position in rows if position not in self._decided), None)

    def write(self) -> int:
        """Put the decisions into the table. Gives how many of them have no row there any more."""
        if self._decisions.are_in(self.path):
            return 0
        return len(self._decisions) - write_back(self._file, self._decisions)


@contextmanager
def open_review(file: LocatedFile, columns: Columns, *, below: float) -> Iterator[Review]:
    """`below` is the confidence under which even a located row is doubtful."""
    if not file.path.is_file():
        raise InputError(f"{file.path}: no such file")
    is_spent = False
    try:
        # SQLite keeps a nameless database in a private temporary file, so memory does not grow with the rows.
        with (
            open_decisions(file.path, create=True) as decisions,
            closing(sqlite3.connect("", check_same_thread=False)) as db,
        ):
            is_spent = not len(decisions)
            review = Review(file, columns, below, decisions, db)
            try:
                yield review
            finally:
                is_spent = decisions.are_in(file.path)
    finally:
        if is_spent:
            decisions_path(file.path).unlink(missing_ok=True)
