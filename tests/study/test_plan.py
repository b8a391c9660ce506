import math
from dataclasses import replace

import pandas as pd
import pytest
from scipy import stats

from stgs_lab.games import GameConfig
from stgs_lab.study import Study
from stgs_lab.study._analysis import _plan
from stgs_lab.study._analysis._design import prepared
from tests.study.support import blocks_of, made_up_rows

PLANNED = Study(
    [
        GameConfig.preset(
            "released",
            **dict(zip(("stimuli", "split", "vocab_size", "max_length"), cell, strict=True)),
            batch_size=batch,
            log_every=40_000,
            seed=seed,
        )
        for *cell, batches in (
            ("symbolic", "interpolation", 9, 3, (8, 64, 128, 192, 256)),
            ("visual", "interpolation", 9, 3, (64,)),
            ("visual", "extrapolation", 9, 3, (64,)),
            ("visual", "interpolation", 100, 20, (64,)),
        )
        for batch in batches
        for seed in range(5)
    ]
)


def five_tests(rows, definition="topsim"):
    tests = _plan.planned_tests(_plan.in_planned_cells(prepared(pd.DataFrame(rows))))
    return tests[tests.definition == definition].set_index("number")


def test_the_built_in_has_the_planned_runs():
    assert set(PLANNED.runs) <= set(Study.load("replication").runs)


@pytest.mark.parametrize("definition", ["topsim", "topsim_referentialgym"])
def test_each_test_is_the_planned_one(definition):
    rows = made_up_rows(PLANNED, noise=0.1)
    runs, topsim = pd.DataFrame(rows), f"train_{definition}"
    runs["gap"] = runs.test_accuracy - runs.train_accuracy
    symbolic, complete, hard, large = runs[:25], runs[25:30], runs[30:35], runs[35:]
    expected = [
        stats.spearmanr(symbolic.batch_size, symbolic[topsim], alternative="less"),
        stats.ks_2samp(large[topsim], complete[topsim], alternative="less"),
        stats.ks_2samp(large.test_accuracy, complete.test_accuracy, alternative="less"),
        stats.ks_2samp(hard.gap, complete.gap, alternative="greater"),
        stats.spearmanr(runs[topsim], runs.test_accuracy),
    ]
    tests = five_tests(rows, definition)
    assert list(tests.p) == pytest.approx([test.pvalue for test in expected])
    assert list(tests.n) == [25, 10, 10, 10, 40]
    assert tests.effect[4] == pytest.approx(complete.gap.mean() - hard.gap.mean())
    assert tests.p_holm.min() == pytest.approx(5 * tests.p.min())


def test_outcomes_follow_the_effects():
    rows = made_up_rows(PLANNED)
    assert list(five_tests(rows).outcome[:4]) == ["supported"] * 4
    flipped = [
        row | {k: 1 - row[k] for k in ("train_topsim", "train_accuracy", "test_accuracy")}
        for row in rows
    ]
    assert list(five_tests(flipped).outcome[:4]) == ["contradicted"] * 4
    assert five_tests(flipped, "topsim_referentialgym").outcome[1] == "supported"
    linked = [row | {"test_accuracy": row["train_topsim"] ** 2} for row in rows]
    assert five_tests(linked).outcome[5] == "contradicted"


@pytest.mark.parametrize(("seeds", "outcome"), [(5, "too few runs"), (6, "supported")])
def test_claim_5_needs_a_narrow_interval(seeds, outcome):
    cells = [run for run in PLANNED.runs if run.seed == 0]
    rows = made_up_rows(Study([replace(cell, seed=k) for cell in cells for k in range(seeds)]))
    for index, row in enumerate(rows):  # A V has no rank correlation.
        row |= {"train_topsim": index / 100, "test_accuracy": abs(2 * index + 1 - len(rows)) / 100}
    test = five_tests(rows).loc[5]
    assert (test.effect, test.outcome) == (pytest.approx(0), outcome)


def test_a_part_of_the_plan_is_still_corrected_for_five():
    tests = five_tests(made_up_rows(PLANNED)[25:35])
    assert list(tests.outcome[:3]) == ["too few runs"] * 3
    assert tests.p[4] == pytest.approx(1 / 252)
    assert tests.p_holm[4] >= 4 / 252 - 1e-12


def test_undefined_topsim_leaves_the_tests_of_accuracy_whole():
    rows = made_up_rows(PLANNED)
    rows[-1]["train_topsim"] = math.nan
    tests = five_tests(rows)
    assert (list(tests.n), list(tests.undefined)) == ([25, 9, 10, 10, 39], [0, 1, 0, 0, 1])


def test_further_runs_leave_the_planned_tests_alone(tmp_path):
    first = PLANNED.runs[0]
    changes = [{"seed": 5}, {"batch_size": 16}, {"samples": 1000}, {"speaker_dropout": 0.0}]
    more = Study([*PLANNED.runs, *(replace(first, **change) for change in changes)])
    before, after = (blocks_of(made_up_rows(study), tmp_path) for study in (PLANNED, more))
    pd.testing.assert_frame_equal(after["planned-topsim"].data, before["planned-topsim"].data)
    assert "every-seed-topsim" not in before
    assert list(after["every-seed-topsim"].data.n) == [26, 10, 10, 10, 41]
