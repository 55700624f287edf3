"""The start of a row, from its cells."""

from __future__ import annotations

import json
import math
import re
import reprlib
from collections.abc import Mapping
from contextlib import suppress
from datetime import date, time, timedelta
from functools import lru_cache
from typing import TYPE_CHECKING, Any

import numpy as np
import shapely

from rendezvous.errors import InputError
from rendezvous.extras import needs_extra
from rendezvous.geo import Point
from rendezvous.points import parse_before_map, parse_point
from rendezvous.tables import as_text, find_column, is_missing, parse_number

if TYPE_CHECKING:
    from pyproj import Transformer

_WKT = re.compile(r"\s*(?:SRID=(\d{1,6});\s*)?((?:MULTI)?(?:POINT|LINESTRING|POLYGON)\b.*)", re.I | re.DOTALL)
# PostgreSQL writes \x before the bytes, and SQL Server 0x.
_HEX_WKB = re.compile(r"\s*(?:\\x|0x)?(0[01][0-9a-f]{40,})\s*", re.IGNORECASE)
_WGS84 = re.compile(r'(?:EPSG|OGC):+(?:1\.3:)?(?:4326|CRS84)$|"code": (?:4326|"CRS84")\}\}$')
_TIME = re.compile(r"\d:\d\d|\b\d{1,4}([-/.])\w{1,3}\1\d{2,4}\b|\d\s?[ap]\.?m\b|^[0-2]?\d[.h]?[0-5]\d$", re.I)
# No mistyped angle is this large, and hardly any easting or northing is smaller.
_PROJECTED_ABOVE = 1000


@lru_cache(maxsize=8)
def to_wgs84(crs: str) -> Transformer:
    """The transformation from a coordinate system, x first."""
    with needs_extra("tables"):
        import pyproj

    try:
        system = pyproj.CRS.from_user_input(crs)
        if system.is_projected or system.is_geographic:
            return pyproj.Transformer.from_crs(system, "EPSG:4326", always_xy=True)
    except pyproj.exceptions.ProjError:
        pass
    raise InputError(f"{crs[:80]!r} is not a coordinate system for maps: give a code such as EPSG:3067")


def is_wgs84(crs: str) -> bool:
    """Whether a file's name for a system is plainly WGS 84, which needs no library."""
    return _WGS84.search(crs) is not None


def is_time(value: Any) -> bool:
    """Whether a cell holds a date or a time of day, and not a point."""
    if isinstance(value, date | time | timedelta | np.datetime64):
        return True
    if not isinstance(value, str | int) or not _TIME.search(str(value).strip()):
        return False
    try:
        start_from_cell(value, None)
    except InputError:
        return True
    return False


def start_from_cell(value: Any, crs: str | None) -> Point | str | None:
    """Read a point in one cell: latitude first, or easting first if projected, or a point geometry."""
    if isinstance(value, np.ndarray):
        value = value.tolist()
    if isinstance(value, str) and value.lstrip().startswith("{"):
        with suppress(ValueError, RecursionError):
            value = json.loads(value)
    if isinstance(value, Mapping) and "geometry" in value:
        return start_from_cell(value["geometry"], crs or _named_system(value))
    if is_missing(value):
        return None
    if (geometry := _geometry(value)) is not None:
        if geometry.geom_type == "MultiPoint" and len(geometry.geoms) == 1:
            geometry = shapely.set_srid(geometry.geoms[0], shapely.get_srid(geometry))
        srid = shapely.get_srid(geometry)
        own = f"EPSG:{srid}" if srid > 0 else _named_system(value)
        crs = crs if own is None else None if is_wgs84(own) else own
        if geometry.is_empty:
            return None
        if geometry.geom_type != "Point":
            raise InputError(f"the start is a {geometry.geom_type}, not a point")
        return start_from_cells(geometry.y, geometry.x, crs)
    if isinstance(value, Mapping):
        keys = [key for key in value if isinstance(key, str)]
        if (lat := find_column(keys, ["lat", "latitude", "y"])) and (
            lon := find_column(keys, ["lon", "lng", "longitude", "x"])
        ):
            return start_from_cells(value[lat], value[lon], crs)
    if not isinstance(value, list | tuple):
        if not _is_projected(crs):
            point = parse_before_map(value)
            return point if isinstance(point, str) else _from_degrees(point, crs)
        text = as_text(value).strip("()[] ")
        value = next((parts for gap in (";", ", ", None, ",") if len(parts := text.split(gap)) == 2), [text])
    if all(map(is_missing, value)):
        return None
    if len(value) != 2:
        raise InputError(f"the start {reprlib.repr(value)} is not a pair of numbers")
    y, x = reversed(value) if _is_projected(crs) else value
    return start_from_cells(y, x, crs)


def start_from_cells(y: Any, x: Any, crs: str | None) -> Point | None:
    """Read a latitude and a longitude or, in a projected system, a northing and an easting."""
    if is_missing(y) and is_missing(x):
        return None
    if is_missing(y) or is_missing(x):
        raise InputError(f"the start has no {'latitude' if is_missing(y) else 'longitude'}")
    north, east = parse_number(y), parse_number(x)
    if north is None or east is None:
        if _is_projected(crs):
            raise InputError(f"the start's {reprlib.repr(y if north is None else x)} is not a number")
        return _from_degrees(parse_point(f"{as_text(y).strip()}; {as_text(x).strip()}"), crs)
    if crs is not None and _is_projected(crs):
        return _transformed(east, north, crs)
    if min(abs(north), abs(east)) > _PROJECTED_ABOVE:
        raise InputError(f"the start {y}, {x} is not in degrees: if it is projected, give --start-crs")
    return _from_degrees(parse_point((north, east)), crs)


def _geometry(value: Any) -> Any:
    """The geometry in a cell that holds WKB, WKT, GeoJSON or a shapely object; otherwise None."""
    try:
        if isinstance(value, bytes):
            return shapely.from_wkb(value)
        if isinstance(value, str) and (digits := _HEX_WKB.fullmatch(value)):
            return shapely.from_wkb(digits[1])
        if isinstance(value, str) and (wkt := _WKT.match(value)):
            return shapely.set_srid(shapely.from_wkt(wkt[2]), int(wkt[1] or 0))
        if isinstance(value, Mapping) and "coordinates" in value:
            return shapely.from_geojson(as_text(value))
    except shapely.errors.ShapelyError as error:
        raise InputError(f"the start {reprlib.repr(value)} is not a point") from error
    return value if isinstance(value, shapely.Geometry) else None


def _named_system(value: Any) -> str | None:
    """The "crs" member, which PostGIS and GDAL still write into GeoJSON."""
    match value:
        case {"crs": {"properties": {"name": str(name)}}}:
            return name
    return None


def _is_projected(crs: str | None) -> bool:
    system = to_wgs84(crs).source_crs if crs else None
    return system is not None and system.is_projected


def _from_degrees(point: Point, crs: str | None) -> Point:
    return point if crs is None else _transformed(point.lon, point.lat, crs)


def _transformed(x: float, y: float, crs: str) -> Point:
    lon, lat = to_wgs84(crs).transform(x, y)
    if not math.isfinite(lat + lon):
        raise InputError(f"the start {x}, {y} is outside its coordinate system")
    return Point(round(lat, 7), round(lon, 7))
