"""The compiled shortcuts, against Python's csv and float."""

import csv
import io
import sys

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from stgs_lab._core import text as native
from stgs_lab.io._formats import _blocks

CELLS = st.sampled_from(
    ["a", "", " ", "é", "\u00a0", '"a,b"', '""', ' "a"', '"a" ', '"a""b"', 'a"', '"']
)


def lines_of(cells):
    rows = st.integers(1, 3).flatmap(
        lambda width: st.lists(
            st.lists(cells, min_size=width, max_size=width + 1), min_size=1, max_size=5
        )
    )
    return rows.map(lambda rows: "".join(",".join(row) + "\n" for row in rows))


@settings(max_examples=300)
@given(lines_of(st.just("a") | CELLS), st.booleans())
def test_packed_columns_are_right_or_declined(lines, quoting):
    packed = native.pack_columns(lines, ",", quoting, 10)
    if packed is not None:
        rows = csv.reader(
            io.StringIO(lines), quoting=csv.QUOTE_MINIMAL if quoting else csv.QUOTE_NONE
        )
        assert packed == ["\0".join(column) for column in zip(*rows, strict=True)]


def test_plain_tables_are_not_declined():
    assert native.pack_columns('1,"a,b",\n2,é,""\n', ",", True, 3) == ["1\x002", "a,b\0é", "\0"]


@pytest.mark.parametrize(
    "lines", ["", "a", "\n", '"', '"\n', "a,b,c\n", "a\n \n", "a,b\n\u00a0,\n"]
)
def test_what_is_declined(lines):
    assert native.pack_columns(lines, ",", True, 2) is None


@given(lines_of(st.sampled_from(["a", "b c", '"a,b"', '"a""b"', '"a\nb"'])), st.integers(1, 30))
def test_rows_do_not_depend_on_where_chunks_end(lines, size):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(_blocks, "_CHUNK_CHARACTERS", size)
        blocks = list(_blocks.split_blocks("a.csv", lines, ",", quoting=True))
    found = [
        (n, list(row)) for b in blocks for n, row in zip(b.positions, b.rows(), strict=True) if row
    ]
    reader = csv.reader(io.StringIO(lines))
    assert found == [(reader.line_num - "".join(row).count("\n"), row) for row in reader]


@pytest.mark.skipif(sys.platform == "darwin", reason="with libc++, Python parses the numbers")
@given(
    st.lists(st.floats(allow_nan=False, allow_subnormal=False), min_size=1), st.sampled_from(".,")
)
def test_numbers_are_exact(values, point):
    packed = "\0".join(map(repr, values)).replace(".", point)
    assert native.parse_numbers(packed, point).tolist() == values


@pytest.mark.parametrize("packed", ["", "1\0", "\x001", "1 ", "1x", "1.000,5", "1.5", "1e999"])
def test_numbers_that_are_declined(packed):
    assert native.parse_numbers(packed, ",") is None
