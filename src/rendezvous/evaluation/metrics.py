"""The paper's six metrics, and measures of how far confidence can be trusted."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import Any

import numpy as np

HIT_M = 100
NEAR_M = 250
CALIBRATION_BINS = 10
_HALF_EQUATOR_M = 20_039_000
_Z_95 = 1.959964


def share(name: str, hits: Sequence[bool]) -> dict[str, Any]:
    """The per cent of hits under `name`, and its 95% Wilson interval. Both are None without any trial."""
    if not hits:
        return {name: None, f"{name}_interval": None}
    count, rate, z2 = len(hits), sum(hits) / len(hits), _Z_95**2
    middle = (rate * count + z2 / 2) / (count + z2)
    half = _Z_95 * math.sqrt(rate * (1 - rate) * count + z2 / 4) / (count + z2)
    low, high = max(0.0, min(rate, middle - half)), min(1.0, max(rate, middle + half))
    return {name: 100 * rate, f"{name}_interval": [100 * low, 100 * high]}


def paper_metrics(errors_m: Sequence[float]) -> dict[str, Any]:
    """The six metrics of Paz-Argaman et al. (2024). One that needs more rows than there are is None."""
    logs = np.log(np.sort(errors_m) + 1e-5)
    steps = len(errors_m) - 1
    return {
        **share("accuracy_100m", [error <= HIT_M for error in errors_m]),
        **share("accuracy_250m", [error <= NEAR_M for error in errors_m]),
        "mean_m": float(np.mean(errors_m)) if errors_m else None,
        "median_m": float(np.median(errors_m)) if errors_m else None,
        "max_m": max(errors_m, default=None),
        "auc": float(np.trapezoid(logs)) / (steps * math.log(_HALF_EQUATOR_M)) if steps > 0 else None,
    }


def calibration(confidences: Sequence[float], hits: Sequence[bool]) -> dict[str, Any]:
    """The expected calibration error over bins of equal width, and the bins that hold any answer."""
    stated, right = np.asarray(confidences, float), np.asarray(hits, float)
    index = np.minimum(stated * CALIBRATION_BINS, CALIBRATION_BINS - 1).astype(int)
    bins = [
        {
            "low": int(i) / CALIBRATION_BINS,
            "high": int(i + 1) / CALIBRATION_BINS,
            "count": int(np.sum(index == i)),
            "confidence": float(stated[index == i].mean()),
            "hit_rate": float(right[index == i].mean()),
        }
        for i in np.unique(index)
    ]
    gaps = sum(part["count"] * abs(part["confidence"] - part["hit_rate"]) for part in bins)
    return {"calibration_error": gaps / len(hits) if hits else None, "calibration_bins": bins}
