"""Distance matrices."""

from dataclasses import replace
from itertools import combinations, product
from typing import Any

import numpy as np
from numpy.typing import NDArray

from stgs_lab._common.arguments import one_of
from stgs_lab._common.symbols import Encoded
from stgs_lab.metrics._given import FunctionSide
from stgs_lab.metrics._inputs import (
    SEQUENCE_DISTANCES,
    VECTOR_DISTANCES,
    Items,
    MessageDistance,
    message_side,
)
from stgs_lab.metrics._resources import SAMPLE_INSTEAD, Effort, pair_count, require_memory, working
from stgs_lab.metrics._sides import SequenceSide, Side, VectorSide

_COUNTS = ("levenshtein", "hamming")
_ADVICE = f"Take cdist of a block at a time. For a correlation, {SAMPLE_INSTEAD}"


def pdist(
    sequences: Items,
    *,
    metric: MessageDistance = "levenshtein",
    eos: object = None,
    threads: int | None = None,
) -> NDArray[Any]:
    """The distance of each pair i < j, in SciPy's condensed order.

    `metric` is any `message_distance` of `topsim` but "precomputed". "levenshtein" and "hamming"
    are counts and give int32; the others give float64.

    >>> pdist(["kitten", "sitting", "mitten"])
    array([3, 1, 3], dtype=int32)
    >>> pdist([[1], [1, 2]], metric="levenshtein_max")
    array([0.5])
    """
    with working("Comparing pairs", threads) as effort:
        side = _side(sequences, metric, eos, "sequences")
        count = pair_count(len(side))
        require_memory(count, 4 if metric in _COUNTS else 8, _ADVICE)
        if isinstance(side, FunctionSide):
            return side.call(combinations(range(len(side)), 2), count, effort)
        return _matrix(side, None, metric, effort)


def cdist(
    a: Items,
    b: Items,
    *,
    metric: MessageDistance = "levenshtein",
    eos: object = None,
    threads: int | None = None,
) -> NDArray[Any]:
    """The distance from each sequence of `a` (rows) to each of `b` (columns). See `pdist`.

    >>> cdist(["ab", "abc"], ["abc", "", "b"])
    array([[1, 2, 1],
           [0, 3, 2]], dtype=int32)
    """
    with working("Comparing pairs", threads) as effort:
        first, second = _side(a, metric, eos, "a"), _side(b, metric, eos, "b")
        rows, columns = len(first), len(second)
        require_memory(rows * columns, 4 if metric in _COUNTS else 8, _ADVICE)
        if rows * columns == 0:
            return np.zeros((rows, columns), np.int32 if metric in _COUNTS else np.float64)
        if isinstance(first, FunctionSide) and isinstance(second, FunctionSide):
            both = replace(first, items=first.items + second.items, name="(a + b)")
            pairs = product(range(rows), range(rows, rows + columns))
            return both.call(pairs, rows * columns, effort).reshape(rows, columns)
        if columns < min(rows, 64):  # The kernels fill their vectors with columns.
            return _matrix(_joined(second, first), columns, metric, effort).T.copy()
        return _matrix(_joined(first, second), rows, metric, effort)


def joined(a: Encoded, b: Encoded) -> Encoded:
    """The sequences of `a`, then those of `b`, under one numbering of the symbols."""
    codes = {label: code for code, label in enumerate(a.labels)}
    renumbered = np.array([codes.setdefault(label, len(codes)) for label in b.labels], np.int32)
    return Encoded(
        np.concatenate([a.symbols, renumbered[b.symbols]]),
        np.concatenate([a.offsets, a.offsets[-1] + b.offsets[1:]]),
        tuple(codes),
    )


def _side(sequences: Items, metric: MessageDistance, eos: object, name: str) -> Side:
    if not callable(metric):
        one_of("metric", metric, (*SEQUENCE_DISTANCES, *VECTOR_DISTANCES))
    return message_side(sequences, metric, eos, name, scalars=False)


def _joined(a: Side, b: Side) -> Side:
    if isinstance(a, SequenceSide) and isinstance(b, SequenceSide):
        return replace(a, sequences=joined(a.sequences, b.sequences))
    assert isinstance(a, VectorSide) and isinstance(b, VectorSide)
    if a.rows.shape[1] != b.rows.shape[1]:
        low, high = sorted([a.rows.shape[1], b.rows.shape[1]])
        raise ValueError(f"The rows of a and b must be of one length, not {low} and {high}.")
    return replace(a, rows=np.concatenate([a.rows, b.rows]))


def _matrix(side: Side, rows: int | None, metric: MessageDistance, effort: Effort) -> NDArray[Any]:
    if metric in _COUNTS:
        return side.distances(effort).codes(rows, effort).view(np.int32)
    values = side.distances(effort).values(rows, effort)
    if side.unit != 1:
        values *= side.unit
    return values
