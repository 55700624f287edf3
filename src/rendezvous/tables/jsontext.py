"""JSON, JSON Lines and GeoJSON. What a file holds, not its ending, says whether it is an array or lines."""

from __future__ import annotations

import json
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import partial
from itertools import islice
from pathlib import Path
from typing import Any

from rendezvous.errors import InputError
from rendezvous.tables.table import (
    FEATURE_ID,
    GEOMETRY,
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
_FEATURES = re.compile(r'"features"\s*:\s*\[')
_MOST_TRIES = 5
_GAP = re.compile(r"[\s,]*")


def read(request: Request) -> Source:
    with open_text(request) as file:
        head = file.read(_BLOCK_CHARS)
    if collection := _collection_of(head):
        about, skip = collection
        rows = partial(_document_rows, request, skip, in_array=True, in_collection=True)
        return Source(lambda: (_flattened(row, about.get("crs")) for row in rows()))
    source = _objects(request, head)
    if request.path.suffix.lower() == ".geojson":
        return Source(lambda: map(_flattened, source.rows()))
    return source


def _collection_of(head: str) -> tuple[dict[str, Any], int] | None:
    """The members that come before the features of a FeatureCollection, and where the features begin."""
    for found in islice(_FEATURES.finditer(head), _MOST_TRIES):
        with suppress(ValueError, RecursionError, AttributeError):
            about = json.loads(head[: found.end()].removeprefix("\ufeff") + "]}")
            # With its keys sorted, a collection says what it is only at its end.
            is_likely = "type" not in about and '"geometry"' in head[found.end() :]
            if about.get("type") == "FeatureCollection" or is_likely:
                return about, found.end()
    return None


def _flattened(row: TableRow, crs: Any = None) -> TableRow:
    """A feature as its properties, beside its id and its geometry."""
    properties = row.values.get("properties") or {}
    if row.problem or not isinstance(properties, dict) or not {"properties", "geometry"} & row.values.keys():
        return row._replace(problem=row.problem or f"{row.where} is not a GeoJSON feature")
    own = {FEATURE_ID: row.values["id"]} if "id" in row.values else {}
    own[GEOMETRY] = row.values.get("geometry")
    if crs and isinstance(own[GEOMETRY], dict) and "CRS84" not in as_json(crs):
        # A shape that names its system still means the same when it is copied into another table.
        own[GEOMETRY] |= {"crs": crs}
    if any(name in properties for name in own):
        properties = {f"input_{name}" if name in own else name: value for name, value in properties.items()}
    return TableRow(row.where.replace("item", "feature"), properties | own)


def _objects(request: Request, head: str) -> Source:
    if (opening := _DOCUMENT.match(head)) and not _ARRAY_AMONG_LINES.match(head):
        return Source(lambda: _document_rows(request, opening.end(), in_array=bool(opening[1])))
    return Source(lambda: _line_rows(request))


def _line_rows(request: Request) -> Iterator[TableRow]:
    for number, line in read_lines(request):
        if line.strip():
            where = f"line {number}"
            try:
                yield _row(where, json.loads(line.strip().removesuffix(",")), line)
            except (ValueError, RecursionError) as error:
                yield TableRow(where, {}, f"{where} is not JSON ({_cause(error)}): {line.strip()[:200]!r}")


def _document_rows(
    request: Request, skip: int, *, in_array: bool, in_collection: bool = False
) -> Iterator[TableRow]:
    decoder, number = json.JSONDecoder(), 1
    with open_text(request) as file:
        text, at, ended = file.read(_BLOCK_CHARS), skip, False
        while True:
            at = gap.end() if (gap := _GAP.match(text, at)) else at
            if in_array and text.startswith("]", at):
                tail = (text[at + 1 :] + file.read(_BLOCK_CHARS)).strip()
                if in_collection and re.search(r'"crs"\s*:\s*\{(?!.*(?:CRS84|4326)")', tail, re.DOTALL):
                    raise InputError(f'{request.path} names its "crs" after its features: put it before them')
                if tail and not in_collection:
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
                    yield _row(f"item {number}", value, text[at:stop])
                    at, number = stop, number + 1
                    continue
            more = file.read(max(_BLOCK_CHARS, len(text) - at))
            text, at, ended = text[at:] + more, 0, not more


def _cause(error: Exception) -> str:
    if isinstance(error, json.JSONDecodeError):
        return error.msg.removesuffix(" at").removesuffix(" starting").lower()
    return "nested too deeply" if isinstance(error, RecursionError) else "a number is too long"


def _row(where: str, value: Any, text: str) -> TableRow:
    if not isinstance(value, dict):
        return TableRow(where, {}, f"{where} is not a JSON object")
    if text.count("{") + text.count("[") < MAX_DEPTH:
        return TableRow(where, value)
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
