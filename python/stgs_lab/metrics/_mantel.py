"""The Mantel test of topographic similarity."""

import math
from dataclasses import dataclass

import numpy as np

from stgs_lab._common.arguments import one_of, resolve_seed, whole_number
from stgs_lab._core import distance as native
from stgs_lab.metrics._correlation import Moments, scores
from stgs_lab.metrics._inputs import (
    LEAST_ITEMS,
    METHODS,
    Items,
    MeaningDistance,
    MessageDistance,
    read_sides,
)
from stgs_lab.metrics._resources import pair_count, require_memory, working
from stgs_lab.metrics._topsim import TOO_FEW_DISTINCT
from stgs_lab.metrics._warnings import undefined

MOST_PERMUTATIONS = 10**8
_SAME_CORRELATION = 1e-11  # far above the rounding of a sum, far below any sampling error
_NAME = "The Mantel test"


@dataclass(frozen=True)
class MantelResult:
    """The outcome of `mantel`.

    Attributes:
        statistic: The observed correlation, which is `topsim`.
        pvalue: The one-sided chance of one at least as high, were messages assigned at random.
        zscore: Its distance above the permuted correlations' mean, in their standard deviations.
        permutations: How many were tried.
        exact: Whether those were all that there are.
        seed: Repeats the test.

    >>> mantel([[0, 0], [0, 1], [1, 0], [1, 1]], ["ax", "ay", "bx", "by"]).permutations
    24
    """

    statistic: float
    pvalue: float
    zscore: float
    permutations: int
    exact: bool
    seed: int


def mantel(
    meanings: Items,
    messages: Items,
    *,
    permutations: int = 9999,
    seed: int | None = None,
    meaning_distance: MeaningDistance = "hamming",
    message_distance: MessageDistance = "levenshtein",
    method: str = "spearman",
    eos: object = None,
    unique: bool = False,
    threads: int | None = None,
) -> MantelResult:
    """Test whether `topsim` is higher than chance, by reassigning messages to meanings.

    p is (1 + permutations at least as correlated) / (1 + permutations). Where n items have no more
    than `permutations` orders, each is tried once and p is the exact share. The other options are
    those of `topsim`. Memory is 32 bytes a pair.

    >>> result = mantel([[0, 0], [0, 1], [1, 0], [1, 1]], ["ax", "ay", "bx", "by"])
    >>> result.exact, result.pvalue == 8 / 24
    (True, True)
    """
    one_of("method", method, METHODS)
    count = whole_number("permutations", permutations, least=1, most=MOST_PERMUTATIONS)
    seed = resolve_seed(seed)
    with working("Permuting", threads) as effort:
        sides = read_sides(meanings, messages, meaning_distance, message_distance, eos, unique)
        size = len(sides[0])
        if size < LEAST_ITEMS:
            nan = undefined(_NAME, TOO_FEW_DISTINCT)
            return MantelResult(nan, nan, nan, 0, False, seed)
        require_memory(pair_count(size), 32)
        x, y = (
            side.values(None, effort)
            for side in scores(
                sides[0].distances(effort), sides[1].distances(effort), method, effort
            )
        )
        moments = Moments(
            *native.moments(native.of_condensed(x, size), native.of_condensed(y, size), effort)
        )
        statistic = moments.correlation(_NAME)
        if math.isnan(statistic):
            return MantelResult(statistic, statistic, statistic, 0, False, seed)
        for values, mean, squares in (
            (x, moments.mean_x, moments.xx),
            (y, moments.mean_y, moments.yy),
        ):
            values -= mean
            values /= math.sqrt(squares)

        exact = size < 20 and math.factorial(size) <= count
        count = math.factorial(size) if exact else count
        observed, permuted = native.permuted_correlations(
            x, y, size, count, None if exact else seed, effort
        )
    as_high = int(np.count_nonzero(permuted >= observed - _SAME_CORRELATION))
    pvalue = as_high / count if exact else (1 + as_high) / (1 + count)
    spread = float(permuted.std())
    if spread > _SAME_CORRELATION:
        zscore = (observed - float(permuted.mean())) / spread
    else:
        zscore = undefined("Mantel's z", "every permutation tried has the same correlation")
    return MantelResult(statistic, pvalue, zscore, count, exact, seed)
