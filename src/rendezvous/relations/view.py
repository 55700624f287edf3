"""What a relation is, and the view of a point that it is asked about."""

from __future__ import annotations

import cmath
import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from rendezvous.geo import Array, bearing_deg
from rendezvous.relations.geometry import Site, along, leftward, toward
from rendezvous.relations.naming import Naming

LOOSE = 1.6
FRONTAGE_M = 35
MOST_COUNTED = 5


class Detail(NamedTuple):
    """How a relation holds. `direction` indexes `geo.COMPASS`, and is the goal's from the landmark."""

    direction: int | None = None
    number: int = 0
    second_number: int = 0
    word: str = ""
    street: int | None = None
    category: int | None = None
    legs: complex = 0
    """Metres east and north."""
    distance_m: float = 0


Details = Iterator[Detail]


@dataclass
class View:
    """The goal, or a look-alike in its stead, with the start and the landmarks that a clue may speak of."""

    naming: Naming
    here: Site
    category: int | None
    start: complex | None
    marks: tuple[Site, ...] = ()
    loose: bool = False

    def __post_init__(self) -> None:
        self.geometry = self.naming.geometry
        self.slack = LOOSE if self.loose else 1.0
        self.offsets = [self.here.at - self.geometry.nearest_point(mark, self.here.at) for mark in self.marks]
        self.offset = self.offsets[0] if self.marks else 0j
        """From the nearest part of the first landmark."""

    @property
    def journey(self) -> complex:
        return 0 if self.start is None else self.here.at - self.start

    @property
    def fronts_street(self) -> bool:
        """Whether it stands clearly on one side of a street."""
        here = self.here
        return here.street >= 0 and (
            self.loose or (4 < abs(here.to_street) < FRONTAGE_M and here.size_m < 40)
        )

    @property
    def approach(self) -> complex:
        """The direction along its street in which one arrives from the start."""
        direction = self.here.street_direction
        return direction if along(self.journey, direction) > 0 else -direction

    @property
    def shares_street(self) -> bool:
        """Whether it and the first landmark stand on one straight stretch of street."""
        here, mark = self.here, self.marks[0]
        is_straight = abs(leftward(here.street_direction, mark.street_direction)) < 0.2
        return (
            self.fronts_street and here.street == mark.street and is_straight and 4 < abs(mark.to_street) < 40
        )

    def compass(self, offset: complex, *, step: int = 1) -> list[int]:
        """The compass points that an offset goes by, on the map or on the street grid; every `step`-th."""
        reach = (65 if self.loose else 23 if step == 1 else 33) / 45
        points: set[int] = set()
        for turned in (offset, offset / self.here.grid) if self.here.has_grid else (offset,):
            eighths = bearing_deg(turned) / 45
            points.update(range(math.ceil(eighths - reach), math.floor(eighths + reach) + 1))
        return sorted({point % 8 for point in points if point % step == 0})

    def blocks(self, origin: complex, direction: complex, length_m: float) -> list[int]:
        """How many blocks it is along a line. Strictly, streets crossed and block lengths must agree."""
        marks = self.geometry.crossings(origin, direction, -300, length_m + 300)
        if len(marks) < 2 or not marks[0] <= 0 or marks[-1] < length_m:
            return []
        first, last = np.interp([0, length_m], marks, range(len(marks))).tolist()
        if self.loose:
            return list(range(max(1, math.ceil(last - first - 1)), math.floor(last - first + 1) + 1))
        count = round(last - first)
        return [count] if count and abs(last - first - count) < 0.35 and length_m < 320 * count else []

    def straight_blocks(self, offset: complex, most: int) -> Details:
        if self.here.has_grid and abs(offset) > 30:
            grid = toward(self.here.grid)
            quarter = round(cmath.phase(offset / grid) / (math.pi / 2))
            axis = grid * 1j**quarter
            if abs(leftward(offset, axis)) < self.slack * max(45, 0.2 * abs(offset)):
                counts = self.blocks(self.here.at, -axis, along(offset, axis))
                yield from (Detail((2 - 2 * quarter) % 8, count) for count in counts if count <= most)

    def ranks(self, is_fellow: Callable[[Array], Array], axes: list[complex]) -> Details:
        """Its place in the row of its kind, counted from each end. `second_number` is how many there are."""
        if self.category is None:
            return
        members = self.naming.members[self.category]
        offsets = self.geometry.area.at[members[is_fellow(members)]] - self.here.at
        if 2 <= len(offsets) <= MOST_COUNTED:
            for end in (*axes, *(-axis for axis in axes)):
                ahead = (offsets * end.conjugate()).real
                if self.loose or (np.abs(ahead) < 12).sum() == 1:
                    for point in self.compass(end, step=2):
                        yield Detail(point, int((ahead > 1).sum()) + 1, len(offsets))


class Relation(NamedTuple):
    """`landmarks` is how many it takes, and `reach_m` how far from the goal they can strictly be."""

    holds: Callable[[View], Details]
    landmarks: int
    reach_m: float


RELATIONS: dict[str, Relation] = {}


def relation(landmarks: int = 0, reach_m: float = 0) -> Callable[[Callable[[View], Details]], Relation]:
    def register(holds: Callable[[View], Details]) -> Relation:
        RELATIONS[holds.__name__] = Relation(holds, landmarks, reach_m)
        return RELATIONS[holds.__name__]

    return register


def only_if(is_true: bool) -> Details:
    return iter([Detail()] if is_true else [])


def which_hand(offset: complex, direction: complex) -> str:
    return "left" if leftward(offset, direction) > 0 else "right"
