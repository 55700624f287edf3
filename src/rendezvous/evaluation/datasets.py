"""Descriptions with known goals, read from JSON Lines."""

from __future__ import annotations

import json
import math
from dataclasses import dataclass
from os import PathLike
from pathlib import Path
from typing import Any

from rendezvous.errors import InputError
from rendezvous.geo import Point
from rendezvous.points import parse_point


@dataclass(frozen=True)
class Row:
    """One description. A `goal` of None means that it names no place on the map."""

    key: str
    """The file's `key`, or else the line number."""
    text: str
    start: Point | None
    goal: Point | None
    kind: str | None = None
    map: str | None = None
    """The name of the map that the row is about, without its ending."""
    within_m: float | None = None
    """How near the goal an answer must be to count as right for its kind."""


def read_rows(path: str | PathLike[str]) -> list[Row]:
    """Read an RVS file, or one with `text`, `start` and `goal` (as pairs, or as `_lat` and `_lon` fields).

    Other fields are dropped, so the published `landmarks` and `rvs_path` cannot give the answer away.
    """
    rows = []
    try:
        with Path(path).open(encoding="utf-8-sig") as file:
            for number, line in enumerate(file, 1):
                try:
                    if line.strip():
                        rows.append(_row(line, number))
                except InputError as error:
                    raise InputError(f"{path}, line {number}: {error}") from error
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}") from error
    except UnicodeDecodeError as error:
        raise InputError(f"{path} is not UTF-8 text: save it as JSON Lines in UTF-8") from error
    if not rows:
        raise InputError(f"{path} has no rows")
    return rows


def _row(line: str, number: int) -> Row:
    try:
        record = json.loads(line)
    except (ValueError, RecursionError):
        record = None
    if not isinstance(record, dict):
        raise InputError("not a JSON object (the file must be JSON Lines, one object on each line)")
    fields = {"_".join(name.lower().split()): value for name, value in record.items()}
    text = fields.get("text", fields.get("content"))
    if not isinstance(text, str):
        raise InputError('no description under "text" or "content"')
    if fields.keys().isdisjoint(("goal", "rvs_goal_point", "goal_lat", "goal_lon")):
        raise InputError('no goal under "goal", "rvs_goal_point", or "goal_lat" and "goal_lon"')
    key, kind, map_name = (
        None if _is_blank(fields.get(name)) else str(fields[name]) for name in ("key", "kind", "map")
    )
    start, goal = _point(fields, "start"), _point(fields, "goal")
    return Row(key or str(number), text, start, goal, kind, map_name, _metres(fields.get("within_m")))


def _point(fields: dict[str, Any], role: str) -> Point | None:
    value: Any = fields.get(role, fields.get(f"rvs_{role}_point"))
    if _is_blank(value):
        value = (fields.get(f"{role}_lat"), fields.get(f"{role}_lon"))
        if all(map(_is_blank, value)):
            return None
    try:
        return parse_point(value)
    except InputError as error:
        raise InputError(f"the {role}: {error}") from error


def _metres(value: Any) -> float | None:
    if _is_blank(value):
        return None
    try:
        metres = float(value)
    except (TypeError, ValueError, OverflowError):
        metres = math.nan
    if not 0 < metres < math.inf:
        raise InputError('"within_m" must be a positive number of metres')
    return metres


def _is_blank(value: Any) -> bool:
    return value is None or (isinstance(value, str) and not value.strip())
