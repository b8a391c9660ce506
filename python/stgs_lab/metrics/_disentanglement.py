"""Whether each part of a message tells of one attribute (Chaabouni et al. 2020)."""

from collections.abc import Iterable, Iterator

import numpy as np
from numpy.typing import NDArray

from stgs_lab._common.symbols import Encoded, number_values
from stgs_lab.metrics._attributes import read_attributes
from stgs_lab.metrics._information import entropy
from stgs_lab.metrics._inputs import Items, check_counts, read_messages
from stgs_lab.metrics._sides import Indices, owners, positions
from stgs_lab.metrics._warnings import undefined

# A variable over the items: those that have a value, and their values. The rest share one more.
_Feature = tuple[Indices, Indices]


def posdis(meanings: Items, messages: Items, *, eos: object = None) -> float:
    """Positional disentanglement, from 0 to 1: whether each position tells of one attribute.

    A position's score is its largest mutual information with an attribute, less the second largest,
    over its entropy. This is the mean over positions that vary; NaN, with a RuntimeWarning, if none
    does. Positions past a message's end hold one padding symbol.

    >>> posdis([[0, 0], [0, 1], [1, 0], [1, 1]], ["ax", "ay", "bx", "by"])
    1.0
    """
    attributes, encoded = _read("posdis", meanings, messages, eos)
    features = _grouped(positions(encoded), owners(encoded), encoded.symbols)
    return _mean_gap("posdis", attributes, features, "the messages are constant")


def bosdis(meanings: Items, messages: Items, *, eos: object = None) -> float:
    """Bag-of-symbols disentanglement: `posdis` with each symbol's count in place of a position.

    `eos` cuts the messages, and so is not counted.

    >>> bosdis([[0, 0], [0, 1], [1, 0], [1, 1]], ["ax", "ya", "xb", "by"])
    1.0
    """
    attributes, encoded = _read("bosdis", meanings, messages, eos)
    keys = encoded.symbols.astype(np.int64) * len(encoded) + owners(encoded)
    occurring, counts = np.unique(keys, return_counts=True)
    symbols, items = np.divmod(occurring, len(encoded))
    reason = "each symbol's count is constant over the messages"
    return _mean_gap("bosdis", attributes, _grouped(symbols, items, counts), reason)


def _read(
    metric: str, meanings: Items, messages: Items, eos: object
) -> tuple[list[NDArray[np.int32]], Encoded]:
    table = read_attributes(meanings, "meanings").as_categories()
    encoded = read_messages(messages, eos)
    check_counts(len(table), len(encoded))
    if table.shape[1] < 2:
        raise ValueError(f"{metric} needs at least two attributes, but meanings has one.")
    return [number_values(column)[0] for column in table.T], encoded


def _grouped(groups: Indices, items: Indices, values: Indices) -> Iterator[_Feature]:
    order = np.argsort(groups, kind="stable")
    for members in np.split(order, np.flatnonzero(np.diff(groups[order])) + 1):
        yield items[members], values[members].astype(np.int64)


def _mean_gap(
    metric: str, attributes: list[NDArray[np.int32]], features: Iterable[_Feature], reason: str
) -> float:
    totals = [np.bincount(attribute) for attribute in attributes]
    entropies = [entropy(total) for total in totals]
    gaps = []
    for items, values in features:
        value_counts = np.unique(values, return_counts=True)[1]
        own = entropy(np.append(value_counts, len(attributes[0]) - len(items)))
        if own == 0:
            continue
        # Mutual information, less the feature's own entropy, which the gap cancels.
        shared = []
        for attribute, total, alone in zip(attributes, totals, entropies, strict=True):
            with_value = np.unique(values * len(total) + attribute[items], return_counts=True)[1]
            without = total - np.bincount(attribute[items], minlength=len(total))
            shared.append(alone - entropy(np.concatenate([with_value, without])))
        second, first = sorted(shared)[-2:]
        gaps.append(min((first - second) / own, 1.0))
    return float(np.mean(gaps)) if gaps else undefined(metric, reason)
