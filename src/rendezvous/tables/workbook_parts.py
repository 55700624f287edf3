"""The parts of a workbook, read through openpyxl's parsers in memory that does not grow with its rows."""

from __future__ import annotations

import re
import warnings
import weakref
import zlib
from array import array
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime, time
from functools import cache
from pathlib import Path
from tempfile import SpooledTemporaryFile
from typing import IO, Any
from xml.parsers import expat
from zipfile import BadZipFile

from openpyxl.reader.excel import ExcelReader
from openpyxl.styles.numbers import BUILTIN_FORMATS, BUILTIN_FORMATS_MAX_SIZE, is_datetime
from openpyxl.styles.stylesheet import apply_stylesheet
from openpyxl.worksheet._reader import FORMULA_TAG, INLINE_STRING, WorkSheetParser
from openpyxl.xml.constants import SHARED_STRINGS, SHEET_MAIN_NS

from rendezvous.errors import InputError
from rendezvous.tables.header import Line
from rendezvous.tables.names import find_column, listed

MAX_UNPACKED_BYTES = 4 * 10**9
_TEXTS_IN_MEMORY_BYTES = 1 << 20
_TEXT_TAG = f"{{{SHEET_MAIN_NS}}}t"
# A workbook spells as _x000D_ the characters that XML cannot hold, and an underscore that looks like that.
_ESCAPED = re.compile(r"_x(00[01][0-9A-F]|005F|FFF[EF])_", re.IGNORECASE)
# What openpyxl lets through from a damaged file. An XML parser's error is a SyntaxError.
_DAMAGE = (
    BadZipFile,
    expat.ExpatError,
    zlib.error,
    EOFError,
    SyntaxError,
    LookupError,
    TypeError,
    ValueError,
    OSError,
)


class _SharedTexts:
    """The texts that cells refer to by number. A long list of them is kept in a private temporary file."""

    def __init__(self) -> None:
        self._file = SpooledTemporaryFile(_TEXTS_IN_MEMORY_BYTES)  # noqa: SIM115
        weakref.finalize(self, self._file.close)
        self._offsets = array("I", [0])

    def __getitem__(self, number: int) -> str:
        self._file.seek(self._offsets[number])
        return self._file.read(self._offsets[number + 1] - self._offsets[number]).decode()

    def read(self, xml: IO[bytes]) -> None:
        parser = expat.ParserCreate(namespace_separator=" ")
        parser.buffer_text = True
        item, text, sound = (f"{SHEET_MAIN_NS} {tag}" for tag in ("si", "t", "rPh"))
        pieces: list[str] = []
        is_sound = False

        def start(tag: str, _: object) -> None:
            nonlocal is_sound
            is_sound |= tag == sound
            if tag == text and not is_sound:
                parser.CharacterDataHandler = pieces.append

        def end(tag: str) -> None:
            nonlocal is_sound
            parser.CharacterDataHandler = None
            if tag == item:
                self._offsets.append(self._offsets[-1] + self._file.write("".join(pieces).encode()))
                pieces.clear()
                is_sound = False

        parser.StartElementHandler, parser.EndElementHandler = start, end
        parser.ParseFile(xml)


