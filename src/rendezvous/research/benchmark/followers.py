"""Where human followers pinned each goal: the paper's Human row."""

from __future__ import annotations

from collections.abc import Sequence
from os import PathLike
from typing import Any

from rendezvous.errors import InputError
from rendezvous.evaluation.datasets import Row, find_columns, parse_lines, plain_key, point_in
from rendezvous.evaluation.systems import System
from rendezvous.geo import Point
from rendezvous.tables import read_table

_COLUMNS = {
    "key": ("key",),
    "pin": ("pin",),
    "pin_lat": ("pin_lat", "pin_latitude", "lat", "latitude"),
    "pin_lon": ("pin_lon", "pin_lng", "pin_longitude", "lon", "lng", "longitude"),
}


def read_pins(path: str | PathLike[str], rows: Sequence[Row]) -> list[tuple[Row, Point]]:
    """Each pin with its row. A row may have any number of pins, and pins for other rows are passed over."""
    table = read_table(path, expect=_COLUMNS["key"])
    columns = find_columns(table.columns, _COLUMNS)
    if "key" not in columns or columns.keys().isdisjoint(("pin", "pin_lat")):
        raise InputError(f'{path} is not a file of pins: it needs "key", and "pin" or "lat" and "lon"')
    by_key = {plain_key(row.key): row for row in rows}
    return [(by_key[key], pin) for key, pin in parse_lines(path, table, columns, _pin) if key in by_key]


def _pin(fields: dict[str, Any], _number: int) -> tuple[str, Point]:
    pin = point_in(fields, "pin")
    if pin is None or "key" not in fields:
        raise InputError("it needs both a key and a pin")
    return plain_key(fields["key"]), pin


def as_trials(pins: Sequence[tuple[Row, Point]]) -> tuple[list[Row], System]:
    """A row for each pin, and the system that answers those rows with their pins."""
    return [row for row, _ in pins], System.from_points("human", lambda _: [pin for _, pin in pins])
