"""Users' sentences as the grammar test takes them."""

import warnings
from collections.abc import Hashable, Iterable, Set
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from stgs_lab._common.arrays import collection
from stgs_lab._common.symbols import Encoded, encode

MAX_TOKENS = 2_000_000
MAX_SENTENCE_LENGTH = 20_000
MAX_SYMBOLS = 50_000


@dataclass(frozen=True)
class Corpus:
    """`encoded.labels` is the whole alphabet, and no sentence is empty."""

    encoded: Encoded
    given: NDArray[np.bool_]  # For each of the user's sentences, whether it is here.

    def __len__(self) -> int:
        return len(self.encoded)

    def take(self, indices: NDArray[np.integer[Any]]) -> "Corpus":
        return Corpus(self.encoded.take(indices), np.ones(len(indices), bool))

    def with_codes(self, sentences: Iterable[Iterable[Hashable]]) -> "Corpus":
        """Other sentences, written in this alphabet's codes."""
        other = encode(list(sentences), name="sentences")
        symbols = np.array(other.labels, np.int32)[other.symbols]
        encoded = Encoded(symbols, other.offsets, self.encoded.labels)
        return Corpus(encoded, np.ones(len(other), bool))

    def split_by(self, groups: object) -> dict[Hashable, NDArray[np.intp]]:
        """Each group's sentences, from one label for each sentence that the user gave."""
        labels = collection(groups, "groups")
        if len(labels) != len(self.given):
            raise ValueError(f"There are {len(self.given)} sentences but {len(labels)} groups.")
        rows = labels.tolist() if isinstance(labels, np.ndarray) else labels
        coded = encode([[tuple(x) if isinstance(x, list) else x] for x in rows], name="groups")
        codes = coded.symbols[self.given]
        order = np.argsort(codes, kind="stable")
        parts = np.split(order, np.flatnonzero(np.diff(codes[order])) + 1)
        return {coded.labels[codes[part[0]]]: part for part in parts}


def read_corpus(sentences: object, alphabet: Iterable[Hashable] | None) -> Corpus:
    encoded = encode(sentences, name="sentences")
    given = encoded.lengths > 0
    if not given.any():
        raise ValueError("sentences is empty." if len(given) == 0 else "Every sentence is empty.")
    if alphabet is not None:
        encoded = _on_alphabet(encoded, read_alphabet(alphabet))
    _check_limits(encoded)
    if not given.all():
        warnings.warn(
            f"Left out {np.sum(~given):,} empty of {len(given):,} sentences: no rule yields one.",
            stacklevel=3,
        )
    return Corpus(encoded.take(np.flatnonzero(given)), given)


def read_alphabet(alphabet: Iterable[Hashable]) -> tuple[Hashable, ...]:
    if not isinstance(alphabet, Iterable):
        raise TypeError(f"alphabet must list the symbols, and {alphabet!r} does not.")
    if isinstance(alphabet, Set):  # Its own order changes from one process to the next.
        alphabet = sorted(alphabet, key=repr)
    symbols = encode(
        [alphabet if isinstance(alphabet, str) else list(alphabet)], name="alphabet"
    ).labels
    if not symbols:
        raise ValueError("alphabet is empty.")
    return symbols


def _on_alphabet(encoded: Encoded, alphabet: tuple[Hashable, ...]) -> Encoded:
    allowed, seen = set(alphabet), set(encoded.labels)
    for code, label in enumerate(encoded.labels):
        if label not in allowed:
            token = np.argmax(encoded.symbols == code)
            sentence = np.searchsorted(encoded.offsets, token, side="right") - 1
            raise ValueError(f"sentences[{sentence}] has {label!r}, which is not in alphabet.")
    return replace(encoded, labels=(*encoded.labels, *(x for x in alphabet if x not in seen)))


def _check_limits(encoded: Encoded) -> None:
    longest = int(np.argmax(encoded.lengths))
    for subject, size, unit, limit in [
        ("The corpus", len(encoded.symbols), "tokens", MAX_TOKENS),
        (f"sentences[{longest}]", encoded.lengths[longest], "tokens", MAX_SENTENCE_LENGTH),
        ("The alphabet", len(encoded.labels), "symbols", MAX_SYMBOLS),
    ]:
        if size > limit:
            raise ValueError(f"{subject} has {size:,} {unit}; the grammar test takes {limit:,}.")
