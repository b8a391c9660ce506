import gzip
import io
from pathlib import Path

import numpy as np
import pytest
from numpy.lib import format as npy

from stgs_lab.io import _limits, read_corpus


def test_a_huge_file_is_refused_unread():
    with Path("huge.txt").open("wb") as file:
        file.truncate(_limits.FILE_BYTES + 1)  # Sparse: it takes no disk.
    with pytest.raises(ValueError, match="limit of 1,073,741,824 bytes"):
        read_corpus("huge.txt")


@pytest.mark.parametrize("shape", [(10**9, 10**9), (10**15, 0)])
def test_a_claimed_shape_is_refused_before_allocation(save, shape):
    stream = io.BytesIO()
    npy.write_array_header_1_0(stream, {"descr": "<i8", "fortran_order": False, "shape": shape})
    with pytest.raises(ValueError, match="past the limit"):
        read_corpus(save("a.npy", stream.getvalue()))


def test_nesting_counts_brackets_outside_strings(save):
    def nested(depth):
        inner = "[" * (depth - 2) + "]" * (depth - 2)
        return save("a.json", f'[{{"sequence": "\\"{"[" * 300}\\\\", "tree": {inner}}}]')

    assert read_corpus(nested(_limits.NESTING)).counts["tokens"] == 302
    for depth in (_limits.NESTING + 1, 100_000):
        with pytest.raises(ValueError, match="levels of nesting"):
            read_corpus(nested(depth))


def test_an_overlong_sentence(save):
    with pytest.raises(ValueError, match=r"line 2: .*1,000,000 tokens in a sentence"):
        read_corpus(save("a.txt", "ab\n" + "a" * (_limits.SENTENCE_LENGTH + 1)))


def npz():
    stream = io.BytesIO()
    np.savez_compressed(stream, np.array([[1, 2] * 50]))
    return stream.getvalue()


@pytest.mark.parametrize(
    ("limit", "size", "content", "options"),
    [
        ("UNPACKED_BYTES", 4000, gzip.compress(b"a b\n" * 1000), {}),
        ("UNPACKED_BYTES", 128 + 800, npz(), {}),
        ("ALPHABET", 3, "a b\nc\n", {}),
        ("ALPHABET", 3, "s,unit\n1,a\n1,b\n1,c\n", {"sentence_by": "s"}),
        ("SENTENCE_LENGTH", 2, "s,unit\n1,a\n2,b\n2,c\n", {"sentence_by": "s"}),
        ("TOKENS", 4, "a b\na b\n", {}),
        ("COLUMNS", 3, "id,x,sequence\n1,2,a b\n", {}),
        ("CELLS", 4, "id,sequence\n1,a b\n2,a\n", {}),
    ],
    ids=lambda value: value if isinstance(value, str) and value.isupper() else "",
)
def test_each_limit_is_exact(save, monkeypatch, limit, size, content, options):
    path = save("input", content)
    monkeypatch.setattr(_limits, limit, size)
    assert read_corpus(path, **options).sentences
    monkeypatch.setattr(_limits, limit, size - 1)
    with pytest.raises(ValueError, match=f"past the limit of {size - 1:,}"):
        read_corpus(path, **options)
