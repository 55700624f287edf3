"""Excel workbooks."""

from __future__ import annotations

import re
import warnings
import zlib
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager
from dataclasses import replace
from datetime import date, datetime, time, timedelta
from itertools import islice, zip_longest
from pathlib import Path
from typing import Any
from xml.parsers.expat import ExpatError
from zipfile import BadZipFile, ZipFile

import openpyxl
from openpyxl.cell import WriteOnlyCell
from openpyxl.styles.numbers import is_datetime
from openpyxl.utils import get_column_letter

from rendezvous.errors import InputError
from rendezvous.tables.grid import grid_source
from rendezvous.tables.header import Header, Line, find_header
from rendezvous.tables.names import find_column, listed
from rendezvous.tables.sheet_shape import SheetShape, filled_down, shape_of
from rendezvous.tables.table import Record, Request, Source, Types
from rendezvous.tables.values import as_text

MAX_UNPACKED_BYTES = 4 * 10**9
_MAX_CELL_CHARS = 32_767
# Excel keeps 15 digits of a number.
_MAX_NUMBER = 10**15
# A workbook spells as _x000D_ the characters that XML cannot hold, and an underscore that looks like that.
_TO_ESCAPE = re.compile(r"[\x00-\x08\x0b-\x1f\ufffe\uffff]|_(?=x[0-9A-Fa-f]{4})")
_ESCAPED = re.compile(r"_x(00[01][0-9A-F]|005F|FFF[EF])_", re.IGNORECASE)
# What openpyxl lets through from a damaged file. An XML parser's error is a SyntaxError.
_DAMAGE = (
    BadZipFile,
    ExpatError,
    zlib.error,
    EOFError,
    SyntaxError,
    LookupError,
    TypeError,
    ValueError,
    OSError,
)


def read(request: Request) -> Source:
    path = request.path
    with _opened(path, results=False) as book:
        titles = [sheet.title for sheet in book.worksheets]
        candidates = [sheet.title for sheet in book.worksheets if sheet.sheet_state == "visible"]
        if request.sheet is not None:
            candidates = [sheet_named(request.sheet, titles, path)]
        shapes = {title: _shape(book[title]) for title in candidates}
        headers = {
            title: header
            for title in candidates
            if (header := find_header(_sheet_lines(path, book[title], shapes[title]), request.expect))
        }
    if not headers:
        raise InputError(f"{path} is empty" + (f" in sheet {candidates[0]!r}" if request.sheet else ""))
    title = max(headers, key=lambda each: (bool(headers[each].keys), headers[each].line.width > 1))
    others = [each for each in headers if each != title]
    notes = (f"reading the sheet {title!r}, not {listed(others)} (see --sheet)",) if others else ()
    source = _sheet_source(path, title, shapes[title], headers[title], notes)
    return replace(source, sheets=tuple(headers))


def _sheet_source(
    path: Path, title: str, shape: SheetShape, header: Header, notes: tuple[str, ...]
) -> Source:
    merges = [merge for merge in shape.merges if merge.last_row >= header.line.number]

    def lines() -> Iterator[Line]:
        with _opened(path, results=False) as book:
            yield from filled_down(_sheet_lines(path, book[title], shape), merges)

    if merges and merges[0].first_row < header.line.number:
        # A name that is merged down from the row above is stored there.
        filled = next(line for line in lines() if line.number == header.line.number)
        cells = [own or above for own, above in zip_longest(header.line.cells, filled.cells)]
        header = header._replace(line=Line(filled.number, cells))
    return grid_source(lines, header, split_text=False, notes=notes)


def _shape(sheet: Any) -> SheetShape:
    with sheet._get_source() as xml:
        return shape_of(xml)


def sheet_named(name: str, titles: list[str], path: Path) -> str:
    by_number = {str(number): title for number, title in enumerate(titles, 1)}
    if title := find_column(titles, [name]) or by_number.get(name):
        return title
    raise InputError(f"{path} has no sheet {name!r}, only {listed(titles)}")


