"""The rows of a training file that early stopping measures on."""

from __future__ import annotations

import math
from collections.abc import Sequence

import numpy as np

from rendezvous.errors import InputError
from rendezvous.geo import Point

# Goals that agree to this many decimals of a degree, about 10 m, are one goal.
GOAL_DECIMALS = 4


def hold_out(goals: Sequence[Point], share: float, seed: int) -> list[bool]:
    """Which rows to keep from training: those of `share` of the goals, since rows repeat a goal."""
    _, goal_of = np.unique(np.round(goals, GOAL_DECIMALS), axis=0, return_inverse=True)
    count = int(goal_of.max()) + 1
    held = math.ceil(share * count)
    if held == 1:
        raise InputError(f"too few goals ({count}) to hold some out for early stopping: add --set held_out=0")
    return [bool(place < held) for place in np.random.default_rng(seed).permutation(count)[goal_of]]
