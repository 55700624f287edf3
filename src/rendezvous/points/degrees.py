"""Latitude and longitude in degrees, with or without minutes, hemispheres and labels."""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

from rendezvous.errors import InputError
from rendezvous.geo import Point
from rendezvous.points.found import Found, checked, in_likely_order

_LONGEST_POINT = 200
# Prices, times and distances have up to two decimals; a position worth giving has more.
_TELLING_DECIMALS = 3

# Every repeat is bounded, so a search takes time in proportion to the text.
_GAP = r"\s{0,8}"
_DEGREES = r"(?:\d{1,3}(?:[.,]\d{1,20})?|\.\d{1,20})(?:(?<!\s)e-\d{1,3})?"
_SIXTIETHS = r"\d{1,2}(?:[.,]\d{1,20})?"
_DEGREE_MARK = r"\s?(?:°|deg(?:rees?)?)"
_WITH_SYMBOLS = (
    rf"""{_DEGREES}(?:{_DEGREE_MARK}(?:{_GAP}{_SIXTIETHS}\s?'(?:{_GAP}{_SIXTIETHS}\s?(?:"|''))?)?)?"""
)
_WITH_LETTERS = (
    rf"\d{{1,3}}(?:{_DEGREE_MARK}|\s?d){_GAP}{_SIXTIETHS}\s?m(?:in(?:ute)?s?)?"
    rf"(?:{_GAP}{_SIXTIETHS}\s?s(?:ec(?:ond)?s?)?)?"
)
_MARKED = rf"[-+]?(?:{_WITH_LETTERS}|{_WITH_SYMBOLS})"
# Beside a hemisphere letter, the marks can be left out: "40 46 12 N".
_UNMARKED = rf"""\d{{1,3}}(?:(?:{_DEGREE_MARK}\s?|'\s?|[ :]){_SIXTIETHS}){{1,2}}['"]{{0,2}}"""
_ANGLE = rf"(?:{_UNMARKED}|{_MARKED})"
_SIDE = r"(?:north|south|east|west|[nsew])(?![^\W\d])"
_LABEL = r"""["']?(?:lat(?:itude)?|lo?ng(?:itude)?|lon)["'.]?\s?[:=]?"""
_BETWEEN = rf"(?:{_GAP}[,;/]{_GAP}|\s{{1,8}})"
_FORMS = tuple(
    rf"(?<![\w.+-])(?<!\d,){form}(?![\w°]|[.,]\d{{1,20}}(?![\d.]|z))"
    for form in (
        rf"(?P<a_axis>{_LABEL}){_GAP}(?P<a>{_MARKED})(?:{_BETWEEN}|&)(?P<b_axis>{_LABEL}){_GAP}(?P<b>{_MARKED})",
        rf"(?P<a>{_ANGLE})\s?(?P<a_axis>{_SIDE}){_BETWEEN}?(?P<b>{_ANGLE})\s?(?P<b_axis>{_SIDE})",
        rf"(?P<a_axis>{_SIDE})\s?(?P<a>{_ANGLE}){_BETWEEN}?(?P<b_axis>{_SIDE})\s?(?P<b>{_ANGLE})",
        rf"(?P<a>{_MARKED}){_BETWEEN}(?P<b>{_MARKED})",
    )
)
_NUMBER = re.compile(_DEGREES, re.IGNORECASE)
# Every evident point has decimals, a mark of degrees or three numbers in a row. Few other texts do.
_HINT = re.compile(r"\d(?:[.,]\d\d|\s?(?:°|[dD](?:[eE][gG]|\s{0,8}\d))|[ :']{1,2}\d\d?[ :'.,]{1,2}\d)")
_DECIMALS_ALONE = re.compile(r"\.\d\d")
_THREE_NUMBERS = re.compile(r"[-+\d.]+,[-+\d.]+,[-+\d.]+")
_UNIT = re.compile(r"\s?(?:[%$€£]|(?:k?m|mi|miles?|(?:kilo)?met(?:er|re)s?|ft|feet|yards?|blocks?)\b)", re.I)


class _Angle(NamedTuple):
    degrees: float
    is_lat: bool | None
    """None when only its position says which it is."""


@cache
def _compiled(form: str) -> re.Pattern[str]:
    """Compiling them all takes a fortieth of a cold start."""
    return re.compile(form, re.IGNORECASE)


def read_degrees(text: str) -> Point | None:
    """The point that is the whole text, or None. One that is written wrongly raises InputError."""
    if len(text) <= _LONGEST_POINT:
        # The plain pair is tried first, since it is what most starts are.
        for form in map(_compiled, reversed(_FORMS)):
            if match := form.fullmatch(text):
                return checked(*_pair(match))
    return None


def find_degrees(text: str, near: Point | None) -> Iterator[Found]:
    """The evident points, which may overlap."""
    if not (_HINT.search(text) or _DECIMALS_ALONE.search(text)):
        return
    for form in map(_compiled, _FORMS):
        position = 0
        while match := form.search(text, position):
            point = _evident_point(match, near)
            # A refused pair may end with the first half of a true one: "gate 4, 40.7712, -73.9712".
            position = match.end() if point else match.start() + 1
            if point:
                yield Found(*match.span(), point)


def _evident_point(match: re.Match[str], near: Point | None) -> Point | None:
    """The match's point, unless its numbers could well be counts, distances, prices or house numbers."""
    halves = (match["a"], match["b"])
    numbers = [_NUMBER.findall(half) for half in halves]
    decimals = min(len(parts[-1].replace(",", ".").partition(".")[2]) for parts in numbers)
    has_axes = "a_axis" in match.re.groupindex
    # With no hemisphere or sign, "1d 20m, 2d 10m" are lengths of time.
    marks = ("°", "d") if has_axes or "-" in match[0] else ("°", "deg")
    has_marks = all(any(mark in half.lower() for mark in marks) for half in halves)
    is_evident = (
        (has_marks and (has_axes or decimals > 0 or min(map(len, numbers)) > 1))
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
        pair = _pair(match)
        return checked(*(pair if has_axes else in_likely_order(pair, near)))
    except InputError:
        return None


def _pair(match: re.Match[str]) -> Point:
    """The two angles, which may be out of range."""
    if _THREE_NUMBERS.fullmatch(match[0]):
        raise InputError(f"{match[0]!r} is three numbers, not a point: write decimals with a full stop")
    groups = match.groupdict()
    first, second = (_angle(groups[half], groups.get(f"{half}_axis") or "") for half in "ab")
    if first.is_lat is not None and first.is_lat == second.is_lat:
        raise InputError(f"{match[0]!r} gives two {'latitudes' if first.is_lat else 'longitudes'}")
    lat, lon = (second, first) if second.is_lat else (first, second)
    return Point(lat.degrees, lon.degrees)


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
