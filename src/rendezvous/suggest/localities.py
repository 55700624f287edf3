"""The districts, towns, states and countries that the points of one tile lie in."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cache
from itertools import product
from string import ascii_lowercase

import numpy as np
import shapely

from rendezvous.geo import Array, Plane, as_xy
from rendezvous.index.world import world
from rendezvous.maps.boundaries import Boundary
from rendezvous.maps.words import fold

TOWN_REACH_DEG = 1.5
# The parts of an address, from the smallest, by the kinds of boundary that give them.
PARTS = {kind: kind for kind in ("district", "postcode", "town", "county", "state", "country")} | {
    "town": "city"
}


@cache
def _country_codes() -> dict[int, str]:
    # The list has a country's ISO code among its names. Going backwards lets "gb" replace "uk".
    codes = map("".join, product(reversed(ascii_lowercase), repeat=2))
    return {row: code for code in codes for row in world().named(code) if world().kind(row) == "country"}


def country_code(name: str) -> str | None:
    """The ISO code, in lower case, of a country's name or code."""
    return next(filter(None, map(_country_codes().get, world().named(fold(name)))), None)


def localities(at: Array, boundaries: Sequence[Boundary], plane: Plane) -> list[dict[str, str]]:
    """For each position, the parts of its address that outlines give.

    With no outline of a country, it is that of the nearest town of the world list.
    """
    found: list[dict[str, str]] = [{} for _ in at]
    rows, lats, lons = world().towns_around(*plane.origin, TOWN_REACH_DEG)
    if len(rows) and len(at):
        towns = shapely.STRtree(shapely.points(as_xy(plane.project(lats, lons))))
        countries = world().countries(world().states(rows[towns.nearest(shapely.points(as_xy(at)))])).tolist()
        parts = {
            row: {"country": world().label(row), "country_code": _country_codes().get(row, "")}
            for row in set(countries)
        }
        found = [dict(parts[row]) for row in countries]
    # The smallest of each kind comes last, and so stands.
    for boundary in sorted(boundaries, key=lambda boundary: -boundary.radius_m):
        is_inside = np.zeros(len(at), dtype=bool)
        for ring in boundary.rings:
            is_inside ^= shapely.contains_xy(shapely.polygons(as_xy(ring)), at.real, at.imag)
        own = {PARTS[boundary.kind]: boundary.names[0]}
        if boundary.kind == "country":
            own["country_code"] = next(filter(None, map(country_code, boundary.names)), "")
        for row in np.flatnonzero(is_inside).tolist():
            found[row] |= own
    return found
