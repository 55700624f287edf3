"""A table that has been located before: its answers, and what people have corrected in it."""

from __future__ import annotations

import hashlib
from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any, ClassVar

from rendezvous.batch.output import (
    CHANGE_COLUMNS,
    NESTED_FIELDS,
    PLAIN_COLUMNS,
    WRITTEN_POINT,
    answer_columns,
    plain,
    point_text,
    unflattened,
)
from rendezvous.batch.queries import UNREADABLE_ROW, RowQuery
from rendezvous.batch.starts import start_from_cell, start_from_cells
from rendezvous.errors import InputError
from rendezvous.geo import Point, distance_m
from rendezvous.tables import TableRow, as_text, is_blank, is_missing, parse_number
from rendezvous.tables.files import has_shapes, skim_table
from rendezvous.tables.names import fold
from rendezvous.tables.table import FEATURE_ID, GEOMETRY, Source

CHECKED = "checked"
MOVED_M = 100
# Saving in another format or coordinate system shifts a point by less than this.
_SAME_M = 0.5
# A spreadsheet saves as CSV only the decimals that it shows.
_SHOWN_DECIMALS = range(2, 7)
_EDITED = {
    "status": CHECKED,
    "confidence": None,
    "radius_m": None,
    "reason": "edited",
    "message": "the position was edited by hand, and the other columns are of the answer before that",
}

Cells = Mapping[str, Any]


class LocatedRows:
    """How to read the rows of an earlier run's output."""

    def __init__(self, columns: Collection[str], *, has_shapes: bool = False, crs: str | None = None) -> None:
        self._answers = answer_columns(columns)
        if not self._answers and fold(WRITTEN_POINT) in map(fold, columns):
            raise InputError(
                f"this table is located, but one of its columns status, lat, lon and {WRITTEN_POINT} is "
                "renamed or gone, so its corrections would be lost: give them those names again"
            )
        self.shows_edits = WRITTEN_POINT in self._answers
        self.is_nested = "alternatives" in self._answers
        self._has_shapes, self._crs = has_shapes and GEOMETRY in columns, crs
        self.implied = {GEOMETRY, FEATURE_ID} if has_shapes and self._answers else set()
        """The columns that the format makes from the answer."""
        self.added = self._answers | self.implied
        """The columns that are not the user's."""

    def __bool__(self) -> bool:
        return bool(self._answers)

    def kept_problem(self, row: Cells) -> RowQuery | None:
        """A row that could not be read stays an error, until someone mends it and empties its status."""
        if "reason" in self._answers and (status_of(row), row.get("reason")) == ("error", UNREADABLE_ROW):
            return RowQuery(problem=as_text(row.get("message")), reason=UNREADABLE_ROW)
        return None

    def inputs(self, row: Cells) -> dict[str, Any]:
        return {name: value for name, value in row.items() if name not in self.added}

    def answer(self, row: Cells, *, as_nested: bool) -> dict[str, Any]:
        """The answer as it is stored, as the fields of a JSON row or as plain columns."""
        kinds = dict.fromkeys(NESTED_FIELDS, object) if self.is_nested else PLAIN_COLUMNS
        cells = {
            name: _typed(row.get(name) if name in self._answers else None, kinds[name]) for name in kinds
        }
        if as_nested == self.is_nested:
            return cells
        return unflattened(cells) if as_nested else plain(cells)

    def correction(self, row: Cells) -> dict[str, Any] | None:
        """What a person has made of the row, as the cells to set in its stored answer. None if nothing."""
        status = status_of(row)
        point, is_edited = self._position(row, status)
        if status != CHECKED and not is_edited:
            return None
        lat, lon = point or (None, None)
        cells = {"lat": lat, "lon": lon, WRITTEN_POINT: point_text(lat, lon)}
        return cells | (_EDITED if is_edited else {"status": CHECKED})

    def is_edited(self, row: Cells) -> bool:
        return self._position(row, status_of(row))[1]

    def _position(self, row: Cells, status: str) -> tuple[Point | None, bool]:
        """Where the row is now, and whether a person put it there."""
        lat, lon = row.get("lat"), row.get("lon")
        # Most rows are as they were written, and a large table is read several times.
        text, shape = row.get(WRITTEN_POINT), row.get(GEOMETRY) if self._has_shapes else None
        if shape is None and all(map(is_blank, (lat, lon, text))):
            return None, False
        if status and text == f"{lat}, {lon}" and (not self._has_shapes or _is_written_as(shape, lat, lon)):
            return Point(float(str(lat)), float(str(lon))), False
        try:
            typed = _typed_point(lat, lon)
            drawn = _point(start_from_cell(row.get(GEOMETRY), self._crs)) if self._has_shapes else typed
            written = _point(start_from_cell(row.get(WRITTEN_POINT), None))
        except InputError as error:
            also = " or its geometry" if self._has_shapes else ""
            raise InputError(
                f"its position ({as_text(lat)[:40]!r}, {as_text(lon)[:40]!r}){also} cannot be read: "
                "correct it, or empty it and the status"
            ) from error
        if not self.shows_edits and status not in ("", "not_found", "error"):
            written = typed
        if self._has_shapes and not _is_same(drawn, written) and (drawn or status):
            return drawn, True
        is_rounded = typed and written and any(typed == _rounded(written, each) for each in _SHOWN_DECIMALS)
        # A row that has been emptied of its status and its position is to be located again.
        if _is_same(typed, written) or is_rounded or not (typed or status):
            return written if is_rounded else typed, False
        return typed, True

    def key(self, row: Cells) -> str:
        """A digest of the user's own cells, which finds the row again after the table is sorted or saved."""
        cells = (_comparable(row[name]) for name in row if name not in self.added)
        return hashlib.sha256(ascii(sorted(filter(None, cells))).encode()).hexdigest()[:32]

    def changes(self, row: Cells, answer: Cells) -> dict[str, Any]:
        """How a new answer differs from the row's, as one value for each of CHANGE_COLUMNS."""
        status = status_of(row)
        if not status or answer["status"] == CHECKED:
            return dict.fromkeys(CHANGE_COLUMNS)
        before = self._position(row, status)[0]
        moved_m = None
        if before and answer["lat"] is not None:
            moved_m = round(distance_m(before, (answer["lat"], answer["lon"])), 1)
        marks = {"moved": (moved_m or 0) > MOVED_M, "status": status != answer["status"]}
        change = " and ".join(mark for mark, holds in marks.items() if holds) or None
        return dict(zip(CHANGE_COLUMNS, (change, moved_m, status, *(before or (None, None))), strict=True))


