"""A long workbook, for a person who is waiting: a cell is worked out only when it is asked for."""

from __future__ import annotations

import pickle
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import IO, Any

from openpyxl.utils.cell import column_index_from_string, get_column_letter
from openpyxl.xml.functions import fromstring

from rendezvous.errors import InputError
from rendezvous.tables import workbook
from rendezvous.tables.grid import grid_source
from rendezvous.tables.header import Header, Line, find_header
from rendezvous.tables.names import listed
from rendezvous.tables.table import Request, Source, TableRow
from rendezvous.tables.values import is_blank
from rendezvous.tables.workbook_parts import Book, open_book, reading_book, unescaped

_BLOCK_BYTES = 1 << 18
# How Excel, LibreOffice and this package begin a sheet, a row and a cell. Other spellings are read in full.
_OPENING = re.compile(rb"<worksheet\b[^>]*>")
_ROW = re.compile(rb'<row r="(\d+)"')
_OTHER_SPELLING = re.compile(rb'<(?:c|row)(?:>| [^r]| r[^=]| r=[^"])')
_CELL = re.compile(rb'<c r="([A-Z]+)\d+"[^>]*?(?:/>|>.*?</c>)', re.DOTALL)
_PLAIN_CELL = re.compile(
    rb'(?: s="(\d+)")?(?: t="inlineStr"><is><t>([^<&\r]*)</t></is>| t="s"><v>(\d+)</v>'
    rb'|(?: t="n")?><v>(-?\d+\.\d+)</v>)</c>'
)
_MERGE = re.compile(rb'<mergeCell\b[^>]*?"[A-Z]+(\d+):[A-Z]+(\d+)"')


def skim(request: Request) -> Source:
    """The first visible sheet that has an expected column."""
    with open_book(request.path) as book:
        for title in book.titles(request.sheet):
            header = find_header(book.lines(title), request.expect)
            if header and header.keys:
                if opening := _plain_opening(book, title):
                    return _Sheet(book, title, opening, header).source
                return replace(workbook.read(replace(request, sheet=title)), sheet=title)
    raise InputError(f"{request.path} has no sheet with the column {listed(request.expect)}")


def blocks_of_rows(xml: IO[bytes]) -> Iterator[bytes]:
    """A sheet's XML in pieces that cut no row."""
    rest = b""
    while block := xml.read(_BLOCK_BYTES):
        whole, end, rest = (rest + block).rpartition(b"</row>")
        if end:
            yield whole + end
    yield rest


def _plain_opening(book: Book, title: str) -> bytes | None:
    """The sheet's first tag, unless its XML is spelt in another way or a cell is merged down."""
    with book.xml(title) as xml:
        blocks = blocks_of_rows(xml)
        first = last = next(blocks)
        if not (opening := _OPENING.search(first)) or _OTHER_SPELLING.search(first):
            return None
        for last in blocks:  # noqa: B007
            pass
    return None if any(top != bottom for top, bottom in _MERGE.findall(last)) else opening[0]


class _Sheet:
    def __init__(self, book: Book, title: str, opening: bytes, header: Header) -> None:
        self._path, self._title, self._opening = book.path, title, opening
        self._parser, self._header = book.cell_parser(), header
        source = grid_source(lambda: iter(()), header, split_text=False)
        self._starts = {name: _start(column) for column, name in enumerate(source.header, 1)}
        self.source = replace(source, rows=self._rows, sheet=title, pack=_packed, unpack=self._unpacked)

    def _rows(self) -> Iterator[TableRow]:
        with open_book(self._path) as book, book.xml(self._title) as xml:
            for block in blocks_of_rows(xml):
                for text in block.split(b"</row>")[:-1]:
                    # Rows with no cells may come first, and close themselves.
                    if not (start := _ROW.match(text, max(text.rfind(b"<row ", 0, text.find(b"<c ")), 0))):
                        raise InputError(f"the rows of {self._path} are not numbered as Excel numbers them")
                    if int(start[1]) > self._header.line.number and (cells := _Cells(self, start[1], text)):
                        yield TableRow(f"row {int(start[1])}", cells)

    def _unpacked(self, data: bytes) -> TableRow:
        number, text = pickle.loads(data)
        return TableRow(f"row {int(number)}", dict(_Cells(self, number, text)))

    def value(self, name: str, number: bytes, text: bytes) -> Any:
        start = self._starts.get(name) or self._unnamed_start(name, text)
        at = text.find(start := b'%b%b"' % (start, number))
        if at < 0:
            return None
        plain = _PLAIN_CELL.match(text, at + len(start))
        if plain and plain[2] is not None:
            return unescaped(plain[2].decode())
        if plain and plain[3]:
            return unescaped(self._parser.shared_strings[int(plain[3])])
        if plain and int(plain[1] or 0) not in self._parser.date_formats:
            return float(plain[4])
        return self._parsed(text, at)

    def _parsed(self, text: bytes, at: int) -> Any:
        if not (cell := _CELL.match(text, at)) or cell[0].endswith(b"/>"):
            return None
        with reading_book(self._path):
            return self._parser.parse_cell(fromstring(self._opening + cell[0] + b"</worksheet>")[0])["value"]

    def _unnamed_start(self, name: str, text: bytes) -> bytes:
        names = self.names(text)
        if name not in names:
            raise KeyError(name)
        return _start(names.index(name) + 1)

    def names(self, text: bytes) -> Sequence[str]:
        """The header's, and those made up for cells beyond it."""
        last = _CELL.match(text, text.rfind(b"<c ", 0, max(text.rfind(b"</c>"), 0)))
        width = column_index_from_string(last[1].decode()) if last else 0
        if width <= len(self._starts):
            return self.source.header
        wider = Line(0, [*self._header.line.cells, *[None] * (width - len(self._starts))])
        return grid_source(lambda: iter(()), self._header._replace(line=wider), split_text=False).header


class _Cells(Mapping[str, Any]):
    def __init__(self, sheet: _Sheet, number: bytes, text: bytes) -> None:
        self._sheet, self.number, self.text = sheet, number, text

    def __getitem__(self, name: str) -> Any:
        return self._sheet.value(name, self.number, self.text)

    def __iter__(self) -> Iterator[str]:
        return iter(self._sheet.names(self.text))

    def __len__(self) -> int:
        return len(self._sheet.names(self.text))

    def __bool__(self) -> bool:
        # The first cell is seldom empty, and listing the names takes longer than reading it.
        first = self[self._sheet.source.header[0]]
        return not is_blank(first) or not all(map(is_blank, self.values()))


def _start(column: int) -> bytes:
    return f'<c r="{get_column_letter(column)}'.encode()


def _packed(row: TableRow) -> bytes:
    assert isinstance(row.values, _Cells)
    return pickle.dumps((row.values.number, row.values.text))
