"""Where a house number is: mapped, among its street's own numbers, or abreast of other streets'."""

from __future__ import annotations

from collections.abc import Callable
from functools import cached_property

import numpy as np

from rendezvous._kernels import STRETCH_M, VOTER, SiteShapes, Voters
from rendezvous.geo import Array
from rendezvous.index.houses import BLOCK_SPREAD, HUNDRED, Allowed, HousePosition, Houses
from rendezvous.index.keeping import kept
from rendezvous.index.streets import Street, StreetIndex
from rendezvous.maps.area import MapArea
from rendezvous.text.house_numbers import HouseNumber

# A hundred block is sought at this number within it: most blocks do not use all of their numbers.
BLOCK_MIDDLE = 35
# Other streets are asked only when the street's own numbers leave more doubt than this.
CLOSE_ENOUGH_M = 60
# So many streets are left out in turn, to see whether the vote finds their houses within so far.
TRIALS, TRIAL_M = 40, 150
# A town whose trials succeed this often is trusted to number its streets in step.
GRID_SUCCESS = 0.8
# That counts for as much as this many streets beside the spot.
USUAL_WEIGHT = 1.5
# A point between houses this far from the street is on a bend, and is moved to it.
OFF_STREET_M = 45
# The houses of a hamlet or a yard are numbered in no order along any road.
ROADLESS_TRUST = 0.5
# How likely it is that a house which other streets place is meant, beside one that is mapped.
VOTED = 0.15


class Numbering:
    def __init__(
        self, area: MapArea, streets: StreetIndex, shapes: Callable[[tuple[int, ...]], SiteShapes]
    ) -> None:
        self._area, self._streets, self._shapes = area, streets, shapes
        self.houses = kept(self._houses, 1024)

    def _houses(self, street: Street) -> Houses:
        """Its own, and those under the other names of its roads where they follow the same numbering."""
        addresses = self._streets.own_addresses(street)
        houses = Houses(self._area, addresses)
        for other in filter(None, map(self._streets.own_addresses, self._streets.other_names(street))):
            if houses.keeps_step_with(Houses(self._area, other)):
                addresses = addresses + other
                houses = Houses(self._area, addresses)
        return houses

    def house(
        self, street: Street, number: HouseNumber, is_allowed: Allowed, *, may_vote: bool
    ) -> list[HousePosition]:
        """The places that a number may be. Those that are not mapped rest only on allowed houses."""
        houses = self.houses(street)
        mapped = houses.mapped(number)
        return self._completed(street, mapped, houses.value_of(number), is_allowed, may_vote)

    def block(self, street: Street, hundred: int, is_allowed: Allowed) -> list[HousePosition]:
        mapped = list(self.houses(street).in_hundred(hundred))
        houses, blocks = self.houses(street), []
        for one in self._completed(street, mapped, hundred + BLOCK_MIDDLE, is_allowed, may_vote=True):
            along_m = 0 if one.method == "mapped" else BLOCK_SPREAD * houses.hundred_m(hundred, one.at)
            blocks.append(self._on(street, one._replace(spread_m=float(np.hypot(one.spread_m, along_m))), 0))
        return blocks

    def _completed(
        self, street: Street, mapped: list[HousePosition], value: int, is_allowed: Allowed, may_vote: bool
    ) -> list[HousePosition]:
        allowed = [one for one in mapped if not is_allowed or is_allowed(np.array([one.at]))[0]]
        estimates = [
            self._on(street, one, OFF_STREET_M)
            for one in self.houses(street).estimates(value, is_allowed)
            if all(abs(one.at - other.at) > STRETCH_M for other in allowed)
        ]
        if not street.rows:
            estimates = [one._replace(trust=ROADLESS_TRUST) for one in estimates]
        is_placed = allowed or any(one.spread_m <= CLOSE_ENOUGH_M for one in estimates)
        if may_vote and not is_placed and (voted := self._voted(street, value)):
            estimates = _combined(estimates, voted)
        return [*mapped, *estimates]

    def _on(self, street: Street, house: HousePosition, slack_m: float) -> HousePosition:
        """The house, moved to its street if it is farther from it than `slack_m`."""
        foot = self._shapes(tuple(street.rows)).foot(house.at)[0] if street.rows else house.at
        if not slack_m < (off_m := abs(foot - house.at)) < STRETCH_M:
            return house
        return house._replace(at=foot, spread_m=house.spread_m + max(off_m - OFF_STREET_M, 0))

    def _voted(self, street: Street, value: int) -> HousePosition | None:
        if not street.rows:
            return None
        course = self._shapes(tuple(street.rows))
        if not (voted := self._voters.vote(course, value, self.houses(street).numbers, -1)):
            return None
        at, spread_m, agreement = voted
        agreeing, dissenting = self._voters.witnesses(course, at, value)
        # One street agrees with its own vote, whether or not the streets here keep in step.
        agreeing, usual = max(agreeing - 1, 0) + agreeing / 2, min(self._regularity / GRID_SUCCESS, 1)
        trust = (agreeing + USUAL_WEIGHT * usual) / (agreeing + dissenting + USUAL_WEIGHT)
        return HousePosition(at, spread_m, VOTED, "parallel", trust=agreement**0.25 * trust)

    @cached_property
    def _voters(self) -> Voters:
        return Voters(self._beside_streets)

    @cached_property
    def _beside_streets(self) -> Array:
        """The houses that stand by their own street, in order of number."""
        sites, columns = self._area.sites, [np.zeros((3, 0), np.int64)]
        for street in self._streets.addressed:
            if street.rows:
                houses = Houses(self._area, self._streets.own_addresses(street))
                roads = sites["street"][houses.rows]
                is_beside = (roads[:, None] == street.rows).any(axis=1)
                columns.append(np.stack([houses.values, houses.rows, roads])[:, is_beside])
        table = np.concatenate(columns, axis=1)
        found = np.empty(table.shape[1], VOTER)
        found["value"], rows, found["street"] = table[:, np.argsort(table[0], kind="stable")]
        found["at"], found["direction"] = self._area.at[rows], sites["street_direction"][rows]
        return found

    @cached_property
    def _regularity(self) -> float:
        """How often the vote finds a house of this area when its own street is left out."""
        values = self._beside_streets["value"]
        # Low numbers are abreast by chance wherever streets are short.
        tried = self._beside_streets[values >= min(HUNDRED, np.median(values))]
        trials = tried[np.linspace(0, len(tried) - 1, min(TRIALS, len(tried))).astype(int)].tolist()
        hits = [
            abs(voted[0] - at) < TRIAL_M
            for value, at, _, road in trials
            if (voted := self._voters.vote(self._shapes((road,)), value, None, road))
        ]
        return float((sum(hits) + 0.5) / (len(hits) + 2))


def _combined(estimates: list[HousePosition], voted: HousePosition) -> list[HousePosition]:
    """The vote takes the place of a looser estimate that it agrees with, and is a rival of any other."""
    for index, own in enumerate(estimates):
        if abs(own.at - voted.at) < own.spread_m + voted.spread_m:
            if voted.spread_m < own.spread_m * voted.trust**2:
                estimates[index] = voted._replace(likelihood=own.likelihood, trust=voted.trust**0.5)
            return estimates
    return [*estimates, voted._replace(likelihood=voted.likelihood * voted.trust**2 / (1 + len(estimates)))]
