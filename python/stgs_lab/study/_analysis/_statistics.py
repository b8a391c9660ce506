"""The paper's tests through SciPy, with effect sizes and intervals. Undefined results are NaN."""

import math
import warnings
from typing import Literal, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy import stats

Numbers = NDArray[np.float64]
Alternative = Literal["two-sided", "less", "greater"]

CONFIDENCE = 0.95
_MOST_PERMUTED = 7  # Up to here SciPy's t approximation is poor, and every order is quick to try.


class Difference(NamedTuple):
    n_a: int
    n_b: int
    undefined: int  # Runs that have no value to rank.
    mean_a: float = math.nan
    mean_b: float = math.nan
    median_a: float = math.nan
    median_b: float = math.nan
    difference: float = math.nan  # Of the means, with Welch's interval.
    low: float = math.nan
    high: float = math.nan
    cliffs_delta: float = math.nan
    ks_statistic: float = math.nan
    p: float = math.nan


class Correlation(NamedTuple):
    n: int
    undefined: int
    rho: float = math.nan
    low: float = math.nan
    high: float = math.nan
    p: float = math.nan


def exceeds(a: ArrayLike, b: ArrayLike) -> Difference:
    """The one-sided Kolmogorov-Smirnov test that the values of `a` tend to exceed those of `b`."""
    given = [np.asarray(sample, np.float64) for sample in (a, b)]
    x, y = (sample[np.isfinite(sample)] for sample in given)
    counts = len(x), len(y), sum(map(len, given)) - len(x) - len(y)
    if not len(x) or not len(y):
        return Difference(*counts)
    low = high = math.nan
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", RuntimeWarning)  # of constant or very large samples
        # SciPy's alternative is about the distribution functions, and larger values lower one.
        test = stats.ks_2samp(x, y, alternative="less")
        if min(len(x), len(y)) > 1 and (np.ptp(x) or np.ptp(y)):
            low, high = stats.ttest_ind(x, y, equal_var=False).confidence_interval(CONFIDENCE)
    ordered = np.sort(y)
    wins, not_losses = (np.searchsorted(ordered, x, side).sum() for side in ("left", "right"))
    values = (
        *(x.mean(), y.mean(), np.median(x), np.median(y), x.mean() - y.mean(), low, high),
        *((wins + not_losses) / (len(x) * len(y)) - 1, abs(test.statistic), test.pvalue),
    )
    return Difference(*counts, *map(float, values))


def spearman(a: ArrayLike, b: ArrayLike, alternative: Alternative = "two-sided") -> Correlation:
    """The interval is two-sided whatever the alternative."""
    pairs = np.array([a, b], np.float64)
    x, y = pairs[:, np.isfinite(pairs).all(0)]
    n, undefined = len(x), pairs.shape[1] - len(x)
    if n < 3 or not np.ptp(x) or not np.ptp(y):
        return Correlation(n, undefined)
    test = stats.spearmanr(x, y, alternative=alternative)
    rho, p = float(test.statistic), float(test.pvalue)
    if n <= _MOST_PERMUTED:
        p = _exact_p(stats.rankdata(x), stats.rankdata(y), alternative)
    else:  # Near a perfect order, the approximation goes below what any data could give.
        tails = 2 if alternative == "two-sided" else 1
        p = max(p, tails * _least_p(x), tails * _least_p(y))
    if n == 3 or math.isclose(abs(rho), 1):
        return Correlation(n, undefined, rho, p=p)
    # Fisher's z, with Bonett and Wright's standard error for ranks.
    reach = stats.norm.ppf((1 + CONFIDENCE) / 2) * math.sqrt((1 + rho**2 / 2) / (n - 3))
    low, high = (math.tanh(math.atanh(rho) + side * reach) for side in (-1, 1))
    return Correlation(n, undefined, rho, low, high, p)


def _least_p(values: Numbers) -> float:
    """The share of all orders that only swap tied values, and so leave rho as it is."""
    _, ties = np.unique(values, return_counts=True)
    return math.exp(sum(map(math.lgamma, ties + 1)) - math.lgamma(len(values) + 1))


def _exact_p(x_ranks: Numbers, y_ranks: Numbers, alternative: Alternative) -> float:
    def statistic(ranks: Numbers, axis: int) -> Numbers:
        return np.asarray((ranks * y_ranks).sum(axis))

    test = stats.permutation_test(
        (x_ranks,), statistic, permutation_type="pairings", vectorized=True, alternative=alternative
    )
    return float(test.pvalue)


def holm(pvalues: ArrayLike, tests: int | None = None) -> Numbers:
    """Holm's corrected p-values. The family is the defined ones, or else has `tests` members."""
    p = np.asarray(pvalues, np.float64)
    order = np.argsort(p)[: np.isfinite(p).sum()]
    factors = (len(order) if tests is None else tests) - np.arange(len(order))
    corrected = np.full(len(p), np.nan)
    corrected[order] = np.minimum(1, np.maximum.accumulate(factors * p[order]))
    return corrected
