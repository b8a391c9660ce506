"""Audacity label tracks and Raven selection tables: a timed label on each line."""

import re
from dataclasses import replace

import numpy as np

from stgs_lab.io._cells import Mask
from stgs_lab.io._formats._delimited import plain_blocks, read_delimited
from stgs_lab.io._formats._grid import Grid
from stgs_lab.io._names import TOKENS, bare, named
from stgs_lab.io._notes import Notes
from stgs_lab.io._sources import Source
from stgs_lab.io._table import Request, Table

_TIME = r" *-?\d+(?:[.,]\d+)?(?:e[+-]?\d+)? *"
_AUDACITY_LINE = re.compile(rf"({_TIME})\t({_TIME})(?:\t[^\t]*\t*)?|\\\t.*")
_RAVEN_MEASUREMENT = re.compile(
    r".*\(.*\).*|(begin|end|delta|file|peak|center|max|min|avg|low|high|sample|length).*"
    r"|selection|view|channel|unnamed.*|comments?|notes?",
    re.IGNORECASE,
)


def looks_like_audacity(text: str) -> bool:
    lines = [line for line in text[:20_000].split("\n")[:50] if line.strip()][:20]
    matches = [_AUDACITY_LINE.fullmatch(line) for line in lines]
    spans = [(match[1], match[2]) for match in matches if match and match[1]]
    if not spans or not matches[0] or 4 * matches.count(None) > len(matches):
        return False
    if any(set(start + end) & set(".,") for start, end in spans):
        return True
    # With whole numbers alone, these could be messages of three symbols.
    return all(re.search(r"\t.*\t.*[^\d\s]", line) for line in lines) and all(
        float(start) <= float(end) for start, end in spans
    )


def read_audacity(source: Source, text: str, request: Request, notes: Notes) -> Table:
    if "\\\t" in text:  # A label's frequency range stands on a line of its own.
        text = re.sub(r"\n\\\t.*", "\n", text)
    grid = Grid(source, "Audacity labels", "line", notes)
    table = grid.named_columns(("start", "end", "label"), plain_blocks(text, "\t"))
    return replace(
        table, symbol_column="label", sentence_by=(), times=("start", "end"), decimal_comma=True
    )


def read_raven(source: Source, text: str, request: Request, notes: Notes) -> Table:
    table = read_delimited(source, text, request, notes)
    if not is_raven(table):
        raise ValueError(
            f"{source.name} lacks the columns Selection, Begin Time (s) and End Time (s) of a "
            f"Raven selection table. {table.describe_columns()}"
        )
    return as_raven(table, notes)


def is_raven(table: Table) -> bool:
    return {"selection", "begintime", "endtime"} <= set(map(bare, table.columns))


def as_raven(table: Table, notes: Notes) -> Table:
    """Add what Raven's conventions settle, whichever program saved the table last."""
    names = {bare(name): name for name in table.columns}
    annotations = [
        name
        for name in table.columns
        if not _RAVEN_MEASUREMENT.fullmatch(name) and any(map(bool, table.columns[name]))
    ]
    candidates = named(annotations, TOKENS) or annotations
    recording = names.get("beginfile") or names.get("beginpath")
    table = replace(
        table,
        format="Raven selections",
        symbol_column=candidates[0] if len(candidates) == 1 else None,
        sentence_by=(recording,) if recording else (),
        times=(names["begintime"], names["endtime"]),
        decimal_comma=True,
    )
    if "view" in names and len(table.coded(names["view"]).values) > 1:
        notes.drop("row|s for a selection's other views", table.keep(_first_views(table, names)))
    return table


def _first_views(table: Table, names: dict[str, str]) -> Mask:
    """Raven lists a selection once per view. Numbers recur in joined tables, so times count too."""
    parts = [names[part] for part in ("selection", "begintime", "beginfile") if part in names]
    selections = np.stack([table.coded(part).codes for part in parts], axis=1)
    first = np.zeros(len(selections), np.bool_)
    first[np.unique(selections, axis=0, return_index=True)[1]] = True
    return first
