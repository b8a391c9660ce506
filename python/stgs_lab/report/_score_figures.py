"""Plots of a language's distances, and of chains of learners."""

import math
from collections.abc import Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from stgs_lab.metrics._chains import generation_numbers
from stgs_lab.metrics._inputs import LEAST_ITEMS, read_sides
from stgs_lab.metrics._interval import random_pairs
from stgs_lab.metrics._resources import pair_count, working
from stgs_lab.metrics._sides import Floats
from stgs_lab.metrics._summary import Definition
from stgs_lab.metrics._warnings import warn
from stgs_lab.report._figures import new_figure
from stgs_lab.report._scoring import Scored

MOST_PANELS = 36
MOST_PAIRS = 100_000
_MOST_STEPS = 25
_MOST_IN_LEGEND = 20
_ONE_SIDED_5_PERCENT = 1.645


def distance_figure(scored: Sequence[Scored], definition: Definition, seed: int) -> Figure:
    """Message distance against meaning distance, a panel for each group."""
    if len(scored) > MOST_PANELS:
        warn(f"The plot shows the first {MOST_PANELS} of {len(scored):,} groups.")
        scored = scored[:MOST_PANELS]
    columns = math.ceil(math.sqrt(len(scored)))
    rows = math.ceil(len(scored) / columns)
    with new_figure(2.7 * columns + 2.8, 2.3 * rows + 1.9) as figure:
        first = None
        for place, each in enumerate(scored, 1):
            axes = figure.add_subplot(rows, columns, place, sharex=first, sharey=first)
            first = first or axes
            if len(each.language.messages) >= LEAST_ITEMS:
                _draw_pairs(axes, *_distances(each, definition, seed), room=1 / columns)
            axes.set_title(_title(each), fontsize="medium")
        meaning = definition.meaning_distance
        meaning = meaning if isinstance(meaning, str) else "sum of parts"
        figure.supxlabel(f"Meaning distance ({meaning})", fontsize="medium")
        figure.supylabel(f"Message distance ({definition.message_distance})", fontsize="medium")
        figure.suptitle("Area: share of pairs. Line: mean.", fontsize="small", color="0.4")
    return figure


def chain_figure(scored: Sequence[Scored]) -> Figure:
    """Structure, distinct words and transmission error by generation, a line for each chain."""
    labels = list(dict.fromkeys(each.group[-1] for each in scored))
    numbers = generation_numbers(labels)
    places = numbers or {label: place for place, label in enumerate(labels)}
    chains: dict[tuple[str, ...], list[tuple[float, ...]]] = {}
    for each in scored:
        z = each.summary.mantel.zscore if each.summary.mantel else math.nan
        error = each.transmission.error if each.transmission else math.nan
        point = places[each.group[-1]], z, each.summary.vocabulary.distinct_messages, error
        chains.setdefault(each.group[:-1], []).append(point)

    with new_figure(11, 3.6) as figure:
        panels = figure.subplots(1, 3, sharex=True)
        for number, points in enumerate(chains.values()):
            x, *series = zip(*points, strict=True)
            for axes, y in zip(panels, series, strict=True):
                axes.plot(x, y, marker="os^D"[number // 10 % 4], markersize=4)
        lines = list(panels[0].lines)
        panels[0].axhline(_ONE_SIDED_5_PERCENT, color="0.5", linestyle=":", linewidth=1)
        titles = "Mantel z (dotted: 1.645)", "Distinct words", "Transmission error"
        for axes, title in zip(panels, titles, strict=True):
            axes.set(title=title, xlabel=scored[0].language.by[-1])
            axes.xaxis.set_major_locator(MaxNLocator(integer=True))
            if numbers is None:
                axes.set_xticks(range(len(labels)), [_short(label) for label in labels])
        panels[1].yaxis.set_major_locator(MaxNLocator(integer=True))
        panels[1].set_ylim(0, 1.05 * panels[1].get_ylim()[1])
        panels[2].set_ylim(-0.02, 1.02)
        if 1 < len(chains) <= _MOST_IN_LEGEND:
            # The space keeps Matplotlib from hiding a name that starts with an underscore.
            names = [" " + _short(", ".join(chain)) for chain in chains]
            title = _short(", ".join(scored[0].language.by[:-1]))
            columns = math.ceil(len(chains) / 10)
            figure.legend(lines, names, title=title, loc="outside right center", ncols=columns)
    return figure


def _short(text: str) -> str:
    text = "".join(c if c.isprintable() else " " for c in text)  # SVG cannot hold control codes.
    return text if len(text) <= 30 else text[:29] + "…"


def _title(scored: Scored) -> str:
    summary = scored.summary
    value = "undefined" if math.isnan(summary.topsim) else f"{summary.topsim:.2f}"
    scores = f"topsim {value}, {summary.vocabulary.share:.0%} distinct"
    return f"{_short(', '.join(scored.group))}\n{scores}" if scored.group else scores


def _distances(scored: Scored, definition: Definition, seed: int) -> tuple[Floats, Floats]:
    x, y = read_sides(
        scored.language.meanings,
        scored.language.messages,
        definition.meaning_distance,
        definition.message_distance,
        definition.eos,
        definition.unique,
    )
    if pair_count(len(x)) > MOST_PAIRS:
        pairs = random_pairs(len(x), MOST_PAIRS, seed)
    else:
        pairs = np.column_stack(np.triu_indices(len(x), 1)).astype(np.int32)
    with working("Plotting", 1) as effort:
        return x.between(pairs, effort) * x.unit, y.between(pairs, effort)


def _in_steps(values: Floats) -> Floats:
    """As they are if they take few values, or else rounded to a grid."""
    if len(np.unique(values)) <= _MOST_STEPS:
        return values
    step = np.ptp(values) / (_MOST_STEPS - 1)
    return np.asarray(values.min() + np.round((values - values.min()) / step) * step)


def _draw_pairs(axes: Axes, x: Floats, y: Floats, room: float) -> None:
    if len(x) == 0:
        return
    x = _in_steps(x)
    cells, counts = np.unique(np.column_stack([x, _in_steps(y)]), axis=0, return_counts=True)
    steps, step_of = np.unique(x, return_inverse=True)
    most_steps = max(len(steps), len(np.unique(cells[:, 1])), 8)
    largest = (220 * max(room, 0.55) / most_steps) ** 2
    axes.scatter(
        cells[:, 0],
        cells[:, 1],
        s=np.maximum(largest * counts / counts.max(), 1),
        alpha=0.6,
        linewidths=0,
    )
    axes.plot(steps, np.bincount(step_of, y) / np.bincount(step_of), color="C3")
    axes.margins(0.1)
    for axis, values in (axes.xaxis, steps), (axes.yaxis, cells[:, 1]):
        axis.set_major_locator(MaxNLocator(6, integer=bool(np.all(values % 1 == 0))))
