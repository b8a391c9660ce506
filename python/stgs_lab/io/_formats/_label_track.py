"""Audacity's label tracks, also after a spreadsheet: a start, an end and a label, and no header."""

import re
from collections.abc import Iterator, Sequence

from stgs_lab.io._formats._blocks import Block, Row, filled
from stgs_lab.io._numbers import is_number
from stgs_lab.io._table import without_padding

FORMAT = "Audacity labels"
COLUMNS = ("start", "end", "label")
_FREQUENCIES = "\\"  # Opens the extra line on which a label may have its frequency range.


def first_timed_row(rows: Sequence[Row]) -> int | None:
    """Where the labels begin, below any title, or None if these rows are no label track."""
    top = [index for index, row in enumerate(rows[:30]) if filled(row) and row[0] != _FREQUENCIES]
    timed = [index for index in top if _is_timed(without_padding(rows[index]))]
    if not timed or 4 * len(timed) < 3 * (len(top) - top.index(timed[0])):
        return None
    above = [rows[index] for index in top if index < timed[0]]
    if len(above) > len(timed) or any(filled(row) > 1 and row[0][:1] != "#" for row in above):
        return None  # It has a header.
    spans = [without_padding(rows[index]) for index in timed]
    if any(re.search(r"\d[.,]\d", span[0] + " " + span[1]) for span in spans):
        return timed[0]
    # With whole numbers alone, these could be messages of three symbols.
    is_labelled = all(len(span) == 3 and not is_number(span[2]) for span in spans)
    times = [int(time) for span in spans for time in span[:2] if time.strip().isdecimal()]
    is_ordered = len(times) == 2 * len(spans) and times == sorted(times)
    return timed[0] if is_labelled and is_ordered and len(spans) > 1 else None


def _is_timed(row: Row) -> bool:
    return len(row) in (2, 3) and is_number(row[0]) and is_number(row[1])


def without_frequencies(blocks: Iterator[Block]) -> Iterator[Block]:
    for block in blocks:
        if block.may_hold([_FREQUENCIES]):
            block = block.only([not row or row[0].strip() != _FREQUENCIES for row in block.rows()])
        yield block
