"""Awkward and senseless stand-ins for an argument."""

import contextlib
import resource
import sys
from pathlib import Path

import numpy as np
import pytest

INTEGERS = [-(2**63), -1, 0, 1, 2**31 - 1, 2**32 - 1, 2**40, 2**63 - 1, 2**64 - 1, 2**70]
REALS = [-np.inf, -1.0, 0.0, 1e-320, 1e308, np.inf, np.nan]
TEXTS = ["", "\n", '"', "\0", "é", "\ud800", '"\n', ",\n" * 3]


def layouts(array):
    """The same values, lying otherwise in memory."""
    if not isinstance(array, np.ndarray):
        return
    read_only = array.copy()
    read_only.flags.writeable = False
    misaligned = np.ndarray(array.shape, array.dtype, bytearray(array.nbytes + 1), offset=1)
    misaligned[...] = array
    yield "read-only", read_only
    yield "misaligned", misaligned
    yield "strided", np.repeat(array, 3, -1)[..., ::3]
    yield "backwards", np.flip(np.flip(array).copy())
    yield "by columns", np.asfortranarray(array)
    yield "byte-swapped", array.astype(array.dtype.newbyteorder())


def senseless(value):
    """Wrong types, and extreme values and sizes."""
    others = [None, object()]
    if isinstance(value, np.ndarray):
        others += _senseless_arrays(value)
    elif isinstance(value, list | tuple):
        others += [value[:0], value[1:], value * 2]
    else:
        others += (
            REALS if isinstance(value, float) else TEXTS if isinstance(value, str) else INTEGERS
        )
    for other in others:
        is_array = isinstance(other, np.ndarray)
        yield (
            f"{other.dtype}{other.shape} {other.flat[:1]}" if is_array else repr(other)[:40],
            other,
        )


def _senseless_arrays(array):
    yield from (array[None], array.reshape(-1), array.reshape(-1)[:1].reshape(()))
    yield from (array.astype(kind) for kind in (complex, str, object, bool))
    for axis, size in enumerate(array.shape):
        yield from (array.take(range(kept), axis) for kept in {0, size - 1})
        yield np.concatenate([array, array], axis)
        huge = (*array.shape[:axis], 2**40, *array.shape[axis + 1 :])
        yield np.broadcast_to(array.flat[0], huge)
        yield np.zeros(
            [size if size == 2**40 else 0 for size in (*huge, 0)[: max(len(huge), 2)]], array.dtype
        )
    if array.dtype.kind == "f":
        extremes = [np.finfo(array.dtype).min, np.finfo(array.dtype).max, np.inf, np.nan, 0]
    else:
        extremes = [np.iinfo(array.dtype).min, np.iinfo(array.dtype).max, ~array.dtype.type(0), 0]
    for extreme in extremes:
        yield np.full_like(array, extreme)
        for place in (1, -1):
            one = array.copy()
            one.flat[place] = extreme
            yield one


def each_change(arguments, stand_ins):
    """Yields (where, arguments), with one argument or one item inside it replaced."""
    for place, value in enumerate(arguments):
        changes = [(f" as {label}", other) for label, other in stand_ins(value)]
        if isinstance(value, list | tuple):
            changes += each_change(value, stand_ins)
        for label, other in changes:
            changed = [*arguments[:place], other, *arguments[place + 1 :]]
            yield f"[{place}]{label}", type(arguments)(changed)


@contextlib.contextmanager
def spare_memory(megabytes):
    """Makes larger allocations fail, where the system might grant them and then kill us."""
    if sys.platform != "linux":
        pytest.skip("only Linux enforces a limit on address space")
    in_use = int(Path("/proc/self/statm").read_text().split()[0]) * resource.getpagesize()
    before = resource.getrlimit(resource.RLIMIT_AS)
    resource.setrlimit(resource.RLIMIT_AS, (in_use + (megabytes << 20), before[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_AS, before)
