"""Topographic similarity with a confidence interval."""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from stgs_lab._common.arguments import one_of, positive_number, resolve_seed, whole_number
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
from stgs_lab.metrics._resources import Effort, pair_count, require_memory, working
from stgs_lab.metrics._sides import Floats, Side
from stgs_lab.metrics._topsim import TOO_FEW_DISTINCT
from stgs_lab.metrics._warnings import undefined


@dataclass(frozen=True)
class TopsimInterval:
    """The outcome of `topsim_interval`.

    Attributes:
        estimate: `topsim` over the pairs that were used.
        low, high: The interval's ends.
        confidence: How often such an interval is meant to hold the population's value.
        pairs: How many pairs were used.
        seed: Repeats the sample of pairs. None if all were used.

    >>> topsim_interval([0, 0, 1, 1, 2], ["a", "aa", "b", "bab", "c"]).pairs
    10
    """

    estimate: float
    low: float
    high: float
    confidence: float
    pairs: int
    seed: int | None


def topsim_interval(
    meanings: Items,
    messages: Items,
    *,
    pairs: int | None = None,
    seed: int | None = None,
    confidence: float = 0.95,
    meaning_distance: MeaningDistance = "hamming",
    message_distance: MessageDistance = "levenshtein",
    method: str = "spearman",
    eos: object = None,
    unique: bool = False,
    threads: int | None = None,
) -> TopsimInterval:
    """`topsim` with a confidence interval, for items drawn independently from a population.

    The jackknife leaves out one item at a time, since pairs that share an item are not independent.
    With `pairs`, that many are drawn at random, and the interval also covers that error. The other
    options are those of `topsim`.

    >>> meanings = [(a, b, c) for a in range(5) for b in range(5) for c in range(5)]
    >>> result = topsim_interval(meanings, [(a, 5 + b, 10 + a * c % 5) for a, b, c in meanings])
    >>> result.low < result.estimate < result.high
    True
    """
    one_of("method", method, METHODS)
    if positive_number("confidence", confidence) >= 1:
        raise ValueError(f"confidence must be below 1, as in 0.95, not {confidence}.")
    if pairs is not None:
        pairs = whole_number("pairs", pairs, least=LEAST_ITEMS)
    seed = resolve_seed(seed)
    with working("Leaving out each item", threads) as effort:
        x, y = read_sides(meanings, messages, meaning_distance, message_distance, eos, unique)
        if len(x) < LEAST_ITEMS:
            nan = undefined("topsim", TOO_FEW_DISTINCT)
            return TopsimInterval(nan, nan, nan, confidence, pair_count(len(x)), None)
        if pairs is None or pairs >= pair_count(len(x)):
            pairs, seed = pair_count(len(x)), None
            both = scores(x.distances(effort), y.distances(effort), method, effort)
            moments, sums = native.contributions(*both, method == "spearman", effort)
        else:
            moments, sums = _sample(x, y, pairs, seed, method == "spearman", effort)
    estimate = Moments(*moments).correlation("topsim")
    if math.isnan(estimate):
        return TopsimInterval(estimate, estimate, estimate, confidence, pairs, seed)
    # A pair goes with each of its two items, so the jackknife counts the pairs' own noise twice.
    jackknife, of_pairs = variances(estimate, sums)
    variance = max(jackknife - of_pairs, of_pairs)
    low, high = _ends(estimate, variance, min(len(x), pairs) - 1, confidence)
    return TopsimInterval(estimate, low, high, confidence, pairs, seed)


def random_pairs(size: int, count: int, seed: int) -> NDArray[np.int32]:
    pairs = np.random.default_rng(seed).integers([size, size - 1], size=(count, 2), dtype=np.int32)
    pairs[:, 1] += pairs[:, 1] >= pairs[:, 0]
    return pairs


def _sample(
    x: Side, y: Side, count: int, seed: int, ranked: bool, effort: Effort
) -> tuple[tuple[float, float, float, float, float, float], Floats]:
    require_memory(count, 40, "Pass a smaller pairs=.")
    pairs = random_pairs(len(x), count, seed)
    xs, ys = x.between(pairs, effort), y.between(pairs, effort)
    if ranked:
        native.rank_in_place(xs, effort)
        native.rank_in_place(ys, effort)
    return native.sampled_contributions(pairs, xs, ys, len(x), ranked, effort)


def variances(estimate: float, sums: Floats) -> tuple[float, float]:
    """The jackknife's, infinite if all rests on one item; and what independent pairs would give."""
    pairs, x, y, xx, yy, xy, reranking, squared_influence = sums.T
    total = pairs.sum() / 2
    of_pairs = float(squared_influence.sum() / (2 * total**2))
    left = total - pairs
    if left.min() < 3:
        return math.inf, of_pairs
    spread_x, spread_y = total - xx - x * x / left, total - yy - y * y / left
    if min(spread_x.min(), spread_y.min()) < 1e-9 * total:
        return math.inf, of_pairs
    without = (total * estimate - xy - x * y / left) / np.sqrt(spread_x * spread_y)
    without -= (reranking - pairs * reranking.sum() / (2 * total)) / left
    return float((len(without) - 1) * without.var()), of_pairs


def _ends(estimate: float, variance: float, freedom: int, confidence: float) -> tuple[float, float]:
    from scipy.special import stdtrit  # SciPy is slow to import.

    if variance == math.inf:
        return -1.0, 1.0
    if abs(estimate) > 1 - 1e-12:
        return estimate, estimate
    # On Fisher's scale, where a correlation's error is nearly symmetric.
    reach = float(stdtrit(freedom, (1 + confidence) / 2)) * math.sqrt(variance) / (1 - estimate**2)
    centre = math.atanh(estimate)
    return min(math.tanh(centre - reach), estimate), max(math.tanh(centre + reach), estimate)
