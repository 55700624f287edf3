"""The house numbers of one street: where a number is. kernels/street_numbers.hpp places those not mapped."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from functools import cached_property
from typing import Literal, NamedTuple

import numpy as np

from rendezvous._kernels import FARTHEST_BEYOND, MAPPED_SPREAD_M, STRETCH_M, StreetNumbers
from rendezvous.geo import Array
from rendezvous.maps.area import MapArea
from rendezvous.maps.tile_index import MappedAddress
from rendezvous.text.house_numbers import HouseNumber, read_house_number

Method = Literal["mapped", "interpolated", "extrapolated", "parallel"]
HUNDRED = 100
# How likely it is that a house is meant: with the very number; with another letter or part; in a mapped
# range.
VARIANT, IN_RANGE, GUESSED_STREET = 0.6, 0.8, 0.7
# Sites this near with one number are one building, and each makes it this much likelier than a mistagged one.
BUILDING_M, SECOND_TENANT = 60, 0.2
# Nine tenths of a hundred block lie within this share of its length from its middle.
BLOCK_SPREAD, USUAL_HUNDRED_M, SHORTEST_HUNDRED_M = 0.45, 150, 80
MOST_STRETCHES = 4
Allowed = Callable[[Array], Array] | None
"""Which of some positions a house may be at. None allows all."""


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
        values = [self.value_of(number) for number in self._numbers]
        self._ranges = [
            (value, max(value, one.last)) for value, one in zip(values, self._numbers, strict=True)
        ]
        self.values = np.array(values, np.int64)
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
    def numbers(self) -> StreetNumbers:
        return StreetNumbers(self.values, self.at)

    @cached_property
    def _in_order(self) -> Array:
        return self.numbers.in_order()

    def mapped(self, number: HouseNumber) -> list[HousePosition]:
        value, found = self.value_of(number), []
        last = max(value, number.last)
        for index in [at for at, (low, high) in enumerate(self._ranges) if low <= last and high >= value]:
            own = self._numbers[index]
            if own.identity == number.identity or (self._is_compound and own.suffix == number.suffix):
                likelihood = 1.0
            elif (self._ranges[index][0] - value) % 2 == 0:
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

    def estimates(self, value: int, is_allowed: Allowed) -> list[HousePosition]:
        """Where a number would be on each stretch of the street that has numbers near it."""
        allowed = is_allowed(self.at[self._in_order]) if is_allowed else None
        return [
            HousePosition(at, spread_m, likelihood, "interpolated" if is_between else "extrapolated")
            for at, spread_m, likelihood, is_between in self.numbers.estimates(value, allowed)
        ]

    def _stretches(self, order: Array, reach_m: float) -> Iterator[Array]:
        for _ in range(MOST_STRETCHES):
            if len(order):
                is_near = np.abs(self.at[order] - self.at[order[0]]) < reach_m
                yield order[is_near]
                order = order[~is_near]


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
