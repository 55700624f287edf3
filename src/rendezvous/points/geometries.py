"""Points in WKT and GeoJSON, which put longitude first."""

from __future__ import annotations

import re
from collections.abc import Iterator

from rendezvous.errors import InputError
from rendezvous.geo import Point
from rendezvous.points.found import Found, in_likely_order, is_near, quoted

# WGS 84, and the datums that are within two metres of it: NAD83, ETRS89, GDA94, GDA2020 and SIRGAS 2000.
_SYSTEMS_IN_DEGREES = {0, 4326, 4979, 4269, 4258, 4283, 7844, 4674}

_GAP = r"\s{0,40}"
_NUMBER = r"[-+]?(?:\d{1,10}(?:\.\d{0,25})?|\.\d{1,25})(?:e[-+]?\d{1,3})?"
_WKT = re.compile(
    rf"\b(?:srid=(?P<srid>\d{{1,6}});\s?)?(?P<word>(?:multi)?point)(?:\s?(?:zm|z|m))?(?P<gap>\s{{0,2}})"
    rf"\((?P<inner>\()?{_GAP}(?P<x>{_NUMBER})\s{{1,40}}(?P<y>{_NUMBER})(?:\s{{1,40}}{_NUMBER}){{0,2}}{_GAP}"
    r"(?(inner)\))\)",
    re.IGNORECASE,
)
# Objects are pasted from Python, JavaScript and CSV files too, so any quotes will do.
_QUOTE = r"""[\\"']{0,2}"""
_COORDINATES = re.compile(
    rf"\bcoordinates{_QUOTE}{_GAP}:{_GAP}[\[(]{_GAP}"
    rf"(?:[\[(]|{_QUOTE}(?P<x>{_NUMBER}){_QUOTE}{_GAP},{_GAP}{_QUOTE}(?P<y>{_NUMBER}))",
    re.IGNORECASE,
)
_TYPE = re.compile(rf"\btype{_QUOTE}{_GAP}:{_GAP}{_QUOTE}(?:multi)?(?:point|linestring|polygon)", re.I)
_EPSG = re.compile(r"EPSG:{1,2}(\d{1,6})")
_BRACE = re.compile(r"[{}]")


def find_geometries(text: str, near: Point | None) -> Iterator[Found]:
    if "(" in text and "point" in text.lower():
        for match in _WKT.finditer(text):
            yield _from_wkt(match, near)
    if "{" in text:
        for start, end in _objects(text):
            if point := _from_geojson(text[start:end]):
                yield Found(start, end, point)


def _from_wkt(match: re.Match[str], near: Point | None) -> Found:
    point = _longitude_first(match, match["srid"])
    is_evident = True
    if match["gap"] and not match["srid"]:
        # "The meeting point (40.7411 -73.9897)" is prose, and latitude first.
        written = Point(float(match["y"]), float(match["x"]))
        is_prose = match["word"].islower() or "." not in match[0] or in_likely_order(written, near) != written
        is_evident = is_near(written, near) or not is_prose
    return Found(*match.span(), point, is_evident)


def _objects(text: str) -> Iterator[tuple[int, int]]:
    """The spans of the outermost pairs of braces."""
    depth = start = 0
    for brace in _BRACE.finditer(text):
        if brace[0] == "{":
            start = start if depth else brace.start()
            depth += 1
        elif depth:
            depth -= 1
            if not depth:
                yield start, brace.end()


def _from_geojson(text: str) -> Point | InputError | None:
    geometries = list(_COORDINATES.finditer(text))
    if not geometries or not _TYPE.search(text):
        return None
    if len(geometries) > 1 or geometries[0]["x"] is None:
        return InputError(f"the GeoJSON {quoted(text)} is not a single point")
    system = _EPSG.search(text)
    return _longitude_first(geometries[0], system[1] if system else None)


def _longitude_first(match: re.Match[str], epsg: str | None) -> Point | InputError:
    if epsg and int(epsg) not in _SYSTEMS_IN_DEGREES:
        return InputError(f"the point is in the coordinate system EPSG:{epsg}: give it in WGS 84 degrees")
    lon, lat = float(match["x"]), float(match["y"])
    if abs(lat) <= 90 and abs(lon) <= 180:
        return Point(lat, lon)
    return InputError(
        f"{lon:g} {lat:g} is off the globe: a geometry gives longitude, then latitude, in degrees"
    )
