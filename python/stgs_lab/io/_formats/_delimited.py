"""CSV and its relatives."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import chain, islice
from typing import Any

from stgs_lab._common.progress import report_progress
from stgs_lab.io import _limits
from stgs_lab.io._formats._grid import Block, Grid
from stgs_lab.io._formats._header import SAMPLE_ROWS, Row, filled, find_header, wanted_in
from stgs_lab.io._names import is_known
from stgs_lab.io._notes import Notes
from stgs_lab.io._sources import Source
from stgs_lab.io._table import Request, Table
from stgs_lab.io._writing import unguarded

DELIMITERS = {"\t": "tabs", ";": "semicolons", ",": "commas", "|": "bars", " ": "spaces"}
_CHUNK_CHARACTERS = 2**16  # Small enough for a chunk's cells to stay in the cache.
_BLOCK_ROWS = 500
_EXCEL_DELIMITER_LINE = re.compile(r'"?sep=([\t;,|])"?[\t;,|]*(?=\n)', re.IGNORECASE)
_ONE_COLUMN = "\x1f"  # A delimiter that no table uses.
_END = "\x1a"  # Decoding removes it. We add it as a last row, which only an open quote swallows.


def read_delimited(source: Source, text: str, request: Request, notes: Notes) -> Table:
    if stated := _EXCEL_DELIMITER_LINE.match(text):
        delimiter, text = stated[1], text[stated.end() :]
    else:
        delimiter = _choose_delimiter(text, request)
    if delimiter != _ONE_COLUMN:
        notes.decide(f"Cells are divided by {DELIMITERS[delimiter]}, which fit the most rows.")
    with _long_fields():
        if '"' in text and not _quotes_are_symbols(text, delimiter):
            blocks = _quoted_blocks(source.name, text, delimiter)
        else:
            blocks = plain_blocks(text, delimiter)
        if re.search(r"'['\s]{0,9}[=+\-@]", text):
            blocks = map(_without_guards, blocks)
        table = Grid(source, "table", "line", notes).read(blocks, request)
    table.decimal_comma = delimiter == ";"
    return table


def looks_delimited(text: str, request: Request) -> bool:
    """Whether text that could be plain lines starts with the header of several columns."""
    delimiter = _choose_delimiter(text, request)
    rows = _sample_rows(text, delimiter)
    try:
        header = find_header("", rows, request)
    except ValueError:
        return False
    if header is None or filled(rows[header.index]) < 2:
        return False
    names, *body = (row for row in rows[header.index :] if filled(row))
    widths = {len(row) for row in body}
    if header.by_name:
        return bool(body) and max(widths) <= len(names) + 1 and len(widths) <= 2
    return widths == {len(names)} and len(body) >= 10 and delimiter != " "


def chunks(text: str) -> Iterator[str]:
    """Whole lines, each with its line end."""
    start = 0
    while start < len(text):
        end = text.find("\n", start + _CHUNK_CHARACTERS) + 1 or len(text)
        yield text[start:end] if text[end - 1] == "\n" else text[start:] + "\n"
        start = end
        if len(text) > 100 * _CHUNK_CHARACTERS:
            report_progress("Reading", start / len(text))


def plain_blocks(text: str, delimiter: str) -> Iterator[Block]:
    """The rows of text in which a quote is a character like any other."""
    line = 1
    for chunk in chunks(text):
        positions = range(line, line + chunk.count("\n"))
        line = positions.stop
        if delimiter == " ":
            yield Block(positions, [row.split() for row in chunk[:-1].split("\n")])
        else:
            yield split_block(chunk, delimiter, positions)


def split_block(chunk: str, delimiter: str, positions: range | list[int]) -> Block:
    # One split for the whole chunk takes a third of the time of one split per row.
    flat = chunk.replace("\n", f"{delimiter}\n{delimiter}").split(delimiter)
    flat.pop()
    step, uneven = divmod(len(flat), len(positions))
    if not uneven and flat[step - 1 :: step].count("\n") == len(positions):
        return Block(positions, flat=flat)
    return Block(positions, [row.split(delimiter) for row in chunk[:-1].split("\n")])


def _quoted_blocks(name: str, text: str, delimiter: str) -> Iterator[Block]:
    lines = chain(chain.from_iterable(map(io.StringIO, chunks(text))), [_END])
    reader = _reader(lines, delimiter)
    line = 1
    while rows := list(islice(reader, _BLOCK_ROWS)):
        positions: range | list[int] = range(line, line + len(rows))
        if reader.line_num + 1 != line + len(rows):
            positions = []
            for row in rows:
                positions.append(line)
                line += 1 + _line_breaks(f"{name}, line {line}", row, delimiter)
        line = reader.line_num + 1
        if rows[-1] == [_END]:
            rows[-1] = []
        yield Block(positions, rows)


def _line_breaks(place: str, row: Row, delimiter: str) -> int:
    """The line breaks inside a row's cells, which must not be rows that a stray quote took in."""
    for cell in row:
        lines = cell.split("\n")
        holds_rows = (
            len(row) > 1
            and len(lines) > 1
            and cell.count(delimiter) >= (len(lines) - 1) * (len(row) - 1)
        )
        if cell.endswith(_END) or (holds_rows and all(delimiter in line for line in lines[1:])):
            raise ValueError(
                f'{place}: a quote (") opens here and takes in the lines below. '
                'Close it, or write a quote that is part of a label as """".'
            )
    return sum(cell.count("\n") for cell in row)


