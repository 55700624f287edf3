"""Fit the confidence and the radius to how the answers to held-out examples turned out."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np
from scipy.optimize import minimize

from rendezvous.geo import Array, as_positions
from rendezvous.resolve.choice import (
    RADIUS_RANGE_M,
    RIGHT_M,
    SIGNALS,
    Calibration,
    choose,
    is_settled,
    is_short,
    signals,
    softmax,
)
from rendezvous.resolve.encoding import FEATURES
from rendezvous.resolve.shortlist import FAVOURITE_SITES
from rendezvous.training.network import ABSENT
from rendezvous.training.shards import Example

RADIUS_SHARE = 0.9
# A row counts for more than a generated text, because a person wrote it.
GENERATED_WEIGHT = 0.3
# Rows are seen on twice as many damaged maps as intact ones. This makes the two count alike.
DAMAGED_WEIGHT = 0.5
# A row's goal is taken to be wrong when, on the intact map, no candidate at all is this near it.
MISLABELLED_M = 200
# With few examples the weights stay near those that take the scorer at its word.
PRIOR_STRENGTH = 3.0
# A street that is missing from the map costs at least this much of the log odds.
MISSING_STREET = -0.5
_SITE_KINDS = [FEATURES["own_scalars"].index(f"is_{kind}") for kind in ("place", "intersection", "spot")]


def weights_of(examples: Sequence[Example]) -> Array:
    """How much each example counts: nothing, for a row whose goal is nowhere near what it describes."""
    placed = {
        example.row
        for example in examples
        if example.shard.state == "intact" and np.abs(_positions(example)).min() <= MISLABELLED_M
    }
    by_source = [GENERATED_WEIGHT if e.row is None else e.row in placed for e in examples]
    return np.where([example.shard.state == "intact" for example in examples], 1, DAMAGED_WEIGHT) * by_source


def _positions(example: Example) -> Array:
    """Its candidates' positions, with the goal at the origin."""
    return as_positions(example.arrays()["from_goal"])


def joint_logits(examples: Sequence[Example], by_member: Sequence[Array]) -> Array:
    """Each example's logits as `Scorer` gives them: its favourites' if they settle it, else the mean."""
    joint = np.mean(by_member, axis=0)
    for row, (example, first) in enumerate(zip(examples, by_member[0].copy(), strict=True)):
        # The reckoned points come first.
        reckoned = example.arrays()["own"][:, _SITE_KINDS].any(axis=1).argmax()
        first[reckoned + FAVOURITE_SITES : -2] = ABSENT
        if not is_short(example.words) and is_settled(_positions(example), softmax(first)[:-2]):
            joint[row] = first
    return np.asarray(joint)


def outcomes(examples: Sequence[Example], logits: Array) -> tuple[Array, Array]:
    """The signals of each example's answer, and its error in metres."""
    found, errors = [], []
    for example, row in zip(examples, logits, strict=True):
        at, probability = _positions(example), softmax(row)[:-2]
        (choice,) = choose(at, probability, example.words, 1)
        found.append(signals(at, probability, choice, example.arrays()["phrases"]))
        errors.append(abs(at[choice.candidate]) if example.has_goal else RADIUS_RANGE_M[1])
    return np.array(found), np.array(errors)


def calibrate(found: Array, errors_m: Array, weights: Array) -> Calibration:
    """Logistic regression for the confidence, and quantile regression for the radius."""
    sign = np.where(errors_m <= RIGHT_M, 1, -1)
    log_error = np.log(np.clip(errors_m, 1, RADIUS_RANGE_M[1]))

    def start(**values: float) -> Array:
        return np.array([values.get(name, 0) for name in SIGNALS])

    trusting, spread = start(mass=1), start(constant=np.log(RIGHT_M), spread_90=1)

    def surprise(w: Array) -> float:
        return float(
            weights @ np.logaddexp(0, -sign * (found @ w)) + PRIOR_STRENGTH * np.sum((w - trusting) ** 2)
        )

    def pinball(w: Array) -> float:
        miss = log_error - found @ w
        smooth = np.logaddexp(0, 20 * miss) / 20 - (1 - RADIUS_SHARE) * miss
        return float(weights @ smooth + PRIOR_STRENGTH * np.sum((w - spread) ** 2))

    bounds = [(None, MISSING_STREET if name == "missing_street" else None) for name in SIGNALS]
    fitted = minimize(surprise, trusting, bounds=bounds), minimize(pinball, spread)
    return Calibration(*(dict(zip(SIGNALS, result.x.tolist(), strict=True)) for result in fitted))
