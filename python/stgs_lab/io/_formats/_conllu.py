"""CoNLL-U: a word per line in ten columns, and a blank line after each sentence."""

import re
from collections.abc import Iterator
from itertools import chain, compress

import numpy as np

from stgs_lab.io._cells import ArrayColumn, Cell, Indices, Mask
from stgs_lab.io._formats._delimited import chunks
from stgs_lab.io._notes import Notes
from stgs_lab.io._sources import Source
from stgs_lab.io._table import Request, Table
from stgs_lab.io._wording import option, quoted

_COLUMNS = ("id", "form", "lemma", "upos", "xpos", "feats", "head", "deprel", "deps", "misc")
_FIRST_WORD = re.compile(r"\s*(?:#.*\n\s*)*[01](?:[-.]\d+)? ?(?:\t[^\t\n]*){9}\s*$", re.MULTILINE)
_NOT_A_WORD = re.compile(r"\d+[-.]\d+")
_TAB, _NEWLINE, _ZERO = 9, 10, 48


def looks_like_conllu(text: str) -> bool:
    first = _FIRST_WORD.match(text[:100_000])
    return first is not None and ("\t_" in first[0] or "=" in first[0])


class _Field:
    """One of the ten columns, cut out of the lines only when it is asked for."""

    def __init__(self, blocks: list[str], index: int) -> None:
        self._blocks, self._index = blocks, index

    def __iter__(self) -> Iterator[Cell]:
        return chain.from_iterable(block.split("\t")[self._index :: 10] for block in self._blocks)


def read_conllu(source: Source, text: str, request: Request, notes: Notes) -> Table:
    blocks: list[str] = []
    positions, openings = [np.empty(0, np.intp)], [np.empty(0, np.bool_)]
    first_line = 1
    for chunk in chunks(text):
        lines = chunk[:-1].split("\n")
        is_word, opens = _classify(chunk)
        for index in np.flatnonzero(~is_word).tolist():
            if lines[index] and lines[index][0] != "#":
                word = _careful_word(
                    f"{source.name}, line {first_line + index}", lines[index], notes
                )
                if word:
                    lines[index], is_word[index], opens[index] = word, True, word.startswith("1\t")
        if is_word.any():
            blocks.append("\t".join(compress(lines, is_word.tolist())))
        positions.append(first_line + np.flatnonzero(is_word))
        openings.append(opens[is_word])
        first_line += len(lines)

    # Word 1 opens a sentence. Blank lines are less reliable: editors add and remove them.
    sentences: Indices = np.cumsum(np.concatenate(openings))
    columns = {name: _Field(blocks, index) for index, name in enumerate(_COLUMNS)}
    if request.column is None:
        notes.decide(f"The symbols are parts of speech. {option('column', 'form')} takes words.")
    return Table(
        source,
        "CoNLL-U",
        {**columns, "sentence": ArrayColumn(sentences)},
        np.concatenate(positions),
        symbol_column="upos",
        sentence_by=("sentence",),
    )


def _classify(chunk: str) -> tuple[Mask, Mask]:
    """Which lines plainly are words, with an id below 100 and nine tabs, and which are word 1."""
    data = np.frombuffer(chunk.encode("utf-8", "replace") + b"  ", np.uint8)
    ends = np.flatnonzero(data == _NEWLINE)
    starts = np.concatenate([[0], ends[:-1] + 1])
    tabs = np.diff(np.searchsorted(np.flatnonzero(data == _TAB), ends), prepend=0)
    first, second, third = data[starts], data[starts + 1], data[starts + 2]
    short_id = (first - _ZERO < 10) & ((second == _TAB) | (second - _ZERO < 10) & (third == _TAB))
    return short_id & (tabs == 9), (first == _ZERO + 1) & (second == _TAB)


def _careful_word(place: str, line: str, notes: Notes) -> str | None:
    """The line as ten tidy fields, or None if it is no word."""
    if not line.strip() or line.lstrip().startswith("#"):
        return None
    fields = [field.strip() for field in line.split("\t" if "\t" in line.strip() else None)]
    if _NOT_A_WORD.fullmatch(fields[0]):
        notes.drop("multiword or empty node|s")
        return None
    if not fields[0].isdecimal() or len(fields) < 10 or any(fields[10:]):
        raise ValueError(
            f"{place}: CoNLL-U has a word's number and nine more fields, divided by tabs, "
            f"but this line is {quoted(line)}."
        )
    return "\t".join(fields[:10])
