"""Progress of long work. The library only reports it; the command line draws it."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar

Listener = Callable[[str, float], None]

_listener: ContextVar[Listener | None] = ContextVar("progress_listener", default=None)


def report_progress(task: str, fraction: float) -> None:
    """Say that `task` is `fraction` (0 to 1) done. Call it from the thread that began the work."""
    listener = _listener.get()
    if listener is not None:
        listener(task, min(fraction, 1.0))


@contextmanager
def listening(listener: Listener | None) -> Iterator[None]:
    """Send progress to `listener` inside the block, or silence it with None."""
    token = _listener.set(listener)
    try:
        yield
    finally:
        _listener.reset(token)
