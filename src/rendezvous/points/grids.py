"""UTM coordinates, and MGRS references, which are also those of the US National Grid."""

from __future__ import annotations

import re
from collections.abc import Iterator

from rendezvous.errors import InputError
from rendezvous.geo import Point
from rendezvous.points.found import Found, is_near

# Bands of latitude from 80° S, each 8° high but the last.
_BANDS = "CDEFGHJKLMNPQRSTUVWX"
_BAND_SLACK_DEG = 0.5
# Columns of 100 km squares repeat every three zones, and rows every 2,000 km.
_COLUMNS = ("STUVWXYZ", "ABCDEFGH", "JKLMNPQR")
_ROWS = "ABCDEFGHJKLMNPQRSTUV"
_SQUARE_M = 100_000

_ZONE = rf"(?P<zone>[0-5]?\d|60)(?P<gap>\s?)(?P<band>[{_BANDS}])"
_NAMED_ZONE = rf"(?:utm:?\s{{0,2}})?(?:zone:?\s?)?{_ZONE}"
_BETWEEN = r"[\s,;:/]{1,4}"
_METRES = (
    rf"(?:e[:=]?\s?)?(?P<east>0?[1-9]\d{{5}}(?:\.\d{{1,9}})?)(?:\s?m)?(?:\s?e)?{_BETWEEN}"
    r"(?:n[:=]?\s?)?(?P<north>\d{4,7}(?:\.\d{1,9})?)(?:\s?m)?(?:\s?n)?"
)
_SQUARE = (
    rf"(?:(?:mgrs|usng):?\s{{0,2}})?{_ZONE}\s{{0,2}}(?P<column>[A-HJ-NP-Z])(?P<row>[{_ROWS}])\s{{0,2}}"
    # With fewer digits, a reference is to a square of a kilometre or more.
    r"(?P<digits>\d{5}\s{0,2}\d{5}|\d{4}\s{0,2}\d{4}|\d{3}\s{0,2}\d{3})"
)
_UTM, _UTM_ZONE_LAST, _MGRS = (
    re.compile(rf"(?<![\w.]){form}(?!\w|\.\d)", re.IGNORECASE | re.ASCII)
    for form in (_NAMED_ZONE + _BETWEEN + _METRES, _METRES + _BETWEEN + _NAMED_ZONE, _SQUARE)
)
_SIX_DIGITS = re.compile(r"\d\d\d\s{0,2}\d\d\d")
_DATE = re.compile(r"\d\d?[a-z]{3}\s?(?:19|20)\d\d", re.IGNORECASE)


def find_grid_references(text: str, near: Point | None) -> Iterator[Found]:
    if not _SIX_DIGITS.search(text):
        return
    for form in (_UTM, _UTM_ZONE_LAST):
        for match in form.finditer(text):
            point = _from_utm(match, near)
            yield Found(*match.span(), point or _outside_zone(match), point is not None)
    for match in _MGRS.finditer(text):
        point = _from_mgrs(match)
        # "4 E ST 100 200" and "16SEP2024 1030" are well-formed references too.
        is_plain = not match["gap"] and not _DATE.match(match[0])
        is_evident = point is not None and (is_plain or is_near(point, near))
        yield Found(*match.span(), point or _outside_zone(match), is_evident)


def _from_utm(match: re.Match[str], near: Point | None) -> Point | None:
    """The letter is a band of latitude, but N and S are also written for the hemispheres."""
    zone, band = int(match["zone"]), match["band"].upper()
    east, north = float(match["east"]), float(match["north"])
    readings = [_in_band(zone, band, east, north)]
    if band in "NS":
        readings.append(_unprojected(zone, east, north, is_northern=band == "N"))
    return min(filter(None, readings), key=lambda point: not is_near(point, near), default=None)


def _from_mgrs(match: re.Match[str]) -> Point | None:
    """The middle of the square that the reference names."""
    zone, band = int(match["zone"]), match["band"].upper()
    column = _COLUMNS[zone % 3].find(match["column"].upper()) + 1
    if not column:
        return None
    # The rows of even zones start at F.
    row = (_ROWS.index(match["row"].upper()) - (0 if zone % 2 else 5)) % len(_ROWS)
    digits = "".join(match["digits"].split())
    half = len(digits) // 2
    east, north = ((int(part) + 0.5) * _SQUARE_M / 10**half for part in (digits[:half], digits[half:]))
    readings = (
        _in_band(zone, band, column * _SQUARE_M + east, repeat * _SQUARE_M + north)
        for repeat in range(row, 100, len(_ROWS))
    )
    return next(filter(None, readings), None)


def _in_band(zone: int, band: str, east: float, north: float) -> Point | None:
    point = _unprojected(zone, east, north, is_northern=band >= "N")
    south = 8 * _BANDS.index(band) - 80
    height = 12 if band == "X" else 8
    return point if point and -_BAND_SLACK_DEG <= point.lat - south <= height + _BAND_SLACK_DEG else None


def _unprojected(zone: int, east: float, north: float, *, is_northern: bool) -> Point | None:
    import utm

    try:
        lat, lon = utm.to_latlon(east, north, zone, northern=is_northern)
    except utm.OutOfRangeError:
        return None
    return Point(round(float(lat), 7), round(float(lon), 7)) if -80.5 <= lat <= 84.5 else None


def _outside_zone(match: re.Match[str]) -> InputError:
    zone = match["zone"] + match["band"].upper()
    return InputError(f"the grid reference {match[0]!r} does not lie in zone {zone}")
