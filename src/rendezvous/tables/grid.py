"""From a grid of cells, as in CSV or a sheet, to a header and named rows."""

from __future__ import annotations

import re
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from itertools import chain, islice, repeat
from statistics import multimode
from typing import Any, NamedTuple

from rendezvous.tables.names import distinct, fold, spellings
from rendezvous.tables.table import Source, TableRow
from rendezvous.tables.values import as_text, is_blank

# The header is looked for among this many rows that are not empty.
_HEAD_ROWS = 50
_NUMBER = re.compile(r"\s*[+-]?\d[\d.,]*\s*")


class Line(NamedTuple):
    number: int
    cells: Sequence[Any]

    @property
    def width(self) -> int:
        """The number of cells up to the last that holds something."""
        return next((i for i in range(len(self.cells), 0, -1) if not is_blank(self.cells[i - 1])), 0)


class Header(NamedTuple):
    expected: bool
    """Whether it has one of the expected names."""
    width: int
    line: Line
    rows_above: int


def find_header(lines: Iterable[Line], expect: Collection[str]) -> Header | None:
    """The line of column names, below any title or notes. None if every line is empty."""
    head = list(islice((line for line in lines if line.width), _HEAD_ROWS))
    if not head:
        return None
    wanted, usual_width = {fold(name) for name in expect}, max(multimode(line.width for line in head))

    def likeness(line: Line) -> tuple[bool, bool, int]:
        texts = [as_text(cell) for cell in line.cells if not is_blank(cell)]
        if any(spellings(text) & wanted for text in texts):
            # A note such as "Description: calls" is narrower than the header, and data mostly has numbers.
            return True, not any(map(_NUMBER.fullmatch, texts)), line.width
        return False, False, min(line.width, usual_width)

    line = max(head, key=likeness)
    return Header(likeness(line)[0], line.width, line, head.index(line))


def grid_source(
    lines: Callable[[], Iterator[Line]], header: Header, *, split_text: bool, notes: tuple[str, ...] = ()
) -> Source:
    """The rows below a header. With `split_text`, surplus cells mean that a stray separator shifted a row."""
    given = [as_text(cell).strip() for cell in header.line.cells]
    unit = "line" if split_text else "row"

    def names_for(width: int) -> list[str]:
        padded = given + [""] * (width - len(given))
        return distinct([name or f"column_{index}" for index, name in enumerate(padded, 1)])

    header_names = names_for(len(given))
    named = {name for name, text in zip(header_names, given, strict=True) if text}

    def rows() -> Iterator[TableRow]:
        for line in lines():
            if line.number <= header.line.number or not (width := line.width):
                continue
            where, names, problem = f"{unit} {line.number}", header_names, None
            if width > len(given):
                names = names_for(width)
                if split_text:
                    problem = (
                        f"{where} has {width} cells but the header has {len(given)}: "
                        "put quotes around text that holds the separator"
                    )
            cells = zip(names, chain(line.cells, repeat("" if split_text else None)), strict=False)
            values = {name: cell for name, cell in cells if name in named or not is_blank(cell)}
            yield TableRow(where, values, problem)

    if header.rows_above:
        notes += (f"the header is on {unit} {header.line.number}, and what is above it is left out",)
    return Source(rows, header_names, set(header_names) - named, notes=notes)
