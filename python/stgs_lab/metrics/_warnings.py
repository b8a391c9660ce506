"""A metric that has no value gives NaN and says why, so that a training loop carries on."""

import math
import sys
import warnings
from types import FrameType


def warn(message: str) -> None:
    """Warn at the line that called into this library."""
    frame: FrameType | None = sys._getframe()
    level = 1
    while frame is not None and frame.f_globals.get("__name__", "").startswith("stgs_lab."):
        frame, level = frame.f_back, level + 1
    warnings.warn(message, RuntimeWarning, stacklevel=level)


def undefined(metric: str, reason: str) -> float:
    warn(f"{metric} is undefined: {reason}.")
    return math.nan
