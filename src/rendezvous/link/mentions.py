"""A mention: a run of tokens, and everything on the map that it could mean."""

from __future__ import annotations

from dataclasses import dataclass
from enum import IntEnum

from rendezvous.index.referents import Referents


class Kind(IntEnum):
    START = 0
    DIRECTION = 1
    CATEGORY = 2
    NAME = 3
    STREET = 4
    INTERSECTION = 5
    ADDRESS = 6
    COORDINATES = 7
    UNMATCHED = 8


KIND_NAMES = [kind.name.lower() for kind in Kind]


@dataclass(eq=False, slots=True)
class Mention:
    """The tokens from `first` up to `stop`. It means the sites of `meaning`, or the bare `position`."""

    kind: Kind
    first: int
    stop: int
    meaning: Referents | None = None
    position: complex | None = None
    fit: float = 1.0
    """The share of the best-fitting name that was said; if unmatched, how surely it is a landmark."""
    is_misspelt: bool = False
    is_plain: bool = False
    """Whether it is all common words in lower case, and so may be no name at all."""
    is_rival: bool = False
    """Whether a likelier mention claims some of the same tokens."""

    def overlaps(self, other: Mention) -> bool:
        return self.first < other.stop and other.first < self.stop

    def is_within(self, other: Mention) -> bool:
        return other.first <= self.first and self.stop <= other.stop

    @property
    def length(self) -> int:
        return self.stop - self.first
