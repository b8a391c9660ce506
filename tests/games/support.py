import numpy as np
import torch

from stgs_lab.games import GameConfig, load_stimuli
from stgs_lab.games._game import Game


def small(**changes):
    """A game of 64 items that trains in a blink."""
    settings = {"attributes": 2, "vocab_size": 9, "max_length": 3, "batch_size": 8, "samples": 48}
    return GameConfig(**settings | {"log_every": 16, "seed": 1} | changes)


def make_game(config, device="cpu"):
    return Game(config, load_stimuli(config), torch.device(device))


def assert_same_result(a, b):
    assert a.config == b.config
    assert a.language == b.language
    np.testing.assert_equal([p.row() for p in a.history], [p.row() for p in b.history])
    for mine, other in ((a.speaker, b.speaker), (a.listener, b.listener)):
        torch.testing.assert_close(mine.state_dict(), other.state_dict(), rtol=0, atol=0)
