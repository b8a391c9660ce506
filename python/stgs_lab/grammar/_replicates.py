"""Independent unbiased estimates, held as logs, and what they say together."""

import math
import statistics
from collections.abc import Sequence
from dataclasses import dataclass


def log_mean_exp(logs: Sequence[float]) -> float:
    top = max(logs)
    if top == -math.inf:
        return top
    return top + math.log(math.fsum(math.exp(value - top) for value in logs) / len(logs))


@dataclass(frozen=True)
class Replicates:
    method: str
    logs: tuple[float, ...]
    # For the regular model: each times E[c^T], which is a floor for the context-free evidence.
    floors: tuple[float, ...]
    exact: bool = False

    @property
    def pooled(self) -> float:
        """The log of the mean. The maximum would be biased upward."""
        return log_mean_exp(self.logs)

    @property
    def deviation(self) -> float:
        if self.exact:
            return 0.0
        return statistics.stdev(self.logs) if min(self.logs) > -math.inf else math.inf

    @property
    def stderr(self) -> float:
        """The delta method's value never passes 1, so this takes the logs' own if that is more."""
        if self.deviation in (0, math.inf):
            return self.deviation
        relative = statistics.stdev(math.exp(value - self.pooled) for value in self.logs)
        return max(relative, self.deviation) / math.sqrt(len(self.logs))
