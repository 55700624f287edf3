"""From the scorer's probabilities to the candidates worth answering with, and how far to trust the first."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from rendezvous.geo import Array
from rendezvous.resolve.wording import MENTION_FEATURES

# An answer is right within RIGHT_M. The edge is soft because a goal is seldom exactly at its candidate.
RIGHT_M, RIGHT_SOFTNESS_M = 100, 6
# Probability on the very spot counts this much extra, so that a clear favourite beats a point between rivals.
SPOT_M, SPOT_BONUS = 15, 0.5
# Where the goal is taken to be when it is at none of the candidates.
ELSEWHERE_M = 1500
RADIUS_RANGE_M = (5, 5000)

SIGNALS = (
    *("constant", "mass", "mass_above_half", "median_spread", "spread_80", "spread_90"),
    *("has_start", "missing_street", "missing_names", "long_text"),
)


@dataclass(frozen=True)
class Choice:
    candidate: int
    mass: float
    """The probability within 100 m of it, less what earlier choices claim."""


def softmax(logits: Array) -> Array:
    weights = np.exp(logits.astype(float) - logits.max())
    return np.asarray(weights / weights.sum())


def choose(at: Array, probability: Array, most: int) -> list[Choice]:
    """The best answer, then the next distinct ones."""
    apart = np.abs(at[:, None] - at).astype(np.float32)
    covers = 0.5 + 0.5 * np.tanh((RIGHT_M - apart) / (2 * RIGHT_SOFTNESS_M))
    worth = covers + SPOT_BONUS * np.exp(-np.minimum(apart / SPOT_M, 20))
    left, is_open = np.where(probability > 1e-9, probability, 0).astype(np.float32), np.ones(len(at), bool)
    choices: list[Choice] = []
    while len(choices) < most and is_open.any():
        best = int(np.argmax(np.where(is_open, worth @ left, -1)))
        choices.append(Choice(best, float(covers[best] @ left)))
        is_open &= apart[best] > RIGHT_M
        left *= is_open
    return choices


def signals(at: Array, probability: Array, choice: Choice, phrases: Array) -> Array:
    """The SIGNALS from which a choice's confidence and radius are worked out."""
    distance = np.abs(at - at[choice.candidate])
    order = np.argsort(distance)
    reached = np.searchsorted(np.cumsum(probability[order]), (0.5, 0.8, 0.9))
    spreads = np.log(np.append(distance[order], ELSEWHERE_M)[reached] + RADIUS_RANGE_M[0]) - np.log(RIGHT_M)
    column = dict(zip(MENTION_FEATURES, phrases.T, strict=True))
    missing = column["is_unmatched"] * column["fit"]
    log_odds = np.log((choice.mass + 1e-3) / (1 - choice.mass + 1e-3))
    return np.array(
        [
            *(1, log_odds, max(log_odds, 0), *spreads),
            *(column["has_start"][0], missing.max() == 1, min(np.sum((missing > 0.5) & (missing < 1)), 2)),
            min(len(phrases), 10) / 10,
        ]
    )


@dataclass(frozen=True)
class Calibration:
    """The weight of each of SIGNALS in the log odds of being right, and in the log of the radius."""

    confidence_weights: dict[str, float]
    radius_weights: dict[str, float]

    def confidence(self, signals: Array) -> float:
        return float(1 / (1 + np.exp(-_weighed(signals, self.confidence_weights))))

    def radius_m(self, signals: Array) -> float:
        return float(np.clip(np.exp(_weighed(signals, self.radius_weights)), *RADIUS_RANGE_M))


def _weighed(signals: Array, weights: dict[str, float]) -> float:
    return float(signals @ [weights.get(name, 0) for name in SIGNALS])
