import csv
import math
from itertools import groupby, product

import numpy as np
import pytest
from scipy import stats
from scipy.spatial.distance import pdist, squareform

import stgs_lab as sl
from tests.metrics import reference
from tests.metrics.reference import PERFECT, SEQUENCE_DISTANCES, M, random_sequences

methods = pytest.mark.parametrize("method", ["spearman", "pearson"])


def exactly(value):
    return pytest.approx(value, abs=1e-12)


def ragged_language(rng, count):
    meanings, stems = reference.noisy_language(rng, count)
    endings = random_sequences(rng, count, 0, 4, 6)
    return meanings + 1, [a + b for a, b in zip(stems.tolist(), endings, strict=True)]


@methods
@pytest.mark.parametrize("message_distance", SEQUENCE_DISTANCES)
def test_every_pair_of_distances(rng, method, message_distance):
    meanings, messages = ragged_language(rng, 60)
    y = reference.condensed(messages, message_distance)
    for name, rows in [
        *product(["hamming", "euclidean", "cityblock", "cosine"], [meanings, meanings / 7]),
        ("jaccard", meanings > 2),
        ("levenshtein", meanings),
    ]:
        x = reference.condensed(rows.tolist(), name) if name == "levenshtein" else pdist(rows, name)
        x[x < 1e-15] = 0  # SciPy's cosine of parallel vectors
        found = sl.topsim(
            rows, messages, meaning_distance=name, message_distance=message_distance, method=method
        )
        assert found == exactly(reference.correlation(x, y, method)), name


@methods
@pytest.mark.parametrize("meaning_distance", ["hamming", "euclidean", "cosine"])
@pytest.mark.parametrize("repeats", [False, True])
def test_inputs_of_several_strips(instruction_set, rng, method, meaning_distance, repeats):
    meanings, messages = ragged_language(rng, 800)
    if repeats:
        chosen = rng.integers(200, size=800)
        meanings, messages = meanings[chosen], [messages[i] for i in chosen]
    x = pdist(meanings, meaning_distance)
    x[x < 1e-15] = 0
    y = sl.pdist(messages, metric="levenshtein_max")
    options = {"meaning_distance": meaning_distance, "message_distance": "levenshtein_max"}
    found = {sl.topsim(meanings, messages, method=method, threads=t, **options) for t in (1, 3)}
    assert list(found) == [exactly(reference.correlation(x, y, method))]


@pytest.mark.parametrize("metric", SEQUENCE_DISTANCES)
@pytest.mark.parametrize("lengths", [(1,), (4,), (7,), (20,), (255,), (256,), (0, 3, 30)])
def test_strips_of_one_length(instruction_set, rng, metric, lengths):
    # These are counted while still bit-sliced, also against rows of another length.
    each = 140 if len(lengths) == 1 else 520
    meanings = rng.integers(3, size=(each * len(lengths), 6))
    messages = [2 * np.arange(n) + rng.integers(2, size=n) for n in lengths for _ in range(each)]
    messages[::7] = [message[::-1] for message in messages[::7]]
    x, y = pdist(meanings, "hamming"), sl.pdist(messages, metric=metric)
    found = sl.topsim(meanings, messages, message_distance=metric, method="pearson")
    assert found == exactly(reference.correlation(x, y, "pearson"))


@methods
def test_too_many_levels_for_a_histogram(rng, method):
    meanings, messages = random_sequences(rng, 30, 1, 50, 3), random_sequences(rng, 30, 1, 40, 3)
    for other in (messages, [message * 9 for message in messages]):
        x = reference.condensed(meanings, "levenshtein_max")
        y = reference.condensed(other, "levenshtein_mean")
        distances = {"meaning_distance": "levenshtein_max", "message_distance": "levenshtein_mean"}
        found = sl.topsim(meanings, other, method=method, **distances)
        assert found == exactly(reference.correlation(x, y, method))


