"""Features and their shapes, read from a user's GeoJSON file."""

from __future__ import annotations

import json
import re
from pathlib import Path
from typing import Any

import shapely
from shapely.geometry import shape

from rendezvous.errors import InputError

LARGEST_GEOJSON_MB = 100


def read_features(path: Path) -> list[Any] | None:
    """The features of a GeoJSON file, or None for a table."""
    ending = path.suffix.lower()
    if ending not in (".geojson", ".json"):
        return None
    try:
        if path.stat().st_size > LARGEST_GEOJSON_MB * 10**6:
            raise InputError(f"{path} is over {LARGEST_GEOJSON_MB} MB: keep only the landmarks in it")
        content = path.read_bytes()
    except OSError as error:
        raise InputError(f"cannot read {path} ({error.strerror})") from error
    try:
        document = json.loads(content)
    except (ValueError, RecursionError) as error:
        if ending == ".json" and b'"Feature' not in content:
            return None
        raise InputError(f"{path} is not GeoJSON ({error})") from error
    match document:
        case {"crs": {"properties": {"name": str(crs)}}} if not re.search("(CRS84|[:/]4326)$", crs):
            raise InputError(f"{path} is in {crs[:60]}: export it in WGS 84 (EPSG:4326)")
        case {"features": list(features)} | ([{"type": "Feature"}, *_] as features):
            return list(features)
        case {"type": "Feature"}:
            return [document]
    if ending == ".json":
        return None
    raise InputError(f"{path} is not GeoJSON: expected a FeatureCollection")


def shapes_of(geometry: Any) -> list[shapely.Geometry]:
    """A GeoJSON geometry as valid shapes. Each of several points is a place of its own."""
    if geometry is None:
        return []
    try:
        whole = shapely.force_2d(shape(geometry))
    except (shapely.errors.ShapelyError, ValueError, TypeError, LookupError, AttributeError) as error:
        raise InputError(f"its geometry is not GeoJSON ({error})") from error
    if not (abs(shapely.get_coordinates(whole)) <= (180, 90)).all():
        raise InputError("its coordinates are off the globe: give longitude then latitude, in WGS 84 degrees")
    return _parts(shapely.make_valid(whole, method="structure"))


def _parts(whole: shapely.Geometry) -> list[shapely.Geometry]:
    if whole.geom_type in ("MultiPoint", "GeometryCollection"):
        return [part for member in whole.geoms for part in _parts(member)]
    return [] if whole.is_empty else [whole]
