"""Coordinates as people type and paste them."""

from __future__ import annotations

import re
import reprlib
from collections.abc import Iterable, Mapping, Set
from typing import Any, NamedTuple

from rendezvous.errors import InputError
from rendezvous.geo import Bounds, Point

_LONGEST_POINT = 200
# Prices, times and distances have up to two decimals; a position worth giving has more.
_TELLING_DECIMALS = 3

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

# Every repeat is bounded, so a search takes time in proportion to the text.
_GAP = r"\s{0,8}"
_DEGREES = r"(?:\d{1,3}(?:[.,]\d{1,20})?|\.\d{1,20})(?:(?<!\s)e-\d{1,3})?"
_SIXTIETHS = r"\d{1,2}(?:[.,]\d{1,20})?"
_DEGREE_MARK = r"\s?(?:°|deg(?:rees?)?)"
_MARKED = (
    rf"""[-+]?{_DEGREES}(?:{_DEGREE_MARK}(?:{_GAP}{_SIXTIETHS}\s?'(?:{_GAP}{_SIXTIETHS}\s?(?:"|''))?)?)?"""
)
# Beside a hemisphere letter, the marks can be left out: "40 46 12 N".
_UNMARKED = rf"""\d{{1,3}}(?:(?:{_DEGREE_MARK}\s?|'\s?|[ :]){_SIXTIETHS}){{1,2}}['"]{{0,2}}"""
_ANGLE = rf"(?:{_UNMARKED}|{_MARKED})"
_SIDE = r"(?:north|south|east|west|[nsew])(?![^\W\d])"
_LABEL = r"""["']?(?:lat(?:itude)?|lo?ng(?:itude)?|lon)["'.]?\s?[:=]?"""
_BETWEEN = rf"(?:{_GAP}[,;/]{_GAP}|\s{{1,8}})"
_FORMS = tuple(
    re.compile(rf"(?<![\w.+-])(?<!\d,){form}(?![\w°]|[.,]\d{{1,20}}(?![\d.]|z))", re.IGNORECASE)
    for form in (
        r"geo:(?P<a>[-+]?[\d.]{1,25}),\s?(?P<b>[-+]?\d{1,3}(?:\.\d{1,20})?)(?:,-?[\d.]{1,25})?"
        r"(?:[;?]\S{0,150}[\w)])?",
        rf"(?P<a_axis>{_LABEL}){_GAP}(?P<a>{_MARKED})(?:{_BETWEEN}|&)(?P<b_axis>{_LABEL}){_GAP}(?P<b>{_MARKED})",
        rf"(?P<a>{_ANGLE})\s?(?P<a_axis>{_SIDE}){_BETWEEN}?(?P<b>{_ANGLE})\s?(?P<b_axis>{_SIDE})",
        rf"(?P<a_axis>{_SIDE})\s?(?P<a>{_ANGLE}){_BETWEEN}?(?P<b_axis>{_SIDE})\s?(?P<b>{_ANGLE})",
        rf"(?P<a>{_MARKED}){_BETWEEN}(?P<b>{_MARKED})",
    )
)
_NUMBER = re.compile(_DEGREES, re.IGNORECASE)
_TWO_NUMBERS = re.compile(r"\d\D{1,40}\d")
_THREE_NUMBERS = re.compile(r"[-+\d.]+,[-+\d.]+,[-+\d.]+")
_UNIT = re.compile(r"\s?(?:[%$€£]|(?:k?m|mi|miles?|(?:kilo)?met(?:er|re)s?|ft|feet|yards?|blocks?)\b)", re.I)
_ANDROID_QUERY = re.compile(r"^geo:0,0\?q=([^(&]*).*", re.IGNORECASE)


class _Angle(NamedTuple):
    degrees: float
    is_lat: bool | None
    """None when only its position says which it is."""


def parse_point(value: str | Iterable[Any]) -> Point:
    """Read a (lat, lon) pair, or text such as "40.77, -73.97", "40°46'12"N 73°58'12"W" or a geo: URI."""
    if not isinstance(value, str):
        return _checked(*_numbers(value, 2, "a point: give latitude and longitude"))
    if len(value) <= _LONGEST_POINT:
        text = _ANDROID_QUERY.sub(r"\1", value.translate(_PLAIN).strip().lstrip("([{<@ ").rstrip(")]}>. "))
        # A closing quote may also be the mark of seconds, so it goes only with its opening one.
        for bare in (text, text.strip("\"'") if text[:1] in "\"'" else text):
            for form in _FORMS:
                if match := form.fullmatch(bare):
                    return _point_of(match)
    raise InputError(f"{_quoted(value)} is not a point: give latitude then longitude, such as 40.77,-73.97")


def parse_bounds(value: str | Iterable[Any]) -> Bounds:
    """Read "WEST,SOUTH,EAST,NORTH" in degrees. West exceeds east in a box that spans the antimeridian."""
    parts = value
    if isinstance(value, str):
        parts = value.translate(_PLAIN).strip("()[] \t\r\n").replace(",", " ").replace(";", " ").split()
    west, south, east, north = _numbers(parts, 4, "a box: give WEST,SOUTH,EAST,NORTH in degrees", shown=value)
    if not (abs(west) <= 180 and abs(east) <= 180 and abs(south) <= 90 and abs(north) <= 90):
        raise InputError(f"the box {_quoted(value)} is off the globe: give WEST,SOUTH,EAST,NORTH in degrees")
    if south >= north or west == east:
        raise InputError(f"the box {_quoted(value)} is empty: give WEST,SOUTH,EAST,NORTH in that order")
    bounds = Bounds(west, south, east, north)
    if west > east and bounds.width_deg > 180:
        raise InputError(f"the box {_quoted(value)} has east before west: give WEST,SOUTH,EAST,NORTH")
    return bounds


