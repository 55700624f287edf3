"""Regions of study: a box, the polygons of a GeoJSON file, or the extent of some points."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import shapely

from rendezvous.errors import InputError
from rendezvous.geo import Bounds, Point, wrap_lon
from rendezvous.maps.geojson import read_features, shapes_of
from rendezvous.maps.mapfile import MapFile
from rendezvous.points import parse_bounds

_GEOJSON_ENDINGS = (".geojson", ".json")


@dataclass(frozen=True)
class Regions:
    """Shapes in (lon, lat). The longitudes of one that crosses the antimeridian run on past 180."""

    shapes: tuple[shapely.Geometry, ...]

    @classmethod
    def from_bounds(cls, box: Bounds) -> Regions:
        return cls((shapely.LineString([box[:2], (box.west + box.width_deg, box.north)]).envelope,))

    @classmethod
    def from_map(cls, map_file: MapFile) -> Regions:
        """The extent of the map's places."""
        points = [place.point for place in map_file.places()]
        if not points:
            raise InputError(f"{map_file.path} has no places to take a region from: give --region")
        return cls.from_bounds(extent(points))

    @classmethod
    def from_option(cls, value: str) -> Regions:
        """Read "W,S,E,N", or the name of a GeoJSON file. Each of its features with an area is a region."""
        path = Path(value).expanduser()
        if path.suffix.lower() not in _GEOJSON_ENDINGS:
            try:
                return cls.from_bounds(parse_bounds(value))
            except InputError as error:
                raise InputError(f"--region is a box or a .geojson file, and {error}") from error
        regions = []
        for number, feature in enumerate(read_features(path) or [], 1):
            try:
                parts = shapes_of(feature.get("geometry") if isinstance(feature, dict) else feature)
            except InputError as error:
                raise InputError(f"{path}, feature {number}: {error}") from error
            if (region := shapely.union_all(parts)).area > 0:
                regions.append(region)
        if not regions:
            raise InputError(f"{path} has no GeoJSON feature that is a polygon")
        return cls(tuple(regions))

    def centre_for(self, start: Point) -> Point:
        """The centroid of the region that holds `start`, or else of the nearest."""
        twins = shapely.multipoints([(start.lon, start.lat), (start.lon + 360, start.lat)])
        centre = self.shapes[shapely.distance(twins, self.shapes).argmin()].centroid
        return Point(centre.y, float(wrap_lon(centre.x)))


def extent(points: Sequence[Point]) -> Bounds:
    """The box around points that lie within half the globe's longitudes."""
    lats, lons = np.transpose(points)
    east_of_first = wrap_lon(lons - lons[0])
    west, east = lons[[east_of_first.argmin(), east_of_first.argmax()]].tolist()
    return Bounds(west, float(lats.min()), east, float(lats.max()))