def check_size(path: Path) -> None:
    with ZipFile(path) as archive:
        if sum(part.file_size for part in archive.infolist()) > MAX_UNPACKED_BYTES:
            raise InputError(f"{path} unpacks to over {MAX_UNPACKED_BYTES // 10**9} GB: save it as CSV")


@contextmanager
def _opened(path: Path, *, results: bool) -> Iterator[Any]:
    # openpyxl warns of each style and extension that it would lose on saving, which a reader never does.
    warnings.filterwarnings("ignore", category=UserWarning, module=r"openpyxl\.")
    try:
        check_size(path)
        with closing(
            openpyxl.load_workbook(path, read_only=True, data_only=results, keep_links=False)
        ) as book:
            yield book
    except InputError:
        raise
    except _DAMAGE as error:
        raise InputError(f"{path} is damaged, has a password, or is not an xlsx workbook") from error


def _rows_of(sheet: Any, shape: SheetShape) -> Iterator[Any]:
    # Some programs state a size that is too small, which would cut the table short.
    sheet.reset_dimensions()
    yield from sheet.iter_rows(max_col=shape.last_column)


def _sheet_lines(path: Path, sheet: Any, shape: SheetShape) -> Iterator[Line]:
    """The rows of a sheet. A formula gives its saved result or, if it was never worked out, its own text."""

    def result_rows() -> Iterator[Any]:
        with _opened(path, results=True) as book:
            yield from _rows_of(book[sheet.title], shape)

    # openpyxl gives either formulas or results, so a second reading starts at the first formula.
    results, reached = result_rows(), 0
    for number, cells in enumerate(_rows_of(sheet, shape), 1):
        if any(cell.data_type == "f" for cell in cells):
            saved, reached = next(islice(results, number - reached - 1, None)), number
            cells = [
                cell if result.value is None and result.data_type == "n" else result
                for cell, result in zip(cells, saved, strict=True)
            ]
        yield Line(number, [_shown(cell) for cell in cells])


def _shown(cell: Any) -> Any:
    """A cell's value, as near as its type allows to what the user sees."""
    value = getattr(cell.value, "text", cell.value)
    if isinstance(value, str):
        return _ESCAPED.sub(lambda match: chr(int(match[1], 16)), value)
    if type(value) is int and re.fullmatch("00+", cell.number_format):
        return str(value).zfill(len(cell.number_format))
    if (
        isinstance(value, datetime)
        and value.time() == time()
        and is_datetime(cell.number_format.lower()) == "date"
    ):
        return value.date()
    return value


def write(path: Path, types: Types, records: Iterable[Record]) -> None:
    book = openpyxl.Workbook(write_only=True)
    sheet = book.create_sheet("Sheet1")
    sheet.freeze_panes = "A2"
    for number, name in enumerate(types, 1):
        sheet.column_dimensions[get_column_letter(number)].width = min(max(len(name) + 2, 14), 40)
    with closing(sheet):
        sheet.append([_cell(sheet, name) for name in types])
        for record in records:
            sheet.append([_cell(sheet, record.get(name)) for name in types])
    book.save(path)


def escaped(value: Any) -> str:
    return _TO_ESCAPE.sub(lambda match: f"_x{ord(match[0]):04X}_", as_text(value))


def _cell(sheet: Any, value: Any) -> Any:
    if isinstance(value, int | float) and abs(value) < _MAX_NUMBER:
        return value
    # Excel has no time zones, and no dates before 1900.
    fits = getattr(value, "tzinfo", None) is None and getattr(value, "year", 1900) >= 1900
    if isinstance(value, date | time | timedelta) and fits:
        return value
    text = escaped(value)
    if not text:
        return None
    cell = WriteOnlyCell(sheet, text if len(text) <= _MAX_CELL_CHARS else text[: _MAX_CELL_CHARS - 1] + "…")
    # Left to itself, openpyxl stores "=1+1" as a formula. The prefix keeps it text when it is edited, too.
    cell.data_type = "s"
    if text[0] in "=+-@":
        cell.quotePrefix = True
    return cell
