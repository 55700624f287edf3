"""Descriptions with known goals, read from RVS files or from tables."""

from __future__ import annotations

import re
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from os import PathLike
from typing import Any, TypeVar

from rendezvous import tables
from rendezvous.errors import InputError
from rendezvous.geo import Point
from rendezvous.points import parse_point
from rendezvous.tables import accuracy, as_text, find_column, is_blank, is_missing, parse_number, read_table
from rendezvous.tables.heading import heading_in_cell
from rendezvous.tables.replies import replies_in_cell
from rendezvous.text.language_names import language_in_cell

T = TypeVar("T")

# Nothing else is read, so the published `landmarks` and `rvs_path` cannot give the answer away.
COLUMNS = {
    "text": ("text", "content", "description"),
    "start": ("start", "rvs_start_point"),
    "goal": ("goal", "rvs_goal_point"),
    **{f"{role}_lat": (f"{role}_lat", f"{role}_latitude") for role in ("start", "goal")},
    **{f"{role}_lon": (f"{role}_lon", f"{role}_lng", f"{role}_longitude") for role in ("start", "goal")},
    **{name: (name,) for name in ("key", "kind", "map", "within_m", "heading_deg", "language", "replies")},
    "start_accuracy_m": accuracy.NAMES,
}


@dataclass(frozen=True)
class Row:
    """One description. A `goal` of None means that it names no place on the map."""

    key: str
    """The file's `key`, or else the row's number."""
    text: str
    start: Point | None
    goal: Point | None
    kind: str | None = None
    map: str | None = None
    """The name of the map that the row is about, without its ending."""
    within_m: float | None = None
    """How near the goal an answer must be to count as right for its kind."""
    start_accuracy_m: float | None = None
    replies: tuple[str, ...] = ()
    heading_deg: float | None = None
    language: str | None = None


def read_rows(
    path: str | PathLike[str], *, sheet: str | None = None, encoding: str | None = None
) -> list[Row]:
    """Read an RVS file, or a table with `text`, `start` and `goal` (whole, or as `_lat` and `_lon`)."""
    table = read_table(path, sheet=sheet, encoding=encoding, expect=COLUMNS["text"])
    if not table.row_count:
        raise InputError(f"{path} has no rows")
    columns = find_columns(table.columns, COLUMNS)
    if "text" not in columns:
        raise InputError(f'{path} has no column of descriptions: call it "text"')
    if columns.keys().isdisjoint(("goal", "goal_lat")):
        raise InputError(f'{path} has no column of goals: give "goal", or "goal_lat" and "goal_lon"')
    return parse_lines(path, table, columns, _row)


def find_columns(columns: Collection[str], names: Mapping[str, Sequence[str]]) -> dict[str, str]:
    """The column that holds each field, for the fields that go by one of their `names`."""
    return {field: found for field, usual in names.items() if (found := find_column(columns, usual))}


def parse_lines(
    path: str | PathLike[str],
    lines: Iterable[tables.TableRow],
    columns: Mapping[str, str],
    parse: Callable[[dict[str, Any], int], T],
) -> list[T]:
    """Call `parse` with each line's fields that are not blank, and its number. An error names its line."""
    parsed = []
    for number, line in enumerate(lines, 1):
        if line.problem:
            raise InputError(f"{path}: {line.problem}")
        cells = {field: line.values.get(name) for field, name in columns.items()}
        try:
            parsed.append(parse({field: cell for field, cell in cells.items() if not is_blank(cell)}, number))
        except InputError as error:
            raise InputError(f"{path}, {line.where}: {error}") from error
    return parsed


def plain_key(key: object) -> str:
    """A key without what a spreadsheet adds to it: an apostrophe, or a number's ".0" and thousands marks."""
    text = as_text(key).strip().removeprefix("'")
    number = re.fullmatch(r"(\d+|\d{1,3}(?:[.,\s]\d{3})+)(?:[.,]00?)?", text)
    return re.sub(r"\D", "", number[1]) if number else text


def _row(fields: dict[str, Any], number: int) -> Row:
    fields = {
        name: cell
        for name, cell in fields.items()
        if not (name.startswith(("start", "goal")) and is_missing(cell))
    }
    if fields.keys().isdisjoint(("text", "goal", "goal_lat")):
        raise InputError("it has neither a description nor a goal")
    key, text, kind, map_name = (as_text(fields.get(name)).strip() for name in ("key", "text", "kind", "map"))
    within_m = parse_number(fields.get("within_m"))
    if "within_m" in fields and (within_m is None or within_m <= 0):
        raise InputError('"within_m" must be a positive number of metres')
    start, goal = point_in(fields, "start"), point_in(fields, "goal")
    accuracy_m = accuracy.accuracy_in_cells(fields.get("start"), fields.get("start_accuracy_m"))
    return Row(
        key or str(number),
        text,
        start,
        goal,
        kind.lower() or None,
        map_name or None,
        within_m,
        accuracy_m,
        replies_in_cell(fields.get("replies")),
        heading_in_cell(fields.get("heading_deg")),
        language_in_cell(fields.get("language")),
    )


def point_in(fields: dict[str, Any], role: str) -> Point | None:
    """The point in the field `role`, or in its `_lat` and `_lon`."""
    halves = [fields[name] for name in (f"{role}_lat", f"{role}_lon") if name in fields]
    numbers = [parse_number(half) for half in halves]
    try:
        if role in fields:
            return parse_point(fields[role])
        if len(halves) == 1:
            raise InputError("it needs both a latitude and a longitude")
        # Halves that are not plain numbers may have degree signs or hemispheres.
        return (
            parse_point("; ".join(map(as_text, halves)) if None in numbers else numbers) if halves else None
        )
    except InputError as error:
        raise InputError(f"the {role}: {error}") from error
