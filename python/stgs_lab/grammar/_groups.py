"""Corpora from several individuals or contexts."""

import math
from collections.abc import Hashable, Iterable, Mapping
from dataclasses import dataclass

import numpy as np

from stgs_lab.grammar._budget import Budget
from stgs_lab.grammar._corpus import read_corpus
from stgs_lab.grammar._fit import Fit
from stgs_lab.grammar._prior import Prior
from stgs_lab.grammar._results import DIFFERENCE_OF_BOUNDS, ESTIMATE, UNDECIDED, Comparison
from stgs_lab.grammar._verdict import LOG_10
from stgs_lab.grammar._work import ComparisonsWork

MAX_GROUPS = 1000
_POOLED = object()


@dataclass(frozen=True)
class GroupComparison:
    """A verdict for each of `groups`, one for all the sentences `pooled`, and which is better.

    `log10_sharing_factor` is the Bayes factor of one grammar over one for each group, where every
    grammar is regular or context-free with equal odds. `sharing` is "shared", "separate" or
    "undecided". `sharing_kind` is as a comparison's `kind`.

    >>> result = compare_groups(["ab", "ab", "c", "c"], ["x", "x", "y", "y"], seed=0)
    >>> result.groups["x"].verdict, result.sharing
    ('regular', 'separate')
    """

    groups: Mapping[Hashable, Comparison]
    pooled: Comparison
    sharing: str
    log10_sharing_factor: float
    sharing_stderr: float
    sharing_kind: str
    seed: int
    effort: int


def compare_groups(
    sentences: object,
    groups: object,
    *,
    prior: Prior = Prior(),
    alphabet: Iterable[Hashable] | None = None,
    method: str = "auto",
    seed: int | None = None,
    time_limit: float = 60,
    effort: int | None = None,
    threads: int | None = None,
) -> GroupComparison:
    """`compare` within each group and over all, on one alphabet. `groups` labels each sentence.

    >>> compare_groups(["ab", "ab", "ab"], ["x", "x", "y"], seed=0).sharing
    'shared'
    """
    budget = Budget.of("Groups", seed, threads, time_limit, effort)
    corpus = read_corpus(sentences, alphabet)
    members = corpus.split_by(groups)
    if len(members) > MAX_GROUPS:
        raise ValueError(
            f"There are {len(members):,} groups; the grammar test takes {MAX_GROUPS:,}."
        )
    parts = {_POOLED: corpus} | {group: corpus.take(indices) for group, indices in members.items()}
    work = ComparisonsWork({key: Fit(part, prior, method, budget) for key, part in parts.items()})
    results = dict(budget.spend_on(work).results)
    pooled = results.pop(_POOLED)

    one, *each = map(_either_class, [pooled, *results.values()])
    difference = one[0] - math.fsum(estimate for estimate, _ in each)
    stderr = math.hypot(one[1], *(error for _, error in each))
    converged = all(result.kind == ESTIMATE for result in [pooled, *results.values()])
    # A lower bound can prove its own side ahead, but only of a side that is fully estimated.
    losers = results.values() if difference > 0 else [pooled]
    sure = all(map(_is_settled, losers)) and abs(difference) > 3 * stderr + 1e-9
    return GroupComparison(
        groups=results,
        pooled=pooled,
        sharing=UNDECIDED if not sure else "shared" if difference > 0 else "separate",
        log10_sharing_factor=difference / LOG_10,
        sharing_stderr=stderr / LOG_10,
        sharing_kind=ESTIMATE if converged else DIFFERENCE_OF_BOUNDS,
        seed=pooled.seed,
        effort=pooled.effort,
    )


def _either_class(result: Comparison) -> tuple[float, float]:
    """The log evidence with the class unknown, and its standard error."""
    both = (result.regular, result.context_free)
    total = float(np.logaddexp(both[0].estimate, both[1].estimate))
    return total - math.log(2), math.hypot(*(x.stderr * math.exp(x.estimate - total) for x in both))


def _is_settled(result: Comparison) -> bool:
    """Whether the evidence that dominates is an estimate."""
    leader = result.regular if result.log10_bayes_factor > 0 else result.context_free
    return result.kind == ESTIMATE or (result.verdict != UNDECIDED and leader.kind == ESTIMATE)
