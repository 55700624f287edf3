"""How far to trust an answer: its signals, and the weights that turn them into a confidence and a radius."""

from __future__ import annotations

import math
from collections.abc import Mapping
from dataclasses import dataclass

RADIUS_RANGE_M = (5, 5000)

# An answer has the signals of prose, which the network read, or those of a statement, which frames gave.
PROSE_SIGNALS = (
    *("constant", "mass", "mass_above_half", "median_spread", "spread_80", "spread_90"),
    *("has_start", "missing_street", "missing_names", "long_text", "unsupported_names", "settled"),
)
STATEMENT_SIGNALS = (
    *("statement", "statement_mass", "statement_spread", "unread_words"),
    *(f"{kind}_point" for kind in ("interpolated", "extrapolated", "parallel", "block")),
)
SIGNALS = (*PROSE_SIGNALS, *STATEMENT_SIGNALS, "objection")
# These weights take the posterior at its word. They stand for any that a model lacks, such as those of a
# followed route, which are not fitted: the calibration data has too few routes.
TRUSTING_CONFIDENCE = {"mass": 1.0, "statement_mass": 1.0, "route_mass": 1.0}
TRUSTING_RADIUS = {
    "constant": math.log(100),
    "spread_90": 1.0,
    "statement": math.log(100),
    "statement_spread": 1.0,
    "route": math.log(100),
    "route_spread": 1.0,
}


@dataclass(frozen=True)
class Calibration:
    """The weight of each of SIGNALS in the log odds of being right, and in the log of the radius."""

    confidence_weights: dict[str, float]
    radius_weights: dict[str, float]

    def confidence(self, signals: Mapping[str, float]) -> float:
        return 1 / (1 + math.exp(-_weighed(signals, self.confidence_weights, TRUSTING_CONFIDENCE)))

    def radius_m(self, signals: Mapping[str, float]) -> float:
        least_m, most_m = RADIUS_RANGE_M
        return min(max(math.exp(_weighed(signals, self.radius_weights, TRUSTING_RADIUS)), least_m), most_m)


def _weighed(
    signals: Mapping[str, float], fitted: Mapping[str, float], trusting: Mapping[str, float]
) -> float:
    total = 0.0
    for name, signal in signals.items():
        total += signal * (fitted[name] if name in fitted else trusting.get(name, 0))
    return total
