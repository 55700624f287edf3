"""From the scorer's probabilities to the candidates worth answering with, and how far to trust the first."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import compress
from typing import NamedTuple

from rendezvous import _kernels
from rendezvous.geo import Array
from rendezvous.resolve.text_features import MENTION_COLUMN

RIGHT_M = _kernels.RIGHT_M
"""An answer is right within this distance."""
softmax = _kernels.softmax
# When the first network puts this much probability on one answer among the favourites, no more is scored.
SETTLED = 0.9
# A text of so few words says too little to rank sites by rule, so all of its candidates are scored.
SHORT_WORDS = 15
# Probability on the very spot counts this much extra, so that a clear favourite beats a point between rivals.
# A short text has the larger bonus: its rivals are other places of that name or kind, to be told apart.
SPOT_BONUS, SHORT_SPOT_BONUS = 0.2, 0.5
# Where the goal is taken to be when it is at none of the candidates.
ELSEWHERE_M = 1500
RADIUS_RANGE_M = (5, 5000)

SIGNALS = (
    *("constant", "mass", "mass_above_half", "median_spread", "spread_80", "spread_90"),
    *("has_start", "missing_street", "missing_names", "long_text"),
)


class Choice(NamedTuple):
    candidate: int
    mass: float
    """The probability within 100 m of it, less what earlier choices claim."""


def is_short(words: Sequence[str]) -> bool:
    """The words are a `TextFeatures`'s, whose first stands for the start."""
    return len(words) - 1 <= SHORT_WORDS


def choose(at: Array, probability: Array, words: Sequence[str], most: int) -> list[Choice]:
    """The best answer to a text of these words, then the next distinct ones."""
    bonus = SHORT_SPOT_BONUS if is_short(words) else SPOT_BONUS
    return [Choice(*choice) for choice in _kernels.choose(at, probability, most, bonus)]


def is_settled(at: Array, probability: Array) -> bool:
    likeliest: float = probability.item(probability.argmax())
    return likeliest >= SETTLED or _kernels.choose(at, probability, 1, SPOT_BONUS)[0][1] >= SETTLED


def signals(at: Array, probability: Array, choice: Choice, phrases: Array) -> list[float]:
    """The SIGNALS from which a choice's confidence and radius are worked out."""
    spreads = _kernels.spreads(at, probability, at.item(choice.candidate), (0.5, 0.8, 0.9), ELSEWHERE_M)
    unmatched, fits = (phrases[:, MENTION_COLUMN[name]].tolist() for name in ("is_unmatched", "fit"))
    missing = list(compress(fits, unmatched))
    log_odds = math.log((choice.mass + 1e-3) / (1 - choice.mass + 1e-3))
    return [
        *(1, log_odds, max(log_odds, 0)),
        *(math.log((spread + RADIUS_RANGE_M[0]) / RIGHT_M) for spread in spreads),
        phrases.item(0, MENTION_COLUMN["has_start"]),
        *(1 in missing, min(sum(0.5 < fit < 1 for fit in missing), 2), min(len(phrases), 10) / 10),
    ]


@dataclass(frozen=True)
class Calibration:
    """The weight of each of SIGNALS in the log odds of being right, and in the log of the radius."""

    confidence_weights: dict[str, float]
    radius_weights: dict[str, float]

    def confidence(self, signals: Sequence[float]) -> float:
        return 1 / (1 + math.exp(-_weighed(signals, self.confidence_weights)))

    def radius_m(self, signals: Sequence[float]) -> float:
        least_m, most_m = RADIUS_RANGE_M
        return min(max(math.exp(_weighed(signals, self.radius_weights)), least_m), most_m)


def _weighed(signals: Sequence[float], weights: dict[str, float]) -> float:
    return sum(signal * weights.get(name, 0) for name, signal in zip(SIGNALS, signals, strict=True))
