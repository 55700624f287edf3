"""From a posterior's probabilities to the candidates worth answering with."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from rendezvous import _kernels
from rendezvous.geo import Array

RIGHT_M = _kernels.RIGHT_M
"""An answer is right within this distance."""
softmax = _kernels.softmax
# When the first network puts this much probability on one answer among the favourites, no more is scored.
SETTLED = 0.9
# A text of so few words says too little to rank sites by rule, so all of its candidates are scored.
SHORT_WORDS = 15
# Probability on the very spot counts this much extra, so that a clear favourite beats a point between rivals.
# A short text has the larger bonus: its rivals are other places of that name or kind, to be told apart.
SPOT_BONUS, SHORT_SPOT_BONUS = 0.1, 0.5
# Where the goal is taken to be when it is at none of the candidates.
ELSEWHERE_M = 1500


class Choice(NamedTuple):
    candidate: int
    mass: float
    """The probability within 100 m of it, less what earlier choices claim."""


def is_short(words: Sequence[str]) -> bool:
    """The words are a `TextFeatures`'s, whose first stands for the start."""
    return len(words) - 1 <= SHORT_WORDS


def spot_bonus(words: Sequence[str]) -> float:
    return SHORT_SPOT_BONUS if is_short(words) else SPOT_BONUS


def choose(at: Array, probability: Array, most: int, bonus: float) -> list[Choice]:
    """The best answer, then the next distinct ones."""
    return [Choice(*choice) for choice in _kernels.choose(at, probability, most, bonus)]


def is_settled(at: Array, probability: Array) -> bool:
    likeliest: float = probability.item(probability.argmax())
    return likeliest >= SETTLED or _kernels.choose(at, probability, 1, SPOT_BONUS)[0][1] >= SETTLED
