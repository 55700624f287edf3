"""Put a review's decisions into its table, changing nothing else there."""

from __future__ import annotations

import os
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import Any

from rendezvous.batch.decisions import Decided, Decisions, checked_answer, state_of
from rendezvous.batch.located import LocatedFile, LocatedRows
from rendezvous.batch.output import PLAIN_COLUMNS
from rendezvous.errors import InputError
from rendezvous.files import atomic_write
from rendezvous.tables import read_table, write_table
from rendezvous.tables.files import copy_with_changes, is_grid, open_elsewhere
from rendezvous.tables.table import Request, Source


def write_back(file: LocatedFile, decisions: Decisions) -> int:
    """Gives how many decisions have found their row."""
    path = file.path.resolve()
    before = state_of(path)
    if not os.access(path, os.W_OK):
        raise InputError(f"{file.path} is read-only")
    if mark := open_elsewhere(path):
        raise InputError(
            f"another program has {file.path} open, and would save over the decisions: "
            f"close it there, or else delete {mark.name}"
        )
    source, located = file.skim()
    decided = decisions.matched(source.rows, located)
    with atomic_write(path) as draft:
        (_edit_cells if is_grid(file.path) else _rewrite)(file, source, located, decided, draft)
        with draft.open("r+b") as written:
            os.fsync(written.fileno())
        if state_of(path) != before:
            raise InputError(f"{file.path} was being saved by another program")
    decisions.written_to = state_of(path) if len(decided) == len(decisions) else None
    return len(decided)


def _edit_cells(
    file: LocatedFile, source: Source, located: LocatedRows, decided: Decided, draft: Path
) -> None:
    numbers = {name: number for number, name in enumerate(source.header, 1) if name in located.added}
    changes = {}
    for position, row in enumerate(islice(source.rows(), max(decided, default=-1) + 1)):
        if position in decided:
            with file.at(row):
                cells = checked_answer(located, row.values, decided[position], as_nested=False) or {}
            line = int(row.where.split()[-1])
            changes[line] = {numbers[name]: value for name, value in cells.items() if name in numbers}
    copy_with_changes(Request(file.path, source.sheet, file.encoding, file.EXPECT), draft, changes)


def _rewrite(file: LocatedFile, source: Source, located: LocatedRows, decided: Decided, draft: Path) -> None:
    if source.notes:
        raise InputError(f"{file.path} holds more than its rows ({source.notes[0]})")
    table = read_table(file.path, sheet=file.sheet, encoding=file.encoding, expect=file.EXPECT)
    numeric = [name for name, kind in PLAIN_COLUMNS.items() if kind is float and name in located.added]
    types = {name: kind for name, kind in table.types.items() if name not in located.implied}

    def records() -> Iterator[dict[str, Any]]:
        for position, row in enumerate(table):
            with file.at(row):
                cells = checked_answer(
                    located, row.values, decided.get(position), as_nested=located.is_nested
                )
            record = dict(row.values) | {
                name: value for name, value in (cells or {}).items() if name in located.added
            }
            yield {name: value for name, value in record.items() if name in types}

    write_table(draft, types | dict.fromkeys(numeric, float), records())
