"""The same awkward arguments, given to the public functions that need no torch."""

import warnings
from functools import partial

import numpy as np
import pytest

import stgs_lab as sl
from stgs_lab.grammar import Prior, compare, log_evidence
from tests.native.spoiling import each_change, layouts, senseless, spare_memory

MEANINGS, MESSAGES = np.random.default_rng(0).integers(1, 4, size=(2, 20, 3))
VECTORS = MEANINGS / 7


def mantel(meanings, messages, permutations, seed, threads):
    return sl.mantel(meanings, messages, permutations=permutations, seed=seed, threads=threads)


def interval(meanings, messages, pairs, eos):
    return sl.topsim_interval(meanings, messages, pairs=pairs, eos=eos, seed=0)


def evidence(sentences, seed, threads):
    return log_evidence(sentences, "regular", seed=seed, threads=threads, effort=1).replicates


CALLS = {
    "topsim": (sl.topsim, MEANINGS, MESSAGES),
    "cosine": (partial(sl.topsim, meaning_distance="cosine"), VECTORS, MESSAGES),
    "euclidean": (partial(sl.topsim, meaning_distance="euclidean"), VECTORS, MESSAGES),
    "given": (partial(sl.topsim, meaning_distance="precomputed"), np.arange(190.0), MESSAGES),
    "mantel": (mantel, MEANINGS, MESSAGES, 9, 0, 2),
    "interval": (interval, MEANINGS, MESSAGES, 150, 0),
    "posdis": (sl.posdis, MEANINGS, MESSAGES),
    "bosdis": (sl.bosdis, MEANINGS, MESSAGES),
    "pdist": (sl.pdist, MESSAGES),
    "cdist": (sl.cdist, MEANINGS, MESSAGES),
    "evidence": (evidence, MESSAGES[:2, :2], 0, 2),
}


@pytest.mark.parametrize("name", CALLS)
def test_the_layout_of_an_array_changes_nothing(name):
    function, *arguments = CALLS[name]
    expected = function(*arguments)
    for where, changed in each_change(arguments, layouts):
        np.testing.assert_equal(function(*changed), expected, err_msg=where)


@pytest.mark.parametrize("name", CALLS)
def test_senseless_arguments_give_a_result_or_an_exception(name):
    function, *arguments = CALLS[name]
    function(*arguments)  # Any import happens while there is memory for it.
    refused = []
    with spare_memory(100), warnings.catch_warnings():
        warnings.simplefilter("ignore")
        for where, changed in each_change(arguments, senseless):
            try:
                function(*changed)
            except (TypeError, ValueError, MemoryError):
                refused.append(where)
    assert "[0] as None" in refused


@pytest.mark.parametrize(
    "prior",
    [
        Prior(1e-6, 1e-6, 1e-6, 1e-6),
        Prior(1e6, 1e6, 50, 1e6),
        Prior(1e-6, 1e6, 50, 1e-6),
        Prior(1e6, 1e-6, 1e-6, 1e6),
    ],
)
def test_the_most_extreme_priors_give_a_finite_result(prior):
    sentences = ["a" * 25 + "b" * 25, "abc" * 15, "c", "ab", "ab"]
    assert np.isfinite(compare(sentences, prior=prior, seed=0, effort=1).log10_bayes_factor)
