"""The RVS paper's three baselines (Section 6). None reads the text, and none answers without a start."""

from __future__ import annotations

import math
import random
from collections.abc import Callable, Sequence
from functools import partial

import numpy as np

from rendezvous.errors import InputError
from rendezvous.evaluation.datasets import Row
from rendezvous.evaluation.systems import System
from rendezvous.geo import EARTH_RADIUS_M, Plane, Point, distance_m
from rendezvous.maps.mapfile import MapFile
from rendezvous.maps.prominence import prominence_rank
from rendezvous.research.benchmark.regions import Regions, extent

BASELINES = ("stop", "center", "landmark")
REACH_M = 1000
_FOREIGN_REGION_M = 100_000


def baseline(name: str, open_map: Callable[[], MapFile], regions: Regions | None) -> System:
    """One of BASELINES. The map is opened only if that baseline needs it."""
    if name == "center":
        return System.from_points(name, partial(center, regions=regions or Regions.from_map(open_map())))
    if name == "landmark":
        return System.from_points(name, partial(landmark, map_file=open_map()))
    return System.from_points(name, stop)


def stop(rows: Sequence[Row]) -> list[Point | None]:
    """The start."""
    return [row.start for row in rows]


def center(rows: Sequence[Row], regions: Regions) -> list[Point | None]:
    """The point within 1,000 m of the start that is nearest to the centre of its region."""
    starts = [row.start for row in rows if row.start]
    if starts and all(distance_m(start, regions.centre_for(start)) > _FOREIGN_REGION_M for start in starts):
        raise InputError(
            f"every start is over {_FOREIGN_REGION_M // 1000} km from the centre of the region: "
            "give the --region of this data, longitude first"
        )
    return [row.start and _towards(row.start, regions.centre_for(row.start), REACH_M) for row in rows]


def _towards(start: Point, end: Point, most_m: float) -> Point:
    """The point reached by going along the great circle to `end`, for at most `most_m`."""
    length_m = distance_m(start, end)
    if length_m <= most_m:
        return end
    lats, lons = np.radians([start, end]).T
    first, last = np.transpose([np.cos(lats) * np.cos(lons), np.cos(lats) * np.sin(lons), np.sin(lats)])
    gone, left = np.sin(np.array([most_m, length_m - most_m]) / EARTH_RADIUS_M)
    x, y, z = left * first + gone * last
    return Point(math.degrees(math.atan2(z, math.hypot(x, y))), math.degrees(math.atan2(y, x)))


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
