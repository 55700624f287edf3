"""What the readers of all formats have in common."""

from __future__ import annotations

import pickle
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple, TextIO

from rendezvous.errors import InputError

MAX_COLUMNS = 10_000
MAX_ROW_CHARS = 10_000_000
# The columns that hold a feature's shape and number, in the formats that keep them apart from its fields.
GEOMETRY, FEATURE_ID = "geometry", "feature_id"

Types = Mapping[str, Any]
"""The columns in order, each with the Python type of its values or, from Parquet, its Arrow type."""
Record = Mapping[str, Any]
Changes = Mapping[int, Mapping[int, Any]]
"""New values for a grid, by the number of the row or line and that of the column, both from 1."""


class TableRow(NamedTuple):
    """One row of data. `values` leaves out the columns for which the file gives it nothing."""

    where: str
    """Its position in the file, such as "line 12", for messages."""
    values: Mapping[str, Any]
    problem: str | None = None
    """Why the row could not be read properly, and where it is. Its values are then not to be trusted."""


@dataclass(frozen=True)
class Request:
    """A file to read, and how."""

    path: Path
    sheet: str | None
    encoding: str | None
    expect: Collection[str]


@dataclass(frozen=True)
class Source:
    """What a reader knows of a file from its first rows."""

    rows: Callable[[], Iterator[TableRow]]
    header: Sequence[str] = ()
    unnamed: Collection[str] = ()
    """The names made up for blank cells of the header. Such a column exists only if it has a value."""
    types: Types = field(default_factory=dict)
    notes: tuple[str, ...] = ()
    sheets: tuple[str, ...] = ()
    systems: Mapping[str, str] = field(default_factory=dict)
    sheet: str | None = None
    pack: Callable[[TableRow], bytes] = pickle.dumps
    """A row as bytes, for this process to keep on disk and `unpack` later."""
    unpack: Callable[[bytes], TableRow] = pickle.loads


@dataclass(frozen=True)
class Table:
    """A file that has been read through once. Each iteration reads its rows again, holding no file after."""

    path: Path
    types: Types
    row_count: int
    notes: tuple[str, ...]
    """What the reader chose or passed over, such as a sheet or a title, in words for the user."""
    sheets: tuple[str, ...]
    """The visible sheets of a workbook that are not empty. Only one of them is in this table."""
    systems: Mapping[str, str]
    """The coordinate system of each column of geometries that names one."""
    _rows: Callable[[], Iterator[TableRow]]

    @property
    def columns(self) -> tuple[str, ...]:
        return tuple(self.types)

    def __iter__(self) -> Iterator[TableRow]:
        return self._rows()


@contextmanager
def open_text(request: Request) -> Iterator[TextIO]:
    """Open a text file with its line ends as they are."""
    try:
        "".encode(request.encoding or "utf-8")
    except (LookupError, ValueError) as error:
        raise InputError(f"{request.encoding!r} is not an encoding: try cp1252, utf-16 or utf-8") from error
    try:
        with request.path.open(encoding=request.encoding or "utf-8-sig", newline="") as file:
            yield file
    except UnicodeError as error:
        raise InputError(
            f"{request.path} is not {request.encoding or 'UTF-8'} text: save it as CSV UTF-8 or, if it is "
            "the file of descriptions, name its encoding with --encoding, such as cp1252, utf-8 or utf-16"
        ) from error


def read_lines(request: Request) -> Iterator[tuple[int, str]]:
    """The numbered lines of a text file."""
    with open_text(request) as file:
        for number, line in enumerate(iter(lambda: file.readline(MAX_ROW_CHARS + 1), ""), 1):
            if len(line) > MAX_ROW_CHARS:
                raise InputError(f"{request.path}: line {number} is over {MAX_ROW_CHARS:,} characters long")
            yield number, line.removeprefix("\ufeff")
