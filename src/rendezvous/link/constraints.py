"""A constraint: words that rule parts of the map in or out, and are no landmark."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from dataclasses import dataclass

import numpy as np

from rendezvous.geo import Array
from rendezvous.text.concepts import Span

# A position is ruled out when the constraints leave it less than this likely.
ALLOWED = 0.25


@dataclass(frozen=True)
class Constraint:
    span: Span
    """The name of the area, or what is denied."""
    taken: Span
    """The tokens that are not read for landmarks."""
    likelihood: Callable[[Array], Array]
    """Of these words, if the goal were at each of some positions."""
    reason: str
    """The code for an answer that it rules out."""
    label: str | None = None
    """Of an area."""
    centre: complex | None = None
    radius_m: float = 0
    is_on_map: bool = False
    """Whether it is an area of which the map has at least a part."""

    @property
    def is_denial(self) -> bool:
        return self.reason == "denied"


def likelihood(constraints: Iterable[Constraint], positions: Array) -> Array:
    result = np.ones(len(positions))
    for constraint in constraints:
        result *= constraint.likelihood(positions)
    return result


def fading(distance_m: Array, reach_m: float) -> Array:
    """1 within reach, and 0 from twice as far."""
    return np.asarray((2 - distance_m / reach_m).clip(0, 1))
