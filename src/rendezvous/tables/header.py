"""Which line of a grid of cells holds the column names."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterable, Sequence
from itertools import islice
from statistics import multimode
from typing import Any, NamedTuple

from rendezvous.tables.names import fold, spellings
from rendezvous.tables.values import as_text, is_blank, is_missing

# The header is looked for among this many rows that are not empty.
_HEAD_ROWS = 50
# A note such as "Description: calls" fills at most this share of the cells that the header does.
_NOTE_SHARE = 2 / 3
_NUMBER = re.compile(r"\s*[+-]?\d[\d.,:/T -]*")


class Line(NamedTuple):
    number: int
    cells: Sequence[Any]

    @property
    def width(self) -> int:
        """The number of cells up to the last that holds something."""
        return next((i for i in range(len(self.cells), 0, -1) if not is_blank(self.cells[i - 1])), 0)

    @property
    def texts(self) -> dict[int, str]:
        """The cells that hold something, by position."""
        return {index: as_text(cell) for index, cell in enumerate(self.cells) if not is_blank(cell)}


class Header(NamedTuple):
    line: Line
    """If the names take two lines, they are joined here, under the second's number."""
    keys: tuple[int, ...]
    """The positions of the columns that have one of the expected names."""
    rows_above: int
    usual_length: int
    """How many cells most of the first rows have, blank ones included."""


def is_number(text: str) -> bool:
    """Whether a cell is a number, a date or a time."""
    return _NUMBER.fullmatch(text) is not None


def find_header(lines: Iterable[Line], expect: Collection[str]) -> Header | None:
    """The line of column names, below any title or notes. None if every line is empty."""
    head = list(islice((line for line in lines if line.width), _HEAD_ROWS))
    if not head:
        return None
    wanted = {fold(name) for name in expect}
    keys = [tuple(i for i, text in line.texts.items() if spellings(text) & wanted) for line in head]
    at = _header_among(head, [at for at in range(len(head)) if keys[at]])
    line, below = head[at], head[at + 1 :]
    if below and _is_second_level(line, below[0], keys[at]):
        line, below = _joined(line, below[0]), below[1:]
    return Header(line, keys[at], at, min(multimode(len(each.cells) for each in below), default=0))


def _header_among(head: list[Line], named: list[int]) -> int:
    """The header's place. The `named` lines have an expected name, but so may a note or a row of data."""
    if not named:
        usual_width = max(multimode(line.width for line in head))
        return next(at for at, line in enumerate(head) if line.width >= usual_width)
    at = named[0]
    top = next((top for top in range(at) if _heads(head, top, at)), None)
    if top is not None:
        return top
    for later in named[1:]:
        is_narrow = len(head[at].texts) <= _NOTE_SHARE * len(head[later].texts)
        is_note = is_narrow or (not _is_adjacent(head, later) and _names_numbers(head, at, later))
        if is_note and not (len(head[at].texts) > 1 and _recurs(head, at, later)):
            at = later
    return at


def _heads(head: list[Line], top: int, at: int) -> bool:
    """Whether a line with no expected name is the header of a later line that has one."""
    names, cells = head[top].texts, head[at].texts
    is_title = all(text.startswith(" ") for text in list(names.values())[1:])
    if is_title or len(names) <= _NOTE_SHARE * len(cells) or _names_numbers(head, top, at):
        return False
    if _recurs(head, top, at):
        return True
    if any(map(is_number, names.values())):
        return False
    # Notes come as pairs of a label and a value, or are set apart by an empty row.
    return any(map(is_number, cells.values())) or (len(names) > 2 and _is_adjacent(head, at))


def _is_adjacent(head: list[Line], at: int) -> bool:
    return head[at - 1].number == head[at].number - 1


def _names_numbers(head: list[Line], top: int, at: int) -> bool:
    """Whether a column of numbers begins right under the line, as under a header."""
    above, below = ([line.texts for line in lines] for lines in (head[top + 1 : at + 1], head[at + 1 :]))
    return any(
        {is_number(row[index]) for row in below if index in row} == {True}
        and not any(is_number(row.get(index, "")) for row in above)
        for index, text in head[at].texts.items()
        if not is_missing(text)
    )


def _recurs(head: list[Line], top: int, at: int) -> bool:
    """Whether a cell between `top` and the line's end comes again lower in its column, as data does."""
    above = {cell for line in head[top + 1 : at + 1] for cell in line.texts.items()}
    return any(line.texts.items() & above for line in head[at + 1 :] if line.texts != head[at].texts)


def _is_second_level(line: Line, below: Line, keys: Sequence[int]) -> bool:
    """Whether the next line divides a name, as "Lat" and "Lon" do under a "Start" that spans them."""
    names, parts = line.texts, below.texts
    divides = any(index in names and index + 1 in parts and index + 1 not in names for index in parts)
    has_key = any(key not in parts for key in keys)
    return (
        divides
        and has_key
        and names.keys() > names.keys() & parts
        and not any(map(is_number, parts.values()))
    )


def _joined(line: Line, below: Line) -> Line:
    names, parts = line.texts, below.texts
    cells, group = [], ""
    for index in range(max(len(line.cells), len(below.cells))):
        group = names.get(index, group if index in parts else "").strip()
        cells.append(f"{group} {parts.get(index, '').strip()}".strip())
    return Line(below.number, cells)
