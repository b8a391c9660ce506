"""Chains of learners, in which each generation learns from the one before."""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable
from dataclasses import dataclass

import numpy as np

from stgs_lab.metrics._distances import cdist
from stgs_lab.metrics._sides import Floats
from stgs_lab.metrics._summary import Messages
from stgs_lab.metrics._transmission import transmission_error

_NUMBERED = re.compile(r"([^0-9]*?)(-?[0-9]+(?:[.,][0-9]+)?)([^0-9]*)")


@dataclass(frozen=True)
class Transmission:
    previous: str | None = None
    shared_meanings: int = 0
    error: float = math.nan


def generation_numbers(labels: Iterable[str]) -> dict[str, float] | None:
    """The number in each label, such as 3 in G3, unless some label has none of its own."""
    numbers = {}
    for label in labels:
        match = _NUMBERED.fullmatch(label)
        if match is None:
            return None
        number = float(match[2].replace(",", "."))
        numbers[label] = abs(number) if match[1] else number  # The dash in gen-2 is no minus.
    return numbers if len(set(numbers.values())) == len(numbers) else None


def compare_generations(
    label: str, previous: tuple[Floats, Messages], current: tuple[Floats, Messages], eos: Hashable
) -> Transmission:
    """The mean over meanings that both have. One said several times has the mean of its pairs."""
    before, after = _lexicon(*previous), _lexicon(*current)
    shared = [(before[meaning], after[meaning]) for meaning in after if meaning in before]
    single = [(*old, *new) for old, new in shared if len(old) == len(new) == 1]
    total = len(single) * transmission_error(*zip(*single, strict=True), eos=eos) if single else 0.0
    for old, new in shared:
        if len(old) > 1 or len(new) > 1:
            distances = cdist(list(old), list(new), metric="levenshtein_max", eos=eos)
            weights = np.outer(list(old.values()), list(new.values()))
            total += float(np.average(distances, weights=weights))
    return Transmission(label, len(shared), total / len(shared) if shared else math.nan)


def _lexicon(meanings: Floats, messages: Messages) -> dict[Hashable, Counter[tuple[Hashable, ...]]]:
    lexicon: dict[Hashable, Counter[tuple[Hashable, ...]]] = defaultdict(Counter)
    for meaning, message in zip(meanings.tolist(), messages, strict=True):
        lexicon[tuple(meaning)][tuple(message)] += 1
    return lexicon
