"""The grammar test's findings, as text and as JSON."""

from collections.abc import Callable, Hashable, Mapping
from dataclasses import asdict, fields
from typing import Any

from stgs_lab.cli._output import print_json, print_table, say
from stgs_lab.grammar import Comparison, Comparisons, Evidence
from stgs_lab.io import Corpus
from stgs_lab.report._grammar_tables import (
    GrammarFindings,
    check_sections,
    evidence_section,
    headline,
)


def print_findings(findings: GrammarFindings, *, show_grammars: bool) -> None:
    result = findings.comparison
    say(f"Verdict: {headline(result)}. {result.reason}")
    for section in (evidence_section(result), *check_sections(findings).values()):
        say(f"\n{section.title}. {section.text}")
        if section.rows:
            print_table(section.header, section.rows)
    if findings.embedding_share > 0:
        say(f"\nShare of sampled sentences whose parse self-embeds: {findings.embedding_share:.0%}")
    for evidence in (result.regular, result.context_free) if show_grammars else ():
        say(f"\nThe best {evidence.model} grammar found:\n{evidence.grammar}")


def print_findings_json(findings: GrammarFindings, corpus: Corpus) -> None:
    result = findings.comparison
    document = {
        **_comparison(result),
        "prior": asdict(findings.prior),
        "dropped": corpus.dropped,
        "regular": _evidence(result.regular),
        "context_free": {
            **_evidence(result.context_free),
            "embedding_share": findings.embedding_share,
        },
    }
    if groups := findings.groups:
        document["groups"] = _listed(
            groups.groups, lambda key: {"group": dict(zip(corpus.by, key, strict=True))}
        )
        document |= {f.name: getattr(groups, f.name) for f in fields(groups) if "sharing" in f.name}
    if findings.curve:
        document["curve"] = _series(findings.curve)
    if findings.held_out:
        document["held_out"] = asdict(findings.held_out)
    if findings.priors:
        document["priors"] = _series(findings.priors, lambda prior: {"prior": asdict(prior)})
    if surrogates := findings.surrogates:
        document["surrogates"] = {
            "order": findings.surrogate_order,
            "context_free_share": surrogates.share("context-free"),
            **_series(surrogates),
        }
    print_json(document)


def _comparison(result: Comparison) -> dict[str, object]:
    counts = {name: getattr(result.regular, name) for name in ("sentences", "tokens", "symbols")}
    return {f.name: getattr(result, f.name) for f in fields(result) if f.repr} | counts


def _evidence(evidence: Evidence) -> dict[str, object]:
    return {
        **{
            name: getattr(evidence, name)
            for name in ("estimate", "stderr", "kind", "method", "replicates")
        },
        "grammar": evidence.grammar.to_text(),
        "self_embeds": evidence.grammar.self_embeds,
        "finite_mass": evidence.grammar.finite_mass,
    }


_Describe = Callable[[Any], dict[str, object]]


def _listed(results: Mapping[Hashable, Comparison], describe: _Describe) -> list[dict[str, object]]:
    return [describe(key) | _comparison(result) for key, result in results.items()]


def _series(series: Comparisons, describe: _Describe = lambda _: {}) -> dict[str, object]:
    return {"effort": series.effort, "results": _listed(series.results, describe)}
