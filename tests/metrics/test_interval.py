import math

import numpy as np
import pytest

import stgs_lab as sl
from stgs_lab._core import distance as native
from stgs_lab.metrics._correlation import scores
from stgs_lab.metrics._inputs import read_sides
from stgs_lab.metrics._interval import random_pairs, variances
from tests.metrics import reference
from tests.metrics.reference import PERFECT, M, noisy_language

EFFORT = 1, print
CONTINUOUS = {"meaning_distance": "euclidean", "message_distance": "euclidean"}


def noisy_points(rng, count, noise):
    points = rng.normal(size=(count, 3))
    return points, (1 - noise) * points + noise * rng.normal(size=(count, 3))


@pytest.mark.parametrize(("count", "pairs"), [(40, None), (60, 400), (1000, 400)])
@pytest.mark.parametrize(
    ("draw", "noise", "options"),
    [
        (noisy_language, 1, {}),
        (noisy_language, 0.3, {}),
        (noisy_language, 0.3, {"method": "pearson"}),
        (noisy_points, 0.2, CONTINUOUS),
    ],
)
def test_coverage(rng, count, pairs, draw, noise, options):
    # Pairs that share no item are independent draws from the population of pairs.
    (a, b), (c, d) = draw(rng, 200_000, noise), draw(rng, 200_000, noise)
    if draw is noisy_points:
        x, y = np.linalg.norm(a - c, axis=1), np.linalg.norm(b - d, axis=1)
    else:
        words = np.indices((4, 4, 4)).reshape(3, -1).T.tolist()
        table = np.array([[reference.Levenshtein.distance(u, v) for v in words] for u in words])
        x, y = (a != c).sum(axis=1), table[b @ [16, 4, 1], d @ [16, 4, 1]]
    truth = reference.correlation(x, y, options.get("method", "spearman"))

    trials, confidence = 400, 0.8  # far enough from 1 to show an interval that is too wide
    results = [
        sl.topsim_interval(
            *draw(rng, count, noise),
            pairs=pairs,
            seed=k,
            confidence=confidence,
            threads=1,
            **options,
        )
        for k in range(trials)
    ]
    coverage = np.mean([result.low <= truth <= result.high for result in results])
    margin = 3.5 * math.sqrt(confidence * (1 - confidence) / trials)
    # With no structure the variance sits on its floor, and errors can only widen the interval.
    assert confidence - margin < coverage < confidence + margin * (2 if noise == 1 else 1)
    estimates = [result.estimate for result in results]
    assert np.mean(estimates) == pytest.approx(truth, abs=0.004 + 3.5 * np.std(estimates) / 20)


@pytest.mark.parametrize(("method", "tolerance"), [("pearson", 1e-9), ("spearman", 0.01)])
@pytest.mark.parametrize("continuous", [False, True])
def test_the_jackknife_matches_leaving_each_item_out(
    instruction_set, rng, method, tolerance, continuous
):
    count = 140
    meanings, messages = (noisy_points if continuous else noisy_language)(rng, count, 0.2)
    options = (
        CONTINUOUS
        if continuous
        else {"meaning_distance": "hamming", "message_distance": "levenshtein"}
    )
    left_out = [
        sl.topsim(np.delete(meanings, i, 0), np.delete(messages, i, 0), method=method, **options)
        for i in range(count)
    ]
    sides = read_sides(meanings, messages, **options, eos=None, unique=False)
    both = scores(*(side.distances(EFFORT) for side in sides), method, EFFORT)
    _, sums = native.contributions(*both, method == "spearman", EFFORT)
    jackknife, _ = variances(sl.topsim(meanings, messages, method=method, **options), sums)
    assert jackknife == pytest.approx((count - 1) * np.var(left_out), rel=tolerance)


@pytest.mark.parametrize("metric", reference.SEQUENCE_DISTANCES)
def test_sampled_pairs_have_the_right_distances(rng, metric):
    rows, messages = rng.normal(size=(80, 4)), reference.random_sequences(rng, 80, 0, 70, 30)
    pairs = random_pairs(80, 500, seed=3)
    assert (pairs[:, 0] != pairs[:, 1]).all()
    x = np.abs(rows[pairs[:, 0]] - rows[pairs[:, 1]]).sum(axis=1)
    y = [reference.SEQUENCE_DISTANCES[metric](messages[i], messages[j]) for i, j in pairs]
    for meanings, distance in [
        (rows, "cityblock"),
        (rows, lambda a, b: np.abs(a - b).sum()),
        (sl.pdist(rows, metric="cityblock"), "precomputed"),
    ]:
        result = sl.topsim_interval(
            meanings,
            messages,
            pairs=500,
            seed=3,
            meaning_distance=distance,
            message_distance=metric,
        )
        assert result.estimate == pytest.approx(reference.correlation(x, y), abs=1e-12)
        assert (result.pairs, result.seed) == (500, 3)


@pytest.mark.parametrize("pairs", [None, 20_000, 10**9])
def test_threads_change_nothing(rng, pairs):
    language = noisy_points(rng, 800, 0.5)
    one, three = (
        sl.topsim_interval(*language, pairs=pairs, seed=1, threads=t, **CONTINUOUS) for t in (1, 3)
    )
    assert one == three
    if pairs != 20_000:
        assert one.estimate == pytest.approx(sl.topsim(*language, **CONTINUOUS), abs=1e-12)
        assert (one.pairs, one.seed) == (math.comb(800, 2), None)


def test_a_correlation_that_rests_on_one_item_is_unbounded():
    for meanings, messages in ([0, 0, 0, 0, 1], "aaaab"), ([0, 0, 1], "aab"):
        result = sl.topsim_interval(meanings, list(messages))
        assert (result.low, result.estimate, result.high) == (-1, pytest.approx(1), 1)


def test_edges():
    with pytest.warns(RuntimeWarning, match="between messages is constant"):
        assert math.isnan(sl.topsim_interval(M, ["a"] * 4).low)
    with pytest.raises(ValueError, match="confidence must be below 1"):
        sl.topsim_interval(M, PERFECT, confidence=95)
    with pytest.raises(TypeError, match="pairs must be a whole number"):
        sl.topsim_interval(M, PERFECT, pairs=0.5)
