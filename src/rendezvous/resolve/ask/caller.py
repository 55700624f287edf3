"""How a person on the spot replies: one model both chooses a question and weighs its reply."""

from __future__ import annotations

import numpy as np

from rendezvous.geo import Array
from rendezvous.index.sights import Sort

# A thing this far from a candidate is seen half the time. The goal is seldom on the very candidate.
SIGHT_M, SIGHT_SOFTNESS_M = 75, 14
# Of two things in sight, one that is this much farther off is named e times less often.
PREFERENCE_M = 30
# The share of replies that are wrong.
MISTAKEN = 0.12
# The chance of seeing a thing where the map shows none.
UNMAPPED: dict[Sort, float] = {"place": 0.005, "kind": 0.06, "street": 0.005, "corner": 0.001}
# The same, from a goal that is at none of the candidates.
ELSEWHERE: dict[Sort, float] = {"place": 0.02, "kind": 0.15, "street": 0.08, "corner": 0.015}


def in_sight(distance_m: Array) -> Array:
    return np.asarray(1 / (1 + np.exp((distance_m - SIGHT_M) / SIGHT_SOFTNESS_M)))


def chances(distance_m: Array, sorts: list[Sort], trust: list[float]) -> tuple[Array, Array]:
    """By thing, then position: the chance that it is seen, and its weight against others that are.

    There is one more position than is given. It stands for a goal that is at none of them.
    """
    seen = np.empty((len(sorts), distance_m.shape[1] + 1))
    seen[:, :-1] = in_sight(distance_m) * np.array(trust)[:, None]
    seen[:, -1] = [ELSEWHERE[sort] for sort in sorts]
    pull = seen * np.exp(-SIGHT_M / PREFERENCE_M)
    pull[:, :-1] = seen[:, :-1] * np.exp(-np.minimum(distance_m, SIGHT_M) / PREFERENCE_M)
    unmapped = np.array([UNMAPPED[sort] for sort in sorts])[:, None]
    return seen + unmapped * (1 - seen), pull + unmapped * np.exp(-SIGHT_M / PREFERENCE_M)


def likelihoods(seen: Array, pull: Array) -> Array:
    """Of each reply to a question, at each position. The last two axes are options and positions.

    The result has one more option, which is "none of these".
    """
    none = (1 - seen).prod(axis=-2, keepdims=True)
    truthful = np.concatenate([pull * ((1 - none) / pull.sum(axis=-2, keepdims=True)), none], axis=-2)
    return np.asarray((1 - MISTAKEN) * truthful + MISTAKEN / seen.shape[-2] * (1 - truthful))
