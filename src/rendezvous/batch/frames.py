"""DataFrames in and out. Imported only when the caller has passed one."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

import pandas as pd
import shapely

from rendezvous.answer import Answer
from rendezvous.batch.columns import SAMPLE_ROWS, Columns
from rendezvous.batch.decisions import checked_answer
from rendezvous.batch.located import LocatedRows
from rendezvous.batch.output import CHANGE_COLUMNS, PLAIN_COLUMNS, kept_names, nested, plain
from rendezvous.batch.queries import language_column, replies_column
from rendezvous.tables.accuracy import accuracy_column
from rendezvous.tables.heading import heading_column
from rendezvous.tables.names import distinct


def _names(frame: Any) -> list[str]:
    return distinct([str(label) for label in frame.columns])


def _located(frame: Any) -> LocatedRows:
    has_shapes = getattr(frame, "active_geometry_name", None) == "geometry"
    return LocatedRows(
        _names(frame), has_shapes=has_shapes, crs=frame.crs.to_json() if has_shapes and frame.crs else None
    )


def frame_rows(frame: Any, columns: Columns) -> tuple[Iterator[dict[str, Any]], Columns]:
    """The cells that matter in each row, and how to read them. A geometry column brings its own CRS."""
    table = frame.set_axis(_names(frame), axis="columns")
    names = list(table.columns)
    located = _located(frame)
    columns = columns.without(*sorted(located.implied))
    cells = table.head(SAMPLE_ROWS).to_numpy(object, na_value=None)
    columns = columns.fitted(names, (dict(zip(names, row, strict=True)) for row in cells))
    layout = columns.check(names)
    if not layout.starts and not columns.no_start and not located:
        layout = layout._replace(point=getattr(frame, "active_geometry_name", None))
    crs = getattr(table[layout.point].array, "crs", None) if layout.point else None
    columns = replace(
        columns.in_system(crs and crs.to_json()),
        start_column=layout.point,
        lat_column=layout.lat,
        lon_column=layout.lon,
    )
    wanted = [*layout.starts, *(column.name for column in layout.text)]
    options = (accuracy_column, heading_column, language_column, replies_column)
    wanted += filter(None, (column_of(tuple(names)) for column_of in options))
    used = {name: table[name].to_numpy(object, na_value=None) for name in wanted}
    # The other names stay, since they bear on which columns hold the description.
    blank = dict.fromkeys(names)
    return (blank | dict(zip(used, row, strict=True)) for row in zip(*used.values(), strict=True)), columns


def with_answers(frame: Any, answers: Sequence[Answer]) -> Any:
    """A copy of the frame, with its index and types, and with the answers beside it."""
    located, given = _located(frame), _names(frame)
    records = [plain(nested(answer.to_dict())) for answer in answers]
    kinds = PLAIN_COLUMNS | (CHANGE_COLUMNS if located else {})
    for number, cells in enumerate(pd.DataFrame(frame).to_numpy(object, na_value=None) if located else ()):
        row = dict(zip(given, cells, strict=True))
        record = checked_answer(located, row, None, as_nested=False) or records[number]
        records[number] = record | located.changes(row, record)
    own = [index for index, name in enumerate(given) if name not in located.added]
    names = kept_names([given[index] for index in own], [*kinds, "geometry"])
    labels = [
        label if old == new else new
        for label, (old, new) in zip(frame.columns[own], names.items(), strict=True)
    ]
    added = pd.DataFrame(records, columns=list(kinds))
    added = added.astype({name: kind for name, kind in kinds.items() if kind is float})
    kept = pd.DataFrame(frame).iloc[:, own].set_axis(labels, axis="columns").reset_index(drop=True)
    result = pd.concat([kept, added], axis="columns").set_axis(frame.index)
    try:
        import geopandas
    except ImportError:
        return result
    points = [None if row["lat"] is None else shapely.Point(row["lon"], row["lat"]) for row in records]
    return geopandas.GeoDataFrame(result, geometry=geopandas.array.from_shapely(points), crs="EPSG:4326")
