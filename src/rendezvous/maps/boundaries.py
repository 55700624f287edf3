"""Countries, towns, districts and postcodes, in the form that locating uses."""

from __future__ import annotations

import json
from typing import NamedTuple

import numpy as np

from rendezvous.geo import METRES_PER_DEGREE, Array, Plane, Point

# About 10 cm.
UNITS_PER_DEGREE = 1_000_000


class Boundary(NamedTuple):
    """A named area, or the node that stands for one. Positions are in a map area's plane."""

    names: tuple[str, ...]
    """As tagged, with its own name first."""
    kind: str
    """One of "country", "state", "county", "town", "district" and "postcode"."""
    osm_id: str | None
    centre: complex
    """The node of the same name inside it, or else a point in its middle."""
    radius_m: float
    """Of a circle of the same area. It is 0 for a node."""
    rings: list[Array]
    """Closed, and true to about 10 m. What an odd number of them enclose is inside. A node has none."""

    def contains(self, position: complex) -> bool:
        crossings = 0
        for ring in self.rings:
            at = ring - position
            level = np.flatnonzero((at.imag[:-1] > 0) != (at.imag[1:] > 0))
            one, other = at[level], at[level + 1]
            crossings += int(np.sum(one.real - one.imag * (other - one).real / (other - one).imag > 0))
        return crossings % 2 == 1


def boundary_to_row(
    names: list[str], kind: str, osm_id: str | None, centre: Point, radius_m: float, rings: list[Array]
) -> tuple[str, bytes]:
    """The columns of the `areas` table. Rings are rows of (lon, lat)."""
    text = json.dumps([names, kind, osm_id, centre, round(radius_m, 1), [len(ring) for ring in rings]])
    points = np.concatenate([np.empty((0, 2)), *rings]) * UNITS_PER_DEGREE
    return text, np.round(points).astype("<i4").tobytes()


def boundary_from_row(text: str, points: bytes, plane: Plane) -> Boundary:
    names, kind, osm_id, centre, radius_m, lengths = json.loads(text)
    degrees = np.frombuffer(points, "<i4").reshape(-1, 2) / UNITS_PER_DEGREE
    rings = [_projected(ring, plane) for ring in np.split(degrees, np.cumsum(lengths, dtype=int))[:-1]]
    return Boundary(tuple(names), kind, osm_id, plane.position(Point(*centre)), radius_m, rings)


def _projected(ring: Array, plane: Plane) -> Array:
    """In one piece, even if it reaches the far side of the globe, where the plane has its seam."""
    lon, lat = ring.T
    middle = (lon.min() + lon.max()) / 2
    metres_per_lon = METRES_PER_DEGREE * np.cos(np.radians(plane.origin.lat))
    return np.asarray(plane.project(lat, middle) + (lon - middle) * metres_per_lon)


def area_key(folded: str) -> str:
    """A name as `area_names` lists it. People space a postcode as they please."""
    return folded.replace(" ", "")
