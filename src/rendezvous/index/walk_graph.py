"""The streets of an area, for walking: the way straight on from any link, and what is seen from each."""

from __future__ import annotations

import cmath
import math
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from rendezvous.geo import Array
from rendezvous.index.junctions import Junction, JunctionLinks, Link
from rendezvous.index.keeping import kept
from rendezvous.index.referents import Referents
from rendezvous.index.views import OUT_OF_VIEW_M, Views
from rendezvous.maps.area import MapArea
from rendezvous.maps.tile_index import PLACE

PIECES_SEARCHED = 10
LONGEST_RUN_M, MOST_RUN_LINKS = 2500, 120
# Straight on is within this angle, or the wider one if the street keeps its name or has no other way on.
STRAIGHT_DEG, BEND_DEG = 40, 100
# To leave a street's name, or a street for a path, is like turning by so much more.
RENAMING_DEG, PATH_DEG = 25, 45
SIGNAL_M, SIGNAL_DISTRICT_M = 30, 600
KEPT_RUNS, KEPT_VIEWS = 4096, 512


class Foothold(NamedTuple):
    link: Link
    along_m: float
    away_m: float
    direction: complex


@dataclass(frozen=True, eq=False)
class StraightRun:
    """The links that a walker takes who never turns. `ends_m` are the distances to their heads."""

    links: list[Link]
    ends_m: list[float]
    is_blocked: bool
    """Whether it stops for want of a way straight on."""

    @cached_property
    def line(self) -> tuple[Array, Array]:
        """Its points, and the distance to each."""
        points = np.array([self.links[0].points[0], *(at for link in self.links for at in link.points[1:])])
        return points, np.abs(points - np.concatenate([points[:1], points[:-1]])).cumsum()

    def at(self, along_m: Array) -> Array:
        points, distances_m = self.line
        return np.asarray(np.interp(along_m, distances_m, points))

    def turning(self, index: int, onward: StraightRun) -> StraightRun:
        """This run to the head of one of its links, and then another."""
        ends_m = [*self.ends_m[: index + 1], *(self.ends_m[index] + end_m for end_m in onward.ends_m)]
        return StraightRun(self.links[: index + 1] + onward.links, ends_m, onward.is_blocked)

    def between(self, first_m: float, last_m: float) -> list[complex]:
        points, distances_m = self.line
        first, last = self.at(np.array([first_m, last_m])).tolist()
        return [first, *points[(distances_m > first_m) & (distances_m < last_m)].tolist(), last]


def turn_deg(arriving: complex, leaving: complex) -> float:
    """Positive to the left."""
    return math.degrees(cmath.phase(leaving * arriving.conjugate()))


class WalkGraph:
    def __init__(self, area: MapArea) -> None:
        self._area, self.links = area, JunctionLinks(area)
        self._signals = area.at[area.kinds.get("highway=traffic_signals", np.zeros(0, int))]
        self._onward: dict[Link, Link | None] = {}
        self.run, self.views = kept(self._run, KEPT_RUNS), kept(self._views, KEPT_VIEWS)
        self.has_signal = kept(self._has_signal, None)

    def footholds(self, position: complex) -> Iterator[Foothold]:
        """The nearest point of each link around a position, both ways."""
        passings = self.links.pieces.around(np.array([position]), 2 * PIECES_SEARCHED, math.inf)
        for direction, along_m, _, away_m, _, number in passings.tolist():
            link = self.links[number]
            along_m = min(max(along_m, 0), link.length_m)
            yield Foothold(link, along_m, away_m, direction)
            yield Foothold(link.back, link.length_m - along_m, away_m, -direction)

    def views_of(self, positions: Array, rows: Array, quality: Array) -> Views:
        """Of the sites with these rows, of which a large one has many positions."""
        return Views(self.links.pieces.around(positions, PIECES_SEARCHED, OUT_OF_VIEW_M), rows, quality)

    def _views(self, referents: Referents) -> Views:
        area = self._area
        edges = area.edges_of(referents.rows[area.sites["kind"][referents.rows] == PLACE])
        rows = area.edges["site"][edges]
        return self.views_of(area.edge_at[edges], rows, referents.quality[referents.rows.searchsorted(rows)])

    def _has_signal(self, junction: Junction) -> bool | None:
        """None where the map shows no traffic signals at all, and so cannot tell."""
        nearest_m = float(np.abs(self._signals - junction.at).min()) if len(self._signals) else math.inf
        return None if nearest_m > SIGNAL_DISTRICT_M else nearest_m <= SIGNAL_M

    def _run(self, first: Link) -> StraightRun:
        links, ends_m = [first], [first.length_m]
        while ends_m[-1] < LONGEST_RUN_M and len(links) < MOST_RUN_LINKS:
            if links[-1] not in self._onward:
                self._onward[links[-1]] = _straight_on(links[-1])
            if (link := self._onward[links[-1]]) is None or link is first:
                return StraightRun(links, ends_m, link is None)
            links.append(link)
            ends_m.append(ends_m[-1] + link.length_m)
        return StraightRun(links, ends_m, False)


def _straight_on(link: Link) -> Link | None:
    best, least_deg = None, math.inf
    ways = [way for way in link.head.exits if way is not link.back]
    for way in ways:
        angle_deg = abs(turn_deg(link.arriving, way.leaving))
        is_same = way.road.street == link.road.street >= 0
        is_only = len(ways) == 1 or (link.head.arms == 2 and link.road.is_street and way.road.is_street)
        if angle_deg <= (BEND_DEG if is_same or is_only else STRAIGHT_DEG):
            angle_deg += RENAMING_DEG * (not is_same) + PATH_DEG * (link.road.is_street > way.road.is_street)
            if angle_deg < least_deg:
                best, least_deg = way, angle_deg
    return best