def _quotes_are_symbols(text: str, delimiter: str) -> bool:
    """Tab-separated tables of words are seldom quoted, and then one label is a lone quote."""
    if delimiter != "\t" or not re.search(r'(?<![^\t\n])"[^"\t\n]*(?![^\t\n])', text):
        return False
    return len({line.count("\t") for line in text.split("\n") if '"' in line or "\t" in line}) == 1


def _without_guards(block: Block) -> Block:
    return Block(block.positions, [list(map(unguarded, row)) for row in block.rows()])


def _choose_delimiter(text: str, request: Request) -> str:
    fits = {
        delimiter: _fit(_sample_rows(text, delimiter), delimiter, request)
        for delimiter in DELIMITERS
    }
    best = max(fits, key=fits.__getitem__)
    wanted, rows_explained = fits[best]
    whole_lines = _sample_rows(text, _ONE_COLUMN)[:3]
    is_one_name = not wanted and any(wanted_in(row, request) for row in whole_lines)
    return _ONE_COLUMN if is_one_name or not rows_explained else best


def _fit(rows: list[Row], delimiter: str, request: Request) -> tuple[int, float]:
    """Larger is better: the wanted columns that are found, then the rows that are explained."""
    rows = [row for row in rows if filled(row)]
    wanted = max((wanted_in(row, request) for row in rows[:40] if len(row) > 1), default=0)
    widths = Counter(len(row) for row in rows if len(row) > 1)
    divided, regular = widths.total(), max(widths.values(), default=0)
    if delimiter == " ":
        # Spaces mostly divide symbols. They divide cells only under a header that says so.
        names = rows[0] if rows and regular >= max(len(rows) - 1, 2) else []
        is_header = wanted_in(names, request) or 2 * sum(map(is_known, names[:200])) > len(names)
        return (wanted, 0.5) if is_header and len(names) > 1 else (0, 0)
    if delimiter == "|" and not wanted and regular < len(rows):
        return 0, 0
    return wanted, divided + regular


def _sample_rows(text: str, delimiter: str) -> list[Row]:
    sample = text[: 4 * _CHUNK_CHARACTERS].lstrip("\n")
    lines = sample.split("\n", SAMPLE_ROWS)[:SAMPLE_ROWS]
    if len(lines) > 1 and len(text) > 4 * _CHUNK_CHARACTERS:
        lines.pop()  # It may be cut short.
    with _long_fields():
        # Line by line, so that a stray quote cannot hide the rows after it.
        return [next(_reader(iter([line.strip(" ")]), delimiter), []) for line in lines]


def _reader(lines: Iterator[str], delimiter: str) -> Any:
    return csv.reader(lines, delimiter=delimiter, skipinitialspace=True)


@contextmanager
def _long_fields() -> Iterator[None]:
    before = csv.field_size_limit(_limits.FILE_BYTES)
    try:
        yield
    finally:
        csv.field_size_limit(before)
