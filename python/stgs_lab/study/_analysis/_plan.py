"""The five tests of docs/replication/plan.md, on the runs that it names."""

from dataclasses import asdict
from typing import Any

import pandas as pd

from stgs_lab.games import GameConfig
from stgs_lab.study._analysis._design import TOPSIMS
from stgs_lab.study._analysis._statistics import exceeds, holm, spearman
from stgs_lab.study._settings import CELL

# Not read from the built-in study, which may grow while the plan may not.
_FACTORS = ("stimuli", "split", "channel", "batch_size")
CELLS = (
    *(("symbolic", "interpolation", "complete", batch) for batch in (8, 64, 128, 192, 256)),
    ("visual", "interpolation", "complete", 64),
    ("visual", "extrapolation", "complete", 64),
    ("visual", "interpolation", "overcomplete", 64),
)
SEEDS = range(5)
RUNS = len(CELLS) * len(SEEDS)
CLAIMS = (
    "Smaller batches raise topsim",
    "An overcomplete channel raises topsim",
    "An overcomplete channel raises test accuracy",
    "Extrapolation generalises worse than interpolation",
    "Topsim does not predict test accuracy",
)
_LEVEL = 0.05
_NEGLIGIBLE = 0.3


def in_planned_cells(runs: pd.DataFrame) -> pd.DataFrame:
    """With any seed."""
    released = asdict(GameConfig.preset("released")) | {"dsprites": "drawn"}
    keep = pd.MultiIndex.from_frame(runs[list(_FACTORS)]).isin(CELLS)
    for name in set(CELL) - {*_FACTORS, "vocab_size", "max_length"}:
        keep = keep & (runs[name] == released[name]).to_numpy()
    return runs[keep]


def planned_tests(runs: pd.DataFrame) -> pd.DataFrame:
    """A row for each claim under each definition of topsim. `runs` are in the planned cells."""
    return pd.concat([_five_tests(runs, topsim) for topsim in TOPSIMS], ignore_index=True)


def _five_tests(runs: pd.DataFrame, definition: str) -> pd.DataFrame:
    topsim = f"train_{definition}"
    symbolic, visual = runs[runs.stimuli == "symbolic"], runs[runs.stimuli == "visual"]
    overcomplete = visual[visual.channel == "overcomplete"]
    complete = visual[(visual.channel == "complete") & (visual.split == "interpolation")]
    extrapolation = visual[visual.split == "extrapolation"]
    channels = ("overcomplete", "complete")
    tests = pd.DataFrame(
        [
            _falling(symbolic, "batch_size", topsim),
            _higher(overcomplete, complete, topsim, channels),
            _higher(overcomplete, complete, "test_accuracy", channels),
            _higher(complete, extrapolation, "accuracy_gap", ("interpolation", "extrapolation")),
            {"test": "Spearman, two-sided", "measure": topsim, "against": "test_accuracy"}
            | _correlation(spearman(runs[topsim], runs["test_accuracy"])._asdict()),
        ]
    )
    # A test that cannot be run yet still counts, or a part of the study would be judged leniently.
    tests["p_holm"] = holm(tests["p"], len(CLAIMS))
    # Claim 5's test is two-sided, so it is a member of both families.
    opposite = holm([*tests["p_opposite"][:-1], tests["p"].iloc[-1]], len(CLAIMS))
    tests["p_opposite_holm"] = [*opposite[:-1], float("nan")]
    supported, contradicted = (
        list(tests["p_holm"] < _LEVEL),
        list(tests["p_opposite_holm"] < _LEVEL),
    )
    last = tests.iloc[-1]
    supported[-1] = last["low"] >= -_NEGLIGIBLE and last["high"] <= _NEGLIGIBLE
    contradicted[-1] = last["p_holm"] < _LEVEL
    tests["outcome"] = [
        "contradicted" if against else "supported" if favour else "too few runs"
        for favour, against in zip(supported, contradicted, strict=True)
    ]
    tests = tests.assign(definition=definition, number=range(1, len(CLAIMS) + 1), claim=CLAIMS)
    return tests[
        [
            *("definition", "number", "claim", "test", "measure", "against", "a", "b"),
            *("n", "undefined"),
            *("mean_a", "mean_b", "effect_kind", "effect", "low", "high", "cliffs_delta"),
            *("ks_statistic", "p", "p_holm", "p_opposite", "p_opposite_holm", "outcome"),
        ]
    ]


def _falling(runs: pd.DataFrame, x: str, y: str) -> dict[str, Any]:
    return {
        "test": "Spearman, one-sided",
        "measure": y,
        "against": x,
        **_correlation(spearman(runs[x], runs[y], "less")._asdict()),
        "p_opposite": spearman(runs[x], runs[y], "greater").p,
    }


def _correlation(test: dict[str, Any]) -> dict[str, Any]:
    return test | {"effect_kind": "rho", "effect": test["rho"]}


def _higher(
    a: pd.DataFrame, b: pd.DataFrame, measure: str, sides: tuple[str, str]
) -> dict[str, Any]:
    test = exceeds(a[measure], b[measure])
    return test._asdict() | {
        "a": sides[0],
        "b": sides[1],
        "test": "KS, one-sided",
        "measure": measure,
        "n": test.n_a + test.n_b,
        "effect_kind": "difference of means",
        "effect": test.difference,
        "p_opposite": exceeds(b[measure], a[measure]).p,
    }
