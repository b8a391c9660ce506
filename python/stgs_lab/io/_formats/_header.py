"""Which row of a grid names the columns, if any does."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from stgs_lab.io._names import folded, is_known, numbered_families
from stgs_lab.io._numbers import is_number
from stgs_lab.io._table import Request, without_padding
from stgs_lab.io._wording import option, quoted

Row = Sequence[str]

SAMPLE_ROWS = 300
_MOST_TITLE_ROWS = 40


@dataclass(frozen=True)
class Header:
    index: int
    reason: str
    by_name: bool = True  # False where only its unlikeness to the data speaks for it.


def filled(row: Row) -> int:
    return sum(map(bool, map(str.strip, row)))


def usual_width(rows: Sequence[Row]) -> int:
    widths = Counter(map(filled, rows))
    del widths[0]
    return max(widths, key=lambda width: (widths[width], width), default=0)


def wanted_in(row: Row, request: Request) -> int:
    """How many of the columns that the caller named this row would supply."""
    wanted = [name for name in request.wanted if not name.isdecimal()]
    if not wanted:
        return 0
    names = {*map(folded, row), *numbered_families(map(str.strip, row))} - {""}
    return sum(name in names or name.partition(":")[0] in names for name in wanted)


def find_header(name: str, rows: Sequence[Row], request: Request) -> Header | None:
    """`rows` are the first of the file, blank ones included."""
    top = [index for index, row in enumerate(rows) if filled(row)][:_MOST_TITLE_ROWS]
    if request.header is False or not top:
        return None
    width = usual_width(rows)
    # A header may lack a cell, above the row names of R or pandas.
    full = [index for index in top if filled(rows[index]) >= max(min(width, 2), width - 1)]
    best = max(top, key=lambda index: (wanted_in(rows[index], request), index in full))
    if wanted_in(rows[best], request) and (best in full or not _header_below(rows, full, best)):
        return Header(best, "it has the columns that were asked for")

    uses = Counter(cell.strip() for row in rows for cell in row)
    known = {index: _known_names(rows[index], uses) for index in _reach(rows, top, full)}
    best = max(known, key=lambda index: (known[index] > 0 and index in full, known[index]))
    if known[best] and (best in full or not _header_below(rows, full, best)):
        return Header(best, "it has familiar column names")

    first = next((index for index in full if not rows[index][0].startswith("#")), top[0])
    if request.header:
        return Header(first, f"{option('header', True)} says that there is one")
    if _is_unlike_data(name, rows[first], rows[first + 1 :], uses):
        return Header(first, "it is unlike the rows below", by_name=False)
    return None


def _header_below(rows: Sequence[Row], full: list[int], title: int) -> bool:
    """Whether a short row such as "Songs" is only a title, with the real header under it."""
    below = next((index for index in full if index > title), None)
    if below is None:
        return False
    uses = Counter(cell.strip() for row in rows[below:] for cell in row)
    return _could_be_names(rows[below], uses)


def _reach(rows: Sequence[Row], top: list[int], full: list[int]) -> list[int]:
    """The rows that have only titles, export details or group names above them."""
    after_gap = next((index for index in top[1:] if index - 1 not in top), 0)
    first_full = next((index for index in full if not rows[index][0].startswith("#")), top[-1])
    return [index for index in top if index <= first_full + 1 or index == after_gap]


def _known_names(row: Row, uses: Counter[str]) -> int:
    cells = [cell.strip() for cell in row[:200]]
    if any(is_number(cell) for cell in cells) and not numbered_families(cells):
        return 0
    # A name that comes back in most rows, such as "call", is a label. A header comes back seldom.
    repeats = min(uses[cell] for cell in cells if cell) if any(cells) else 0
    return sum(is_known(cell) and uses[cell] == repeats and _seldom(cell, uses) for cell in cells)


def _seldom(cell: str, uses: Counter[str]) -> bool:
    return uses[cell] == 1 or uses[cell] * 20 <= uses.total()


def _could_be_names(row: Row, uses: Counter[str]) -> bool:
    return all(uses[cell] == 1 and not is_number(cell) for cell in map(str.strip, row) if cell)


def _is_unlike_data(name: str, row: Row, body: Sequence[Row], uses: Counter[str]) -> bool:
    cells = [cell.strip() for cell in without_padding(row)]
    if not any(map(filled, body)):
        return False
    if filled(cells) == 1 and usual_width(body) == 1:
        if _shares_symbols(cells[-1], body):
            return False
        raise _undecidable(name, cells[-1])
    numbers = [cell for cell in cells if cell]
    if numbers == [str(position) for position in range(len(numbers))]:  # As pandas names columns.
        if not cells[0] or all(uses[cell] == 1 for cell in cells):
            return True
        if len(cells) > 2 and len(cells) == max(len(without_padding(other)) for other in body):
            raise _undecidable(name, ",".join(cells))
    return _could_be_names(cells, uses)


def _shares_symbols(cell: str, body: Sequence[Row]) -> bool:
    below = "\n".join(cell for row in body for cell in row)
    split = re.compile(r"[^\s,;|]+").findall
    if any(len(split(line)) > 1 for line in below.split("\n")):
        return not set(split(cell)).isdisjoint(split(below))
    return 2 * len(set(cell) & set(below)) >= len(set(cell))


def _undecidable(name: str, row: str) -> ValueError:
    return ValueError(
        f"{name} starts with {quoted(row)}, which may be a header or data. "
        f"Pass {option('header', True)} or {option('header', False)}."
    )