def find_points(text: str) -> list[tuple[int, int, Point]]:
    """The coordinates inside a description, in order, each as (start, end, point)."""
    if not _TWO_NUMBERS.search(text):
        return []
    plain = text.translate(_PLAIN)
    found = []
    for form in _FORMS:
        position = 0
        while match := form.search(plain, position):
            point = _evident_point(match)
            # A refused pair may end with the first half of a true one: "gate 4, 40.7712, -73.9712".
            position = match.end() if point else match.start() + 1
            if point:
                found.append((*match.span(), point))
    apart: list[tuple[int, int, Point]] = []
    for item in sorted(found, key=lambda item: (item[0], -item[1])):
        if not apart or item[0] >= apart[-1][1]:
            apart.append(item)
    return apart


def _evident_point(match: re.Match[str]) -> Point | None:
    """The match's point, unless its numbers could well be counts, distances, prices or house numbers."""
    halves = (match["a"], match["b"])
    numbers = [_NUMBER.findall(half) for half in halves]
    decimals = min(len(parts[-1].replace(",", ".").partition(".")[2]) for parts in numbers)
    has_marks = all("°" in half or "deg" in half for half in halves)
    has_axes = "a_axis" in match.re.groupindex
    is_evident = (
        match[0].lower().startswith("geo:")
        or (has_marks and (has_axes or decimals > 0 or min(map(len, numbers)) > 1))
        or (has_axes and (decimals >= 2 or min(map(len, numbers)) == 3))
        or (decimals == 2 and "," in match[0] and any(half.startswith("-") for half in halves))
        # "1,000, 2,000" are thousands.
        or decimals >= _TELLING_DECIMALS + any("," in half for half in halves)
    )
    # In "gate 2 40.7712 N 73.9712 W", the 2 is no count of degrees.
    is_lopsided = len(numbers[0]) != len(numbers[1]) and not has_marks
    if not is_evident or is_lopsided or _UNIT.match(match.string, match.end()):
        return None
    try:
        return _point_of(match)
    except InputError:
        return None


def _point_of(match: re.Match[str]) -> Point:
    if _THREE_NUMBERS.fullmatch(match[0]):
        raise InputError(f"{match[0]!r} is three numbers, not a point: write decimals with a full stop")
    groups = match.groupdict()
    first, second = (_angle(groups[half], groups.get(f"{half}_axis") or "") for half in "ab")
    if first.is_lat is not None and first.is_lat == second.is_lat:
        raise InputError(f"{match[0]!r} gives two {'latitudes' if first.is_lat else 'longitudes'}")
    lat, lon = (second, first) if second.is_lat else (first, second)
    return _checked(lat.degrees, lon.degrees)


def _angle(text: str, axis: str) -> _Angle:
    """Read one half of a point. `axis` is its hemisphere or its label, if it has one."""
    axis = axis.lower().lstrip("\"'")
    try:
        parts = [float(part.replace(",", ".")) for part in _NUMBER.findall(text)]
    except ValueError:
        parts = []
    if not parts or text.count(".") > 1 or any(part >= 60 for part in parts[1:]):
        raise InputError(f"{text!r} is not an angle: give degrees, then minutes and seconds below 60")
    if text.startswith("-") and axis.startswith(("n", "e")):
        raise InputError(f"{text!r} is negative but marked {axis.upper()}: drop the sign or the hemisphere")
    sign = -1 if text.startswith("-") or axis.startswith(("s", "w")) else 1
    degrees = sign * sum(part / 60**place for place, part in enumerate(parts))
    return _Angle(degrees, axis.startswith(("n", "s", "lat")) if axis else None)


def _numbers(values: Any, count: int, wanted: str, shown: object = None) -> list[float]:
    try:
        is_ordered = not isinstance(values, Mapping | Set | bytes)
        if is_ordered and len(values) == count and not any(isinstance(v, bool) for v in values):
            return [float(v.translate(_PLAIN) if isinstance(v, str) else v) for v in values]
    except (TypeError, ValueError, OverflowError):
        pass
    raise InputError(f"{_quoted(values if shown is None else shown)} is not {wanted}")


def _checked(lat: float, lon: float) -> Point:
    if not abs(lat) <= 90:
        hint = ": latitude comes first, so they may be swapped" if abs(lat) <= 180 and abs(lon) <= 90 else ""
        raise InputError(f"latitude {lat:g} is not between -90 and 90{hint}")
    if not abs(lon) <= 180:
        raise InputError(f"longitude {lon:g} is not between -180 and 180")
    return Point(lat, lon)


def _quoted(value: object) -> str:
    short = reprlib.Repr()
    short.maxstring = short.maxother = 60
    return " ".join(short.repr(value).split())
