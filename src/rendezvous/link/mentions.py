"""A mention: a run of tokens, and everything on the map that it could mean."""

from __future__ import annotations

from dataclasses import dataclass, field
from enum import IntEnum

from rendezvous.index.referents import Referents
from rendezvous.text.concepts import Span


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
# The kinds of mention that stand for one particular spot, or a few.
PINPOINTS = (Kind.NAME, Kind.INTERSECTION, Kind.ADDRESS, Kind.COORDINATES)
# Words that are this much of a name are taken for the whole of it.
NEARLY_WHOLE = 0.85


@dataclass(eq=False, slots=True)
class Mention:
    """The tokens from `first` up to `stop`. It means the sites of `referents`, or the bare `position`."""

    kind: Kind
    first: int
    stop: int
    referents: Referents | None = None
    position: complex | None = None
    fit: float = 1.0
    """The share of the best-fitting name that was said; if unmatched, how surely it is a landmark."""
    is_misspelt: bool = False
    is_plain: bool = False
    """Whether it is all common words in lower case, and so may be no name at all."""
    is_rival: bool = False
    """Whether a likelier mention claims some of the same tokens."""
    span: Span = field(init=False, repr=False)

    def __post_init__(self) -> None:
        self.span = Span(self.first, self.stop)

    def overlaps(self, other: Mention | Span) -> bool:
        return self.first < other.stop and other.first < self.stop

    def is_within(self, other: Mention | Span) -> bool:
        return other.first <= self.first and self.stop <= other.stop

    def holds(self, span: Span) -> bool:
        return self.first <= span.first and span.stop <= self.stop

    @property
    def length(self) -> int:
        return self.stop - self.first

    @property
    def is_landmark(self) -> bool:
        """Whether it stands for something on the map."""
        return self.position is not None or (self.referents is not None and len(self.referents.rows) > 0)

    @property
    def is_whole_name(self) -> bool:
        """Whether it is surely the name of a place or a street, with next to nothing left out."""
        is_sure = not self.is_misspelt and (not self.is_plain or self.length > 1)
        return self.kind in (Kind.NAME, Kind.STREET) and self.fit >= NEARLY_WHOLE and is_sure
