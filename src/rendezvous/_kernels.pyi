"""The compiled loops of locating, whose source is in kernels/. Positions are complex metres."""

from collections.abc import Mapping, Sequence
from typing import final

import numpy as np

from rendezvous.geo import Array

SITE: np.dtype[np.void]
PIECE: np.dtype[np.void]
OWN_FEATURES: tuple[list[str], list[str]]
"""The names of a candidate's scalars, and of its vectors, which follow them in two columns each."""
PAIR_FEATURES: tuple[list[str], list[str]]
MEASURES: int
"""How many of a pair's vectors, the last ones, keep their length."""
RIGHT_M: int

def softmax(logits: Array, /) -> Array: ...
def choose(at: Array, probability: Array, most: int, /) -> list[tuple[int, float]]:
    """The best candidate, then the next distinct ones, each with its mass."""

def spreads(
    at: Array, probability: Array, centre: complex, shares: Sequence[float], elsewhere_m: float, /
) -> list[float]:
    """The radius around `centre` that holds each of some rising shares of the probability."""

@final
class Nearest:
    def __init__(self, positions: Array, /) -> None: ...
    def to(self, positions: Array, count: int = 1) -> Array:
        """For each position, the indices of its `count` nearest, of which there must be that many."""

    def inside(self, centre: complex, radius_m: float, /) -> Array:
        """The indices of the positions within a circle, in order."""

@final
class Footprint:
    def best(self, most: int, origin: complex | None, /) -> list[int]: ...
    def count_inside(self, centre: complex, radius_m: float, /) -> int: ...
    def middle(self) -> complex: ...

@final
class Rule:
    def __init__(
        self,
        near: Sequence[tuple[float, Footprint]],
        member: Sequence[tuple[float, Footprint]],
        near_points: Sequence[tuple[float, Sequence[complex]]],
        group: int,
        start: complex | None,
        heading: complex,
        limit: tuple[complex, float] | None,
        certain: Sequence[int],
        /,
    ) -> None: ...

@final
class Ground:
    def __init__(self, sites: Array, pieces: Array, /) -> None: ...
    def footprint(self, rows: Array, quality: Array, /) -> Footprint: ...
    def grid_of(self, rows: Array, /) -> tuple[complex, complex]:
        """How the street grid is turned at some sites, and the size of their usual block."""

    def rank(self, rule: Rule, most: int, /) -> tuple[Array, Array]:
        """The rows of the best sites, and their scores."""

    def encode(
        self,
        mentions: Sequence[tuple[Footprint | None, complex | None, float, int, int, int, int, list[int]]],
        sites: Array,
        rows: Array,
        rule_score: Array,
        start: complex | None,
        /,
    ) -> tuple[list[int], Array, Array, Array, Array]:
        """The owners, sightings, fits, pairs and own features of an `Encoding`."""

@final
class Network:
    def __init__(self, weights: Mapping[str, Array], token_width: int, phrase_width: int, /) -> None: ...
    def score(
        self,
        words: Sequence[int],
        tokens: Array,
        spans: Sequence[tuple[int, int]],
        phrases: Array,
        stated: Array,
        owners: Sequence[int],
        pairs: Array,
        own: Array,
        /,
    ) -> tuple[Array, Array, Array]:
        """The logits, the phrases' terms and the referents' scores."""
