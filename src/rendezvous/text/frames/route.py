"""A route: directions given as steps. It is a list of legs, each a walk with no turn in it."""

from __future__ import annotations

from dataclasses import dataclass, field
from enum import Enum, auto
from typing import NamedTuple

from rendezvous.text.concepts import Span

LEFT, RIGHT = 1, -1


class Counted(Enum):
    JUNCTIONS = auto()
    LIGHTS = auto()
    ROUNDABOUTS = auto()
    LEFTS = auto()
    RIGHTS = auto()


class Bearing(Enum):
    """How a landmark bears on a leg."""

    START = auto()
    ON = auto()
    TOWARD = auto()
    PASSED = auto()
    SEEN = auto()
    """It is only said to be there: "the cafe is on your left"."""
    AT = auto()
    """The leg ends at it; and for the next three, soon after it, just before it, or somewhere near."""
    AFTER = auto()
    BEFORE = auto()
    NEAR = auto()
    TOO_FAR = auto()
    GOAL = auto()


class Ending(Enum):
    """Where the last leg ends among the junctions."""

    AT_JUNCTION = auto()
    JUST_PAST = auto()
    SHORT_OF = auto()


class Turn(NamedTuple):
    side: int = 0
    """LEFT, RIGHT, or 0 if it is not said."""
    is_sure: bool = True
    """False if the way may as well go straight on."""
    is_slight: bool = False
    is_back: bool = False
    exit: int = 0
    """Which of a roundabout's it takes."""


@dataclass
class Leg:
    turn: Turn | None
    """The turn that begins it. The first leg has none."""
    span: Span
    count: int = 0
    """How many junctions it is said to come to."""
    other_count: int | None = None
    """A less likely reading of that."""
    counted: Counted = Counted.JUNCTIONS
    is_count_open: bool = False
    """Whether there may well be more, which go unsaid."""
    is_at_junction: bool = False
    """Whether it ends at the last of them, and does not go through."""
    ends_with_road: bool = False
    bearing_deg: float | None = None
    length_m: float = 0
    ending: Ending | None = None
    block_share: float = 0
    """How far along its last block it ends."""


@dataclass
class Phrase:
    """Words in which landmarks may be named."""

    span: Span
    leg: int
    bearing: Bearing
    side: int = 0


@dataclass(frozen=True)
class Route:
    legs: list[Leg]
    phrases: list[Phrase]
    taken: frozenset[int] = field(repr=False)
    """The tokens that give its steps, and so name nothing."""
    steps: int
    """How many turns and counts it states."""
    is_goal_first: bool
    """Whether it says what the goal is before how to get there, as loose descriptions do."""
    has_start: bool
    is_loose: bool
    """Whether it speaks of where someone is to be met, or describes the spot as it lies on a map."""

    @property
    def turns(self) -> int:
        return sum(bool(leg.turn and (leg.turn.side or leg.turn.exit)) for leg in self.legs)
