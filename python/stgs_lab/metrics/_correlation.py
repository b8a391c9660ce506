"""The correlation of two sides' distances, by the cheapest route that is exact."""

import math
from typing import NamedTuple

import numpy as np

from stgs_lab._core import distance as native
from stgs_lab.metrics._resources import Effort, pair_count, require_memory
from stgs_lab.metrics._sides import SequenceSide, Side, VectorSide
from stgs_lab.metrics._warnings import undefined

_NO_COPIES = np.zeros(0, np.uint32)
_FEW_ITEMS = 512  # Rearranging so few would cost more than it saves.


class Moments(NamedTuple):
    """Means, and sums of products of deviations, with meanings as x and messages as y."""

    pairs: float
    mean_x: float
    mean_y: float
    xx: float
    yy: float
    xy: float

    def correlation(self, metric: str) -> float:
        sides = {"meaning": (self.mean_x, self.xx), "message": (self.mean_y, self.yy)}
        constant = [
            side
            for side, (mean, squares) in sides.items()
            if squares <= self.pairs * (native.TIE_TOLERANCE * mean) ** 2
        ]
        if constant:
            which = " and ".join(f"{side}s" for side in constant)
            return undefined(metric, f"the distance between {which} is constant")
        return max(-1.0, min(1.0, self.xy / math.sqrt(self.xx * self.yy)))


def correlate(meanings: Side, messages: Side, method: str, effort: Effort) -> Moments:
    if len(messages) > _FEW_ITEMS and _is_computed(meanings) and _is_computed(messages):
        merged = _correlate_distinct(meanings, messages, method, effort)
        if merged is not None:
            return merged
        if isinstance(messages, SequenceSide) and np.ptp(messages.sequences.lengths) > 0:
            # A strip of messages costs as much as its longest.
            order = np.argsort(messages.sequences.lengths, kind="stable")
            meanings, messages = meanings.take(order), messages.take(order)
    x, y = meanings.distances(effort), messages.distances(effort)
    if _fits_a_histogram(x, y):
        return Moments(*native.counted_moments(x, y, _NO_COPIES, method == "spearman", effort))
    return Moments(*native.moments(*scores(x, y, method, effort), effort))


def scores(
    x: native.Distances, y: native.Distances, method: str, effort: Effort
) -> tuple[native.Distances, native.Distances]:
    """What Pearson's formula is applied to: the distances themselves, or their ranks."""
    if method == "pearson":
        return x, y
    stored = sum(side.level_count == 0 for side in (x, y))
    if stored:
        require_memory(pair_count(x.size), 8 * stored + 8)
    return _ranked(x, effort), _ranked(y, effort)


def _ranked(distances: native.Distances, effort: Effort) -> native.Distances:
    if distances.level_count > 0:
        return native.with_ranked_levels(distances, effort)
    values = distances.values(None, effort)
    native.rank_in_place(values, effort)
    return native.of_condensed(values, distances.size)


def _is_computed(side: Side) -> bool:
    return isinstance(side, SequenceSide | VectorSide)


def _fits_a_histogram(x: native.Distances, y: native.Distances) -> bool:
    return 0 < x.level_count * y.level_count <= min(native.MOST_CELLS, 2**16 + pair_count(x.size))


def _correlate_distinct(
    meanings: Side, messages: Side, method: str, effort: Effort
) -> Moments | None:
    """Where many items repeat, compare one copy of each and weight the counts."""
    size, message_numbers = len(messages), messages.identities()
    if message_numbers.max() > size // 2:
        return None
    item_numbers = meanings.identities() * size + message_numbers
    _, first, copies = np.unique(item_numbers, return_index=True, return_counts=True)
    if len(first) > size // 2:
        return None
    x, y = meanings.take(first).distances(effort), messages.take(first).distances(effort)
    if not _fits_a_histogram(x, y):
        return None
    weights = copies.astype(np.uint32)
    return Moments(*native.counted_moments(x, y, weights, method == "spearman", effort))
