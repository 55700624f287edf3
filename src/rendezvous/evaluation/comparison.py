"""Paired tests of two systems on the same rows."""

from __future__ import annotations

from typing import Any

import numpy as np

from rendezvous.errors import InputError
from rendezvous.evaluation.metrics import HIT_M, NEAR_M
from rendezvous.evaluation.run import Evaluation
from rendezvous.evaluation.significance import sign_test, signed_rank_test
from rendezvous.geo import Array

# Errors this close are one answer, rounded differently on its way through a file.
_TIE_M = 0.1


def compare(first: Evaluation, second: Evaluation) -> dict[str, Any]:
    """`first` minus `second`, with exact McNemar tests of accuracy and Wilcoxon's test of the errors."""
    pairs = zip(first.outcomes, second.outcomes, strict=True)
    errors_m = np.array([(one.error_m, other.error_m) for one, other in pairs if one.error_m is not None])
    if not len(errors_m):
        raise InputError("no row has a goal, so there is nothing to compare")
    gaps_m = errors_m[:, 0] - errors_m[:, 1]
    unequal = gaps_m[np.abs(gaps_m) > _TIE_M]
    return {
        "accuracy_100m": _mcnemar(errors_m <= HIT_M),
        "accuracy_250m": _mcnemar(errors_m <= NEAR_M),
        "error_m": {
            "difference": float(gaps_m.mean()),
            "wins": int(np.sum(unequal < 0)),
            "losses": int(np.sum(unequal > 0)),
            "p_value": signed_rank_test(unequal),
        },
    }


def _mcnemar(hits: Array) -> dict[str, Any]:
    wins, losses = int(np.sum(hits[:, 0] > hits[:, 1])), int(np.sum(hits[:, 0] < hits[:, 1]))
    return {
        "difference": 100 * (wins - losses) / len(hits),
        "wins": wins,
        "losses": losses,
        "p_value": sign_test(wins, losses),
    }
