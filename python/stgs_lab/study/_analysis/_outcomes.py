"""Tests a set of planned claims, and gives each its outcome."""

import math
from collections.abc import Iterable
from dataclasses import asdict
from typing import Any

import pandas as pd

from stgs_lab.games import GameConfig
from stgs_lab.study._analysis._plan import Cell, Claim, ClaimSet, Higher, Trend
from stgs_lab.study._analysis._statistics import Alternative, exceeds, holm, spearman
from stgs_lab.study._settings import CELL

_LEVEL = 0.05
_OPPOSITE: dict[Alternative, Alternative] = {"less": "greater", "greater": "less"}
_COLUMNS = (
    *("definition", "number", "claim", "test", "measure", "against", "a", "b", "n", "undefined"),
    *("mean_a", "mean_b", "effect_kind", "effect", "low", "high", "cliffs_delta"),
    *("ks_statistic", "p", "p_holm", "p_opposite", "p_opposite_holm", "outcome"),
)


def in_cells(runs: pd.DataFrame, cells: Iterable[Cell]) -> pd.DataFrame:
    """With any seed."""
    released = asdict(GameConfig.preset("released")) | {"dsprites": "drawn"}
    keep = pd.MultiIndex.from_frame(runs[list(Cell._fields)]).isin(list(cells))
    for name in set(CELL) - set(Cell._fields):
        keep = keep & (runs[name] == released[name]).to_numpy()
    return runs[keep]


def outcomes(planned: ClaimSet, runs: pd.DataFrame, definition: str) -> pd.DataFrame:
    """A row for each claim, under one definition of topsim."""
    claims = planned.claims
    rows = [_tested(claim, runs, definition) for claim in claims]
    tests = pd.DataFrame(rows).reindex(columns=list(_COLUMNS))
    # A test that cannot be run yet still counts, or a part of the study would be judged leniently.
    tests["p_holm"] = holm(tests["p"], len(claims))
    # A two-sided test has no opposite, and is itself a member of both families.
    one_sided = tests["p_opposite"].notna()
    tests["p_opposite_holm"] = holm(tests["p_opposite"].fillna(tests["p"]), len(claims))
    tests["p_opposite_holm"] = tests["p_opposite_holm"].where(one_sided)
    tests["outcome"] = [
        _outcome(claim, test, runs)
        for claim, test in zip(claims, tests.to_dict("records"), strict=True)
    ]
    return tests


def _outcome(claim: Claim, test: dict[Any, Any], runs: pd.DataFrame) -> str:
    if math.isnan(test["p"]) and any(in_cells(runs, [cell]).empty for cell in claim.test.cells):
        return "not run"
    found, opposite = test["p_holm"] < _LEVEL, test["p_opposite_holm"] < _LEVEL
    if claim.negligible is None:
        favour, against = found, opposite
    else:
        favour = test["low"] >= -claim.negligible and test["high"] <= claim.negligible
        against = found or opposite
    return "contradicted" if against else "supported" if favour else "too few runs"


def _tested(claim: Claim, runs: pd.DataFrame, definition: str) -> dict[str, Any]:
    test = claim.test._replace(measure=claim.test.measure.format(definition=definition))
    return {
        "definition": definition,
        "number": claim.number,
        "claim": claim.text,
        "measure": test.measure,
        **(_trend(test, runs) if isinstance(test, Trend) else _higher(test, runs)),
    }


def _trend(trend: Trend, runs: pd.DataFrame) -> dict[str, Any]:
    chosen = in_cells(runs, trend.cells)
    pair = chosen[trend.against], chosen[trend.measure]
    test, opposite = spearman(*pair, trend.alternative), _OPPOSITE.get(trend.alternative)
    return test._asdict() | {
        "test": "Spearman, one-sided" if opposite else "Spearman, two-sided",
        "against": trend.against,
        "effect_kind": "rho",
        "effect": test.rho,
        "p_opposite": spearman(*pair, opposite).p if opposite else math.nan,
    }


def _higher(higher: Higher, runs: pd.DataFrame) -> dict[str, Any]:
    a, b = (in_cells(runs, [cell])[higher.measure] for cell in higher.cells)
    test = exceeds(a, b)
    return test._asdict() | {
        **dict(zip("ab", higher.sides, strict=True)),
        "test": "KS, one-sided",
        "n": test.n_a + test.n_b,
        "effect_kind": "difference of means",
        "effect": test.difference,
        "p_opposite": exceeds(b, a).p,
    }
