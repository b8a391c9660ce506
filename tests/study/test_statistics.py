import itertools
import math
from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from stgs_lab.study._analysis._statistics import exceeds, holm, spearman


def test_the_direction_of_the_ks_test():
    high, low = range(6, 11), range(1, 6)
    test = exceeds(high, low)
    assert test.p == pytest.approx(1 / 252)
    assert (test.ks_statistic, test.cliffs_delta, test.difference) == (1, 1, 5)
    assert (test.low, test.high) == pytest.approx((5 - 2.306, 5 + 2.306), abs=1e-3)  # t at 8 df
    assert exceeds(low, high).p == 1


def lead_of_b(a, b):
    """How far b's distribution function gets ahead of a's."""
    return max(
        Fraction(sum(y <= t for y in b), len(b)) - Fraction(sum(x <= t for x in a), len(a))
        for t in (*a, *b)
    )


@pytest.mark.parametrize(("m", "n"), [(5, 5), (3, 6), (4, 2), (1, 4)])
def test_ks_against_every_relabelling(m, n):
    values = np.random.default_rng(m).normal(size=m + n) + (np.arange(m + n) < m)
    a, b = values[:m], values[m:]
    leads = [
        lead_of_b(values[list(chosen)], np.delete(values, chosen))
        for chosen in itertools.combinations(range(m + n), m)
    ]
    test = exceeds(a, b)
    assert test.p == pytest.approx(np.mean([lead >= lead_of_b(a, b) for lead in leads]))
    assert test.ks_statistic == pytest.approx(float(lead_of_b(a, b)))


@given(*[st.lists(st.integers(0, 3), min_size=1, max_size=6)] * 2)
def test_cliffs_delta_with_ties(a, b):
    assert exceeds(a, b).cliffs_delta == pytest.approx(np.sign(np.subtract.outer(a, b)).mean())


def test_undefined_values_are_counted_and_left_out():
    assert exceeds([6, 7, math.nan], [1, 2]) == exceeds([6, 7], [1, 2])._replace(undefined=1)
    assert math.isnan(exceeds([math.nan], [1, 2]).p)
    assert math.isnan(exceeds([1, 1], [1, 1]).low)
    assert spearman([1, 2, 3, 4], [1, math.nan, 3, 2])[:3] == (3, 1, pytest.approx(0.5))
    assert math.isnan(spearman([1, 1, 1, 1], [1, 2, 3, 4]).p)
    assert math.isnan(spearman([], []).rho)


def test_spearman_against_the_textbook_formulas():
    test = spearman(range(10), [3, 1, 2, 0, 6, 5, 4, 9, 8, 7])
    assert test.rho == pytest.approx(1 - 6 * 34 / 990)
    t = test.rho * math.sqrt(8 / (1 - test.rho**2))
    assert 3.355 < t < 3.833 and 0.005 < test.p < 0.01  # from a table of t at 8 df


def test_small_samples_get_exact_p_values():
    assert spearman([1, 2, 3], [1, 2, 3]).p == pytest.approx(2 / 6)
    assert spearman(range(5), [1, 0, 2, 3, 4], "greater").p == pytest.approx(5 / 120)
    assert spearman(range(5), [1, 0, 2, 3, 4], "less").p == pytest.approx(119 / 120)
    assert spearman(range(9), range(9), "greater").p == pytest.approx(1 / math.factorial(9))


@pytest.mark.parametrize(("levels", "seeds"), [(2, 5), (3, 4), (3, 5)])
def test_cells_in_perfect_order_get_the_chance_of_that_order(levels, seeds):
    setting, score = np.repeat(range(levels), seeds), range(levels * seeds)
    ways = math.prod(math.comb(seeds * left, seeds) for left in range(1, levels + 1))
    assert spearman(setting, score, "greater").p == pytest.approx(1 / ways)
    assert spearman(score, -setting, "less").p == pytest.approx(1 / ways)
    assert spearman(setting, score).p == pytest.approx(2 / ways)


def test_the_interval_covers_the_true_correlation():
    generator, r, trials = np.random.default_rng(0), 0.6, 600
    truth = 6 / math.pi * math.asin(r / 2)
    samples = generator.multivariate_normal([0, 0], [[1, r], [r, 1]], (trials, 25))
    tests = [spearman(*sample.T) for sample in samples]
    covered = np.mean([test.low <= truth <= test.high for test in tests])
    assert abs(covered - 0.95) < 3 * math.sqrt(0.95 * 0.05 / trials)


@given(st.lists(st.floats(0, 1), min_size=1, max_size=6))
def test_holm_is_closed_bonferroni_testing(p):
    subsets = [s for k in range(len(p)) for s in itertools.combinations(range(len(p)), k + 1)]
    expected = [
        max(min(1, len(s) * min(p[j] for j in s)) for s in subsets if i in s) for i in range(len(p))
    ]
    assert holm(p) == pytest.approx(expected)


def test_holm_with_undefined_members():
    p = [0.02, math.nan, 0.01]
    assert holm(p) == pytest.approx([0.02, math.nan, 0.02], nan_ok=True)
    assert holm(p, 5) == pytest.approx([0.08, math.nan, 0.05], nan_ok=True)
