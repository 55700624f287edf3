"""Tests of significance. SciPy has them all, but would be a third of the base install."""

from __future__ import annotations

import math
from collections.abc import Sequence

import numpy as np

from rendezvous.geo import Array

# With more differences than this, their sum of ranks is near enough to normal.
_MOST_EXACT = 50


def sign_test(wins: int, losses: int) -> float:
    """The exact two-sided p-value that either is as likely as the other. On paired hits, it is McNemar's."""
    fewer, more = sorted((wins, losses))
    return 1.0 if fewer == more else min(1.0, 2 * _incomplete_beta(more, fewer + 1, 0.5))


def signed_rank_test(differences: Array) -> float:
    """Wilcoxon's two-sided p-value for differences, none of them zero."""
    _, group, ties = np.unique(np.abs(differences), return_inverse=True, return_counts=True)
    # Equal sizes share their mean rank, which is whole when doubled.
    ranks = (2 * np.cumsum(ties) - ties + 1)[group]
    smaller = int(min(ranks[differences > 0].sum(), ranks[differences < 0].sum()))
    if len(ranks) > _MOST_EXACT:
        return math.erfc((ranks.sum() - 2 * smaller) / math.sqrt(2 * np.square(ranks, dtype=float).sum()))
    chance_of_sum = np.ones(1)
    for rank in ranks:
        chance_of_sum = (np.pad(chance_of_sum, (0, rank)) + np.pad(chance_of_sum, (rank, 0))) / 2
    return min(1.0, 2 * float(chance_of_sum[: smaller + 1].sum()))


def one_way_anova(groups: Sequence[Sequence[float]]) -> tuple[float, float]:
    """F and its p-value. There must be two groups, and some spread within one."""
    values = np.concatenate(groups)
    between = float(sum(len(group) * (np.mean(group) - values.mean()) ** 2 for group in groups))
    within = float(sum(len(group) * np.var(group) for group in groups))
    df_between, df_within = len(groups) - 1, len(values) - len(groups)
    f = (between / df_between) / (within / df_within)
    return f, _incomplete_beta(df_within / 2, df_between / 2, within / (within + between))


def benjamini_hochberg(p_values: Sequence[float]) -> list[float]:
    """The p-values, corrected to control the share of false discoveries."""
    scaled = [(p, p * len(p_values) / rank) for rank, p in enumerate(sorted(p_values), 1)]
    return [min(corrected for other, corrected in scaled if other >= p) for p in p_values]


def _incomplete_beta(a: float, b: float, x: float) -> float:
    """The regularised function, by its hypergeometric series on the side where every term shrinks."""
    if x > (a + 1) / (a + b + 2):
        return 1 - _beta_series(b, a, 1 - x)
    return _beta_series(a, b, x)


def _beta_series(a: float, b: float, x: float) -> float:
    if x <= 0:
        return 0.0
    total, term, step = 0.0, 1.0, 0
    while total + term > total:
        total, term, step = total + term, term * x * (a + b + step) / (a + 1 + step), step + 1
    log_beta = math.lgamma(a) + math.lgamma(b) - math.lgamma(a + b)
    return total * math.exp(a * math.log(x) + b * math.log1p(-x) - log_beta) / a
