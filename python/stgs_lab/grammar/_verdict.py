"""When a difference between two evidences may be called a verdict."""

import math
from bisect import bisect
from collections.abc import Callable
from dataclasses import dataclass

from stgs_lab.grammar._prior import CONTEXT_FREE, REGULAR
from stgs_lab.grammar._replicates import Replicates, log_mean_exp
from stgs_lab.grammar._results import UNDECIDED

LOG_10 = math.log(10)
_ROUNDING = 1e-9
_LEAST_TRIALS = 100
_MORE_TIME = "Try a longer time limit"
_MORE_TIME_OR_LESS_DATA = f"{_MORE_TIME}, or fewer or shorter sentences."


@dataclass(frozen=True)
class SearchState:
    """How far the search can be trusted. Figures in nats are the worse model's."""

    converged: bool  # Both evidences are estimates, not bounds.
    trials: int  # Of the model that is behind: only its failures can reverse a verdict.
    spread: float  # Between the best mode and the third best independent restart.
    narrowed_share: float  # Of the tokens, those in sentences too long for every tree to be tried.
    shortfall: Callable[[], float]  # On corpora simulated from the fitted grammars. Costly.


def jeffreys(log10_factor: float) -> str:
    return ("weak", "substantial", "strong", "decisive")[bisect((0.5, 1, 2), abs(log10_factor))]


def log_ceiling(regular: Replicates) -> float:
    """-log E[c^T | corpus] under the regular model, which no Bayes factor can pass."""
    return regular.pooled - log_mean_exp(regular.floors)


def passes_ceiling(regular: Replicates, context_free: Replicates) -> bool:
    """By more than three standard errors, which means that the context-free runs failed."""
    excess = regular.pooled - context_free.pooled - log_ceiling(regular)
    noise = 3 * math.hypot(regular.stderr, context_free.stderr)
    return excess > noise + _ROUNDING * max(1, -regular.pooled / 1000)


def decide(regular: Replicates, context_free: Replicates, search: SearchState) -> tuple[str, str]:
    """The verdict and its reason."""
    difference = regular.pooled - context_free.pooled
    leader = REGULAR if difference > 0 else CONTEXT_FREE
    if regular.exact and context_free.exact:
        if abs(difference) < _ROUNDING:
            return UNDECIDED, "The two evidences are exactly equal. Only more sentences can help."
        return leader, "Both evidences are exact."
    doubt = _doubt_of_runs(regular, context_free) or _doubt_of_search(regular, context_free, search)
    if doubt is not None:
        return UNDECIDED, doubt
    agreed = (
        f"Every {leader} run beats every rival run, and the margin passes three standard errors"
    )
    if search.converged:
        return leader, f"{agreed}."
    return leader, (
        f"{agreed}. This rests on lower bounds: the margin of {abs(difference):,.1f} nats passes "
        f"the spread over restarts ({search.spread:,.1f}) and the search's shortfall on "
        f"simulated corpora ({search.shortfall():,.1f})."
    )


def _doubt_of_runs(regular: Replicates, context_free: Replicates) -> str | None:
    difference = regular.pooled - context_free.pooled
    stderr = math.hypot(regular.stderr, context_free.stderr)
    if not math.isfinite(stderr):
        return f"A run lost all its particles. {_MORE_TIME}, or the default method."
    if passes_ceiling(regular, context_free):
        excess = difference - log_ceiling(regular)
        return (
            f"The runs put the Bayes factor {excess / LOG_10:,.3g} over its ceiling in log10, so "
            f"the context-free ones missed mass. {_MORE_TIME_OR_LESS_DATA}"
        )
    if min(regular.logs) <= max(context_free.logs) and min(context_free.logs) <= max(regular.logs):
        return f"The runs of the two models overlap. {_MORE_TIME_OR_LESS_DATA}"
    if abs(difference) <= 3 * stderr:
        return f"The margin is under three standard errors. {_MORE_TIME}."
    return None


def _doubt_of_search(
    regular: Replicates, context_free: Replicates, search: SearchState
) -> str | None:
    margin = abs(regular.pooled - context_free.pooled)
    loser = min(regular, context_free, key=lambda runs: runs.pooled)
    if search.trials < _LEAST_TRIALS:
        return (
            f"The search tried only {search.trials} changes to its grammars, too few to have met "
            f"a better one. {_MORE_TIME_OR_LESS_DATA}"
        )
    if loser is context_free and search.narrowed_share > 0.5:
        return (
            "Most tokens are in sentences too long for the search to try every nesting, which "
            "favours the regular model. Try shorter sentences."
        )
    if search.converged:
        return None
    hazards: list[tuple[str, Callable[[], float]]] = [
        ("the spread over restarts", lambda: search.spread),
        # A log-normal estimate falls short of its mean by half its variance.
        ("the likely slack in the lower of them", lambda: loser.deviation**2 / 2),
        ("the search's shortfall on simulated corpora", search.shortfall),
    ]
    if loser is regular:  # No ceiling limits the size of a mistake in this direction.
        each = [measure for _, measure in hazards]
        hazards.append(("the sum of spread, slack and shortfall", lambda: sum(f() for f in each)))
    for name, measure in hazards:
        if (size := measure()) >= margin:
            return (
                f"This rests on lower bounds, and their margin of {margin:,.1f} nats is within "
                f"{name} ({size:,.1f}). {_MORE_TIME_OR_LESS_DATA}"
            )
    return None
