"""Every metric of one language at once, for the command line and reports."""

import math
import warnings
from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass, field
from typing import Any, TypeVar

from stgs_lab.metrics._disentanglement import bosdis, posdis
from stgs_lab.metrics._information import Vocabulary, adjusted_mutual_information, message_entropy
from stgs_lab.metrics._inputs import LEAST_ITEMS
from stgs_lab.metrics._interval import TopsimInterval, topsim_interval
from stgs_lab.metrics._mantel import MantelResult, mantel
from stgs_lab.metrics._sides import Floats
from stgs_lab.metrics._topsim import topsim

# Past these sizes the extras would take many seconds, so they run only on request.
MANTEL_ITEMS = 1_000
INTERVAL_ITEMS = 20_000

Messages = Sequence[Sequence[Hashable]]
_Value = TypeVar("_Value")


@dataclass(frozen=True)
class Definition:
    """The options that decide what topsim means."""

    meaning_distance: str | tuple[str, ...] = "hamming"
    message_distance: str = "levenshtein"
    method: str = "spearman"
    eos: Hashable = None
    unique: bool = False


@dataclass(frozen=True)
class Plan:
    seed: int
    threads: int | None = None
    confidence: float = 0.95
    pairs: int | None = None
    permutations: int | None = None  # 0 for no Mantel test; None to go by size


@dataclass
class Summary:
    """A value that is NaN or None has its reason in `omitted`."""

    vocabulary: Vocabulary
    message_entropy: float
    topsim: float = math.nan
    interval: TopsimInterval | None = None
    mantel: MantelResult | None = None
    posdis: float = math.nan
    bosdis: float = math.nan
    adjusted_mutual_information: float = math.nan
    omitted: dict[str, str] = field(default_factory=dict)

    @property
    def warning(self) -> str | None:
        if "topsim" in self.omitted:
            return f"topsim is undefined: {self.omitted['topsim']}."
        return self.vocabulary.caution

    def attempt(self, name: str, metric: Callable[..., _Value], *args: Any, **kw: Any) -> _Value:
        with warnings.catch_warnings(record=True) as caught:
            warnings.simplefilter("always", RuntimeWarning)
            value = metric(*args, **kw)
        for each in caught:
            self.omitted[name] = str(each.message).split(" is undefined: ")[-1].rstrip(".")
        return value


def summarise(meanings: Floats, messages: Messages, definition: Definition, plan: Plan) -> Summary:
    eos = definition.eos
    summary = Summary(Vocabulary.of(meanings, messages, eos), message_entropy(messages, eos=eos))
    _add_correlations(summary, meanings, messages, definition, plan)
    vocabulary = summary.vocabulary
    for metric in (posdis, bosdis, adjusted_mutual_information):
        name, is_of_wholes = metric.__name__, metric is adjusted_mutual_information
        if is_of_wholes and vocabulary.distinct_meanings == vocabulary.items:
            summary.omitted[name] = "it needs meanings that repeat"  # It could only be 0.
        elif not is_of_wholes and meanings.shape[1] < 2:
            summary.omitted[name] = "it needs two attributes"
        else:
            setattr(summary, name, summary.attempt(name, metric, meanings, messages, eos=eos))
    return summary


def _add_correlations(
    summary: Summary, meanings: Floats, messages: Messages, definition: Definition, plan: Plan
) -> None:
    def run(name: str, metric: Callable[..., _Value], **more: Any) -> _Value:
        options = {**vars(definition), "threads": plan.threads, **more}
        return summary.attempt(name, metric, meanings, messages, **options)

    def interval(name: str) -> TopsimInterval:
        return run(
            name, topsim_interval, pairs=plan.pairs, seed=plan.seed, confidence=plan.confidence
        )

    size = summary.vocabulary.distinct_messages if definition.unique else len(messages)
    if len(messages) < LEAST_ITEMS:
        summary.omitted["topsim"] = f"it needs {LEAST_ITEMS} items"
    elif plan.pairs is None:
        summary.topsim = run("topsim", topsim)
    else:
        summary.interval = interval("topsim")
        summary.topsim = summary.interval.estimate
    if "topsim" in summary.omitted:
        summary.interval = None
        summary.omitted |= dict.fromkeys(["interval", "mantel"], "topsim is undefined")
        return

    if summary.interval is None and size > INTERVAL_ITEMS:
        summary.omitted["interval"] = f"past {INTERVAL_ITEMS:,} items, ask for it with --pairs"
    elif summary.interval is None:
        summary.interval = interval("interval")

    if plan.permutations == 0:
        summary.omitted["mantel"] = "switched off"
    elif plan.permutations is None and size > MANTEL_ITEMS:
        summary.omitted["mantel"] = f"past {MANTEL_ITEMS:,} items, ask for it with --permutations"
    else:
        summary.mantel = run(
            "mantel", mantel, permutations=plan.permutations or 9999, seed=plan.seed
        )
