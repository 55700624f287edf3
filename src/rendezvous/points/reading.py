"""A point or a box that is given alone, and the points inside a description."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Mapping, Set
from typing import Any

from rendezvous.errors import InputError
from rendezvous.geo import Bounds, Point
from rendezvous.points.degrees import find_degrees, read_degrees
from rendezvous.points.found import Found, checked, quoted
from rendezvous.points.geometries import find_geometries
from rendezvous.points.grids import find_grid_references
from rendezvous.points.links import find_links
from rendezvous.points.plus_codes import find_plus_codes, short_code_locality, without_locality

# A GeoJSON feature brings its properties, and a link its trackers.
_LONGEST_START = 20_000
_WRAPPING = "()[]{}<>@\"'. "
_DIGIT = re.compile(r"\d")

# One character for one, so that a span in the plain text is a span in the original.
_PLAIN = str.maketrans(
    {
        **dict.fromkeys("−–—‐‑‒﹣－", "-"),
        **dict.fromkeys("º˚", "°"),
        **dict.fromkeys("′’‘´`ʹ", "'"),
        **dict.fromkeys("″”“ʺ", '"'),
        **dict.fromkeys("，、", ","),
        **dict.fromkeys("\u200b\u200e\u200f\u202a\u202c\ufeff", " "),
        "．": ".",
    }
)


def parse_point(value: str | Iterable[Any], *, near: Point | None = None) -> Point:
    """Read a (lat, lon) pair, or a point as people paste it: degrees, a link, WKT, GeoJSON or a grid code.

    `near` is a point of the map, which completes a short plus code. It never swaps a pair.
    """
    if not isinstance(value, str):
        return checked(*_numbers(value, 2, "a point: give latitude and longitude"))
    if len(value) <= _LONGEST_START:
        whole = value.translate(_PLAIN).strip()
        text = whole.lstrip("([{<@ ").rstrip(")]}>. ")
        # A closing quote may also be the mark of seconds, so it goes only with its opening one.
        for bare in (text, text.strip("\"'") if text[:1] in "\"'" else text):
            if point := read_degrees(bare):
                return point
        whole = without_locality(whole)
        for found in _find_notations(whole, near):
            if not (whole[: found.start] + whole[found.end :]).strip(_WRAPPING):
                if isinstance(found.point, InputError):
                    raise found.point
                return found.point
    raise InputError(f"{quoted(value)} is not a point: give latitude then longitude, such as 40.77,-73.97")


def parse_before_map(value: str | Iterable[Any]) -> Point | str:
    """The same where no map is open yet. A short plus code stays text, for `Locator.read_point`."""
    return value if isinstance(value, str) and short_code_locality(value) is not None else parse_point(value)


def parse_bounds(value: str | Iterable[Any]) -> Bounds:
    """Read "WEST,SOUTH,EAST,NORTH" in degrees. West exceeds east in a box that spans the antimeridian."""
    parts = value
    if isinstance(value, str):
        parts = value.translate(_PLAIN).strip("()[] \t\r\n").replace(",", " ").replace(";", " ").split()
    west, south, east, north = _numbers(parts, 4, "a box: give WEST,SOUTH,EAST,NORTH in degrees", shown=value)
    if not (abs(west) <= 180 and abs(east) <= 180 and abs(south) <= 90 and abs(north) <= 90):
        raise InputError(f"the box {quoted(value)} is off the globe: give WEST,SOUTH,EAST,NORTH in degrees")
    if south >= north or west == east:
        raise InputError(f"the box {quoted(value)} is empty: give WEST,SOUTH,EAST,NORTH in that order")
    bounds = Bounds(west, south, east, north)
    if west > east and bounds.width_deg > 180:
        raise InputError(f"the box {quoted(value)} has east before west: give WEST,SOUTH,EAST,NORTH")
    return bounds


def find_points(text: str, *, near: Point | None = None) -> list[tuple[int, int, Point]]:
    """The points inside a description, in order, each as (start, end, point).

    `near` is a point of the map. It completes short plus codes, and a bare pair that is near it only when
    read longitude first is read so.
    """
    # Only a short link can give a point with no digit, or a plus code.
    if not ("/" in text or "+" in text or _DIGIT.search(text)):
        return []
    plain = text if text.isascii() else text.translate(_PLAIN)
    spans = [found for found in _find_notations(plain, near) if found.is_evident]
    spans += find_degrees(plain, near)
    points, reached = [], 0
    for start, end, point, _ in sorted(spans, key=lambda found: (found.start, -found.end)):
        if start >= reached:
            reached = end
            if isinstance(point, Point):
                points.append((start, end, point))
    return points


def _find_notations(text: str, near: Point | None) -> Iterator[Found]:
    for find in (find_links, find_geometries, find_plus_codes, find_grid_references):
        yield from find(text, near)


def _numbers(values: Any, count: int, wanted: str, shown: object = None) -> list[float]:
    try:
        is_ordered = not isinstance(values, Mapping | Set | bytes)
        if is_ordered and len(values) == count and not any(isinstance(v, bool) for v in values):
            return [float(v.translate(_PLAIN) if isinstance(v, str) else v) for v in values]
    except (TypeError, ValueError, OverflowError):
        pass
    raise InputError(f"{quoted(values if shown is None else shown)} is not {wanted}")
