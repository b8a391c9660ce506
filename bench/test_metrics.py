"""The metrics beside their peers, on one thread unless a test says otherwise."""

import math
import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from rapidfuzz import process
from rapidfuzz.distance import Levenshtein
from scipy import stats
from scipy.spatial import distance
from threadpoolctl import threadpool_limits

import stgs_lab as sl

ITEMS = 3072


@pytest.fixture(autouse=True)
def _one_thread_for_peers():
    with threadpool_limits(1):
        yield


def language(items, length):
    """Five attributes of ten values, and messages over 100 symbols that partly follow them."""
    rng = np.random.default_rng(0)
    meanings = rng.integers(10, size=(items, 5))
    faithful = meanings[:, np.arange(length) % 5] + 10 * (np.arange(length) % 10)
    noise = rng.integers(100, size=(items, length))
    return meanings, np.where(rng.random((items, length)) < 0.5, faithful, noise)


def as_text(messages):
    """RapidFuzz is fastest on one-byte strings. Making them is not timed."""
    return [bytes(row.tolist()).decode("latin-1") for row in messages]


def rapidfuzz_matrix(text):
    return process.cdist(text, text, scorer=Levenshtein.distance, workers=1)


def scipy_spearman(meaning_distances, text):
    edits = distance.squareform(rapidfuzz_matrix(text), checks=False)
    return stats.spearmanr(meaning_distances, edits).statistic


def features():
    return np.random.default_rng(1).normal(size=(ITEMS, 256))


def numpy_cosine(rows):
    unit = rows / np.linalg.norm(rows, axis=1, keepdims=True)
    return 1 - distance.squareform(unit @ unit.T, checks=False)


def peak_megabytes(statement):
    """A fresh process's peak resident memory: in all, and above its level before `statement`."""
    program = f"""
from bench.test_metrics import *
def read(field): return int(Path("/proc/self/status").read_text().split(field)[1].split()[0]) * 1024
Path("/proc/self/clear_refs").write_text("5")
before = read("VmRSS:")
{statement}
print(read("VmHWM:") / 1e6, (read("VmHWM:") - before) / 1e6)
"""
    if sys.platform != "linux":
        pytest.skip("peak memory is read from /proc")
    root = Path(__file__).parents[1]
    return tuple(
        map(float, subprocess.check_output([sys.executable, "-c", program], cwd=root).split())
    )


def nanoseconds_a_pair(benchmark, items):
    return 1e9 * benchmark.stats.stats.min / math.comb(items, 2)


@pytest.mark.parametrize("length", [20, 4])
def test_topsim(race, figure, benchmark, length):
    meanings, messages = language(ITEMS, length)
    text = as_text(messages)

    def peer():
        return scipy_spearman(distance.pdist(meanings, "hamming"), text)

    assert sl.topsim(meanings, messages) == pytest.approx(peer(), abs=1e-10)
    times = race(lambda: sl.topsim(meanings, messages, threads=1), rapidfuzz_scipy=peer)
    figure("ns a pair", nanoseconds_a_pair(benchmark, ITEMS))
    assert times["rapidfuzz_scipy"] >= 50


def test_topsim_against_a_python_callable(race):
    # EGG's callable wraps a compiled edit distance. One in pure Python is slower still.
    meanings, messages = language(1000, 20)

    def recipe(edit_distance):
        def edit(a, b):
            return edit_distance(a.tolist(), b.tolist()) / ((len(a) + len(b)) / 2)

        x, y = distance.pdist(meanings, "hamming"), distance.pdist(messages, edit)
        return stats.spearmanr(x, y).statistic

    def ours():
        return sl.topsim(meanings, messages, message_distance="levenshtein_mean", threads=1)

    assert ours() == pytest.approx(recipe(Levenshtein.distance), abs=1e-10)
    assert (
        race(ours, rounds=3, egg_recipe=lambda: recipe(Levenshtein.distance))["egg_recipe"] >= 1000
    )


def test_topsim_of_cosine(race, figure, benchmark):
    rows, (_, messages) = features(), language(ITEMS, 20)
    text = as_text(messages)

    def ours():
        return sl.topsim(rows, messages, meaning_distance="cosine", threads=1)

    def peer():
        return scipy_spearman(numpy_cosine(rows), text)

    assert ours() == pytest.approx(peer(), abs=1e-9)
    times = race(ours, rounds=3, numpy_rapidfuzz_scipy=peer)
    figure("ns a pair", nanoseconds_a_pair(benchmark, ITEMS))
    messages = "language(ITEMS, 20)[1]"
    _, our_peak = peak_megabytes(
        f"sl.topsim(features(), {messages}, meaning_distance='cosine', threads=1)"
    )
    _, peer_peak = peak_megabytes(f"scipy_spearman(numpy_cosine(features()), as_text({messages}))")
    assert figure("MB", our_peak) <= figure("peer's MB", peer_peak) / 4
    assert times["numpy_rapidfuzz_scipy"] >= 5


@pytest.mark.parametrize(("length", "target"), [(4, 2), (8, 2), (20, 2), (64, 1), (200, 1)])
def test_pdist(race, figure, benchmark, length, target):
    items = ITEMS if length < 200 else 1024
    _, messages = language(items, length)
    text = as_text(messages)
    expected = distance.squareform(rapidfuzz_matrix(text))
    np.testing.assert_array_equal(sl.pdist(messages), expected)
    times = race(lambda: sl.pdist(messages, threads=1), rapidfuzz=lambda: rapidfuzz_matrix(text))
    figure("ns a pair", nanoseconds_a_pair(benchmark, items))
    assert times["rapidfuzz"] >= target


def test_mantel(race):
    mantel = pytest.importorskip("mantel")
    skbio = pytest.importorskip("skbio.stats.distance")
    meanings, messages = language(500, 20)
    x, y = distance.pdist(meanings, "hamming"), sl.pdist(messages).astype(float)
    matrices = skbio.DistanceMatrix(x), skbio.DistanceMatrix(y)
    times = race(
        lambda: sl.mantel(meanings, messages, seed=0, threads=1),
        rounds=2,
        scikit_bio=lambda: skbio.mantel(*matrices, "spearman", 9999, "greater"),
        mantel=lambda: mantel.test(x, y, perms=9999, method="spearman", tail="upper"),
    )
    assert min(times.values()) >= 3


def test_two_threads(race):
    if len(os.sched_getaffinity(0)) < 2:
        pytest.skip("there is one core")
    meanings, messages = language(4 * ITEMS, 20)
    times = race(
        lambda: sl.topsim(meanings, messages, threads=2),
        rounds=9,
        one_thread=lambda: sl.topsim(meanings, messages, threads=1),
    )
    assert times["one_thread"] >= 1.8
