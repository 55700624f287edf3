"""A file of rows to a file of answers.

The rows are sorted by area, and their answers go to a journal as they come. When every row has one, the input
is read again and written out beside them under a temporary name. So the output is either whole or not there,
and any format can be resumed.
"""

from __future__ import annotations

import hashlib
import os
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from rendezvous.batch.backlog import open_backlog
from rendezvous.batch.columns import Columns
from rendezvous.batch.decisions import checked_answer, decisions_path, open_decisions, state_of
from rendezvous.batch.journal import Journal, open_journal
from rendezvous.batch.located import CHECKED, LocatedFile, LocatedRows
from rendezvous.batch.output import CHANGE_COLUMNS, NESTED_FIELDS, PLAIN_COLUMNS, kept_names, nested, plain
from rendezvous.batch.overwriting import check_no_corrections_lost
from rendezvous.batch.queries import UNREADABLE_ROW, Locate, RowQuery, query_of
from rendezvous.batch.recipe import LocatorSpec
from rendezvous.batch.workers import WorkerPool, answer_backlog
from rendezvous.errors import InputError
from rendezvous.files import keep_access
from rendezvous.geo import Point
from rendezvous.progress import Progress
from rendezvous.tables import TableRow, check_writable, read_table, write_table
from rendezvous.tables.files import has_shapes
from rendezvous.tables.table import FEATURE_ID, GEOMETRY

_NESTED_ENDINGS = (".json", ".jsonl", ".ndjson")


@dataclass
class Tally:
    statuses: Counter[str] = field(default_factory=Counter)
    first_error: str | None = None
    changes: Counter[str] | None = None
    """For a table that was located before: how many rows "moved", changed "status", or were "edited"."""
    off_map: int = 0
    """How many checked rows lie off the map, as after a slip in typing."""
    first_off_map: str | None = None

    def add(self, row: TableRow, answer: dict[str, Any]) -> None:
        self.statuses[answer["status"]] += 1
        if answer["status"] == "error" and self.first_error is None:
            self.first_error = row.problem or f"{row.where}: {answer['message']}"


