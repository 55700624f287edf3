"""Excel workbooks."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from contextlib import closing
from dataclasses import replace
from datetime import date, time, timedelta
from itertools import zip_longest
from pathlib import Path
from typing import Any

import openpyxl
from openpyxl.cell import WriteOnlyCell
from openpyxl.utils import get_column_letter

from rendezvous.errors import InputError
from rendezvous.tables.grid import grid_source
from rendezvous.tables.header import Header, Line, find_header
from rendezvous.tables.merged_cells import filled_down, merges_in
from rendezvous.tables.names import listed
from rendezvous.tables.table import Record, Request, Source, Types
from rendezvous.tables.values import as_text
from rendezvous.tables.workbook_parts import open_book

_MAX_CELL_CHARS = 32_767
# Excel keeps 15 digits of a number.
_MAX_NUMBER = 10**15
# A workbook spells as _x000D_ the characters that XML cannot hold, and an underscore that looks like that.
_TO_ESCAPE = re.compile(r"[\x00-\x08\x0b-\x1f\ufffe\uffff]|_(?=x[0-9A-Fa-f]{4})")


def read(request: Request) -> Source:
    path = request.path
    with open_book(path) as book:
        candidates = book.titles(request.sheet)
        headers = {
            title: header
            for title in candidates
            if (header := find_header(book.lines(title), request.expect))
        }
    if not headers:
        raise InputError(f"{path} is empty" + (f" in sheet {candidates[0]!r}" if request.sheet else ""))
    title = max(headers, key=lambda each: (bool(headers[each].keys), headers[each].line.width > 1))
    others = [each for each in headers if each != title]
    notes = (f"reading the sheet {title!r}, not {listed(others)} (see --sheet)",) if others else ()
    source = _sheet_source(path, title, headers[title], notes)
    return replace(source, sheets=tuple(headers))


def _sheet_source(path: Path, title: str, header: Header, notes: tuple[str, ...]) -> Source:
    with open_book(path) as book, book.xml(title) as xml:
        merges = [merge for merge in merges_in(xml) if merge.last_row >= header.line.number]

    def lines() -> Iterator[Line]:
        with open_book(path) as book:
            yield from filled_down(book.lines(title), merges) if merges else book.lines(title)

    if merges and merges[0].first_row < header.line.number:
        # A name that is merged down from the row above is stored there.
        filled = next(line for line in lines() if line.number == header.line.number)
        cells = [own or above for own, above in zip_longest(header.line.cells, filled.cells)]
        header = header._replace(line=Line(filled.number, cells))
    return grid_source(lines, header, split_text=False, notes=notes)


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
