"""`stgs-lab grammar`."""

import time
from enum import Enum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from stgs_lab._common.arguments import positive_number, resolve_seed
from stgs_lab.cli._options import Json, Seed, Threads, TimeLimit
from stgs_lab.cli._output import check_destination, note, progress_bars
from stgs_lab.cli._reading import CorpusFlags, with_reading_flags

if TYPE_CHECKING:
    from stgs_lab.io import Corpus
    from stgs_lab.report._grammar_tables import GrammarFindings


class Check(str, Enum):
    curve = "curve"
    held_out = "held-out"
    priors = "priors"
    surrogates = "surrogates"


@with_reading_flags
def grammar(
    reading: CorpusFlags,
    report: Annotated[
        Path | None,
        typer.Option(metavar="FILE.html", help="Write a page. With no --check, it has them all."),
    ] = None,
    check: Annotated[
        list[Check] | None, typer.Option(help="Run this beside the verdict. Repeatable.")
    ] = None,
    show_grammars: Annotated[
        bool, typer.Option("--show-grammars", help="Print the best grammar of each class.")
    ] = False,
    method: Annotated[str, typer.Option(help="auto, guided, search or plain.")] = "auto",
    alphabet: Annotated[
        list[str] | None,
        typer.Option(metavar="LABEL", help="Count this symbol too, though unseen. Repeatable."),
    ] = None,
    rule_concentration: Annotated[float, typer.Option(help="The prior's theta.")] = 1.0,
    nonterminal_concentration: Annotated[float, typer.Option(help="The prior's gamma.")] = 1.0,
    mean_children: Annotated[float, typer.Option(help="The prior's lambda.")] = 1.0,
    terminal_concentration: Annotated[float, typer.Option(help="The prior's alpha.")] = 1.0,
    surrogate_order: Annotated[
        int, typer.Option(min=1, max=10, help="Of the surrogates' Markov chain.")
    ] = 1,
    effort: Annotated[
        int | None, typer.Option(min=1, help="Fix the work, in place of --time-limit.")
    ] = None,
    time_limit: TimeLimit = 60.0,
    seed: Seed = None,
    threads: Threads = None,
    as_json: Json = False,
) -> None:
    """Decide whether a corpus's grammar is regular or context-free."""
    started = time.monotonic()
    from stgs_lab.cli._grammar_output import print_findings, print_findings_json
    from stgs_lab.grammar import Prior

    deadline = started + positive_number("--time-limit", time_limit)
    prior = Prior(
        rule_concentration, nonterminal_concentration, mean_children, terminal_concentration
    )
    check_destination("--report", report, reading.paths)
    seed = resolve_seed(seed)
    corpus = reading.read(seed=seed)
    options = {
        "prior": prior,
        "alphabet": [*corpus.alphabet, *(alphabet or ())],
        "method": method,
        "seed": seed,
        "effort": effort,
        "threads": threads,
    }
    checks = [each for each in Check if each in check] if check else list(Check) if report else []
    with progress_bars():
        findings = _run(corpus, checks, surrogate_order, deadline, options)
    if as_json:
        print_findings_json(findings, corpus)
    else:
        print_findings(findings, show_grammars=show_grammars)
    if report is not None:
        from stgs_lab.report._grammar_page import write_grammar_page

        write_grammar_page(report, findings, corpus.summary)
        note(f"Wrote {report}")


def _run(
    corpus: "Corpus", checks: list[Check], order: int, deadline: float, options: dict[str, Any]
) -> "GrammarFindings":
    """The verdict may use half of the time, and the checks share what it leaves."""
    from stgs_lab import grammar as test
    from stgs_lab.report._grammar_tables import GrammarFindings

    def within(parts: int) -> dict[str, Any]:
        return {**options, "time_limit": max(deadline - time.monotonic(), 1e-3) / parts}

    sentences, labels = corpus.sentences, corpus.groups if corpus.by else None
    first = within(2 if checks else 1)
    groups = None if labels is None else test.compare_groups(sentences, labels, **first)
    comparison = groups.pooled if groups else test.compare(sentences, **first)
    found: dict[str, Any] = {}
    for done, check in enumerate(checks):
        share = within(len(checks) - done)
        if check is Check.curve:
            found["curve"] = test.bayes_factor_curve(sentences, **share)
        elif check is Check.priors:
            found["priors"] = test.prior_sensitivity(sentences, **share)
        elif check is Check.surrogates:
            found["surrogates"] = test.surrogate_control(sentences, order=order, **share)
        elif len(sentences if labels is None else set(labels)) < 2:
            note("Warning: held-out scores need two sentences, or with --by two groups.")
        else:
            del share["method"]
            found["held_out"] = test.held_out(sentences, groups=labels, **share)
    return GrammarFindings(
        sentences, options["prior"], comparison, groups, surrogate_order=order, **found
    )
