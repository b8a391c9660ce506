"""Cross-validated prediction, which still says something when the Bayes factor is out of reach."""

import math
from collections.abc import Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from stgs_lab._common.arguments import whole_number
from stgs_lab.grammar._budget import Budget
from stgs_lab.grammar._corpus import Corpus, read_corpus
from stgs_lab.grammar._fit import Fit
from stgs_lab.grammar._markov import MarkovChain, coded_sentences
from stgs_lab.grammar._prior import CONTEXT_FREE, MODELS, REGULAR, Prior

_BASELINES = ("unigram", "markov-1", "markov-2", "markov-3")


@dataclass(frozen=True)
class HeldOut:
    """Natural-log likelihood for each held-out token, under each model. Higher is better.

    The keys are "regular", "context-free", "unigram" and "markov-1" to "markov-3". `difference` is
    regular minus context-free. Standard errors are over the sentences, or the groups if given,
    and leave out the search's own noise.

    >>> result = held_out(["ab", "aabb", "aaabbb"] * 5, seed=0, effort=1)
    >>> result.per_token["context-free"] > result.per_token["unigram"]
    True
    """

    per_token: Mapping[str, float]
    stderr: Mapping[str, float]
    difference: float
    difference_stderr: float
    folds: int
    seed: int
    effort: int


def held_out(
    sentences: object,
    *,
    groups: object = None,
    folds: int = 5,
    prior: Prior = Prior(),
    alphabet: Iterable[Hashable] | None = None,
    seed: int | None = None,
    time_limit: float = 60,
    effort: int | None = None,
    threads: int | None = None,
) -> HeldOut:
    """Score every sentence with models fitted to the other folds.

    With `groups`, a label for each sentence, each fold leaves out whole groups.

    >>> held_out(["ab", "ab", "ba", "ba"], groups=[1, 1, 2, 2], seed=0, effort=1).folds
    2
    """
    budget = Budget.of("Held-out scores", seed, threads, time_limit, effort)
    folds = whole_number("folds", folds, least=2, most=1000)
    corpus = read_corpus(sentences, alphabet)
    unit_of = np.arange(len(corpus))
    for unit, members in enumerate([] if groups is None else corpus.split_by(groups).values()):
        unit_of[members] = unit
    units = int(unit_of.max()) + 1
    if units < 2:
        raise ValueError(f"Held-out scores need two {'sentences' if groups is None else 'groups'}.")
    fold_of = np.random.default_rng(budget.seed).permutation(units)[unit_of] % folds
    tests = [fold_of == fold for fold in range(min(folds, units))]
    return budget.spend_on(_CrossValidation(corpus, tests, unit_of, prior, budget))


class _CrossValidation:
    skipped_searches = 0.0

    def __init__(
        self,
        corpus: Corpus,
        tests: Sequence[NDArray[np.bool_]],
        unit_of: NDArray[np.intp],
        prior: Prior,
        budget: Budget,
    ) -> None:
        self.corpora = len(tests)
        self._unit_of = unit_of
        self._tokens = np.bincount(unit_of, corpus.encoded.lengths)
        self._scores = {name: np.zeros(len(corpus)) for name in (*MODELS, *_BASELINES)}
        self._folds = []
        for test in tests:
            training, held = (corpus.take(np.flatnonzero(side)) for side in (~test, test))
            self._folds.append((Fit(training, prior, "search", budget), held, test))
            chain, coded = MarkovChain(training, len(_BASELINES) - 1), coded_sentences(held)
            for order, name in enumerate(_BASELINES):
                self._scores[name][test] = [chain.log_probability(x, order) for x in coded]

    def advance_to(self, effort: int) -> None:
        for fit, _, _ in self._folds:
            fit.advance_to(effort)

    def evaluate(self) -> tuple[HeldOut, bool]:
        for fit, held, test in self._folds:
            for model in MODELS:
                self._scores[model][test] = fit.predict(model, held)
        rates = {name: self._rate(scores) for name, scores in self._scores.items()}
        difference, difference_stderr = self._rate(
            self._scores[REGULAR] - self._scores[CONTEXT_FREE]
        )
        fits = [fit for fit, _, _ in self._folds]
        result = HeldOut(
            per_token={name: rate for name, (rate, _) in rates.items()},
            stderr={name: error for name, (_, error) in rates.items()},
            difference=difference,
            difference_stderr=difference_stderr,
            folds=len(fits),
            seed=fits[0].budget.seed,
            effort=fits[0].effort,
        )
        return result, all(fit.is_steady(model) for fit in fits for model in MODELS)

    def _rate(self, scores: NDArray[np.float64]) -> tuple[float, float]:
        """The total over the tokens, with a ratio estimator's standard error."""
        totals, tokens = np.bincount(self._unit_of, scores), self._tokens
        rate = float(totals.sum() / tokens.sum())
        return rate, float(np.std(totals - rate * tokens, ddof=1) / tokens.mean()) / math.sqrt(
            len(tokens)
        )