@dataclass(frozen=True)
class LocatedFile:
    """A located table on disk, and how to read it."""

    EXPECT: ClassVar = (WRITTEN_POINT, "radius_m")
    path: Path
    sheet: str | None = None
    encoding: str | None = None

    def skim(self) -> tuple[Source, LocatedRows]:
        source = skim_table(self.path, sheet=self.sheet, encoding=self.encoding, expect=self.EXPECT)
        columns = source.header or next((list(row.values) for row in source.rows()), [])
        located = LocatedRows(columns, has_shapes=has_shapes(self.path), crs=source.systems.get(GEOMETRY))
        if not located:
            raise InputError(f"{self.path} has no answers in it: give a table that `rendezvous batch` wrote")
        return source, located

    @contextmanager
    def at(self, row: TableRow) -> Iterator[None]:
        """Name the row in any fault. One whose cells have shifted may hold a correction, so it is a fault."""
        if row.problem:
            raise InputError(f"{self.path}: {row.problem}")
        try:
            yield
        except InputError as error:
            raise InputError(f"{self.path}, {row.where}: {error}") from error


def status_of(row: Cells) -> str:
    return as_text(row.get("status")).strip().lower()


def _typed(cell: Any, kind: type) -> Any:
    if kind is object:
        return cell
    return None if is_blank(cell) else parse_number(cell) if kind is float else as_text(cell)


def _typed_point(lat: Any, lon: Any) -> Point | None:
    # A point that is copied from a web map lands whole in the first cell.
    if isinstance(lat, str) and not is_missing(lat) and parse_number(lat) is None:
        with suppress(InputError):
            return _point(start_from_cell(lat, None))
    return start_from_cells(lat, lon, None)


def _is_written_as(shape: Any, lat: Any, lon: Any) -> bool:
    return shape in (f"POINT ({lon} {lat})", {"type": "Point", "coordinates": [lon, lat]})


def _point(found: Point | str | None) -> Point | None:
    if isinstance(found, str):
        raise InputError("its position is a short plus code")
    return found


def _is_same(a: Point | None, b: Point | None) -> bool:
    return a == b or bool(a and b and distance_m(a, b) < _SAME_M)


def _rounded(point: Point, decimals: int) -> Point:
    return Point(round(point.lat, decimals), round(point.lon, decimals))


def _comparable(cell: Any) -> str:
    """A cell's text, without what differs between one reader or program and the next."""
    text = "" if is_missing(cell) else " ".join(as_text(cell).split()).lstrip("'")
    if hasattr(cell, "isoformat"):
        return text[:16].removesuffix("T00:00")
    with suppress(ValueError):
        return f"{float(text):.12g}"
    return "" if text.startswith(("=", "#")) else text