@methods
def test_callable_and_precomputed_distances(rng, method):
    meanings, messages = ragged_language(rng, 25)
    x, y = pdist(meanings, "chebyshev"), reference.condensed(messages, "levenshtein")
    expected = exactly(reference.correlation(x, y, method))
    xs = [(meanings, lambda a, b: np.abs(a - b).max()), (x, "precomputed")]
    xs += [(squareform(x).tolist(), "precomputed"), (x * 1e300, "precomputed")]
    ys = [(messages, reference.table_edit_distance), (y.tolist(), "precomputed")]
    ys += [(squareform(y).astype(np.uint8), "precomputed")]
    for (a, one), (b, other) in product(xs, ys):
        assert (
            sl.topsim(a, b, meaning_distance=one, message_distance=other, method=method) == expected
        )


def test_pearson_keeps_its_digits_far_from_zero(rng):
    x, y = rng.integers(9, size=(2, 4950))
    given = {"meaning_distance": "precomputed", "message_distance": "precomputed"}
    found = sl.topsim(x + 2.0**30, y, method="pearson", **given)
    assert found == pytest.approx(stats.pearsonr(x, y).statistic, abs=1e-8)


def test_unique_keeps_the_first_item_with_each_message(rng):
    meanings, messages = reference.noisy_language(rng, 90)
    first = np.sort(np.unique(messages, axis=0, return_index=True)[1])
    expected = sl.topsim(meanings[first], messages[first], message_distance="hamming")
    assert expected != sl.topsim(meanings, messages, message_distance="hamming")
    for x, meaning_distance in [(meanings, "hamming"), (pdist(meanings, "hamming"), "precomputed")]:
        for y, message_distance in [
            (messages, "hamming"),
            (messages, SEQUENCE_DISTANCES["hamming"]),
            (pdist(messages, "hamming"), "precomputed"),
        ]:
            options = {"meaning_distance": meaning_distance, "message_distance": message_distance}
            assert sl.topsim(x, y, unique=True, **options) == exactly(expected)


def test_a_mix_of_parts(instruction_set, rng):
    rows = [(rng.choice(["a", "b", "c"]), *rng.uniform(-400, 400, 3)) for _ in range(40)]
    span = np.ptp([row[1] for row in rows])

    def mixed(a, b):
        turn = abs(a[3] - b[3]) % 360
        linear = abs(a[1] - b[1]) / span + abs(a[2] - b[2]) / 50
        return (a[0] != b[0]) + linear + min(turn, 360 - turn) / 180

    messages = random_sequences(rng, 40, 1, 5, 3)
    parts = ["nominal", "linear", "linear:50", "circular:360"]
    x, y = reference.condensed(rows, mixed), reference.condensed(messages, "levenshtein")
    expected = exactly(reference.correlation(x, y, "pearson"))
    assert sl.topsim(rows, messages, meaning_distance=parts, method="pearson") == expected
    records = [dict(zip("wxyz", row, strict=True)) for row in rows]
    by_name = dict(zip("zyxw", parts[::-1], strict=True))
    assert sl.topsim(records, messages, meaning_distance=by_name, method="pearson") == expected


def test_published_structure_scores(public_data):
    with (public_data / "learned-languages" / "input_languages.csv").open() as file:
        by_language = groupby(csv.DictReader(file), lambda row: row["InputCondition"])
        languages = [list(rows) for _, rows in by_language]
    assert len(languages) == 10
    for rows in languages:
        found = sl.topsim(
            [(row["Shape"], float(row["Angle"])) for row in rows],
            [row["Word"] for row in rows],
            meaning_distance=["nominal", "circular:360"],
            message_distance="levenshtein_max",
            method="pearson",
        )
        assert found == pytest.approx(float(rows[0]["StructureScore"]), abs=1e-8)


def test_the_chosen_distance_is_the_one_used():
    found = sl.topsim([0, 1, 2, 5], ["111", "112", "122", "333"], meaning_distance="euclidean")
    assert found == pytest.approx(0.93934, abs=5e-6)


