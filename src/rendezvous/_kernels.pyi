"""The compiled loops of locating, whose source is in kernels/. Positions are complex metres."""

from collections.abc import Callable, Sequence, Set
from typing import Any, final

import numpy as np

from rendezvous.geo import Array

SITE: np.dtype[np.void]
PIECE: np.dtype[np.void]
WALKED_WAY: np.dtype[np.void]
VOTER: np.dtype[np.void]
OWN_FEATURES: tuple[list[str], list[str]]
"""The names of a candidate's scalars, and of its vectors, which follow them in two columns each."""
PAIR_FEATURES: tuple[list[str], list[str]]
MEASURES: int
"""How many of a pair's vectors, the last ones, keep their length."""
RIGHT_M: int
STRETCH_M: float
MAPPED_SPREAD_M: float
FARTHEST_BEYOND: int
"""These three are described in kernels/street_numbers.hpp."""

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
        self,
        lexicon: Lexicon,
        names: list[tuple[int, str, int]],
        is_street: Array,
        quality: Sequence[float],
        joinable: Set[str],
        key_of: Callable[[str], str],
        read: Callable[[str], tuple[Sequence[str], bool]],
        /,
    ) -> None:
        """`names` are an area's. `is_street` is by row, and `quality` by sort of name.

        A name's keys are the `key_of` its words. For a street, or a name with a `joinable` word, `read` gives
        them, and whether the last could be a surname.
        """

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

    def around(self, centre: complex, most: int, reach_m: float, /) -> list[tuple[int, float]]:
        """The indices of the nearest few positions within reach, each with its distance."""

    def has_any(self, centre: complex, radius_m: float, /) -> bool: ...
    def inside(self, centre: complex, radius_m: float, /) -> Array:
        """The indices of the positions within a circle, in order."""

@final
class SiteShapes:
    """The lines, outlines and points of some sites, as segments. A point is one of no length."""

    @property
    def middle(self) -> Array: ...
    @property
    def half(self) -> Array: ...
    def feet(self, positions: Array, /) -> tuple[Array, Array]:
        """For each position: the nearest point of the shapes, and the index of the segment that it is on."""

    def nearest(self, position: complex, /) -> tuple[complex, int]:
        """The nearest point, and the row of its site."""

    def foot(self, position: complex, /) -> tuple[complex, complex]:
        """The nearest point, and the direction of its segment."""

    def distance_m(self, positions: Array, /) -> Array:
        """It is 0 inside an outline."""

    def approach(self, other: SiteShapes, reach_m: float, parallel: float, /) -> tuple[complex, float] | None:
        """The middle and the width of the narrowest gap to segments that are not `parallel`, a cosine."""

@final
class WalkLinks:
    def __init__(self, ways: Array, points: Array, /) -> None:
        """Records of WALKED_WAY, and the positions of all their points in turn."""

    def __len__(self) -> int: ...
    def link(self, number: int, /) -> tuple[list[complex], float, int, int, int, complex, complex]:
        """The fields of a `Link` of kernels/walk_links.hpp."""

    def junction(self, number: int, /) -> tuple[complex, int, int, list[int]]: ...

@final
class LinkPieces:
    def __init__(self, links: WalkLinks, /) -> None: ...
    def around(self, positions: Array, most: int, within_m: float, /) -> Array:
        """A `Passing` of kernels/link_pieces.hpp for each position and each link near it."""

@final
class StreetNumbers:
    def __init__(self, values: Array, at: Array, /) -> None: ...
    def in_order(self) -> Array:
        """The houses whose numbers agree with those around them."""

    def estimates(self, value: int, is_allowed: Array | None, /) -> list[tuple[complex, float, float, bool]]:
        """The fields of each `Estimate`. `is_allowed` goes with `in_order`."""

@final
class Voters:
    def __init__(self, voters: Array, /) -> None:
        """Records of VOTER, in order of number."""

    def vote(
        self, course: SiteShapes, value: int, own: StreetNumbers | None, without: int, /
    ) -> tuple[complex, float, float] | None:
        """Where a number is, its spread, and the share of the votes that agree."""

    def witnesses(self, course: SiteShapes, at: complex, value: int, /) -> tuple[float, float]:
        """The weight of the parallel streets with numbers like `value` abreast of a spot, and of the rest."""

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
    def shapes(self, rows: Sequence[int], /) -> SiteShapes: ...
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
