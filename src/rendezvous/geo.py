"""Points on the globe and the local plane in which the core works.

A position in the plane is a complex number of metres: the real part is east, the imaginary part north.
"""

from __future__ import annotations

import math
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

Array = NDArray[Any]

EARTH_RADIUS_M = 6_371_009.0
METRES_PER_DEGREE = math.radians(EARTH_RADIUS_M)
COMPASS = ("north", "northeast", "east", "southeast", "south", "southwest", "west", "northwest")


class Point(NamedTuple):
    """A position in WGS 84 degrees, latitude first."""

    lat: float
    lon: float


class Bounds(NamedTuple):
    """A box in degrees, longitude first. `west` exceeds `east` when it spans the antimeridian."""

    west: float
    south: float
    east: float
    north: float

    @classmethod
    def around(cls, point: Point, radius_m: float) -> Bounds:
        """The box that holds the circle of `radius_m` around `point`."""
        return cls(point.lon, point.lat, point.lon, point.lat).padded(radius_m)

    @property
    def width_deg(self) -> float:
        return self.east - self.west + (360 if self.east < self.west else 0)

    @property
    def centre(self) -> Point:
        return Point((self.south + self.north) / 2, (self.west + self.width_deg / 2 + 180) % 360 - 180)

    def padded(self, margin_m: float) -> Bounds:
        """The box grown by `margin_m` on every side."""
        lat_deg = margin_m / METRES_PER_DEGREE
        lon_deg = lat_deg / max(math.cos(math.radians(self.centre.lat)), 1e-6)
        south, north = max(self.south - lat_deg, -90), min(self.north + lat_deg, 90)
        if self.width_deg + 2 * lon_deg >= 360:
            return Bounds(-180, south, 180, north)
        return Bounds(
            float(wrap_lon(self.west - lon_deg)), south, float(wrap_lon(self.east + lon_deg)), north
        )

    def contains(self, point: Point) -> bool:
        return self.south <= point.lat <= self.north and (point.lon - self.west) % 360 <= self.width_deg


@dataclass(frozen=True)
class Plane:
    """An equirectangular projection about `origin`, true to 0.2% within 10 km of it at mid latitudes."""

    origin: Point

    @cached_property
    def _metres_per_lon(self) -> float:
        return METRES_PER_DEGREE * math.cos(math.radians(self.origin.lat))

    def project(self, lat: ArrayLike, lon: ArrayLike) -> Array:
        """Degrees to positions."""
        east = wrap_lon(np.subtract(lon, self.origin.lon)) * self._metres_per_lon
        return np.asarray(east + 1j * METRES_PER_DEGREE * np.subtract(lat, self.origin.lat))

    def unproject(self, positions: ArrayLike) -> tuple[Array, Array]:
        """Positions to latitudes and longitudes."""
        at = np.asarray(positions, dtype=np.complex128)
        lon = wrap_lon(self.origin.lon + at.real / self._metres_per_lon)
        return self.origin.lat + at.imag / METRES_PER_DEGREE, lon

    def position(self, point: Point) -> complex:
        east_deg = (point.lon - self.origin.lon + 180) % 360 - 180
        return complex(east_deg * self._metres_per_lon, (point.lat - self.origin.lat) * METRES_PER_DEGREE)

    def point(self, position: complex) -> Point:
        lon = (self.origin.lon + float(position.real) / self._metres_per_lon + 180) % 360 - 180
        lat = self.origin.lat + float(position.imag) / METRES_PER_DEGREE
        return Point(round(lat * 1e7) / 1e7, round(lon * 1e7) / 1e7)


def wrap_lon(lon_deg: ArrayLike) -> Array:
    """Longitudes folded into [-180, 180)."""
    return np.asarray((np.asarray(lon_deg) + 180) % 360 - 180)


def distance_m(a: tuple[float, float], b: tuple[float, float]) -> float:
    """The great-circle distance between two (lat, lon) points."""
    lat_a, lat_b = math.radians(a[0]), math.radians(b[0])
    across = math.cos(lat_a) * math.cos(lat_b) * math.sin(math.radians(b[1] - a[1]) / 2) ** 2
    return 2 * EARTH_RADIUS_M * math.asin(min(1.0, math.sqrt(math.sin((lat_b - lat_a) / 2) ** 2 + across)))


def bearing_deg(offset: complex) -> float:
    """The direction of an offset in the plane, in degrees clockwise from north."""
    return math.degrees(math.atan2(offset.real, offset.imag)) % 360


def heading(bearing: float) -> complex:
    """The unit offset for a bearing in degrees clockwise from north."""
    return complex(math.sin(math.radians(bearing)), math.cos(math.radians(bearing)))


def compass_word(bearing: float) -> str:
    """The nearest of the eight compass points to a bearing in degrees."""
    return COMPASS[round(bearing / 45) % 8]


def as_xy(positions: ArrayLike) -> Array:
    """Positions as rows of (east, north), the form that shapely takes."""
    at = np.asarray(positions)
    return np.stack([at.real, at.imag], axis=-1)


def as_positions(xy: Array) -> Array:
    """Rows of (east, north) as positions."""
    return np.asarray(xy[..., 0] + 1j * xy[..., 1])


def unit(offsets: Array) -> Array:
    """Offsets scaled to length one; zero stays zero."""
    return np.asarray(offsets / np.maximum(np.abs(offsets), 1e-6))
