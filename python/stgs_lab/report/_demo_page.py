"""The page of `stgs-lab demo`."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from pathlib import Path

from matplotlib.figure import Figure
from matplotlib.ticker import EngFormatter

from stgs_lab import MantelResult
from stgs_lab.games import GameResult
from stgs_lab.grammar import Comparison, Grammar
from stgs_lab.report._figures import data_url, new_figure
from stgs_lab.report._grammar_tables import evidence_section, headline
from stgs_lab.report._page import write_page

_SCORES = ("accuracy", "topsim", "posdis", "bosdis", "distinct")


@dataclass(frozen=True)
class GrammarExample:
    name: str
    source: Grammar
    sentences: Sequence[Sequence[Hashable]]
    result: Comparison


def write_demo_page(
    path: Path, game: GameResult, test: MantelResult, examples: Sequence[GrammarExample]
) -> None:
    final = game.history[-1]
    write_page(
        path,
        "demo.html",
        game=game,
        test=test,
        curves=data_url(learning_curves(game)),
        scores=[
            (name, *(f"{getattr(side, name):.3f}" for side in (final.train, final.test)))
            for name in _SCORES
        ],
        messages=_sample_messages(game),
        examples=examples,
        headline=headline,
        evidence_section=evidence_section,
    )


def learning_curves(game: GameResult) -> Figure:
    samples = [point.samples for point in game.history]
    with new_figure(8, 3) as figure:
        for axes, name in zip(figure.subplots(1, 2), ("accuracy", "topsim"), strict=True):
            for side, label in (("train", "training items"), ("test", "test items")):
                values = [getattr(getattr(point, side), name) for point in game.history]
                axes.plot(samples, values, marker=".", label=label)
            axes.set(xlabel="training samples", ylabel=name, ylim=(0, 1))
            axes.xaxis.set_major_formatter(EngFormatter(sep=""))
        axes.legend()
    return figure


def _sample_messages(game: GameResult) -> list[tuple[object, ...]]:
    """Items that differ from the first in one attribute, so that shared parts can be seen."""
    first = game.language[0].meaning
    rows: list[tuple[object, ...]] = []
    for varied in range(len(first)):
        line = [
            item
            for item in game.language
            if all(value == first[k] for k, value in enumerate(item.meaning) if k != varied)
        ]
        rows += [(*x.meaning, " ".join(map(str, x.message))) for x in line[varied > 0 :: 2]]
    return rows
