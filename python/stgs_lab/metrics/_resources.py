"""Threads, progress and memory for the quadratic work."""

import os
import resource
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path

from stgs_lab._common.arguments import resolve_threads
from stgs_lab._common.progress import report_progress

# What native code is given: a thread count, and where to report the fraction done.
Effort = tuple[int, Callable[[float], None]]

SAMPLE_INSTEAD = "topsim_interval(..., pairs=1_000_000) samples pairs instead."
_ALWAYS_FITS = 2**26
_CONTAINER_LIMITS = ("/sys/fs/cgroup/memory.max", "/sys/fs/cgroup/memory/memory.limit_in_bytes")


class TooManyPairsError(MemoryError, ValueError):
    """Storing the pairs would exhaust memory. Raised before any is computed."""


@contextmanager
def working(task: str, threads: int | None) -> Iterator[Effort]:
    yield resolve_threads(threads), partial(report_progress, task)
    report_progress(task, 1.0)


def pair_count(items: int) -> int:
    return items * (items - 1) // 2


def require_memory(pairs: int, bytes_each: int, advice: str = SAMPLE_INSTEAD) -> None:
    """Refuse now: a system that overcommits would grant the memory, then kill the process."""
    needed = pairs * bytes_each
    if needed > _ALWAYS_FITS and needed > (available := _available_bytes()):
        raise TooManyPairsError(
            f"Storing {pairs:,} pairs takes {needed / 1e9:,.1f} GB, "
            f"and {available / 1e9:,.1f} GB is available. {advice}"
        )


def _available_bytes() -> int:
    limits = [os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE")]
    with suppress(OSError, IndexError, ValueError):
        limits.append(
            1024 * int(Path("/proc/meminfo").read_text().split("Available:")[1].split()[0])
        )
    for path in _CONTAINER_LIMITS:
        with suppress(OSError, ValueError):
            limits.append(int(Path(path).read_text()))
    address_space, _ = resource.getrlimit(resource.RLIMIT_AS)
    return min(limits if address_space == resource.RLIM_INFINITY else [*limits, address_space])
