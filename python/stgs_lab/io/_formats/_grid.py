"""Rows of cells, from delimited text or a worksheet, become a table."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, compress, zip_longest

import numpy as np

from stgs_lab.io import _limits
from stgs_lab.io._cells import Cell, PackedColumn, clean
from stgs_lab.io._formats._header import SAMPLE_ROWS, Row, filled, find_header
from stgs_lab.io._notes import Notes
from stgs_lab.io._sources import Source
from stgs_lab.io._table import Request, Table, without_padding
from stgs_lab.io._wording import option, quoted

_UNIT = re.compile(r"[(\[][^\d,'\"]{1,15}[)\]]|[mµ]?s|sec|k?Hz|dB|[cm]m|deg|°|%|units?|-")
_TOTAL = re.compile(r"(grand )?(totals?|sum|mean|average|count)\b.{0,12}", re.IGNORECASE)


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

    def width(self) -> int:
        if not self.flat:
            return max(map(len, self.ragged), default=0)
        return len(self.flat) // len(self.positions) - 1

    def only(self, keep: Sequence[bool]) -> "Block":
        return Block(list(compress(self.positions, keep)), list(compress(self.rows(), keep)))


class Grid:
    def __init__(self, source: Source, format: str, unit: str, notes: Notes) -> None:
        self._source, self._format, self._unit, self._notes = source, format, unit, notes

    def read(self, blocks: Iterator[Block], request: Request) -> Table:
        rows: list[Row] = []
        positions: list[int] = []
        for block in blocks:
            rows += block.rows()
            positions += block.positions
            if len(rows) >= SAMPLE_ROWS and any(map(filled, block.rows())):
                break
        start = next((index for index, row in enumerate(rows) if filled(row)), 0)
        rows, positions = rows[start:], positions[start:]
        header = find_header(self._source.name, rows[:SAMPLE_ROWS], request)
        if header is None:
            self._notes.decide("There is no header: the first row is like the rest.")
            body = chain([Block(positions, rows)], blocks)
            if request.wanted or request.needs_columns:
                return self.named_columns([], body, open_ended=True)
            return self._sequence_per_row("1", body)

        self._notes.decide(
            f"The header is {self._unit} {positions[header.index]}: {header.reason}."
        )
        self._notes.drop(
            "row|s above the header", sum(filled(row) > 0 for row in rows[: header.index])
        )
        names = [clean(cell) for cell in rows[header.index]]
        rows, positions = rows[header.index + 1 :], positions[header.index + 1 :]
        if _is_units_row(rows):
            self._notes.drop("row|s of units")
            rows, positions = rows[1:], positions[1:]
        body = chain([Block(positions, rows)], blocks)
        if filled(names) == 1 and names[0] and any(filled(row) > 1 for row in rows):
            return self._sequence_per_row(names[0], body)
        if _has_row_names(names, rows):
            names.insert(0, "")
        table = self.named_columns(names, body, open_ended=self._unit == "row")
        if not header.by_name:
            table.hint = f"If that row is data, pass {option('header', False)}."
        return table

    def named_columns(
        self, names: Sequence[str], blocks: Iterable[Block], *, open_ended: bool = False
    ) -> Table:
        """`open_ended` lets rows run past the last name."""
        columns = [PackedColumn() for _ in names]
        in_use = [bool(name) for name in names]
        positions = [np.empty(0, np.intp)]
        size = 0
        for block in self._without_total(self._data_blocks(names, blocks)):
            width = max(block.width(), len(columns))
            _limits.enforce(self._source.name, width, _limits.COLUMNS, "columns")
            cells = width * (size + len(block.positions))
            _limits.enforce(self._source.name, cells, _limits.CELLS, "cells")
            blank = [""] * len(block.positions)
            for index, (_, values) in enumerate(zip_longest(range(width), block.columns())):
                if index == len(columns):
                    columns.append(PackedColumn())
                    columns[index].extend([""] * size)
                    in_use.append(False)
                if values and not in_use[index] and any(map(str.strip, values)):
                    if index >= len(names) and not open_ended:
                        raise self._too_wide(block, len(names))
                    in_use[index] = True
                columns[index].extend(values or blank)
            positions.append(_as_array(block.positions))
            size += len(block.positions)

        labels = _distinct_names([*names, *[""] * (len(columns) - len(names))], bool(names))
        kept: dict[str, Iterable[Cell]] = dict(compress(zip(labels, columns, strict=True), in_use))
        unnamed = {label for label, name in zip_longest(labels, names) if names and not name}
        return Table(
            self._source,
            self._format,
            kept,
            np.concatenate(positions),
            self._unit,
            unnamed=frozenset(unnamed),
        )

    def _data_blocks(self, names: Sequence[str], blocks: Iterable[Block]) -> Iterator[Block]:
        """Without blank rows, nor the header again, which joining files leaves behind."""
        header = without_padding(names)
        for block in blocks:
            if block.flat:
                firsts = set(map(str.strip, block.flat[:: block.width() + 1]))
            else:
                firsts = {row[0].strip() if row else "" for row in block.ragged}
            if "" in firsts or (header and header[0] in firsts):
                texts = ["".join(row).replace(" ", "").strip() for row in block.rows()]
                again = "".join(header).replace(" ", "") if filled(header) > 1 else ""
                self._notes.drop("repeated header|s", texts.count(again) if again else 0)
                keep = [text not in ("", again) for text in texts]
                block = block if all(keep) else block.only(keep)
            if block.positions:
                yield block

    def _without_total(self, blocks: Iterator[Block]) -> Iterator[Block]:
        last = next(blocks, None)
        if last is None:
            return
        for block in blocks:
            yield last
            last = block
        *above, bottom = last.rows()
        label, *rest = filter(None, map(str.strip, bottom))
        is_total = (
            above
            and _TOTAL.fullmatch(label)
            and all(re.fullmatch(r"[-\d.,\s]+|=.*", cell) for cell in rest)
            and filled(bottom) < filled(above[-1]) + (label.lower() == "total" and bool(rest))
            and not any(label in row for row in above)
        )
        if is_total:
            self._notes.drop("row|s of totals")
            last = last.only([True] * len(above) + [False])
        yield last

    def _sequence_per_row(self, name: str, blocks: Iterable[Block]) -> Table:
        """Each cell is a symbol, unless no row has a second one."""
        positions: list[int] = []
        rows: list[tuple[str, ...]] = []
        shared: dict[str, str] = {}  # One string per label, not one per cell.
        for block in self._data_blocks((), blocks):
            positions += block.positions
            rows += (
                tuple(map(shared.setdefault, row, row))
                for row in map(without_padding, block.rows())
            )
        margin = min(
            (next(i for i, cell in enumerate(row) if cell.strip()) for row in rows), default=0
        )
        rows = [row[margin:] for row in rows] if margin else rows
        cells: Sequence[Cell] = rows
        if all(len(row) == 1 for row in rows):
            cells = [row[0] for row in rows]
        else:
            self._check_cells_are_symbols(rows[:SAMPLE_ROWS], margin)
        return Table(self._source, self._format, {name: cells}, positions, self._unit, name)

    def _check_cells_are_symbols(self, rows: Sequence[Row], margin: int) -> None:
        uses = Counter(cell.strip() for row in rows for cell in row)
        if spaced := next((cell for cell in uses if " " in cell and uses[cell] == 1), None):
            raise ValueError(
                f"{self._source.name} has no header, and a cell such as {quoted(spaced)} may be a "
                f"symbol or a sequence. Pass {option('column', '2')} or the like for one column, "
                f"or {option('column', '1:')} for a symbol in each cell."
            )
        if len(rows) > 2 and all(uses[row[0].strip()] == 1 for row in rows):
            raise ValueError(
                f"{self._source.name} has no header, and its first column may hold names, since "
                f"none recurs. Pass {option('column', f'{margin + 2}:')} to leave it out, "
                f"{option('column', f'{margin + 2}')} for the next column alone, or "
                f"{option('column', f'{margin + 1}:')} to keep it."
            )

    def _too_wide(self, block: Block, width: int) -> ValueError:
        rows = zip(block.positions, block.rows(), strict=True)
        position, row = next((position, row) for position, row in rows if filled(row[width:]))
        return ValueError(
            f"{self._source.name}, {self._unit} {position}: {len(without_padding(row))} cells "
            f"where there are {width} columns. Put quotes around a cell that holds the delimiter, "
            f"or pass {option('header', False)} if the first row is data."
        )


def _as_array(positions: Sequence[int]) -> np.typing.NDArray[np.intp]:
    if isinstance(positions, range):
        return np.arange(positions.start, positions.stop)
    return np.array(positions, np.intp)


def _is_units_row(rows: Sequence[Row]) -> bool:
    cells = [cell.strip() for cell in rows[0] if cell.strip()] if len(rows) > 1 else []
    below = {cell.strip() for row in rows[1:SAMPLE_ROWS] for cell in row}
    return (
        bool(cells)
        and all(_UNIT.fullmatch(cell) and cell not in below for cell in cells)
        and any(
            unit.strip() and re.fullmatch(r"[-\d.,:]+", value.strip())
            for unit, value in zip(rows[0], rows[1], strict=False)
        )
    )


def _has_row_names(names: Sequence[str], rows: Sequence[Row]) -> bool:
    """R's write.table numbers the rows in a column that has no cell in the header."""
    rows = [row for row in rows[:SAMPLE_ROWS] if filled(row)]
    return (
        all(len(row) == len(names) + 1 and row[0].isdecimal() for row in rows)
        and any(row[-1].strip() for row in rows)
        and len({row[0] for row in rows}) == len(rows)
        and not any(names[0].lower().endswith(end) for end in ("id", "index", "no", "number"))
    )


def _distinct_names(names: Sequence[str], has_header: bool) -> list[str]:
    """A column with no name, or with that of another, goes by its position."""
    if not has_header:
        return [str(position) for position in range(1, len(names) + 1)]
    uses = Counter(names)
    return [
        name if name and uses[name] == 1 else f"{name or 'unnamed'} (column {position})"
        for position, name in enumerate(names, 1)
    ]
