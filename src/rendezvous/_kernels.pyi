"""The compiled loops of locating, whose source is in kernels/. Positions are complex metres."""

from collections.abc import Mapping, Sequence, Set
from typing import Any, final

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
def choose(at: Array, probability: Array, most: int, spot_bonus: float, /) -> list[tuple[int, float]]:
    """The best candidate, then the next distinct ones, each with its mass."""

def spreads(
    at: Array, probability: Array, centre: complex, shares: Sequence[float], elsewhere_m: float, /
) -> list[float]:
    """The radius around `centre` that holds each of some rising shares of the probability."""

@final
class Lexicon:
    """`light` words weigh little in a name, and `generic` ones are no part of one by themselves."""

    def __init__(
        self,
        function: Set[str],
        street_type: Set[str],
        trimming: Set[str],
        light: Set[str],
        generic: Set[str],
    ) -> None: ...

@final
class NameIndex:
    def __init__(
        self, lexicon: Lexicon, names: Sequence[tuple[Sequence[str], bool, bool, Mapping[int, float]]], /
    ) -> None:
        """Each of `names` has the fields of a `Name` in kernels/names.hpp."""

    def words(self) -> list[str]: ...
    def count(self, key: str, /) -> int:
        """How many names have a key."""

    def has_all(self, keys: Sequence[str], /) -> bool: ...
    def called(self, key: str, /) -> list[int]:
        """The rows of the places that a word says the kind of: "Marlowe Hotel", "Pier 26"."""

    def find_runs(
        self, words: Sequence[tuple[str, Sequence[str], str, bool, bool, bool]], /
    ) -> list[tuple[int, int, bool, bool, bool, float, bytes]]:
        """From the fields of each `Word`, those of each `NameRun`: see kernels/name_runs.hpp."""

    def bearers_of(self, fits: bytes, /) -> tuple[Array, Array]:
        """The rows that a run could mean, and how well it fits each."""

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
class SpatialIndex:
    def __init__(self, sites: Array, pieces: Array, /) -> None: ...
    def footprint(self, rows: Array, quality: Array, /) -> Footprint: ...
    def grid_of(self, rows: Array, /) -> tuple[complex, complex]:
        """How the street grid is turned at some sites, and the size of their usual block."""

    def rank(self, rule: Rule, most: int, /) -> tuple[Array, Array]:
        """The rows of the best sites, and their scores."""

    def encode(
        self,
        mentions: Sequence[tuple[Any, ...]],
        sites: Array,
        rows: Array,
        rule_score: Array,
        favourites: int,
        count: int,
        start: complex | None,
        /,
    ) -> tuple[list[int], Array, list[bool], Array, Array]:
        """The fields of an `Encoding` of the first `count` candidates, from its owners on."""
