"""Plain text with a sentence on each line."""

from itertools import compress, takewhile

import numpy as np

from stgs_lab.io._notes import Notes
from stgs_lab.io._sources import Source
from stgs_lab.io._tables._names import SEQUENCES, bare
from stgs_lab.io._tables._table import Request, Table
from stgs_lab.io._wording import quoted

_MOST_HEADINGS = 4
_PLAIN_NAMES = ("sequence", "sequences", "sentence", "sentences", "message", "messages")


def read_lines(source: Source, text: str, request: Request, notes: Notes) -> Table:
    lines = text.rstrip().split("\n")
    is_filled = np.fromiter(map(bool, map(str.strip, lines)), np.bool_, len(lines))
    positions = np.flatnonzero(is_filled) + 1
    lines = lines if len(positions) == len(lines) else list(compress(lines, is_filled.tolist()))

    first = sum(1 for _ in takewhile(lambda line: line.startswith("#"), lines))
    # In a language such as "a a # b b", the sign is a symbol.
    comment_signs = sum(line.count("#") for line in lines[:first])
    if (
        request.header is False
        or first == len(lines)
        or (first and text.count("#") > comment_signs)
    ):
        first = 0
    notes.drop("comment line|s", first)
    if headings := _headings(lines[first : first + _MOST_HEADINGS + 1], text, request):
        first += headings
        notes.decide(f"The line {quoted(lines[first - 1].strip())} is a header.")
        notes.drop("header line|s", headings)
    positions = positions[first:]
    notes.drop("blank line|s", positions[-1] - positions[0] + 1 - len(positions))
    return Table(source, "lines of text", {"text": lines[first:]}, positions, symbol_column="text")


def _headings(top: list[str], text: str, request: Request) -> int:
    """How many lines there are down to one that only names the column, such as "sequence"."""
    if request.header is False:
        return 0
    for count, line in enumerate(top[:-1], 1):
        names = SEQUENCES if count == 1 else _PLAIN_NAMES
        if len(line) < 20 and bare(line) in names and text.count(line.strip()) == 1:
            return count
    return int(bool(request.header) and len(top) > 1)
