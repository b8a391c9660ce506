"""Plain text with a sentence on each line."""

import re

from stgs_lab.io._names import SEQUENCES, bare
from stgs_lab.io._notes import Notes
from stgs_lab.io._sources import Source
from stgs_lab.io._table import Request, Table
from stgs_lab.io._wording import quoted

_OPENING_COMMENTS = re.compile(r"(?:[ \t]*\n)*(?:#.*\n+)+")


def read_lines(source: Source, text: str, request: Request, notes: Notes) -> Table:
    lines = text.rstrip().split("\n")
    first = len(text[: len(text) - len(text.lstrip())].split("\n")) - 1
    comments = _OPENING_COMMENTS.match(text)
    # In a language such as "a a # b b", the sign is a symbol.
    if comments and request.header is None and "#" not in text[comments.end() :] != "":
        first = comments[0].count("\n")
        notes.drop("comment line|s", sum(line.startswith("#") for line in lines[:first]))
    if first < len(lines) - 1 and _is_header(lines[first], text, request):
        notes.decide(f"The line {quoted(lines[first].strip())} is a header.")
        notes.drop("header line|s")
        first += 1
    positions = range(first + 1, len(lines) + 1)
    return Table(source, "lines of text", {"text": lines[first:]}, positions, symbol_column="text")


def _is_header(line: str, text: str, request: Request) -> bool:
    if request.header is not None:
        return request.header
    return len(line) < 20 and bare(line) in SEQUENCES and text.count(line.strip()) == 1
