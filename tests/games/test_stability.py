import itertools
from statistics import mean

import pytest

from stgs_lab.games import (
    compositional_expressivity,
    coverage,
    holistic_expressivity,
    relative_stability,
)


def every_life(features, values, objects, observations):
    """(the meanings in the world, those seen) for every world and every run of observations."""
    meanings = list(itertools.product(range(values), repeat=features))
    for world in itertools.product(meanings, repeat=objects):
        for seen in itertools.product(world, repeat=observations):
            yield set(world), set(seen)


@pytest.mark.parametrize("sizes", [(2, 2, 3, 2), (1, 3, 4, 3), (2, 3, 2, 4), (3, 1, 2, 2)])
def test_against_enumeration(sizes):
    world = dict(zip(("features", "values", "objects", "observations"), sizes, strict=True))
    lives = list(every_life(*sizes))
    holistic = mean(len(seen) for _, seen in lives)
    value_seen = mean(any(meaning[0] == 0 for meaning in seen) for _, seen in lives)
    compositional = value_seen ** world["features"] * mean(len(used) for used, _ in lives)
    assert holistic_expressivity(**world) == pytest.approx(holistic)
    assert compositional_expressivity(**world) == pytest.approx(compositional)
    assert relative_stability(**world) == pytest.approx(compositional / (compositional + holistic))


def test_a_tight_bottleneck_favours_compositionality():
    found = [
        relative_stability(features=4, values=5, objects=1000, observations=seen)
        for seen in (100, 500, 2000, 100_000)
    ]
    assert found == sorted(found, reverse=True)
    assert found[0] > 0.8 and found[-1] == pytest.approx(0.5)
    assert coverage(observations=100, objects=1000) == 0.1


def test_a_vast_meaning_space_keeps_its_digits():
    world = {"features": 30, "values": 10, "objects": 10**6, "observations": 1000}
    assert holistic_expressivity(**world) == pytest.approx(10**6 * (1 - (1 - 1e-6) ** 1000))
    assert compositional_expressivity(**world) == pytest.approx(10**6)


@pytest.mark.parametrize(
    ("name", "value"),
    [("features", 0), ("features", 500), ("values", 1.5), ("objects", 0), ("observations", 0)],
)
def test_bad_sizes(name, value):
    world = {"features": 2, "values": 3, "objects": 9, "observations": 4}
    with pytest.raises((ValueError, TypeError), match=name):
        relative_stability(**world | {name: value})
