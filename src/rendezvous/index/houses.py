"""The house numbers of one street: where a number is, or must be to lie among the others."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from functools import cached_property
from typing import Literal, NamedTuple

import numpy as np

from rendezvous._kernels import Nearest
from rendezvous.geo import Array
from rendezvous.maps.area import MapArea
from rendezvous.maps.tile_index import MappedAddress
from rendezvous.text.house_numbers import HouseNumber, read_house_number

Method = Literal["mapped", "interpolated", "extrapolated", "parallel"]
HUNDRED = 100
# How likely it is that a house is meant: with the very number; with another letter or part; in a mapped
# range.
VARIANT, IN_RANGE, GUESSED_STREET = 0.6, 0.8, 0.7
# The same for a number that is placed between others, or beyond the last of them.
INTERPOLATED, EXTRAPOLATED = 0.2, 0.1
# Sites this near with one number are one building, and each makes it this much likelier than a mistagged one.
BUILDING_M, SECOND_TENANT = 60, 0.2
MAPPED_SPREAD_M = 25
# Nine tenths of a hundred block lie within this share of its length from its middle.
BLOCK_SPREAD, USUAL_HUNDRED_M, SHORTEST_HUNDRED_M = 0.45, 150, 80
# Houses farther apart than this are another stretch of the street, or another town's street of that name.
STRETCH_M, MOST_STRETCHES = 1200, 4
# Two houses are neighbours only if they are at most this far apart, plus so much for each number between
# them.
NEIGHBOUR_M, M_PER_NUMBER = 80, 25
# A house is out of order if most of its neighbours' numbers differ by more than so many, and so many a metre.
NEIGHBOURS, JUMP, JUMP_PER_M = 4, 110, 1.5
# An estimate that is looser than this is the less likely for it.
CLOSE_M = 50
# A number is placed beyond the last one only when that is within so many.
FARTHEST_BEYOND = 60
# If so many houses show a pace, it is followed for this many times their span, and is out by this share.
PACE_HOUSES, PACE_REACH, FARTHEST_PACED, PACE_ERROR = 8, 4, 600, 0.5
# The error of interpolating, as a share of the distance to the nearer neighbour; and for each number beyond
# one.
INTERPOLATION_ERROR, M_PER_NUMBER_BEYOND = 0.6, 2.5


class HousePosition(NamedTuple):
    at: complex
    spread_m: float
    """The radius that holds the house 9 times in 10."""
    likelihood: float
    """How likely it is that this house is meant, beside one that is mapped with the very number."""
    method: Method
    row: int = -1
    trust: float = 1
    """The chance that the method holds here at all."""


class Houses:
    def __init__(self, area: MapArea, addresses: Sequence[MappedAddress]) -> None:
        read = [(number, one) for one in addresses if (number := read_house_number(one.number))]
        self._numbers = [number for number, _ in read]
        self._is_guessed = [one.is_street_guessed for _, one in read]
        # Where 37-12 is house 12 after 37th Street, many numbers have two parts that make no range.
        compound = sum(n.second is not None and n.last == n.first for n in self._numbers)
        self._is_compound = 3 * compound > len(read)
        self.rows = np.array([one.row for _, one in read], np.int64)
        self.values = np.array([self.value_of(number) for number in self._numbers], np.int64)
        self._lasts = np.maximum(self.values, [number.last for number in self._numbers])
        self.at, self._sites = area.at[self.rows], area.sites

    def value_of(self, number: HouseNumber) -> int:
        """Its place in the order of this street's numbers."""
        return HUNDRED * number.first + number.second if self._is_compound and number.second else number.first

    def keeps_step_with(self, other: Houses) -> bool:
        """Whether like numbers of the two stand near each other, or there are none to compare."""
        is_alike = np.abs(self.values[:, None] - other.values) <= FARTHEST_BEYOND
        apart_m = np.abs(self.at[:, None] - other.at)[is_alike]
        return not len(apart_m) or bool(np.median(apart_m) < STRETCH_M / 2)

    @cached_property
    def _in_order(self) -> Array:
        """The houses whose numbers agree with those around them. The others are likely mistagged."""
        if len(self.values) <= NEIGHBOURS:
            return np.arange(len(self.values))
        near = Nearest(self.at).to(self.at, NEIGHBOURS + 1)
        steps, apart_m = (
            np.abs(self.values[near] - self.values[:, None]),
            np.abs(self.at[near] - self.at[:, None]),
        )
        return np.flatnonzero((steps <= JUMP + JUMP_PER_M * apart_m).sum(axis=1) > NEIGHBOURS / 2)

    def leaves_room(self, value: int, positions: Array) -> Array:
        """Whether a number could be at each position, given the street's own house nearest that."""
        if not len(self._in_order):
            return np.ones(len(positions), bool)
        own = self._in_order[Nearest(self.at[self._in_order]).to(positions)[:, 0]]
        return np.asarray(
            np.abs(self.values[own] - value) <= JUMP + JUMP_PER_M * np.abs(self.at[own] - positions)
        )

    def mapped(self, number: HouseNumber) -> list[HousePosition]:
        value, found = self.value_of(number), []
        last = max(value, number.last)
        for index in np.flatnonzero((self.values <= last) & (self._lasts >= value)).tolist():
            own = self._numbers[index]
            if own.identity == number.identity or (self._is_compound and own.suffix == number.suffix):
                likelihood = 1.0
            elif (self.values[index] - value) % 2 == 0:
                likelihood = VARIANT if own.suffix != number.suffix else IN_RANGE
            else:
                continue
            likelihood *= GUESSED_STREET if self._is_guessed[index] else 1
            found.append(
                HousePosition(
                    self.at.item(index), MAPPED_SPREAD_M, likelihood, "mapped", self.rows.item(index)
                )
            )
        return _buildings(
            sorted(
                found,
                key=lambda one: (
                    -one.likelihood,
                    -self._sites["size_m"].item(one.row),
                    self._sites["prominence"].item(one.row),
                ),
            )
        )

    def in_hundred(self, hundred: int) -> Iterator[HousePosition]:
        """The middle of the houses of a hundred block."""
        inside = self._in_order[self.values[self._in_order] // HUNDRED == hundred // HUNDRED]
        for members in self._stretches(inside, STRETCH_M / 3):
            at = self.at[members]
            middle = complex(np.quantile(at.real, (0.1, 0.9)).mean(), np.quantile(at.imag, (0.1, 0.9)).mean())
            shown_m = 2 * float(np.quantile(np.abs(at - middle), 0.9))
            length_m = max(self.hundred_m(hundred, middle), shown_m)
            # The houses that are mapped may all stand at one end.
            spread_m = float(np.hypot(BLOCK_SPREAD * length_m, (length_m - shown_m) / 2))
            yield HousePosition(middle, spread_m, min(len(members) / 3, 1), "mapped")

    def hundred_m(self, hundred: int, at: complex) -> float:
        """The length of a hundred numbers around a position, by the pace of the houses there."""
        near = self._in_order[np.abs(self.values[self._in_order] - hundred - HUNDRED / 2) <= 2.5 * HUNDRED]
        near = near[np.abs(self.at[near] - at) < STRETCH_M]
        if not len(near) or np.ptp(self.values[near]) < HUNDRED / 3:
            return USUAL_HUNDRED_M
        steps = self.values[near] - self.values[near].mean()
        return max(HUNDRED * abs(complex(steps @ self.at[near] / (steps @ steps))), SHORTEST_HUNDRED_M)

    def estimates(self, value: int, is_allowed: Callable[[Array], Array]) -> Iterator[HousePosition]:
        """Where a number would be on each stretch of the street that has numbers near it."""
        order = self._in_order[np.argsort(np.abs(self.values[self._in_order] - value), kind="stable")]
        for members in self._stretches(order[is_allowed(self.at[order])], STRETCH_M):
            if house := self._between(value, members) or self._beyond(value, members):
                yield house._replace(
                    likelihood=house.likelihood * min(len(members) / 3, CLOSE_M / house.spread_m, 1)
                )

    def _stretches(self, order: Array, reach_m: float) -> Iterator[Array]:
        for _ in range(MOST_STRETCHES):
            if len(order):
                is_near = np.abs(self.at[order] - self.at[order[0]]) < reach_m
                yield order[is_near]
                order = order[~is_near]

    def _between(self, value: int, members: Array) -> HousePosition | None:
        """Between the nearest numbers of its own side, or of either if they leave it less room."""
        found = []
        for side in (members[self.values[members] % 2 == value % 2], members):
            lower, higher = side[self.values[side] < value][:2], side[self.values[side] > value][:2]
            for low, high in ((low, high) for low in lower.tolist() for high in higher.tolist()):
                step, way = (
                    self.values.item(high) - self.values.item(low),
                    self.at.item(high) - self.at.item(low),
                )
                if abs(way) <= NEIGHBOUR_M + M_PER_NUMBER * step:
                    share = (value - self.values.item(low)) / step
                    spread_m = MAPPED_SPREAD_M + INTERPOLATION_ERROR * abs(way) * max(
                        min(share, 1 - share), 0.15
                    )
                    # The two sides of a street need not keep in step.
                    spread_m *= 1.3 if side is members else 1
                    found.append(
                        HousePosition(self.at.item(low) + share * way, spread_m, INTERPOLATED, "interpolated")
                    )
                    break
        return min(found, key=lambda house: house.spread_m, default=None)

    def _beyond(self, value: int, members: Array) -> HousePosition | None:
        """Onward from the nearest number, at the pace of those before it if they show one."""
        nearest, others = members.item(0), members[1:PACE_HOUSES]
        gap, at = value - self.values.item(nearest), self.at.item(nearest)
        steps, ways = self.values[others] - self.values[nearest], self.at[others] - at
        span = np.abs(steps).max(initial=0)
        if span and abs(gap) <= min(PACE_REACH * span, FARTHEST_PACED):
            pace = complex(steps @ ways / (steps @ steps))
            misfit_m = float(np.abs(ways - pace * steps).mean())
            if abs(pace) <= M_PER_NUMBER and abs(pace * gap) < STRETCH_M:
                spread_m = 1.5 * MAPPED_SPREAD_M + misfit_m + PACE_ERROR * abs(pace * gap) + abs(gap) / 4
                return HousePosition(at + pace * gap, spread_m, EXTRAPOLATED, "extrapolated")
        if abs(gap) > FARTHEST_BEYOND:
            return None
        # Where numbers are low, each is a whole house, so the same gap is a longer way.
        pace_m = M_PER_NUMBER_BEYOND * (1 if value >= HUNDRED else 4)
        return HousePosition(at, 2 * MAPPED_SPREAD_M + pace_m * abs(gap), EXTRAPOLATED, "extrapolated")


def _buildings(houses: list[HousePosition]) -> list[HousePosition]:
    """The first of each building stands for the rest. A lesser fit is a rival only in another town."""
    kept: list[HousePosition] = []
    for house in houses:
        for index, other in enumerate(kept):
            apart_m = abs(house.at - other.at)
            if apart_m < BUILDING_M or (house.likelihood < min(other.likelihood, 1) and apart_m < STRETCH_M):
                kept[index] = other._replace(likelihood=other.likelihood + SECOND_TENANT * house.likelihood)
                break
        else:
            kept.append(house)
    return kept
