"""Measures the agents: in eval mode, with the likeliest tokens, and with no random draw."""

import math
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager

import numpy as np
import torch
from numpy.typing import NDArray
from scipy.special import gammaln
from torch import nn

from stgs_lab.games._agents import _native
from stgs_lab.games._agents._layers import EOS, WIDTH, message_lengths
from stgs_lab.games._config import BUILT_IN_STIMULI
from stgs_lab.games._game import Game
from stgs_lab.games._items._stimuli import dsprites_classes
from stgs_lab.games._result import Evaluation, Scores, Utterance
from stgs_lab.metrics import bosdis, posdis, topsim

MOST_ITEMS_SCORED = 4096  # of each split
_VALUES_AT_ONCE = 2**22
_STIMULI_AT_ONCE = 2048

_Items = NDArray[np.int64]


def evaluate(game: Game, samples: int, loss: float, batch_accuracy: float) -> Evaluation:
    is_test = game.stimuli.is_test
    training, everything = np.flatnonzero(~is_test), np.arange(len(is_test))
    with _evaluating(game):
        train = _scores(game, training, training, game.config.distractors)
        test = _scores(game, np.flatnonzero(is_test), everything, game.config.test_distractors)
    return Evaluation(samples, loss, batch_accuracy, train, test)


def language(game: Game) -> tuple[Utterance, ...]:
    stimuli = game.stimuli
    with _evaluating(game):
        tokens, _ = _speak(game, np.arange(len(stimuli.is_test)))
    return tuple(
        Utterance("test" if held_out else "train", tuple(meaning), tuple(row[row != EOS].tolist()))
        for held_out, meaning, row in zip(
            stimuli.is_test, stimuli.attributes.tolist(), tokens, strict=True
        )
    )


def chance_of_winning(
    better: NDArray[np.int64], tied: NDArray[np.int64], others: int, distractors: int
) -> NDArray[np.float64]:
    """Each target's accuracy, averaged exactly over every draw of distractors from `others` items.

    Counting a tie as one over the number tied is the same as breaking it at random. So the target's
    rank is uniform over its ties, and it wins if no item ranked above it is drawn.
    """
    below = others - np.arange(others - distractors + 1)
    log_draws = gammaln(below + 1) - gammaln(below - distractors + 1)
    wins_at_rank = np.zeros(others + 1)
    wins_at_rank[: len(below)] = np.exp(log_draws - log_draws[0])
    from_rank = np.append(np.cumsum(wins_at_rank[::-1])[::-1], 0.0)
    chances = (from_rank[better] - from_rank[better + tied + 1]) / (tied + 1)
    return np.asarray(np.where(tied == 0, wins_at_rank[better], chances))


@contextmanager
def _evaluating(game: Game) -> Iterator[None]:
    game.reseed("evaluation")  # A user's agent may draw even here.
    game.agents.eval()
    with torch.no_grad():
        yield


def _scores(game: Game, items: _Items, pool: _Items, distractors: int) -> Scores:
    if len(items) > MOST_ITEMS_SCORED:
        items = np.sort(np.random.default_rng(0).choice(items, MOST_ITEMS_SCORED, replace=False))
    tokens, temperature = _speak(game, items)
    meanings = latents = game.stimuli.attributes[items]
    if game.config.stimuli in BUILT_IN_STIMULI:
        latents = dsprites_classes(meanings, game.stimuli.names)
    threads = _native.threads()
    variant = _or_nan(
        lambda: topsim(latents, tokens, meaning_distance="cosine", unique=True, threads=threads)
    )
    return Scores(
        accuracy=_accuracy(game, tokens, np.searchsorted(pool, items), pool, distractors),
        topsim=_or_nan(lambda: topsim(meanings, tokens, eos=EOS, threads=threads)),
        topsim_referentialgym=100 * variant,
        posdis=_or_nan(lambda: posdis(meanings, tokens, eos=EOS)),
        bosdis=_or_nan(lambda: bosdis(meanings, tokens, eos=EOS)),
        length=float((tokens != EOS).sum(1).mean()),
        distinct=len(np.unique(tokens, axis=0)) / len(items),
        temperature=temperature,
    )


def _or_nan(metric: Callable[[], float]) -> float:
    """Early languages often have one word, which is no reason to stop or to warn at each point."""
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        try:
            return float(metric())
        except ValueError:
            return math.nan


def _messages_at_once(game: Game, pool: int = 1) -> int:
    per_message = game.config.max_length * max(game.config.vocab_size, WIDTH)
    return max(1, min(_VALUES_AT_ONCE // per_message, 4 * _VALUES_AT_ONCE // pool))


def _speak(game: Game, items: _Items) -> tuple[_Items, float]:
    """Tokens padded with end-of-sentence, and their mean temperature."""
    parts, total, count = [], 0.0, 0
    for part in torch.split(game.to_device(items), _messages_at_once(game)):
        messages, temperatures = game.speak(game.inputs[part])
        tokens = messages.argmax(2)
        spoken = (
            torch.arange(tokens.shape[1], device=game.device) < message_lengths(tokens)[:, None]
        )
        parts.append(tokens.where(spoken, EOS).cpu())
        total += math.nan if temperatures is None else float(temperatures[spoken].double().sum())
        count += int(spoken.sum())
    return torch.cat(parts).numpy(), total / count


def _accuracy(game: Game, tokens: _Items, places: _Items, pool: _Items, distractors: int) -> float:
    """`places` says where in `pool` each message's target is."""
    chances = []
    size = _messages_at_once(game, len(pool))
    for first in range(0, len(tokens), size):
        part = game.to_device(tokens[first : first + size])
        messages = nn.functional.one_hot(part, game.config.vocab_size).to(game.inputs.dtype)
        groups = torch.split(game.to_device(pool), _STIMULI_AT_ONCE)
        scores = torch.cat([game.listen(messages, game.inputs[g], None) for g in groups], 1)
        if not scores.isfinite().all():
            raise FloatingPointError("the listener's scores are not finite")
        own = scores.gather(1, game.to_device(places[first : first + size])[:, None])
        better, tied = (scores > own).sum(1).cpu().numpy(), (scores == own).sum(1).cpu().numpy() - 1
        chances.append(chance_of_winning(better, tied, len(pool) - 1, distractors))
    return float(np.concatenate(chances).mean())