class Job:
    """An input that has been read through and found usable, and where its answers go."""

    def __init__(
        self, source: Path, target: Path, columns: Columns, *, sheet: str | None, encoding: str | None
    ) -> None:
        source, self.target, self._columns = source.expanduser(), target.expanduser(), columns
        check_writable(self.target)
        self._check_target(source)
        self._source_sha256 = _sha256(source)
        self._reading = (source.suffix.lower(), sheet, encoding, columns)
        self.table = read_table(source, sheet=sheet, encoding=encoding, expect=columns.text_names)
        check_writable(self.target, self.table.row_count)
        self._notes, self._checked_count = list(self.table.notes), 0
        crs = self.table.systems.get(GEOMETRY)
        self._located = LocatedRows(self.table.columns, has_shapes=has_shapes(source), crs=crs)
        if self._located and not self._located.shows_edits:
            self._notes.append(
                "with no column 'written_point', only the status 'checked' keeps an edited row"
            )
        self._decided = self._read_decisions() if self._located else {}
        columns = columns.without(*sorted(self._located.implied))
        try:
            # An empty JSON file has no columns to check.
            if self.table.columns or self.table.row_count:
                columns = columns.fitted(self.table.columns, (row.values for row in self.table))
                layout = columns.check(self.table.columns)
                self._columns = columns.in_system(self.table.systems.get(layout.point or ""))
                self._notes.append(layout.in_words())
                if unused := columns.unused_addresses(self.table.columns):
                    self._notes.append(
                        f"{unused[0]!r} is not used: if it is the place, name it with --street-column"
                    )
        except InputError as error:
            raise InputError(f"{source}: {error}") from error
        self._target_state: list[object] = []
        self._check_corrections()

    def _read_decisions(self) -> dict[int, dict[str, Any]]:
        """Those of a review that was stopped before it could write them into the table."""
        with open_decisions(self.table.path, create=False) as decisions:
            decided, path = (
                decisions.matched(self.table.__iter__, self._located),
                decisions_path(self.table.path),
            )
            if decided:
                self._notes.append(f"decisions taken from {path.name}: {len(decided):,}")
            if lost := len(decisions) - len(decided):
                self._notes.append(f"decisions left in {path.name}, as their rows have changed: {lost:,}")
        return decided

    def _check_corrections(self) -> None:
        """Once before the work, and again after it if someone has been at the output meanwhile."""
        state: list[object] = [state_of(self.target), state_of(decisions_path(self.target))]
        if state == self._target_state:
            return
        self._target_state = state
        rows = enumerate(self.table if self._located else ())
        answers = (self._checked(number, row, as_nested=False) for number, row in rows)
        check_no_corrections_lost(self.target, filter(None, answers))

    def _is_checked(self, number: int, row: TableRow) -> bool:
        if not self._located:
            return False
        with LocatedFile(self.table.path).at(row):
            return self._located.correction(row.values) is not None or number in self._decided

    def _checked(self, number: int, row: TableRow, *, as_nested: bool) -> dict[str, Any] | None:
        if not self._located:
            return None
        with LocatedFile(self.table.path).at(row):
            return checked_answer(self._located, row.values, self._decided.get(number), as_nested=as_nested)

    def _check_target(self, source: Path) -> None:
        if not self.target.parent.is_dir():
            raise InputError(f"cannot write {self.target}: there is no folder {self.target.parent}")
        if self.target.exists() and not self.target.is_file():
            raise InputError(f"cannot write {self.target}: it is not a plain file")
        if self.target.exists() and source.exists() and self.target.samefile(source):
            raise InputError(f"cannot write {self.target}: it is the input, so choose another name")
        if self.target.exists() and self.target.resolve().suffix.lower() != self.target.suffix.lower():
            raise InputError(f"cannot write {self.target}: it is a link to a file of another kind")

    def run(
        self,
        locate: Locate,
        recipe: LocatorSpec,
        pool: WorkerPool | None,
        *,
        progress: Progress,
        note: Callable[[str], None],
        covers: Callable[[Point], bool] = lambda _: True,
    ) -> Tally:
        """Locate the rows that an earlier run with the same conditions has not, and write the output."""
        total = self.table.row_count
        conditions = {
            "the input": str(self._source_sha256),
            "the map": recipe.map.sha256,
            "the model": recipe.model.sha256,
            "an option": ascii((self._reading, recipe.radius_m, recipe.top, recipe.languages)),
            "the release": recipe.release,
        }
        with open_journal(self.target.resolve(), conditions) as journal:
            for line in self._notes:
                note(line)
            if journal.changed:
                note(f"starting again, because {' and '.join(journal.changed)} changed since the last run")
            elif journal.count:
                note(f"resuming after {journal.count:,} of {total:,} rows")
            with open_backlog(journal.folder, self._unanswered(journal, progress)) as backlog:
                self._check_source()
                total -= self._checked_count
                progress("Locating", journal.count, total)
                for answers in answer_backlog(backlog, locate, recipe, pool):
                    journal.add(answers)
                    progress("Locating", journal.count, total)
            return self._write(journal, progress, covers)

    def _unanswered(self, journal: Journal, progress: Progress) -> Iterator[tuple[int, RowQuery]]:
        self._checked_count = 0
        for number, row in enumerate(self.table):
            if self._is_checked(number, row):
                self._checked_count += 1
            elif not journal.has(number):
                fault = RowQuery(problem=row.problem, reason=UNREADABLE_ROW) if row.problem else None
                yield (
                    number,
                    fault or self._located.kept_problem(row.values) or query_of(row.values, self._columns),
                )
            progress("Sorting", number + 1, self.table.row_count)

    def _write(self, journal: Journal, progress: Progress, covers: Callable[[Point], bool]) -> Tally:
        is_nested = self.target.suffix.lower() in _NESTED_ENDINGS
        located, tally = self._located, Tally(changes=Counter() if self._located else None)
        added = (dict.fromkeys(NESTED_FIELDS, str) if is_nested else PLAIN_COLUMNS) | (
            CHANGE_COLUMNS if located else {}
        )
        shapes = (GEOMETRY, FEATURE_ID) if has_shapes(self.target) else ()
        names = kept_names(
            [name for name in self.table.columns if name not in located.added], [*added, *shapes]
        )

        def records() -> Iterator[dict[str, Any]]:
            for number, row in enumerate(self.table):
                answer = self._checked(number, row, as_nested=is_nested)
                if answer is None:
                    answer = nested(journal.answer_to(number))
                    answer = answer if is_nested else plain(answer)
                elif answer["lat"] is not None and not covers(Point(answer["lat"], answer["lon"])):
                    tally.off_map, tally.first_off_map = tally.off_map + 1, tally.first_off_map or row.where
                if tally.changes is not None:
                    answer |= located.changes(row.values, answer)
                    tally.changes.update((answer["change"] or "").split(" and "))
                    tally.changes["edited"] += answer["status"] == CHECKED and located.is_edited(row.values)
                tally.add(row, answer)
                yield {
                    names.get(name, name): value for name, value in located.inputs(row.values).items()
                } | answer
                progress("Writing", number + 1, self.table.row_count)

        # Columns that the user has put among or after the answers stay there.
        kept = self.table.types.items()
        types = {names.get(name, name): kind for name, kind in kept if name in names or name in added} | added
        self._check_source()
        draft = journal.folder / self.target.name
        write_table(draft, types, records())
        self._check_source()
        self._check_corrections()
        try:
            with draft.open("r+b") as file:
                os.fsync(file.fileno())
            keep_access(draft, self.target, made_from=self.table.path)
            draft.replace(self.target.resolve())
        except OSError as error:
            raise InputError(
                f"cannot write {self.target} ({error.strerror}): close it and run again to resume"
            ) from error
        return tally

    def _check_source(self) -> None:
        """Answers are matched to rows by position, which holds only while the input stays as it was."""
        if _sha256(self.table.path) != self._source_sha256:
            raise InputError(f"{self.table.path} changed during the run, so nothing was written: run again")


def _sha256(path: Path) -> str | None:
    if not path.is_file():
        return None
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
