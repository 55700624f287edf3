"""Our tests of significance give SciPy's p-values."""

import numpy as np
import pytest
from hypothesis import assume, example, given
from hypothesis import strategies as st
from scipy import stats

from rendezvous.evaluation.significance import benjamini_hochberg, one_way_anova, sign_test, signed_rank_test

seeds = st.integers(0, 2**32)


def close_to(expected):
    return pytest.approx(expected, rel=1e-6, abs=1e-300)


@given(st.integers(0, 300), st.integers(1, 300))
@example(50_000, 50_400)
@example(0, 5000)
def test_the_sign_test(wins, losses):
    assert sign_test(wins, losses) == close_to(stats.binomtest(wins, wins + losses).pvalue)


@given(seeds, st.integers(1, 200), st.booleans())
def test_the_signed_rank_test(seed, count, has_ties):
    # With ties, SciPy is exact only for a few, and slow there.
    assume(not (has_ties and 7 < count <= 50) and count > has_ties)
    differences = np.random.default_rng(seed).normal(0.3, 2, count)
    differences = np.floor(differences) + 0.5 if has_ties else differences
    assert signed_rank_test(differences) == close_to(stats.wilcoxon(differences).pvalue)


def test_systems_that_never_differ_are_not_told_apart():
    assert (sign_test(0, 0), signed_rank_test(np.array([]))) == (1, 1)


@given(seeds, st.lists(st.integers(2, 2000), min_size=2, max_size=30), st.sampled_from([0, 0.01, 0.1]))
def test_anova(seed, sizes, step):
    random = np.random.default_rng(seed)
    groups = [random.normal(index * step, 1, size) for index, size in enumerate(sizes)]
    assert one_way_anova(groups) == close_to(tuple(stats.f_oneway(*groups)))


def test_groups_with_one_mean_do_not_differ():
    assert one_way_anova([[1, 3], [0, 4]]) == (0, 1)


@given(st.lists(st.floats(0, 1) | st.just(0.04), min_size=1, max_size=8))
def test_the_correction_for_many_tests(p_values):
    assert benjamini_hochberg(p_values) == close_to(list(stats.false_discovery_control(p_values)))
