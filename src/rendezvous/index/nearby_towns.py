"""What the world list says of one map area: which towns, states and countries it is in."""

from __future__ import annotations

import math
from typing import NamedTuple

import numpy as np

from rendezvous.geo import Array, Plane
from rendezvous.index.extents import Extent, PointSet, cell
from rendezvous.index.world import world

REACH_DEG = 1.5
# The list has no outlines, so a town is a disc of this many people to a square metre, or the least size.
DENSITY, LEAST_RADIUS_M = 0.004, 1000
# A centre is on the map if a site is within a distance and a share of the town's radius. It may be in a park.
ON_MAP_M, ON_MAP_SHARE = 250, 0.1
# A town whose centre is off the map reaches onto it only if this share of the map is in the same county.
COUNTY_SHARE = 0.25
# A town is a district if it lies this far into the disc of one of its state that is so many times as large.
DISTRICT_DEPTH, DISTRICT_RATIO = 0.6, 5
# A district is denser than a town, unless it is itself of a city's size.
DISTRICT_SHRINK, BOROUGH = 0.7, 500_000
MUNICIPALITY_TOWNS = 2
# Borders run somewhere between towns.
BORDER_M, BORDER_SLACK = 1000, 1.0


def town_radius_m(population: Array) -> Array:
    return np.asarray(np.maximum(np.sqrt(population / (math.pi * DENSITY)), LEAST_RADIUS_M))


class ListedTown(NamedTuple):
    centre: complex
    radius_m: float
    population: float
    is_centre_on_map: bool
    is_district: bool


class NearbyTowns:
    """`sites` are those of the map area, and `sample` is an even choice of their positions."""

    def __init__(self, plane: Plane, sites: PointSet, sample: Array) -> None:
        self._rows, lats, lons = world().towns_around(*plane.origin, REACH_DEG)
        self._index_of = {row: index for index, row in enumerate(self._rows.tolist())}
        self._at, self._population = plane.project(lats, lons), world().population(self._rows)
        self._radius_m = town_radius_m(self._population)
        self._states = world().states(self._rows)
        self._countries = world().countries(self._states)
        self._away_m = sites.distances_m(self._at) if len(self._rows) else np.empty(0)
        self._is_centre_on_map = self._away_m < ON_MAP_M + ON_MAP_SHARE * self._radius_m
        # For each position of the sample, the index of its nearest town.
        self._nearest = PointSet(self._at).nearest(sample) if len(self._rows) else np.empty(0, np.intp)

    def reaches(self, row: int) -> bool:
        """Whether a town is near enough to be the one that the map means by its name."""
        index = self._index_of.get(row)
        return index is not None and bool(self._away_m[index] < 3 * self._radius_m[index])

    def town(self, row: int) -> ListedTown | None:
        """A town that is at least partly on the map."""
        if (index := self._index_of.get(row)) is None:
            return None
        is_around = np.abs(self._at - self._at[index]) < DISTRICT_DEPTH * self._radius_m
        is_around &= self._states == self._states[index]
        centre, radius_m, population = (
            part.item(index) for part in (self._at, self._radius_m, self._population)
        )
        is_district = bool(np.any(self._population[is_around] > DISTRICT_RATIO * population))
        if is_district and population < BOROUGH:
            radius_m = max(DISTRICT_SHRINK * radius_m, LEAST_RADIUS_M)
        if not self._is_centre_on_map[index]:
            counties = world().counties(self._rows)
            in_county = np.mean(counties[self._nearest] == counties[index])
            if self._away_m[index] > radius_m or in_county < COUNTY_SHARE:
                return None
        return ListedTown(centre, radius_m, population, self._is_centre_on_map.item(index), is_district)

    def has_region(self, row: int) -> bool:
        """Whether a state or a country has a town on the map, or the nearest town to most of it."""
        is_own = self._is_in(row)
        return bool(
            is_own.any() and (self._is_centre_on_map[is_own].any() or is_own[self._nearest].mean() > 0.5)
        )

    @staticmethod
    def is_municipality(state: int) -> bool:
        """Whether a state is so small that it is no more than its town, as in the smallest countries."""
        return 0 < world().town_count(state) <= MUNICIPALITY_TOWNS

    def region(self, row: int) -> Extent | None:
        """Where a state or a country may be, going by its towns. None if it has none in reach."""
        is_own = self._is_in(row)
        if not is_own.any():
            return None
        rivals = None if is_own.all() else PointSet(self._at[~is_own])
        return cell(PointSet(self._at[is_own]), rivals, BORDER_M, BORDER_SLACK, math.inf)

    @property
    def is_empty(self) -> bool:
        return not len(self._rows)

    def _is_in(self, region: int) -> Array:
        return np.asarray((self._states == region) | (self._countries == region))
