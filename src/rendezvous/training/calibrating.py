"""Fit the confidence and the radius to how the answers to held-out examples turned out."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from scipy.optimize import minimize

from rendezvous.geo import Array
from rendezvous.index.area_index import AreaIndex
from rendezvous.resolve.calibration import (
    RADIUS_RANGE_M,
    SIGNALS,
    STATEMENT_SIGNALS,
    TRUSTING_CONFIDENCE,
    TRUSTING_RADIUS,
    Calibration,
)
from rendezvous.resolve.choice import RIGHT_M
from rendezvous.resolve.decide import Assessment, assess
from rendezvous.resolve.posterior import infer
from rendezvous.resolve.query import Query
from rendezvous.resolve.scorer import Scorer
from rendezvous.training.corpus import ShardSpec, held_out_cases
from rendezvous.training.shards import Case

NEUTRAL = Calibration(TRUSTING_CONFIDENCE, TRUSTING_RADIUS)
RADIUS_SHARE = 0.9
# A row counts for more than a generated text, because a person wrote it.
GENERATED_WEIGHT = 0.3
# Rows are seen on twice as many damaged maps as intact ones. This makes the two count alike.
DAMAGED_WEIGHT = 0.5
# A row's goal is taken to be wrong when, on the intact map, no candidate at all is this near it.
MISLABELLED_M = 200
# With few examples the weights stay near the neutral ones.
PRIOR_STRENGTH = 3.0
# Limits on the weights of the confidence. A street that the map lacks always costs something. Statements are
# calibrated on generated text, which has none of people's mistakes, so that may only make them less sure.
BOUNDS: dict[str, tuple[float | None, float | None]] = {
    "missing_street": (None, -0.5),
    **dict.fromkeys((*STATEMENT_SIGNALS, "objection"), (None, 0)),
    "statement_mass": (0.5, 1),
    "statement_spread": (0, 0),
}


@dataclass(frozen=True)
class Trial:
    """How the answer to a held-out case turned out."""

    case: Case
    source: str
    state: str
    """Of the map."""
    signals: dict[str, float]
    error_m: float
    nearest_m: float
    """The error of the best candidate that there was. Both are infinite for a text with no goal."""


def trials_of(spec: ShardSpec, folder: Path, model: Path) -> list[Trial]:
    """Locate a spec's held-out cases as a user would. Those that get no answer are left out."""
    scorer, (index, cases) = Scorer(model), held_out_cases(spec, folder)
    return [trial for case in cases if (trial := _trial(case, spec, index, scorer))]


def _trial(case: Case, spec: ShardSpec, index: AreaIndex, scorer: Scorer) -> Trial | None:
    posterior = infer(Query.from_text(index, case.text, case.start), scorer)
    if not isinstance(found := assess(posterior), Assessment):
        return None
    errors_m = np.abs(
        posterior.candidates.at - (index.area.plane.position(case.goal) if case.goal else math.inf)
    )
    error_m = errors_m.item(found.choice.candidate)
    return Trial(case, spec.source, spec.state, found.signals, error_m, float(errors_m.min()))


def _weights(trials: Sequence[Trial]) -> Array:
    """How much each trial counts: nothing, for a row whose goal is nowhere near what it describes."""
    placed = {t.case.row for t in trials if t.state == "intact" and t.nearest_m <= MISLABELLED_M}
    by_source = [GENERATED_WEIGHT if t.case.row is None else t.case.row in placed for t in trials]
    return np.where([trial.state == "intact" for trial in trials], 1, DAMAGED_WEIGHT) * by_source


def calibrate(trials: Sequence[Trial]) -> Calibration:
    """Logistic regression for the confidence, and quantile regression for the radius."""
    found, errors_m = (
        np.array([[t.signals.get(name, 0) for name in SIGNALS] for t in trials]),
        np.array([t.error_m for t in trials]),
    )
    weights = _weights(trials)
    sign = np.where(errors_m <= RIGHT_M, 1, -1)
    log_error = np.log(np.clip(errors_m, 1, RADIUS_RANGE_M[1]))

    trusting, spread = (
        np.array([neutral.get(name, 0) for name in SIGNALS], float)
        for neutral in (NEUTRAL.confidence_weights, NEUTRAL.radius_weights)
    )

    def surprise(w: Array) -> float:
        return float(
            weights @ np.logaddexp(0, -sign * (found @ w)) + PRIOR_STRENGTH * np.sum((w - trusting) ** 2)
        )

    def pinball(w: Array) -> float:
        miss = log_error - found @ w
        smooth = np.logaddexp(0, 20 * miss) / 20 - (1 - RADIUS_SHARE) * miss
        return float(weights @ smooth + PRIOR_STRENGTH * np.sum((w - spread) ** 2))

    bounds = [BOUNDS.get(name, (None, None)) for name in SIGNALS]
    fitted = minimize(surprise, trusting, bounds=bounds), minimize(pinball, spread)
    return Calibration(*(dict(zip(SIGNALS, result.x.tolist(), strict=True)) for result in fitted))
