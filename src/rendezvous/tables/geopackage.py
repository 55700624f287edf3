"""GeoPackage, through GDAL. A layer is to it what a sheet is to a workbook."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from datetime import date, datetime
from pathlib import Path
from typing import Any

import shapely

from rendezvous.errors import InputError
from rendezvous.extras import needs_extra
from rendezvous.tables.names import distinct, find_column, listed
from rendezvous.tables.table import FEATURE_ID, GEOMETRY, Record, Request, Source, TableRow, Types

with needs_extra("tables"):
    import pyarrow as pa
    import pyogrio
    from pyogrio.errors import DataLayerError, DataSourceError

from rendezvous.tables.parquet import arrow_schema, record_batches

_READ_ROWS = 1000
# QGIS keeps a layer's colours here.
_STYLES = "layer_styles"
_SQLITE = b"SQLite format 3\0"


def read(request: Request) -> Source:
    path = request.path.absolute()
    with path.open("rb") as file:
        # GDAL goes by what a file holds, and some of its formats refer to other files or hosts.
        if file.read(len(_SQLITE)) != _SQLITE:
            raise InputError(f"{request.path} is not a GeoPackage")
    with _reading(request.path):
        every = [str(name) for name, _ in pyogrio.list_layers(path)]
        layers = {name: pyogrio.read_info(path, layer=name) for name in every if name != _STYLES}
    if request.sheet is not None:
        layer = find_column(layers, [request.sheet])
    else:
        fitting = (name for name, about in layers.items() if find_column([*about["fields"]], request.expect))
        layer = next(fitting, next(iter(layers), None))
    if layer is None:
        raise InputError(f"{request.path} has no layer {request.sheet or ''!r} among {listed(every)}")
    fields, crs = layers[layer]["fields"].tolist(), layers[layer]["crs"]
    shapes = [GEOMETRY] if layers[layer]["geometry_type"] else []
    names = [FEATURE_ID, *(f"input_{name}" if name in (FEATURE_ID, *shapes) else name for name in fields)]
    # A shape that names its system still means the same when it is copied into another table.
    system = f"SRID={crs[5:]};" if crs and crs.startswith("EPSG:") and crs != "EPSG:4326" else ""

    def rows() -> Iterator[TableRow]:
        options = {"layer": layer, "return_fids": True, "batch_size": _READ_ROWS, "use_pyarrow": True}
        with _reading(request.path), pyogrio.open_arrow(path, **options) as (_, batches):
            for batch in batches:
                columns = list(map(_values, batch.columns))
                if shapes:
                    texts = shapely.to_wkt(shapely.from_wkb(columns[-1]), rounding_precision=-1)
                    columns[-1] = [text and system + text for text in texts]
                for cells in zip(*columns, strict=True):
                    yield TableRow(f"feature {cells[0]}", dict(zip(names + shapes, cells, strict=True)))

    others = [name for name in every if name != layer]
    notes = (f"reading the layer {layer!r}, not {listed(others)} (see --sheet)",) if others else ()
    systems = {GEOMETRY: crs} if crs and not crs.startswith("LOCAL_CS") else {}
    return Source(rows, names + shapes, notes=notes, sheets=tuple(layers), systems=systems, sheet=layer)


def _values(column: Any) -> list[Any]:
    # By way of NumPy, it takes a tenth of the time.
    if column.type not in (pa.string(), pa.float64()):
        return list(column.to_pylist())
    values = column.to_numpy(zero_copy_only=False).astype(object)
    values[column.is_null().to_numpy(zero_copy_only=False)] = None
    return list(values.tolist())


@contextmanager
def _reading(path: Path) -> Iterator[None]:
    try:
        yield
    except (DataSourceError, DataLayerError, pa.ArrowException, shapely.errors.ShapelyError) as error:
        cause = str(error).partition("\n")[0]
        raise InputError(f"{path} cannot be read as a GeoPackage ({cause})") from error


def write(path: Path, types: Types, records: Iterable[Record]) -> None:
    """Write a layer with a point for each record, at its `lat` and `lon`."""
    simple = {name: kind if _has_field_type(kind) else str for name, kind in types.items()}
    # SQLite does not tell "Note" from "note", and the layer needs two columns of its own.
    wanted = [*types, "fid", "geom"]
    folded = distinct([name.lower() for name in wanted])
    *names, fid, geom = (name + new[len(name.lower()) :] for name, new in zip(wanted, folded, strict=True))
    schema = arrow_schema(dict(zip(names, simple.values(), strict=True))).append(pa.field(geom, pa.binary()))
    failures: list[BaseException] = []

    def batches() -> Iterator[Any]:
        try:
            for batch in record_batches(simple, records):
                spots = zip(batch["lon"].to_pylist(), batch["lat"].to_pylist(), strict=True)
                points = [None if None in spot else shapely.Point(spot).wkb for spot in spots]
                yield pa.record_batch([*batch.columns, pa.array(points, pa.binary())], schema=schema)
        except BaseException as error:
            # GDAL would turn it into an error of its own.
            failures.append(error)

    path.unlink(missing_ok=True)
    try:
        pyogrio.write_arrow(
            pa.RecordBatchReader.from_batches(schema, batches()),
            path.absolute(),
            driver="GPKG",
            geometry_name=geom,
            geometry_type="Point",
            crs="EPSG:4326",
            layer_options={"FID": fid, "GEOMETRY_NAME": geom},
        )
    except (DataSourceError, DataLayerError) as error:
        raise InputError(f"cannot write {path.name}: {error}") from error
    if failures:
        raise failures[0]


def _has_field_type(kind: Any) -> bool:
    if isinstance(kind, pa.DataType):
        return bool(pa.types.is_signed_integer(kind) or kind in (pa.bool_(), pa.float64(), pa.date32()))
    return kind in (bool, int, float, date, datetime)
