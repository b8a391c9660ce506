"""runs.csv: a row for each finished run."""

import math
import os
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import fields
from pathlib import Path
from typing import Any

import pandas as pd

from stgs_lab._common.files import replacing
from stgs_lab._common.formats import RUNS_TABLE_VERSION
from stgs_lab.games import GameConfig, Scores
from stgs_lab.io import write_csv
from stgs_lab.io._formats._detection import read_tables
from stgs_lab.io._notes import Notes
from stgs_lab.io._tables._table import Request, Table
from stgs_lab.study._cells import Cells
from stgs_lab.study._settings import CELL, SETTINGS

_SCORES = tuple(f"{side}_{score.name}" for score in fields(Scores) for side in ("train", "test"))
COLUMNS = (
    *SETTINGS,
    *("samples_seen", "topsim", "loss", "batch_accuracy"),
    *_SCORES,
    *("finished", "seconds", "cpu_seconds"),
)
_TEXT = ("stimuli", "split", "dsprites")
_FLAGS = ("visual_argmax_feedback", "feature_batch_norm", "finished")
_REAL_SETTINGS = ("learning_rate", "speaker_dropout", "listener_dropout")
# The scores that the report needs. Their ranges expose a number read in the wrong convention.
_RANGES = {
    f"{side}_{score}": limits
    for score, limits in (
        ("accuracy", (0, 1)),
        ("topsim", (-1, 1)),
        ("topsim_referentialgym", (-100, 100)),
    )
    for side in ("train", "test")
}
_FOR_A_REPORT = (*SETTINGS, *_RANGES)


def write_runs(path: Path, rows: Iterable[Mapping[str, Any]]) -> None:
    """Sorted by their settings, so that the order in which they finished leaves no trace."""
    key = (*CELL, "seed")
    ordered = sorted(rows, key=lambda row: ["" if row[k] is None else row[k] for k in key])
    cells = (
        [*(_blank_if_undefined(row[name]) for name in COLUMNS), RUNS_TABLE_VERSION]
        for row in ordered
    )
    with replacing(path) as file:
        write_csv(file, [*COLUMNS, "format_version"], cells)


def _blank_if_undefined(value: object) -> object:
    return None if isinstance(value, float) and not math.isfinite(value) else value


def read_runs(path: str | os.PathLike[str]) -> pd.DataFrame:
    """A study's runs.csv, or the one in its folder, even after a spreadsheet has saved it.

    Undefined scores are NaN, and columns that a study does not write are left out.

    >>> from stgs_lab.study import Study, run_study
    >>> study = Study.grid(preset="quick", attributes=2, samples=64, seeds=2)
    >>> runs = read_runs(run_study(study, "small", workers=1).folder)
    >>> runs[["stimuli", "samples", "seed"]].values.tolist()
    [['symbolic', 64, 0], ['symbolic', 64, 1]]
    """
    path = Path(path).expanduser()
    return pd.DataFrame(read_rows(path / "runs.csv" if path.is_dir() else path, _FOR_A_REPORT))


def read_rows(path: Path, required: Sequence[str] = COLUMNS) -> list[dict[str, Any]]:
    notes = Notes()
    request = Request(header=True, other_columns=("stimuli", "seed"), needs_columns=True)
    (table,) = read_tables(path, request, notes)
    cells = Cells(table, sample=_RANGES)
    for name in (*required, "format_version"):
        if name not in cells:
            raise ValueError(f"{table.source.name} has no column {name!r}, which a study needs.")
    for row, version in enumerate(cells.whole_numbers("format_version")):
        if version != RUNS_TABLE_VERSION:
            raise ValueError(
                f"{table.place(row)} has format version {version}, and this stgs-lab reads "
                f"version {RUNS_TABLE_VERSION}."
            )
    columns = {name: _read_column(cells, name) for name in COLUMNS if name in cells}
    _check_rows(table, columns)
    notes.warn_of_doubts()
    return [dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True)]


def _read_column(cells: Cells, name: str) -> list[Any]:
    if name in _TEXT:
        return [_setting_text(text) for text in cells.texts(name)]
    if name in _FLAGS:
        return cells.flags(name)
    if name == "samples_seen" or (name in SETTINGS and name not in _REAL_SETTINGS):
        return cells.whole_numbers(name)
    return cells.numbers(name, *_RANGES.get(name, (-math.inf, math.inf)))


def _setting_text(text: str) -> str | None:
    if text.lower().endswith(".npz"):
        return text
    return None if Cells.is_blank(text) else text.lower()


def _check_rows(table: Table, columns: Mapping[str, list[Any]]) -> None:
    seen: dict[tuple[object, ...], int] = {}
    for row in range(len(table.rows)):
        try:
            GameConfig(**{name: columns[name][row] for name in SETTINGS})
        except (TypeError, ValueError) as error:
            raise ValueError(f"{table.place(row)}: {error}") from None
        if "finished" in columns and not columns["finished"][row]:
            raise ValueError(f"{table.place(row)} is of a run that did not finish. Remove it.")
        first = seen.setdefault(tuple(columns[name][row] for name in (*CELL, "seed")), row)
        if first != row:
            raise ValueError(
                f"{table.place(row)} has the settings and seed of {table.place(first)}, and a run "
                "must count once. Remove one."
            )
