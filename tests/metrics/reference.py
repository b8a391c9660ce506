"""Plain definitions to test against, sharing no code with the library."""

from collections import Counter
from fractions import Fraction
from itertools import combinations, zip_longest
from math import log2

import numpy as np
from rapidfuzz.distance import Levenshtein
from scipy import stats

M = [[0, 0], [0, 1], [1, 0], [1, 1]]
PERFECT = ["ax", "ay", "bx", "by"]


def table_edit_distance(a, b):
    row = list(range(len(b) + 1))
    for i, x in enumerate(a, 1):
        diagonal, row[0] = row[0], i
        for j, y in enumerate(b, 1):
            diagonal, row[j] = row[j], min(row[j] + 1, row[j - 1] + 1, diagonal + (x != y))
    return row[-1]


def _share(above, below):
    return float(Fraction(above, below or 1))


SEQUENCE_DISTANCES = {
    "levenshtein": Levenshtein.distance,
    "levenshtein_max": lambda a, b: _share(Levenshtein.distance(a, b), max(len(a), len(b))),
    "levenshtein_mean": lambda a, b: _share(2 * Levenshtein.distance(a, b), len(a) + len(b)),
    "hamming": lambda a, b: sum(x != y for x, y in zip_longest(a, b)),
    "jaccard": lambda a, b: _share(len(set(a) ^ set(b)), len(set(a) | set(b))),
}


def condensed(items, distance):
    function = SEQUENCE_DISTANCES.get(distance, distance)
    return np.array([function(a, b) for a, b in combinations(items, 2)], float)


def ranks(values):
    """Average ranks, with neighbours within 1e-12 tied."""
    order = np.argsort(values)
    ordered = np.asarray(values)[order]
    apart = np.diff(ordered) > 1e-12 * np.maximum(np.abs(ordered[1:]), np.abs(ordered[:-1]))
    levels = np.empty(len(ordered))
    levels[order] = np.cumsum(np.append(0, apart))
    return stats.rankdata(levels)


def correlation(x, y, method="spearman"):
    return np.corrcoef(*((ranks(x), ranks(y)) if method == "spearman" else (x, y)))[0, 1]


def entropy(values):
    return -sum(n / len(values) * log2(n / len(values)) for n in Counter(values).values())


def disentanglement(meanings, features):
    gaps = []
    for feature in features:
        if len(set(feature)) > 1:
            *_, second, first = sorted(
                entropy(feature)
                + entropy(column)
                - entropy(list(zip(feature, column, strict=True)))
                for column in zip(*meanings, strict=True)
            )
            gaps.append((first - second) / entropy(feature))
    return sum(gaps) / len(gaps)


def random_sequences(rng, count, shortest, longest, alphabet):
    lengths = rng.integers(shortest, longest + 1, count)
    return [rng.integers(alphabet, size=length).tolist() for length in lengths]


def noisy_language(rng, count, noise=0.3, attributes=3, values=4):
    """A symbol for each attribute, replaced at random with chance `noise`."""
    meanings = rng.integers(values, size=(count, attributes))
    replaced = rng.random(meanings.shape) < noise
    return meanings, np.where(replaced, rng.integers(values, size=meanings.shape), meanings)
