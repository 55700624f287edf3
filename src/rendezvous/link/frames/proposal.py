"""What a frame comes to on a map."""

from __future__ import annotations

from dataclasses import dataclass

from rendezvous.answer import Precision
from rendezvous.link.mentions import Mention

# The likelihood of a name is its fit to this power, so that an exact name far outweighs a near one.
FIT_POWER = 12
# A map has this share of the places of a kind.
MAPPED_SHARE = 0.9


@dataclass(frozen=True)
class FramePoint:
    at: complex
    spread_m: float
    """The radius that holds the goal 9 times in 10, if this is the right reading."""
    precision: Precision
    weight: float = 1
    """How likely it is, beside the frame's other points."""
    trust: float = 1
    """The chance that the goal is here, if it is at none of the others."""
    row: int = -1
    """The site that it is, or -1."""
    estimate: str = ""
    """How a house number that is not mapped was placed."""
    street: int = -1
    """The row of the street that the text puts it on, which need not be the nearest."""


@dataclass(frozen=True)
class Proposal:
    covered: frozenset[int]
    """The tokens that it accounts for."""
    mention: Mention
    """The whole of it, as one landmark."""
    points: list[FramePoint]
    parts: tuple[Mention, ...] = ()
    """The streets or the places that it names."""
    failure: str | None = None
    """The reason why the map has no such spot. The points are then mere guesses."""
