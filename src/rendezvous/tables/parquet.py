"""Parquet."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from datetime import date, datetime, time, timedelta
from itertools import islice
from pathlib import Path
from typing import Any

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


def read(request: Request) -> Source:
    with _opened(request.path) as file:
        schema = file.schema_arrow
    names = distinct(schema.names)

    def rows() -> Iterator[TableRow]:
        with _opened(request.path) as file:
            batches = file.iter_batches(_READ_ROWS, use_threads=False)
            records = (record for batch in batches for record in batch.rename_columns(names).to_pylist())
            for number, record in enumerate(records, 1):
                yield TableRow(f"row {number}", record)

    return Source(rows, names, types=dict(zip(names, schema.types, strict=True)))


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
    # Python types that Arrow has no column for, and mixtures, are written as text.
    kinds = [
        kind if isinstance(kind, pa.DataType) else _ARROW_TYPES.get(kind, pa.string())
        for kind in types.values()
    ]
    schema = pa.schema(zip(map(as_text, types), kinds, strict=True))
    remaining = iter(records)
    with path.open("wb") as file, pq.ParquetWriter(file, schema) as writer:
        while group := list(islice(remaining, _GROUP_ROWS)):
            columns = [
                _array([record.get(name) for record in group], kind)
                for name, kind in zip(types, kinds, strict=True)
            ]
            writer.write_batch(pa.record_batch(columns, schema=schema))


def _array(values: list[Any], kind: Any) -> Any:
    if kind == pa.string():
        values = [None if value is None else as_text(value) for value in values]
    return pa.array(values, kind)
