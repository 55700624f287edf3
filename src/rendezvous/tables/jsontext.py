"""JSON, JSON Lines and GeoJSON. What a file holds, not its ending, says whether it is an array or lines."""

from __future__ import annotations

import json
import re
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from rendezvous.errors import InputError
from rendezvous.tables.table import (
    MAX_ROW_CHARS,
    Record,
    Request,
    Source,
    TableRow,
    Types,
    open_text,
    read_lines,
)
from rendezvous.tables.values import as_json

MAX_DEPTH = 100
_BLOCK_CHARS = 65_536
# An array of objects, or objects indented over several lines. Anything else is read a line at a time.
_DOCUMENT = re.compile(r"\ufeff?\s*(?:(\[)\s*(?=[{\]])|(?=\{[ \t]*[\r\n]\s*\"))")
_ARRAY_AMONG_LINES = re.compile(r"\s*+\[.*\]\r?\n\s*\{")
_GAP = re.compile(r"[\s,]*")


def read(request: Request) -> Source:
    with open_text(request) as file:
        head = file.read(_BLOCK_CHARS)
    if (opening := _DOCUMENT.match(head)) and not _ARRAY_AMONG_LINES.match(head):
        return Source(lambda: _document_rows(request, opening.end(), in_array=bool(opening[1])))
    return Source(lambda: _line_rows(request))


def _line_rows(request: Request) -> Iterator[TableRow]:
    for number, line in read_lines(request):
        if line.strip():
            where = f"line {number}"
            try:
                yield _row(where, json.loads(line.strip().removesuffix(",")))
            except (ValueError, RecursionError) as error:
                yield TableRow(where, {}, f"{where} is not JSON ({_cause(error)}): {line.strip()[:200]!r}")


def _document_rows(request: Request, skip: int, *, in_array: bool) -> Iterator[TableRow]:
    decoder, number = json.JSONDecoder(), 1
    with open_text(request) as file:
        text, at, ended = file.read(_BLOCK_CHARS), skip, False
        while True:
            at = gap.end() if (gap := _GAP.match(text, at)) else at
            if in_array and text.startswith("]", at):
                if (text[at + 1 :] + file.read(_BLOCK_CHARS)).strip():
                    raise InputError(f"{request.path} is not JSON: it goes on after its array ends")
                return
            if ended and at == len(text):
                if in_array:
                    raise InputError(f"{request.path} is truncated: its array never ends")
                return
            try:
                value, stop = decoder.raw_decode(text, at)
            except (ValueError, RecursionError) as error:
                if ended or len(text) - at > MAX_ROW_CHARS:
                    cause = _cause(error) if ended else f"no end within {MAX_ROW_CHARS:,} characters"
                    raise InputError(f"{request.path}: item {number} is not JSON ({cause})") from error
            else:
                # A number at the very end of a block may go on in the next.
                if ended or stop < len(text):
                    yield _row(f"item {number}", value)
                    at, number = stop, number + 1
                    continue
            more = file.read(max(_BLOCK_CHARS, len(text) - at))
            text, at, ended = text[at:] + more, 0, not more


def _cause(error: Exception) -> str:
    if isinstance(error, json.JSONDecodeError):
        return error.msg.removesuffix(" at").removesuffix(" starting").lower()
    return "nested too deeply" if isinstance(error, RecursionError) else "a number is too long"


def _row(where: str, value: Any) -> TableRow:
    if not isinstance(value, dict):
        return TableRow(where, {}, f"{where} is not a JSON object")
    level: list[Any] = [value]
    for _ in range(MAX_DEPTH):
        items = (item for each in level for item in (each.values() if isinstance(each, dict) else each))
        if not (level := [item for item in items if isinstance(item, dict | list)]):
            return TableRow(where, value)
    return TableRow(where, {}, f"{where} is nested more than {MAX_DEPTH} deep")


def write_lines(path: Path, _types: Types, records: Iterable[Record]) -> None:
    with path.open("w", encoding="utf-8", newline="") as file:
        file.writelines(as_json(record) + "\n" for record in records)


def write_array(path: Path, _types: Types, records: Iterable[Record]) -> None:
    _write_items(path, "[", records, "]")


def write_features(path: Path, types: Types, records: Iterable[Record]) -> None:
    """Write a point for each record, at its `lat` and `lon`. Where they are null, so is the geometry."""
    features = (
        {
            "type": "Feature",
            # Without this, GDAL takes a column named "id" for the feature's id, repeats and all.
            "id": number,
            "geometry": None
            if record["lat"] is None
            else {"type": "Point", "coordinates": [record["lon"], record["lat"]]},
            "properties": {name: record.get(name) for name in types},
        }
        for number, record in enumerate(records, 1)
    )
    _write_items(path, '{"type": "FeatureCollection", "features": [', features, "]}")


def _write_items(path: Path, opening: str, items: Iterable[Record], closing: str) -> None:
    with path.open("w", encoding="utf-8", newline="") as file:
        file.write(opening)
        file.writelines((",\n" if index else "\n") + as_json(item) for index, item in enumerate(items))
        file.write(f"\n{closing}\n")