def test_eos_cuts_only_on_request():
    messages = [[1, 3, 0, 5, 5], [1, 4, 0, 6, 6], [2, 3, 0, 6, 6], [2, 4, 0, 5, 5]]
    assert sl.topsim(M, messages, eos=0) == 1
    assert sl.topsim(M, messages, eos=0, message_distance=reference.table_edit_distance) == 1
    assert sl.topsim(M, messages) == -1


def test_single_symbols_and_an_empty_message():
    expected = stats.spearmanr([1, 1, 2, 2, 1, 1], [0, 1, 1, 1, 1, 0]).statistic
    for messages in (
        ["a", "a", "b", "b"],
        ["", "", "b", "b"],
        [7, 7, 9, 9],
        np.array([7, 7, 9, 9]),
    ):
        assert sl.topsim(M, messages) == exactly(expected)


def test_rounding_does_not_break_ties():
    tenths, messages = np.arange(12) / 10, ["a" * (i * i % 7) for i in range(12)]
    assert len(set(pdist(tenths[:, None]))) > 11
    expected = stats.spearmanr(pdist(np.arange(12)[:, None]), sl.pdist(messages)).statistic
    assert sl.topsim(tenths, messages, meaning_distance="euclidean") == exactly(expected)


def test_parallel_vectors_tie_at_zero():
    directions = np.array([[1, 2, 3], [3, 1, 7], [2, 2, 1]])[np.arange(30) % 3]
    messages = ["a" * (i % 4) for i in range(30)]
    expected = sl.topsim(directions, messages, meaning_distance="cosine")
    scaled = directions * np.linspace(0.1, 9, 30)[:, None]
    assert sl.topsim(scaled, messages, meaning_distance="cosine") == exactly(expected)


@methods
@pytest.mark.parametrize("meaning_distance", ["hamming", "cosine"])
def test_a_constant_side_gives_nan_and_is_named(method, meaning_distance):
    options = {"method": method, "meaning_distance": meaning_distance}
    with pytest.warns(RuntimeWarning, match="between messages is constant") as caught:
        assert math.isnan(sl.topsim(np.add(M, 1), ["tuge"] * 4, **options))
    assert caught[0].filename == __file__
    with pytest.warns(RuntimeWarning, match="between meanings is constant"):
        assert math.isnan(sl.topsim(np.eye(4) / 3, PERFECT, **options))
    with pytest.warns(RuntimeWarning, match="messages are constant"):
        assert math.isnan(sl.topsim(np.add(M, 1), ["tuge"] * 4, unique=True, **options))
    with pytest.warns(RuntimeWarning, match="meanings and messages is constant"):
        assert math.isnan(sl.topsim(np.ones((600, 2)), [""] * 600, **options))


def test_more_than_two_to_the_31_pairs():
    # Meanings fill a grid, and messages repeat its first coordinate, so no item has a copy.
    a, b = 250, 280
    meanings = np.indices((a, b)).reshape(2, -1).T
    same_a, same_b = a * math.comb(b, 2), b * math.comb(a, 2)
    neither = math.comb(a * b, 2) - same_a - same_b
    assert neither > 2**31
    # Both distances take two values, so either correlation is the phi coefficient.
    phi = math.sqrt(same_a * neither / ((same_a + same_b) * (same_b + neither)))
    assert sl.topsim(meanings, meanings[:, :1]) == exactly(phi)


def test_counts_of_copies_pass_32_bits():
    copies = 70_000
    counts = [4 * math.comb(copies, 2), 2 * copies**2, 2 * copies**2, 2 * copies**2]
    (xx, xy), (_, yy) = np.cov([0, 1, 1, 2], [0, 0, 1, 1], aweights=counts)
    meanings = np.repeat(M, copies, axis=0)
    found = sl.topsim(meanings, meanings[:, :1], method="pearson")
    assert found == exactly(xy / math.sqrt(xx * yy))
