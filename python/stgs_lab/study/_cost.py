"""Predicts the CPU time of a run. bench/test_study.py measures the constants and checks them."""

import functools
import math
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, NamedTuple

from stgs_lab.games import GameConfig, load_stimuli
from stgs_lab.games._config import BUILT_IN_STIMULI, batch_size_of
from stgs_lab.games._game import check_pools
from stgs_lab.study._settings import config_of

REFERENCE = "one core of an AMD EPYC Zen 3"
# Milliseconds of a training step for each unit of `work`.
MILLISECONDS = {
    "step": 4.9,
    "position": 0.072,
    "token": 0.098,
    "symbolic layer": 0.0087,
    "visual step": 3.9,
    "image": 0.034,
}
_VOCABULARY_AS_COSTLY = 1400  # as the two LSTMs, counting multiplications
_EVALUATION_SHARE = 0.35  # of the cost of training on a token
_SHORTEST_TO_LEARN_FROM = 20.0  # seconds; below this, starting up dominates


class Items(NamedTuple):
    total: int
    training: int
    images: bool


def checked_items(runs: Sequence[GameConfig]) -> list[Items]:
    """What each run trains on. Stimuli that no game could use are refused here, before any work."""
    load = functools.cache(load_stimuli)
    items = []
    for config in runs:
        # Drawn sprites have the same items as symbols, which cost nothing to make.
        kind = "symbolic" if config.stimuli in BUILT_IN_STIMULI else config.stimuli
        stimuli = load(GameConfig(stimuli=kind, attributes=config.attributes, split=config.split))
        check_pools(config, stimuli)
        images = config.stimuli == "visual" or stimuli.inputs.ndim == 4
        items.append(Items(len(stimuli.is_test), int((~stimuli.is_test).sum()), images))
    return items


def work(config: GameConfig, items: Items) -> dict[str, float]:
    """What one training step does, if every message is as long as it may be."""
    batch = batch_size_of(config)
    # Each agent encodes a distinct stimulus once.
    candidates = items.training * (1 - (1 - (config.distractors + 1) / items.training) ** batch)
    encoded = candidates + min(batch, items.training)
    return {
        "step": 1,
        "position": config.max_length,
        "token": batch * config.max_length * (1 + config.vocab_size / _VOCABULARY_AS_COSTLY),
        "symbolic layer": 0 if items.images else encoded * (config.symbolic_layers - 1),
        "visual step": items.images,
        "image": encoded if items.images else 0,
    }


def cpu_seconds(runs: Sequence[GameConfig]) -> list[float]:
    """On the reference core."""
    seconds = []
    for config, items in zip(runs, checked_items(runs), strict=True):
        step = sum(MILLISECONDS[unit] * count for unit, count in work(config, items).items())
        evaluation = _EVALUATION_SHARE * MILLISECONDS["token"] * items.total * config.max_length
        steps = math.ceil(config.samples / batch_size_of(config))
        evaluations = min(steps, math.ceil(config.samples / config.log_every))
        seconds.append((steps * step + evaluations * evaluation) / 1000)
    return seconds


def pace(rows: Iterable[Mapping[str, Any]]) -> float | None:
    """Measured over predicted time, of those finished runs that can tell. None if none can."""
    usable = [row for row in rows if row["stimuli"] in BUILT_IN_STIMULI and row["cpu_seconds"] > 0]
    configs = list(map(config_of, usable))
    pairs = [
        (row["cpu_seconds"], predicted)
        for row, predicted in zip(usable, cpu_seconds(configs), strict=True)
        if predicted >= _SHORTEST_TO_LEARN_FROM
    ]
    return sum(pair[0] for pair in pairs) / sum(pair[1] for pair in pairs) if pairs else None
