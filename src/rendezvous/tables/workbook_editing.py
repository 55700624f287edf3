"""A workbook that a person keeps: changed cell by cell, so that all else in it stays."""

from __future__ import annotations

import re
import shutil
from pathlib import Path
from typing import IO, Any
from xml.sax.saxutils import escape
from zipfile import ZIP_DEFLATED, ZipFile

from openpyxl.utils.cell import column_index_from_string, get_column_letter

from rendezvous.errors import InputError
from rendezvous.tables.table import Changes, Request
from rendezvous.tables.workbook import escaped
from rendezvous.tables.workbook_parts import open_book
from rendezvous.tables.workbook_skimming import blocks_of_rows

_ROW = re.compile(rb'(<row\b[^>]*?\br="(\d+)"[^>]*(?<!/)>)(.*?)</row>', re.DOTALL)
_ROW_NUMBER = re.compile(rb'<row\b[^>]*?\br="(\d+)"')
_CELL = re.compile(rb'<c\b[^>]*?\br="([A-Z]+)\d+"[^>]*?(?:/>|>.*?</c>)', re.DOTALL)
_STYLE = re.compile(rb'<c\b[^>]*?( s="\d+")')


def copy_with_changes(request: Request, target: Path, changes: Changes) -> None:
    """Copy a workbook with some cells replaced. openpyxl would load it whole and drop its charts."""
    source = request.path
    with open_book(source) as book:
        part = book.parts[request.sheet or ""]
    with ZipFile(source) as old, ZipFile(target, "w", ZIP_DEFLATED, compresslevel=1) as new:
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
    count = 0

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

    for block in blocks_of_rows(given):
        is_touched = any(int(number) in changes for number in _ROW_NUMBER.findall(block))
        made.write(_ROW.sub(changed, block) if is_touched else block)
    return count


def _cell(name: str, style: str, value: Any) -> bytes:
    if isinstance(value, int | float):
        return f'<c r="{name}"{style}><v>{value!r}</v></c>'.encode()
    if not value:
        return f'<c r="{name}"{style}/>'.encode()
    return f'<c r="{name}"{style} t="inlineStr"><is><t>{escape(escaped(value))}</t></is></c>'.encode()