class Book:
    """An open workbook. Its cells can still be worked out after it is closed."""

    def __init__(self, path: Path, reader: Any) -> None:
        self.path, self.archive = path, reader.archive
        if sum(part.file_size for part in self.archive.infolist()) > MAX_UNPACKED_BYTES:
            raise InputError(f"{path} unpacks to over {MAX_UNPACKED_BYTES // 10**9} GB: save it as CSV")
        reader.read_manifest()
        reader.read_workbook()
        self._book, self._texts_part = reader.wb, reader.package.find(SHARED_STRINGS)
        apply_stylesheet(self.archive, self._book)
        sheets = [
            (sheet, link.target)
            for sheet, link in reader.parser.find_sheets()
            if link.target in reader.valid_files and "chartsheet" not in link.Type
        ]
        self.parts: dict[str, str] = {sheet.name: part for sheet, part in sheets}
        """Where each sheet is in the archive, by its title."""
        self._visible = [sheet.name for sheet, _ in sheets if sheet.state == "visible"]
        self._texts: _SharedTexts | None = None

    def titles(self, name: str | None) -> list[str]:
        """That of the sheet with this name or number, or else those of all the visible ones."""
        if name is None:
            return self._visible
        by_number = {str(number): title for number, title in enumerate(self.parts, 1)}
        if title := find_column(self.parts, [name]) or by_number.get(name):
            return [title]
        raise InputError(f"{self.path} has no sheet {name!r}, only {listed(self.parts)}")

    def xml(self, title: str) -> IO[bytes]:
        part: IO[bytes] = self.archive.open(self.parts[title])
        return part

    def cell_parser(self, xml: IO[bytes] | None = None) -> CellParser:
        if self._texts is None:
            self._texts = _SharedTexts()
            if self._texts_part is not None:
                with self.archive.open(self._texts_part.PartName[1:]) as part:
                    self._texts.read(part)
        return CellParser(xml, self._texts, self._book)

    def lines(self, title: str) -> Iterator[Line]:
        with self.xml(title) as xml:
            parser = self.cell_parser(xml)
            for number, cells in parser.parse():
                parser.row_dimensions.clear()
                # Cells that are only styled may reach column 16,384.
                values = {cell["column"]: cell["value"] for cell in cells if cell["value"] is not None}
                yield Line(number, [values.get(column) for column in range(1, max(values, default=0) + 1)])


class CellParser(WorkSheetParser):  # type: ignore[misc]
    """Gives a cell's value as near as its type allows to what the user sees."""

    def __init__(self, xml: IO[bytes] | None, texts: _SharedTexts, book: Any) -> None:
        super().__init__(xml, texts, True, book.epoch, book._date_formats, book._timedelta_formats)

        @cache
        def number_format(style: int) -> str:
            code = book._cell_styles[style].numFmtId
            if code < BUILTIN_FORMATS_MAX_SIZE:
                return str(BUILTIN_FORMATS.get(code, "General"))
            return str(book._number_formats[code - BUILTIN_FORMATS_MAX_SIZE])

        self._number_format = number_format

    def parse_cell(self, element: Any) -> dict[str, Any]:
        inline = element.find(INLINE_STRING)
        plain = None
        if inline is not None and len(inline) == 1 and inline[0].tag == _TEXT_TAG:
            # openpyxl would build a model of rich text for it, which is most of the time of reading.
            plain = inline[0].text or ""
            element.remove(inline)
        cell: dict[str, Any] = super().parse_cell(element)
        value = cell["value"] if plain is None else plain
        if value is None and cell["data_type"] == "n" and element.find(FORMULA_TAG) is not None:
            # A formula that was never worked out gives its own text.
            formula = self.parse_formula(element)
            value = getattr(formula, "text", formula)
        cell["value"] = self._shown(value, cell["style_id"] or 0)
        return cell

    def _shown(self, value: Any, style: int) -> Any:
        if isinstance(value, str):
            return unescaped(value)
        if type(value) is int and re.fullmatch("00+", form := self._number_format(style)):
            return str(value).zfill(len(form))
        is_midnight = isinstance(value, datetime) and value.time() == time()
        if is_midnight and is_datetime(self._number_format(style).lower()) == "date":
            return value.date()
        return value


def unescaped(text: str) -> str:
    return _ESCAPED.sub(lambda match: chr(int(match[1], 16)), text) if "_" in text else text


@contextmanager
def open_book(path: Path) -> Iterator[Book]:
    # openpyxl warns of each style and extension that it would lose on saving, which a reader never does.
    warnings.filterwarnings("ignore", category=UserWarning, module=r"openpyxl\.")
    with reading_book(path):
        reader = ExcelReader(path, read_only=True, keep_links=False)
        with reader.archive:
            yield Book(path, reader)


@contextmanager
def reading_book(path: Path) -> Iterator[None]:
    try:
        yield
    except InputError:
        raise
    except _DAMAGE as error:
        raise InputError(f"{path} is damaged, has a password, or is not an xlsx workbook") from error
