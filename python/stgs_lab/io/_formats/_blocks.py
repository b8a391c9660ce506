"""Text becomes rows of cells, a block at a time, so that memory stays near the file's size."""

import csv
import io
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import chain, compress, islice, zip_longest
from typing import Any

from stgs_lab._common.progress import report_progress
from stgs_lab.io import _limits

Row = Sequence[str]

_CHUNK_CHARACTERS = 2**16  # Small enough for a chunk's cells to stay in the cache.
_BLOCK_ROWS = 500
_END = "\x1a"  # Decoding removes it. We add it as a last row, which only an open quote swallows.


def filled(row: Row) -> int:
    return sum(map(bool, map(str.strip, row)))


@dataclass
class Block:
    """Some rows, and their numbers in the file. Rows of one width may come as one flat list."""

    positions: Sequence[int]
    ragged: Sequence[Row] = ()
    flat: Sequence[str] = ()  # Each row is followed by one cell that marks its end.

    def rows(self) -> Sequence[Row]:
        if not self.flat:
            return self.ragged
        step = len(self.flat) // len(self.positions)
        return [self.flat[start : start + step - 1] for start in range(0, len(self.flat), step)]

    def columns(self) -> list[Sequence[str]]:
        if not self.flat:
            return list(zip_longest(*self.ragged, fillvalue=""))
        step = len(self.flat) // len(self.positions)
        return [self.flat[start::step] for start in range(step - 1)]

    def firsts(self) -> set[str]:
        """The values in the first column."""
        if self.flat:
            return set(map(str.strip, self.flat[:: self.width() + 1]))
        return {row[0].strip() if row else "" for row in self.ragged}

    def width(self) -> int:
        if not self.flat:
            return max(map(len, self.ragged), default=0)
        return len(self.flat) // len(self.positions) - 1

    def only(self, keep: Sequence[bool]) -> "Block":
        return Block(list(compress(self.positions, keep)), list(compress(self.rows(), keep)))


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
            yield _split_block(chunk, delimiter, positions)


def _split_block(chunk: str, delimiter: str, positions: range) -> Block:
    # One split for the whole chunk takes a third of the time of one split per row.
    flat = chunk.replace("\n", f"{delimiter}\n{delimiter}").split(delimiter)
    flat.pop()
    step, uneven = divmod(len(flat), len(positions))
    if not uneven and flat[step - 1 :: step].count("\n") == len(positions):
        return Block(positions, flat=flat)
    return Block(positions, [row.split(delimiter) for row in chunk[:-1].split("\n")])


def quoted_blocks(name: str, text: str, delimiter: str) -> Iterator[Block]:
    """Use it inside `long_fields`."""
    lines = chain(chain.from_iterable(map(io.StringIO, chunks(text))), [_END])
    reader = csv_reader(lines, delimiter)
    line = 1
    while rows := list(islice(reader, _BLOCK_ROWS)):
        if rows[-1] == [_END]:
            rows[-1] = []
        positions: range | list[int] = range(line, line + len(rows))
        if reader.line_num + 1 != line + len(rows):
            positions = []
            for row in rows:
                positions.append(line)
                line += 1 + sum(cell.count("\n") for cell in row)
                _check_quotes_close(f"{name}, line {positions[-1]}", row, delimiter)
        line = reader.line_num + 1
        yield Block(positions, rows)


def _check_quotes_close(place: str, row: Row, delimiter: str) -> None:
    """A cell may hold line breaks, but not rows that a stray quote has taken in."""
    for cell in row:
        _, *below = cell.split("\n")
        holds_rows = all(delimiter in line for line in below) and (
            cell.count(delimiter) >= len(below) * (len(row) - 1) > 0
        )
        if cell.endswith(_END) or holds_rows:
            raise ValueError(
                f'{place}: a quote (") opens here and takes in the lines below. '
                'Close it, or write a quote that is part of a label as """".'
            )


def csv_reader(lines: Iterator[str], delimiter: str) -> Any:
    return csv.reader(lines, delimiter=delimiter, skipinitialspace=True)


@contextmanager
def long_fields() -> Iterator[None]:
    before = csv.field_size_limit(_limits.FILE_BYTES)
    try:
        yield
    finally:
        csv.field_size_limit(before)
