"""How much a language changed from one learner to the next."""

import numpy as np

from stgs_lab.metrics._distances import joined
from stgs_lab.metrics._inputs import Items, read_messages
from stgs_lab.metrics._resources import working
from stgs_lab.metrics._sides import SequenceSide


def transmission_error(previous: Items, current: Items, *, eos: object = None) -> float:
    """How much a language changed between two learners, from 0 to 1.

    This is the mean "levenshtein_max" distance from `previous[i]` to `current[i]`, which are the
    two generations' messages for the same meaning.

    >>> transmission_error(["tuge", "poi"], ["tupi", "poi"])
    0.25
    """
    before, after = read_messages(previous, eos, "previous"), read_messages(current, eos, "current")
    if len(before) != len(after):
        raise ValueError(
            "Both generations need a message for each meaning, "
            f"but previous has {len(before):,} and current has {len(after):,}."
        )
    if len(before) == 0:
        raise ValueError("previous and current are empty.")
    pairs = np.arange(2 * len(before), dtype=np.int32).reshape(2, -1).T
    with working("Comparing generations", 1) as effort:
        side = SequenceSide(joined(before, after), "levenshtein_max")
        return float(side.between(pairs, effort).mean())
