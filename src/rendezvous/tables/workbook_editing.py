"""A workbook that a person keeps: read quickly, and changed cell by cell, so that all else in it stays."""

from __future__ import annotations

import re
import shutil
from collections.abc import Iterator, Mapping
from dataclasses import replace
from pathlib import Path
from typing import IO, Any
from xml.sax.saxutils import escape
from zipfile import ZIP_DEFLATED, BadZipFile, ZipFile

from openpyxl.reader.workbook import WorkbookParser
from openpyxl.utils.cell import column_index_from_string, get_column_letter

from rendezvous.errors import InputError
from rendezvous.extras import needs_extra
from rendezvous.tables.grid import grid_source
from rendezvous.tables.header import Line, find_header
from rendezvous.tables.names import listed
from rendezvous.tables.sheet_shape import Merge, filled_down
from rendezvous.tables.table import Request, Source
from rendezvous.tables.workbook import check_size, escaped, sheet_named

with needs_extra("server"):
    from python_calamine import CalamineError, CalamineWorkbook

_BLOCK_BYTES = 1 << 20
_ROW = re.compile(rb'(<row\b[^>]*?\br="(\d+)"[^>]*(?<!/)>)(.*?)</row>', re.DOTALL)
_CELL = re.compile(rb'<c\b[^>]*?\br="([A-Z]+)\d+"[^>]*?(?:/>|>.*?</c>)', re.DOTALL)
_STYLE = re.compile(rb'<c\b[^>]*?( s="\d+")')

Changes = Mapping[int, Mapping[int, Any]]
"""New values, by the row's number and the column's, both from 1."""


def skim(request: Request) -> Source:
    """Ten times as fast as `workbook.read`, but it holds the sheet's values, and knows no number formats."""
    try:
        check_size(request.path)
        with CalamineWorkbook.from_path(request.path) as book:
            titles = book.sheet_names
            for title in (
                titles if request.sheet is None else [sheet_named(request.sheet, titles, request.path)]
            ):
                if source := _sheet_source(book.get_sheet_by_name(title), request):
                    return replace(source, sheet=title)
    except (CalamineError, BadZipFile) as error:
        raise InputError(f"{request.path} is damaged, has a password, or is not an xlsx workbook") from error
    raise InputError(f"{request.path} has no sheet with the column {listed(request.expect)}")


def _sheet_source(sheet: Any, request: Request) -> Source | None:
    if sheet.start is None:
        return None
    margin = [""] * sheet.start[1]
    ranges = sheet.merged_cell_ranges or ()
    merges = sorted(Merge(top + 1, bottom + 1, left) for (top, left), (bottom, _) in ranges if bottom > top)

    def lines() -> Iterator[Line]:
        every = (Line(number, margin + cells) for number, cells in enumerate(sheet.iter_rows(), 1))
        return filled_down(every, merges) if merges else every

    header = find_header(lines(), request.expect)
    return grid_source(lines, header, split_text=False) if header and header.keys else None


def copy_with_changes(source: Path, target: Path, title: str, changes: Changes) -> None:
    """Copy a workbook with some cells replaced. openpyxl would load it whole and drop its charts."""
    with ZipFile(source) as old, ZipFile(target, "w", ZIP_DEFLATED, compresslevel=1) as new:
        book = WorkbookParser(old, "xl/workbook.xml", keep_links=False)
        book.parse()
        part = next(link.target for sheet, link in book.find_sheets() if sheet.name == title)
        for item in old.infolist():
            with (
                old.open(item) as given,
                new.open(item.filename, "w", force_zip64=item.file_size > 2e9) as made,
            ):
                if item.filename != part:
                    shutil.copyfileobj(given, made)
                elif _copy_sheet(given, made, changes) != len(changes):
                    raise InputError(f"the cells of {source} are not numbered as Excel numbers them")


def _copy_sheet(given: IO[bytes], made: IO[bytes], changes: Changes) -> int:
    """How many rows were changed."""
    count, rest = 0, b""

    def changed(row: re.Match[bytes]) -> bytes:
        nonlocal count
        number = int(row[2])
        if number not in changes or _CELL.sub(b"", row[3]).strip():
            return row[0]
        count += 1
        cells = {column_index_from_string(cell[1].decode()): cell[0] for cell in _CELL.finditer(row[3])}
        for column, value in changes[number].items():
            style = _STYLE.match(cells.get(column, b""))
            cells[column] = _cell(
                f"{get_column_letter(column)}{number}", style[1].decode() if style else "", value
            )
        return b"".join([row[1], *(cells[column] for column in sorted(cells)), b"</row>"])

    while block := given.read(_BLOCK_BYTES):
        whole, end, rest = (rest + block).rpartition(b"</row>")
        made.write(_ROW.sub(changed, whole + end))
    made.write(rest)
    return count


def _cell(name: str, style: str, value: Any) -> bytes:
    if isinstance(value, int | float):
        return f'<c r="{name}"{style}><v>{value!r}</v></c>'.encode()
    if not value:
        return f'<c r="{name}"{style}/>'.encode()
    return f'<c r="{name}"{style} t="inlineStr"><is><t>{escape(escaped(value))}</t></is></c>'.encode()
