"""The RVS paper's three baselines (Section 6). None reads the text, and none answers without a start."""

from __future__ import annotations

import random
from collections.abc import Sequence

import numpy as np

from rendezvous.errors import InputError
from rendezvous.evaluation.datasets import Row
from rendezvous.evaluation.regions import Regions, extent
from rendezvous.geo import EARTH_RADIUS_M, Plane, Point, distance_m
from rendezvous.maps.mapfile import MapFile
from rendezvous.maps.prominence import prominence_rank

REACH_M = 1000
_FOREIGN_REGION_M = 100_000


def stop(rows: Sequence[Row]) -> list[Point | None]:
    """The start."""
    return [row.start for row in rows]


def center(rows: Sequence[Row], regions: Regions) -> list[Point | None]:
    """The point within 1,000 m of the start that is nearest to the centre of its region."""
    from pyproj import Geod

    starts = [row.start for row in rows if row.start]
    if starts and all(distance_m(start, regions.centre_for(start)) > _FOREIGN_REGION_M for start in starts):
        raise InputError(
            f"every start is over {_FOREIGN_REGION_M // 1000} km from the centre of the region: "
            "give the --region of this data, longitude first"
        )
    sphere = Geod(a=EARTH_RADIUS_M, f=0)

    def towards_centre(start: Point) -> Point:
        centre = regions.centre_for(start)
        bearing_deg, _, length_m = sphere.inv(start.lon, start.lat, centre.lon, centre.lat)
        lon, lat, _ = sphere.fwd(start.lon, start.lat, bearing_deg, min(length_m, REACH_M))
        return Point(lat, lon)

    return [row.start and towards_centre(row.start) for row in rows]


def landmark(rows: Sequence[Row], map_file: MapFile) -> list[Point | None]:
    """The most prominent landmark within 1,000 m of the start, or None if none there is prominent."""
    starts = [row.start for row in rows if row.start]
    if starts and not any(map(map_file.covers, starts)):
        raise InputError(f"every start is off the map {map_file.path}")
    places = map_file.places(extent(starts).padded(REACH_M)) if starts else []
    ranked = sorted((place.point, rank) for place in places if (rank := prominence_rank(place.tags)))
    lats, lons = np.reshape([point for point, _ in ranked], (-1, 2)).T
    ranks = np.array([rank for _, rank in ranked])

    def best_near(start: Point) -> Point | None:
        near = np.flatnonzero(np.abs(Plane(start).project(lats, lons)) <= REACH_M)
        if not len(near):
            return None
        best: list[int] = near[ranks[near] == ranks[near].max()].tolist()
        # The paper does not say how a tie is broken. To take the nearest would turn this into Stop.
        draw = random.Random(f"{start.lat:.5f},{start.lon:.5f}").random()
        return ranked[best[int(draw * len(best))]][0]

    return [row.start and best_near(row.start) for row in rows]
