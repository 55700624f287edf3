"""Parquet."""

from __future__ import annotations

import json
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from datetime import date, datetime, time, timedelta
from itertools import islice
from pathlib import Path
from typing import Any

import shapely

from rendezvous.errors import InputError
from rendezvous.extras import needs_extra
from rendezvous.tables.names import distinct
from rendezvous.tables.table import Record, Request, Source, TableRow, Types
from rendezvous.tables.values import as_text

with needs_extra("tables"):
    import pyarrow as pa
    import pyarrow.parquet as pq

_READ_ROWS = 1000
_GROUP_ROWS = 5000
_ARROW_TYPES = {
    bool: pa.bool_(),
    int: pa.int64(),
    float: pa.float64(),
    date: pa.date32(),
    datetime: pa.timestamp("us"),
    time: pa.time64("us"),
    timedelta: pa.duration("us"),
}


class _Nanoseconds(str):
    """A time that is too fine for Python's types: its text, and the count that Parquet stores."""

    stored: int


def read(request: Request) -> Source:
    with _opened(request.path) as file:
        schema = file.schema_arrow
        systems = _coordinate_systems(schema)
    names = distinct(schema.names)
    codes = [_epsg_code(systems.get(name, "")) for name in schema.names]

    def rows() -> Iterator[TableRow]:
        with _opened(request.path) as file:
            batches = file.iter_batches(_READ_ROWS, use_threads=False)
            columns = (map(_with_srid, map(_values, batch.columns), codes) for batch in batches)
            cells = (row for values in columns for row in zip(*values, strict=True))
            records = (dict(zip(names, row, strict=True)) for row in cells)
            for number, record in enumerate(records, 1):
                yield TableRow(f"row {number}", record)

    return Source(rows, names, types=dict(zip(names, schema.types, strict=True)), systems=systems)


def _coordinate_systems(schema: Any) -> dict[str, str]:
    """GeoParquet names them in the file's metadata, and GeoArrow in each column's."""
    try:
        columns = {
            field.name: json.loads(field.metadata[b"ARROW:extension:metadata"] or "{}")
            for field in schema
            if (field.metadata or {}).get(b"ARROW:extension:name", b"").startswith(b"geoarrow.")
            and b"ARROW:extension:metadata" in field.metadata
        }
        columns |= json.loads((schema.metadata or {}).get(b"geo", "{}")).get("columns", {})
        return {name: as_text(about["crs"]) for name, about in columns.items() if about.get("crs")}
    except (AttributeError, TypeError) as error:
        raise ValueError("its geo metadata is damaged") from error


def _epsg_code(system: str) -> int | None:
    """That of a system other than WGS 84, from its name or its PROJJSON."""
    with suppress(ValueError, LookupError, TypeError):
        system = "{authority}:{code}".format_map(json.loads(system)["id"])
    code = system.removeprefix("EPSG:")
    return int(code) if code.isdecimal() and code != "4326" else None


def _with_srid(values: list[Any], code: int | None) -> list[Any]:
    """A shape that names its system still means the same when it is copied into another table."""
    if code is None or not all(isinstance(value, bytes | None) for value in values):
        return values
    shapes = shapely.set_srid(shapely.from_wkb(values, on_invalid="ignore"), code)
    return [new or old for new, old in zip(shapely.to_wkb(shapes, include_srid=True), values, strict=True)]


def _values(column: Any) -> list[Any]:
    kind = column.type
    if getattr(kind, "unit", None) != "ns":
        return list(column.to_pylist())
    if pa.types.is_timestamp(kind):
        coarse = pa.timestamp("us", kind.tz)
    else:
        coarse = pa.time64("us") if pa.types.is_time(kind) else pa.duration("us")
    values = list(column.cast(coarse, safe=False).to_pylist())
    texts = column.cast(pa.string())
    for index, stored in enumerate(column.cast(pa.int64()).to_pylist()):
        if stored and stored % 1000:
            text = texts[index].as_py()
            values[index] = _Nanoseconds(
                f"{text} ns" if pa.types.is_duration(kind) else text.replace(" ", "T")
            )
            values[index].stored = stored
    return values


@contextmanager
def _opened(path: Path) -> Iterator[Any]:
    try:
        # With a buffer and no reading ahead, a large row group is not loaded whole.
        with path.open("rb") as raw, pq.ParquetFile(raw, buffer_size=65_536, pre_buffer=False) as file:
            yield file
    except (pa.ArrowException, OSError, ValueError, OverflowError) as error:
        cause = str(error).partition("\n")[0]
        raise InputError(f"{path} cannot be read as Parquet ({cause})") from error


def write(path: Path, types: Types, records: Iterable[Record]) -> None:
    with path.open("wb") as file, pq.ParquetWriter(file, arrow_schema(types)) as writer:
        for batch in record_batches(types, records):
            writer.write_batch(batch)


def arrow_schema(types: Types) -> Any:
    # Python types that Arrow has no column for, and mixtures, are written as text.
    kinds = [
        kind if isinstance(kind, pa.DataType) else _ARROW_TYPES.get(kind, pa.string())
        for kind in types.values()
    ]
    return pa.schema(zip(map(as_text, types), kinds, strict=True))


def record_batches(types: Types, records: Iterable[Record]) -> Iterator[Any]:
    schema, remaining = arrow_schema(types), iter(records)
    while group := list(islice(remaining, _GROUP_ROWS)):
        columns = [
            _array([record.get(name) for record in group], kind)
            for name, kind in zip(types, schema.types, strict=True)
        ]
        yield pa.record_batch(columns, schema=schema)


def _array(values: list[Any], kind: Any) -> Any:
    if kind == pa.string():
        values = [None if value is None else as_text(value) for value in values]
    elif getattr(kind, "unit", None) == "ns":
        values = [value.stored if isinstance(value, _Nanoseconds) else value for value in values]
    return pa.array(values, kind)
