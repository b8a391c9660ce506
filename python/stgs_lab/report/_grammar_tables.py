"""What the grammar test found, in words and tables that suit both a terminal and a page."""

import math
import random
from collections.abc import Hashable, Sequence
from dataclasses import asdict, dataclass
from functools import cached_property
from typing import NamedTuple

from stgs_lab.grammar import Comparison, Comparisons, GroupComparison, HeldOut, Prior

_PARSING_WORK = 1e7  # Under a second.
_COMPARISON_COLUMNS = ("verdict", "log10 Bayes factor", "ceiling", "from")


@dataclass(frozen=True)
class GrammarFindings:
    """A verdict, and whichever checks were run around it."""

    sentences: Sequence[Sequence[Hashable]]
    prior: Prior
    comparison: Comparison
    groups: GroupComparison | None = None
    curve: Comparisons | None = None
    held_out: HeldOut | None = None
    priors: Comparisons | None = None
    surrogates: Comparisons | None = None
    surrogate_order: int = 1

    @cached_property
    def embedding_share(self) -> float:
        """How often the best context-free grammar's parses self-embed, in a sample of sentences."""
        grammar = self.comparison.context_free.grammar
        if not grammar.self_embeds:
            return 0.0
        shuffled = random.Random(0).sample(list(self.sentences), len(self.sentences))
        chosen, work = [], 0
        for sentence in shuffled:
            cost = len(sentence) ** 2 * (len(sentence) + len(grammar.rules))
            if work + cost <= _PARSING_WORK:
                chosen.append(sentence)
                work += cost
        return grammar.embedding_share(chosen)


class Section(NamedTuple):
    title: str
    text: str
    header: Sequence[str]
    rows: Sequence[Sequence[str]]


def headline(result: Comparison) -> str:
    return result.verdict + (f" ({result.strength})" if result.strength else "")


def with_error(value: float, error: float, digits: int = 2) -> str:
    if not math.isfinite(value):
        return "undefined"
    # Rounded up, so that only an exact value shows no error.
    shown = max(error, 10.0**-digits) if error > 0 else error
    return f"{value:,.{digits}f} ± {shown:,.{digits}f}"


def comparison_cells(result: Comparison) -> tuple[str, ...]:
    source = "estimates" if result.kind == "estimate" else "lower bounds"
    factor = with_error(result.log10_bayes_factor, result.stderr)
    return headline(result), factor, f"{result.ceiling:,.2f}", source


def evidence_section(result: Comparison) -> Section:
    _, factor, ceiling, source = comparison_cells(result)
    return Section(
        "Evidence",
        f"The log10 Bayes factor, regular over context-free, is {factor}, from {source}. Support "
        f"for regular has a ceiling of {ceiling}; support for context-free has none. "
        f"Seed {result.seed} and effort {result.effort} give this again.",
        ("model", "log evidence", "kind", "rules", "self-embeds", "mass on finite sentences"),
        [
            (
                evidence.model,
                with_error(evidence.estimate, evidence.stderr),
                evidence.kind,
                str(len(evidence.grammar.rules)),
                "yes" if evidence.grammar.self_embeds else "no",
                f"{evidence.grammar.finite_mass:.3f}",
            )
            for evidence in (result.regular, result.context_free)
        ],
    )


def check_sections(findings: GrammarFindings) -> dict[str, Section]:
    sections = {}
    if findings.groups:
        sections["groups"] = _groups(findings.groups)
    if findings.curve:
        sections["curve"] = _curve(findings.curve)
    if findings.held_out:
        sections["held_out"] = _held_out(findings.held_out, grouped=findings.groups is not None)
    if findings.priors:
        sections["priors"] = _priors(findings.priors, findings.prior)
    if findings.surrogates:
        sections["surrogates"] = _surrogates(findings.surrogates, findings.surrogate_order)
    return sections


def _groups(result: GroupComparison) -> Section:
    factor = with_error(result.log10_sharing_factor, result.sharing_stderr)
    source = "estimates" if result.sharing_kind == "estimate" else "lower bounds"
    return Section(
        "Groups",
        f"One grammar against one for each group: {result.sharing}. The log10 Bayes factor for "
        f"sharing is {factor}, from {source}.",
        ("group", "sentences", *_COMPARISON_COLUMNS),
        [
            (
                ", ".join(map(str, group)) if isinstance(group, tuple) else str(group),
                f"{part.regular.sentences:,}",
                *comparison_cells(part),
            )
            for group, part in result.groups.items()
        ],
    )


def _curve(curve: Comparisons) -> Section:
    return Section(
        "Bayes factor by number of sentences",
        f"Nested random subsets, as far as they are reliable. Effort {curve.effort}."
        if curve.results
        else f"No subset was reliable at effort {curve.effort}.",
        ("sentences", *_COMPARISON_COLUMNS),
        [(f"{size:,}", *comparison_cells(result)) for size, result in curve.results.items()],
    )


def _held_out(result: HeldOut, *, grouped: bool) -> Section:
    return Section(
        "Held-out likelihood",
        f"Natural log for each token, in {result.folds} folds of whole "
        f"{'groups' if grouped else 'sentences'}; higher is better. Regular minus context-free is "
        f"{with_error(result.difference, result.difference_stderr, 4)}. Effort {result.effort}.",
        ("model", "per token"),
        [
            (name, with_error(rate, result.stderr[name], 4))
            for name, rate in result.per_token.items()
        ],
    )


def _priors(results: Comparisons, base: Prior) -> Section:
    def change(prior: Hashable) -> str:
        assert isinstance(prior, Prior)
        changed = asdict(prior).items() - asdict(base).items()
        return ", ".join(f"{name} = {value:g}" for name, value in changed) or "as given"

    return Section(
        "Other priors",
        f"Each hyperparameter lowered and raised in turn. Effort {results.effort}.",
        ("prior", *_COMPARISON_COLUMNS),
        [(change(prior), *comparison_cells(result)) for prior, result in results.results.items()],
    )


def _surrogates(results: Comparisons, order: int) -> Section:
    return Section(
        "Markov surrogates",
        f"{len(results.results)} corpora from a Markov chain of order {order} fitted to this one. "
        "They are regular by construction, so a context-free verdict on them comes from brevity "
        f"and not from nesting. Effort {results.effort}.",
        ("verdict", "share"),
        [(v, f"{results.share(v):.0%}") for v in ("regular", "context-free", "undecided")],
    )
