"""The work that a budget is spent on: one evidence, one comparison, or several."""

import functools
import math
from collections.abc import Hashable, Mapping

from stgs_lab.grammar._fit import Finding, Fit
from stgs_lab.grammar._prior import CONTEXT_FREE, MODELS
from stgs_lab.grammar._results import (
    DIFFERENCE_OF_BOUNDS,
    ESTIMATE,
    UNDECIDED,
    Comparison,
    Comparisons,
    Evidence,
)
from stgs_lab.grammar._verdict import LOG_10, SearchState, decide, jeffreys, log_ceiling

# A regular verdict is the claim that a search found nothing, so it does not stop before this.
_EFFORT_FOR_REGULAR = 81
_PRECISE_NATS = 0.15


class EvidenceWork:
    corpora = 1

    def __init__(self, fit: Fit, model: str) -> None:
        self._fit, self._model = fit, model
        self.advance_to = fit.advance_to

    def evaluate(self) -> tuple[Evidence, bool]:
        (found,) = self._fit.find([self._model])
        precise = found.evidence.kind == ESTIMATE and found.evidence.stderr <= _PRECISE_NATS
        return found.evidence, found.replicates.exact or (
            precise and self._fit.is_steady(self._model)
        )


class ComparisonWork:
    corpora = 1

    def __init__(self, fit: Fit) -> None:
        self._fit = fit
        self.advance_to = fit.advance_to

    def evaluate(self) -> tuple[Comparison, bool]:
        fit = self._fit
        regular, context_free = findings = fit.find(MODELS)
        state = self._search_state(findings)
        verdict, reason = decide(regular.replicates, context_free.replicates, state)
        difference = regular.evidence.estimate - context_free.evidence.estimate
        result = Comparison(
            verdict=verdict,
            reason=reason,
            strength=None if verdict == UNDECIDED else jeffreys(difference / LOG_10),
            log10_bayes_factor=difference / LOG_10,
            stderr=math.hypot(regular.evidence.stderr, context_free.evidence.stderr) / LOG_10,
            ceiling=log_ceiling(regular.replicates) / LOG_10,
            kind=ESTIMATE if state.converged else DIFFERENCE_OF_BOUNDS,
            regular=regular.evidence,
            context_free=context_free.evidence,
            seed=fit.budget.seed,
            effort=fit.effort,
        )
        if all(found.replicates.exact for found in findings):
            return result, True
        steady = all(fit.is_steady(model, nats=abs(difference) / 5) for model in MODELS)
        patient = verdict == CONTEXT_FREE or fit.effort >= _EFFORT_FOR_REGULAR
        return result, verdict != UNDECIDED and steady and patient

    def _search_state(self, findings: list[Finding]) -> SearchState:
        fit = self._fit
        behind = min(findings, key=lambda found: found.evidence.estimate)
        return SearchState(
            converged=all(found.evidence.kind == ESTIMATE for found in findings),
            trials=fit.trials(behind.evidence.model),
            spread=max(fit.spread(model, 3) for model in MODELS),
            narrowed_share=fit.narrowed_share,
            shortfall=functools.cache(lambda: max(map(fit.shortfall, findings))),
        )


class ComparisonsWork:
    def __init__(self, fits: Mapping[Hashable, Fit]) -> None:
        self._parts = {key: ComparisonWork(fit) for key, fit in fits.items()}
        self.corpora = len(fits)

    def advance_to(self, effort: int) -> None:
        for part in self._parts.values():
            part.advance_to(effort)

    def evaluate(self) -> tuple[Comparisons, bool]:
        outcomes = {key: part.evaluate() for key, part in self._parts.items()}
        results = {key: result for key, (result, _) in outcomes.items()}
        first = next(iter(results.values()))
        return Comparisons(results, first.seed, first.effort), all(
            final for _, final in outcomes.values()
        )
