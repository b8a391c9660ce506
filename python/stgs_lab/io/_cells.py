"""A column's cells, held compactly, and their conversion to integer codes."""

import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, count
from typing import Any

import numpy as np
from numpy.typing import NDArray

Cell = str | tuple[str, ...]  # Text, or a sequence that the file itself has already split.
Indices = NDArray[np.intp]
Mask = NDArray[np.bool_]


def clean(text: str) -> str:
    text = text.strip()
    return text if text.isascii() else unicodedata.normalize("NFC", text)


def as_text(cell: Cell) -> str:
    return cell if isinstance(cell, str) else " ".join(map(clean, cell))


class PackedColumn:
    """Text cells at about a byte a character, where a list would take 60 bytes a cell."""

    def __init__(self) -> None:
        self._blocks: list[str] = []

    def extend(self, cells: Sequence[str]) -> None:
        if cells:
            self._blocks.append("\0".join(cells))  # Decoding has removed every NUL.

    def __iter__(self) -> Iterator[str]:
        return chain.from_iterable(block.split("\0") for block in self._blocks)


@dataclass(frozen=True)
class ArrayColumn:
    """A value or a row of values per cell. Text is made only if someone asks for it."""

    array: NDArray[Any]

    def __iter__(self) -> Iterator[Cell]:
        values, codes = np.unique(self.array, return_inverse=True)
        labels = np.array([_array_label(value) for value in values], dtype=object)
        cells = labels[codes.reshape(self.array.shape)]
        return iter(cells) if cells.ndim == 1 else (tuple(row.tolist()) for row in cells)


def _array_label(value: Any) -> str:
    if isinstance(value, bytes):
        return value.decode("utf-8", "backslashreplace")
    if isinstance(value, np.floating):
        # A typed array has no spelling to keep: 3.0 is symbol 3, and NaN pads a short row.
        return "" if np.isnan(value) else str(int(value) if float(value).is_integer() else value)
    return str(value)


@dataclass(frozen=True)
class Coded:
    """Cell i is `values[codes[i]]`. Values are clean and distinct, and some may be unused."""

    values: list[Cell]
    codes: Indices

    def __getitem__(self, rows: Indices | Mask) -> "Coded":
        return Coded(self.values, self.codes[rows])

    def used(self) -> list[Cell]:
        return [self.values[code] for code in np.flatnonzero(np.bincount(self.codes)).tolist()]

    def texts(self) -> list[str]:
        return spread([as_text(value) for value in self.values], self.codes)

    def holds(self, wanted: Iterable[str]) -> Mask:
        among = set(wanted)
        return np.array([as_text(value) in among for value in self.values], bool)[self.codes]


def spread(values: Sequence[Any], codes: Indices) -> list[Any]:
    """`[values[code] for code in codes]`, without a Python integer for each code."""
    result: list[Any] = np.fromiter(values, object, len(values))[codes].tolist()
    return result


def encode(cells: Iterable[Cell]) -> Coded:
    raw = _number_distinct(cells)
    cleaned = [clean(value) if isinstance(value, str) else value for value in raw.values]
    return raw if cleaned == raw.values else _number_distinct(cleaned)[raw.codes]


def _number_distinct(cells: Iterable[Cell]) -> Coded:
    numbering: dict[Cell, int] = defaultdict(count().__next__)
    codes = np.fromiter(map(numbering.__getitem__, cells), np.intp)
    return Coded(list(numbering), codes)
