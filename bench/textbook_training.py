"""Trains the textbook game, here or in a process of its own."""

import functools
import itertools

import numpy as np
import torch

from stgs_lab.games import load_stimuli
from stgs_lab.games._batches import Batches
from tests.games.textbook import Textbook


@functools.cache
def _session(config):
    torch.set_num_threads(1)
    stimuli = load_stimuli(config)
    textbook = Textbook(config, stimuli.inputs)
    items = np.flatnonzero(~stimuli.is_test)
    batches = Batches(items, config.batch_size, config.distractors, config.seed)
    optimiser = torch.optim.Adam(textbook.parameters(), config.learning_rate)
    return stimuli.inputs, textbook, optimiser, map(batches.__getitem__, itertools.count())


def train_textbook(config, steps):
    inputs, textbook, optimiser, batches = _session(config)
    for batch in itertools.islice(batches, steps):
        optimiser.zero_grad()
        textbook(inputs[batch.distinct[batch.candidates]]).backward()
        optimiser.step()
