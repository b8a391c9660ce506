"""The page of `stgs-lab grammar --report`."""

import random
from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from pathlib import Path

from matplotlib.axes import Axes

from stgs_lab.grammar import Comparisons, Evidence, Tree
from stgs_lab.report._figures import data_url, new_figure
from stgs_lab.report._grammar_tables import (
    GrammarFindings,
    check_sections,
    evidence_section,
    headline,
)
from stgs_lab.report._page import write_page

_TREES = 3
_LONGEST_TREE = 14


@dataclass(frozen=True)
class _GrammarView:
    evidence: Evidence
    trees: list[str]
    bracketed: list[str]


def write_grammar_page(path: Path, findings: GrammarFindings, source: str) -> None:
    result = findings.comparison
    examples = _examples(findings.sentences)
    write_page(
        path,
        "grammar.html",
        source=source,
        result=result,
        prior=findings.prior,
        headline=headline(result),
        evidence=evidence_section(result),
        checks=check_sections(findings),
        curve=_plot_curve(findings.curve) if findings.curve and findings.curve.results else None,
        embedding_share=findings.embedding_share,
        grammars=[_view(evidence, examples) for evidence in (result.regular, result.context_free)],
    )


def _examples(sentences: Sequence[Sequence[Hashable]]) -> list[Sequence[Hashable]]:
    """A few sentences that are short enough to draw, and long enough to show structure."""
    short = [x for x in dict.fromkeys(map(tuple, sentences)) if len(x) <= _LONGEST_TREE]
    random.Random(0).shuffle(short)
    return sorted(sorted(short[: 3 * _TREES], key=len)[-_TREES:], key=len)


def _view(evidence: Evidence, examples: Sequence[Sequence[Hashable]]) -> _GrammarView:
    trees = [tree for tree in map(evidence.grammar.parse, examples) if tree is not None]
    return _GrammarView(evidence, [_plot_tree(tree) for tree in trees], [str(t) for t in trees])


def _plot_curve(curve: Comparisons) -> str:
    results = list(curve.results.values())
    sizes = [result.regular.sentences for result in results]
    with new_figure() as figure:
        axes = figure.subplots()
        axes.axhline(0, color="0.6", linewidth=0.8)
        axes.plot(sizes, [result.ceiling for result in results], "--", color="0.4", label="ceiling")
        axes.errorbar(
            sizes,
            [result.log10_bayes_factor for result in results],
            [3 * result.stderr for result in results],
            marker="o",
            label="Bayes factor, ± 3 standard errors",
        )
        axes.set(xscale="log", xlabel="sentences", ylabel="log10, regular over context-free")
        axes.set_xticks(sizes, [f"{size:,}" for size in sizes])
        axes.minorticks_off()
        axes.legend()
    return data_url(figure)


def _plot_tree(tree: Tree) -> str:
    symbols, depth = _measure(tree)
    widest = min(max(len(str(symbol)) for symbol in symbols), 12)
    with new_figure(0.3 + len(symbols) * (0.3 + 0.06 * widest), 0.6 + 0.24 * depth) as figure:
        axes = figure.subplots()
        axes.axis("off")
        axes.set(xlim=(-0.5, len(symbols) - 0.5), ylim=(depth + 0.6, -0.5))
        _draw(axes, tree, 0, 0, depth)
    return data_url(figure)


def _measure(tree: Tree) -> tuple[list[Hashable], int]:
    parts = [
        _measure(child) if isinstance(child, Tree) else ([child], 0) for child in tree.children
    ]
    return [symbol for symbols, _ in parts for symbol in symbols], 1 + max(d for _, d in parts)


def _draw(axes: Axes, tree: Tree, first: int, level: int, floor: int) -> int:
    """Draw each node above the symbol that it emits, and return the next free column."""
    column = first
    for child in tree.children:
        if isinstance(child, Tree):
            axes.plot([first, column], [level, level + 1], color="C0", linewidth=1)
            column = _draw(axes, child, column, level + 1, floor)
        else:
            axes.plot([column, column], [level, floor], ":", color="0.7", linewidth=0.8)
            axes.text(column, floor, str(child), ha="center", va="top", fontsize=9)
            column += 1
    backing = {"facecolor": "white", "edgecolor": "none", "pad": 1}
    axes.text(
        first, level, tree.label, ha="center", va="center", fontsize=8, color="C0", bbox=backing
    )
    return column
