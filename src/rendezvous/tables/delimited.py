"""CSV and TSV. Every cell is text, so 007 stays 007."""

from __future__ import annotations

import csv
import io
import re
from collections import deque
from collections.abc import Iterable, Iterator
from itertools import islice
from pathlib import Path

from rendezvous.errors import InputError
from rendezvous.tables.grid import grid_source
from rendezvous.tables.header import Header, Line, find_header
from rendezvous.tables.table import MAX_ROW_CHARS, Changes, Record, Request, Source, Types, read_lines
from rendezvous.tables.values import as_text

_SEPARATORS = ",;\t|"
# Stands in for the separator of a table with one column, where a comma is part of the text.
_NO_SEPARATOR = "\x1f"
# A quote still open after this many lines was never meant to open a cell.
_MAX_ROW_LINES = 1000

_NUMBER = r"[+-]?(?:\d+(?:[.,]\d*)?|[.,]\d+)(?:[eE][+-]?\d+)?"
_DECIMAL_COMMA = re.compile(r"-?\d+,\d+")
_FORMULA_START = re.compile(r"[\t\r]|[\s\x00]*[=+\-@＝＋－＠]")
_NOT_A_FORMULA = re.compile(rf" *(?:-|{_NUMBER}(?:[,;] *{_NUMBER})?) *")


def read(request: Request) -> Source:
    header, separator, spaced = _layout(request)
    return grid_source(lambda: _lines(request, separator, spaced), header, split_text=True)


def _layout(request: Request) -> tuple[Header, str, bool]:
    """The header, the separator, and whether a space follows it."""
    csv.field_size_limit(max(csv.field_size_limit(), MAX_ROW_CHARS))
    headers = {
        separator: header
        for separator in _SEPARATORS
        if (header := find_header(_lines(request, separator), request.expect))
    }
    if len(headers) < len(_SEPARATORS):
        raise InputError(f"{request.path} is empty")
    separator = max(headers, key=lambda each: (bool(headers[each].keys), len(headers[each].line.cells)))
    header = headers[separator]
    later_names = header.line.cells[1:]
    spaced = bool(later_names) and all(name.startswith(" ") for name in later_names)
    if spaced:
        header = find_header(_lines(request, separator, spaced), request.expect) or header
    return header, separator if later_names else _NO_SEPARATOR, spaced


def _lines(request: Request, separator: str, spaced: bool = False) -> Iterator[Line]:
    """The rows of the file. A quote that does not enclose a cell is plain text, and swallows no other row."""
    source = read_lines(request)
    waiting: deque[tuple[int, str]] = deque()
    taken: list[tuple[int, str]] = []

    def feed() -> Iterator[str]:
        size = 0
        while size <= MAX_ROW_CHARS and len(taken) < _MAX_ROW_LINES:
            if not (line := waiting.popleft() if waiting else next(source, None)):
                return
            taken.append(line)
            size += len(line[1])
            yield line[1]

    while True:
        taken.clear()
        try:
            cells = next(csv.reader(feed(), delimiter=separator, skipinitialspace=spaced, strict=True), None)
        except csv.Error:
            cells = _split_loosely(taken[0][1].rstrip("\r\n"), separator, spaced)
            waiting.extendleft(reversed(taken[1:]))
        if cells is None:
            return
        yield Line(taken[0][0], cells)


def _split_loosely(line: str, separator: str, spaced: bool) -> list[str]:
    """The cells of a line with faulty quoting: quotes count only where they enclose a whole cell."""
    lead, gap = " *+" if spaced else "", re.escape(separator)
    cells = re.findall(rf'{gap}{lead}(?:"((?:[^"]|"")*+)" *(?={gap}|$)|([^{gap}]*))', separator + line)
    return [quoted.replace('""', '"') or plain for quoted, plain in cells]


def write(path: Path, types: Types, records: Iterable[Record]) -> None:
    with path.open("w", encoding="utf-8", newline="") as file:
        writer = csv.writer(file, delimiter="\t" if path.suffix.lower() == ".tsv" else ",")
        writer.writerow(map(_inert, types))
        writer.writerows([_inert(record.get(name)) for name in types] for record in records)


def copy_with_changes(request: Request, target: Path, changes: Changes) -> None:
    """The encoding, the separator, the decimal mark and every other line stay as they are."""
    _, separator, spaced = _layout(request)
    columns = {column for cells in changes.values() for column in cells}
    first = [
        cell
        for line in islice(_lines(request, separator, spaced), _MAX_ROW_LINES)
        for column, cell in enumerate(line.cells, 1)
        if column in columns
    ]
    mark = "," if any(map(_DECIMAL_COMMA.fullmatch, first)) else "."
    rows = _lines(request, separator, spaced)
    upcoming, is_replaced, ending = next(rows, None), False, ""
    # As plain UTF-8, a byte-order mark is copied like any character. Only an answer's name can lack a byte.
    encoding = request.encoding or "utf-8"
    with (
        request.path.open(encoding=encoding, newline="") as given,
        target.open("w", encoding=encoding, errors="replace", newline="") as made,
    ):
        for number, text in enumerate(given, 1):
            if upcoming and upcoming.number == number:
                made.write(ending)
                ending = ""
                if is_replaced := number in changes:
                    cells = dict(enumerate(upcoming.cells, 1))
                    for column, value in changes[number].items():
                        cells[column] = (
                            repr(value).replace(".", mark) if type(value) is float else _inert(value)
                        )
                    row = io.StringIO()
                    csv.writer(row, delimiter=separator).writerow(
                        cells.get(column, "") for column in range(1, max(cells) + 1)
                    )
                    made.write(row.getvalue().removesuffix("\r\n"))
                upcoming = next(rows, None)
            if is_replaced:
                ending = text[len(text.rstrip("\r\n")) :]
            else:
                made.write(text)
        made.write(ending)


def _inert(value: object) -> str:
    """A cell's text, behind an apostrophe if a spreadsheet would run it. Numbers and points need none."""
    text = as_text(value)
    return f"'{text}" if _FORMULA_START.match(text) and not _NOT_A_FORMULA.fullmatch(text) else text
