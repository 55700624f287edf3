"""Read or write a table in the format that its file's ending names."""

from __future__ import annotations

import os
from collections.abc import Callable, Collection, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from importlib import import_module
from os import PathLike
from pathlib import Path
from typing import Any, NamedTuple

from rendezvous.errors import InputError
from rendezvous.tables.table import MAX_COLUMNS, Changes, Record, Request, Source, Table, Types
from rendezvous.tables.values import common_type, kind_of


class _Format(NamedTuple):
    module: str
    """Imported on first use, since pyarrow and openpyxl are slow to load."""
    writer: str = "write"
    max_rows: int | None = None
    writable: bool = True
    encoding: str | None = None
    has_shapes: bool = False
    """Whether each row is a feature, which is written at its `lat` and `lon`."""
    has_sheets: bool = False
    editor: str | None = None
    """The module that changes single cells."""

    def function(self, name: str) -> Callable[..., Any]:
        function: Callable[..., Any] = getattr(import_module(f"rendezvous.tables.{self.module}"), name)
        return function


_FORMATS = {
    ".csv": _Format("delimited", editor="delimited"),
    ".tsv": _Format("delimited", editor="delimited"),
    # Excel's "Unicode Text".
    ".txt": _Format("delimited", writable=False, encoding="UTF-16", editor="delimited"),
    ".xlsx": _Format("workbook", max_rows=1_048_575, has_sheets=True, editor="workbook_editing"),
    ".json": _Format("jsontext", "write_array"),
    ".jsonl": _Format("jsontext", "write_lines"),
    ".ndjson": _Format("jsontext", "write_lines"),
    ".parquet": _Format("parquet"),
    ".geojson": _Format("jsontext", "write_features", has_shapes=True),
    ".gpkg": _Format("geopackage", has_shapes=True, has_sheets=True),
}


def _format_of(path: Path, *, reading: bool) -> _Format:
    endings = [ending for ending, each in _FORMATS.items() if reading or each.writable]
    if path.suffix.lower() not in endings:
        raise InputError(
            f"cannot {'read' if reading else 'write'} {path}: a table's name ends in "
            f"{', '.join(endings[:-1])} or {endings[-1]}"
        )
    return _FORMATS[path.suffix.lower()]


def read_table(
    path: str | PathLike[str],
    *,
    sheet: str | None = None,
    encoding: str | None = None,
    expect: Collection[str] = (),
) -> Table:
    """Read a file through once, so that a fault of the whole file is an InputError before any work is done.

    `expect` lists the names that one essential column may go by. They tell the header from a title above it,
    and the sheet of data from a sheet of notes. `sheet` is a name, or a number from 1.
    """
    path = Path(path).expanduser()
    with _reading(path, sheet) as form:
        return _survey(path, form.function("read")(Request(path, sheet, encoding or form.encoding, expect)))


def skim_table(path: Path, *, sheet: str | None, encoding: str | None, expect: Collection[str]) -> Source:
    """The rows of a file, with no reading through first: for a person who is waiting."""
    with _reading(path, sheet) as form:
        is_workbook = form.module == "workbook"
        read = _Format("workbook_skimming").function("skim") if is_workbook else form.function("read")
        source: Source = read(Request(path, sheet, encoding or form.encoding, expect))
        return source


def is_grid(path: Path) -> bool:
    return _format_of(path, reading=True).editor is not None


def copy_with_changes(request: Request, target: Path, changes: Changes) -> None:
    """Copy a grid of cells with some of them replaced, and all else in the file as it was."""
    form = _format_of(request.path, reading=True)
    copy = _Format(form.editor or "").function("copy_with_changes")
    copy(replace(request, encoding=request.encoding or form.encoding), target, changes)


def open_elsewhere(path: Path) -> Path | None:
    """The file by which Excel, LibreOffice or QGIS marks a table that it has open."""
    marks = (f"~${path.name}", f".~lock.{path.name}#", f"{path.name}-wal")
    return next(filter(os.path.lexists, map(path.with_name, marks)), None)


def has_shapes(path: Path) -> bool:
    return path.suffix.lower() in _FORMATS and _FORMATS[path.suffix.lower()].has_shapes


@contextmanager
def _reading(path: Path, sheet: str | None) -> Iterator[_Format]:
    if not path.is_file():
        raise InputError(f"{path}: no such file")
    form = _format_of(path, reading=True)
    if sheet is not None and not form.has_sheets:
        raise InputError(f"{path} has no sheets: --sheet is for xlsx workbooks and GeoPackages")
    try:
        yield form
    except OSError as error:
        raise InputError(f"cannot read {path} ({error.strerror})") from error


def _survey(path: Path, source: Source) -> Table:
    kinds: dict[str, set[type]] = {name: set() for name in source.header}
    row_count, problem = 0, None
    for row in source.rows():
        row_count, problem = row_count + 1, problem or row.problem
        for name, value in row.values.items():
            kinds.setdefault(name, set()).add(kind_of(value))
        if len(kinds) - len(source.unnamed) > MAX_COLUMNS:
            break
    if len(kinds) - len(source.unnamed) > MAX_COLUMNS:
        raise InputError(f"{path} has over {MAX_COLUMNS:,} columns")
    if problem and not kinds:
        raise InputError(f"{path}: {problem}")
    types = {
        name: source.types.get(name, common_type(found))
        for name, found in kinds.items()
        if found or name not in source.unnamed
    }
    return Table(path, types, row_count, source.notes, source.sheets, source.systems, source.rows)


def check_writable(path: Path, row_count: int = 0) -> None:
    """Refuse an ending that names no format, or a format that lacks its library or room for so many rows."""
    form = _format_of(path, reading=False)
    form.function(form.writer)
    most = form.max_rows
    if most is not None and row_count > most:
        raise InputError(f"{path} can hold {most:,} rows, not {row_count:,}: write .csv or .parquet instead")


def write_table(path: Path, types: Types, records: Iterable[Record]) -> None:
    """Write records as they come. JSON keeps each record's own keys; other formats have all of `types`."""
    form = _format_of(path, reading=False)
    form.function(form.writer)(path, types, records)
