import collections

import numpy as np
import pytest
from scipy.stats import chisquare

from stgs_lab.games._batches import Batches

ITEMS = np.array([2, 3, 5, 7, 11, 13])


@pytest.mark.parametrize("size", [2, 4, 15])
def test_full_batches_run_across_shuffled_epochs(size):
    batches = Batches(ITEMS, size, 2, seed=0)
    targets = [batches[step].targets for step in range(12)]
    assert {len(batch) for batch in targets} == {size}
    epochs = np.concatenate(targets).reshape(-1, len(ITEMS))
    assert (np.sort(epochs) == ITEMS).all()
    assert len(np.unique(epochs, axis=0)) > len(epochs) / 2


def test_a_batch_depends_only_on_seed_and_step():
    in_order = Batches(ITEMS, 4, 2, seed=0)
    last = [in_order[step] for step in range(6)][-1]
    np.testing.assert_equal(Batches(ITEMS, 4, 2, seed=0)[5], last)
    assert not np.array_equal(Batches(ITEMS, 4, 2, seed=1)[5].candidates, last.candidates)


@pytest.mark.parametrize("distractors", [1, 3, 5])
def test_candidates_are_the_target_and_distinct_others(distractors):
    batch = Batches(ITEMS, 9, distractors, seed=0)[1]
    shown = batch.distinct[batch.candidates]
    assert np.array_equal(shown[:, 0], batch.targets)
    assert all(len(set(row) & set(ITEMS)) == distractors + 1 for row in shown)
    assert dict(zip(batch.distinct, batch.counts, strict=True)) == collections.Counter(shown.flat)


def test_every_set_of_distractors_is_equally_likely():
    batches, seen = Batches(ITEMS, 60, 3, seed=0), collections.Counter()
    for step in range(200):
        batch = batches[step]
        seen.update((row[0], frozenset(row[1:])) for row in batch.distinct[batch.candidates])
    assert len(seen) == 6 * 10
    assert chisquare(list(seen.values())).pvalue > 1e-4
