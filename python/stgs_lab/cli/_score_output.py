"""`score`'s results as JSON, as rows of a table, and as text."""

import math
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from stgs_lab.cli._output import print_table, say

if TYPE_CHECKING:
    from stgs_lab.report._scoring import Scored

_AMI = "adjusted_mutual_information"
_LEADING = {"items": "{items}", "topsim": "{topsim}"}
_DISTINCT = {"distinct": "{distinct_messages} ({distinct_share})"}
_MANTEL = {"Mantel z": "{mantel_z}", "p": "{mantel_p}"}
_INTERVAL = "{topsim_low} to {topsim_high}"
_OTHERS = {"posdis": "{posdis}", "bosdis": "{bosdis}", "entropy": "{message_entropy}"}


def record(scored: "Scored") -> dict[str, Any]:
    """One group's values, flat, with None for each that is undefined."""
    summary, interval, mantel = scored.summary, scored.summary.interval, scored.summary.mantel
    values: dict[str, Any] = {
        "items": summary.vocabulary.items,
        "topsim": summary.topsim,
        "topsim_low": interval and interval.low,
        "topsim_high": interval and interval.high,
        "sampled_pairs": interval.pairs if interval and interval.seed is not None else None,
        "distinct_messages": summary.vocabulary.distinct_messages,
        "distinct_share": summary.vocabulary.share,
        "distinct_meanings": summary.vocabulary.distinct_meanings,
        "mantel_z": mantel and mantel.zscore,
        "mantel_p": mantel and mantel.pvalue,
        "mantel_permutations": mantel and mantel.permutations,
        "mantel_exact": mantel and mantel.exact,
        "posdis": summary.posdis,
        "bosdis": summary.bosdis,
        "message_entropy": summary.message_entropy,
        "adjusted_mutual_information": summary.adjusted_mutual_information,
    }
    if scored.transmission is not None:
        values["previous_generation"] = scored.transmission.previous
        values["shared_meanings"] = scored.transmission.shared_meanings
        values["transmission_error"] = scored.transmission.error
    return {key: None if isinstance(v, float) and math.isnan(v) else v for key, v in values.items()}


def json_record(scored: "Scored") -> dict[str, Any]:
    summary = scored.summary
    labels = dict(zip(scored.language.by, scored.group, strict=True))
    omitted = [{"metric": name, "reason": reason} for name, reason in summary.omitted.items()]
    group = {"group": labels} if labels else {}
    return {**group, **record(scored), "omitted": omitted, "warning": summary.warning}


def print_one(scored: "Scored", confidence: float) -> None:
    values, omitted = record(scored), scored.summary.omitted
    shown = {key: _shown(key, value) for key, value in values.items()}
    interval = f"{confidence * 100:g}% interval {_INTERVAL.format_map(shown)}"
    if values["sampled_pairs"]:
        interval += f", from {shown['sampled_pairs']} random pairs"
    if "interval" in omitted:
        interval = omitted.get("topsim", f"no interval: {omitted['interval']}")
    permutations = f"{'all ' * bool(values['mantel_exact'])}{shown['mantel_permutations']}"
    mantel = f"one-sided p = {shown['mantel_p']}, from {permutations} permutations"
    distinct = f"{shown['distinct_share']} of the items; {shown['distinct_meanings']} meanings"
    rows = [
        ("items", "items", ""),
        ("topsim", "topsim", interval),
        ("distinct messages", "distinct_messages", distinct),
        ("Mantel z", "mantel_z", omitted.get("mantel", mantel)),
        ("posdis", "posdis", omitted.get("posdis", "")),
        ("bosdis", "bosdis", omitted.get("bosdis", "")),
        ("message entropy", "message_entropy", "bits"),
        ("adjusted MI", _AMI, omitted.get(_AMI, "")),
    ]
    print_table(["Metric", "Value", ""], [(name, shown[key], note) for name, key, note in rows])
    say()


def print_groups(groups: Sequence["Scored"], confidence: float) -> None:
    """Tables that fit a terminal, then the reasons for their gaps."""
    if groups[0].transmission is not None:
        tables = [_LEADING | _DISTINCT | _MANTEL | {"transmission error": "{transmission_error}"}]
        explained = ["topsim", "mantel"]
    else:
        interval = {f"{confidence * 100:g}% interval": _INTERVAL}
        others = _OTHERS | {"adjusted MI": "{adjusted_mutual_information}"}
        tables = [_LEADING | interval | _DISTINCT | _MANTEL, others]
        explained = ["topsim", "interval", "mantel", "posdis", "bosdis", _AMI]
    shown = [{key: _shown(key, value) for key, value in record(each).items()} for each in groups]
    for columns in tables:
        rows = [
            [*each.group, *(c.format_map(texts).replace("- to -", "-") for c in columns.values())]
            for each, texts in zip(groups, shown, strict=True)
        ]
        print_table([*groups[0].language.by, *columns], rows)
        say()
    for name, reason in dict.fromkeys(gap for g in groups for gap in g.summary.omitted.items()):
        if name in explained and reason != "topsim is undefined":
            say(f"Gaps in {name.replace('_', ' ')}: {reason}.")


def _shown(key: str, value: object) -> str:
    if not isinstance(value, int | float):
        return "-"
    if isinstance(value, int):
        return f"{value:,}"
    formats = {"distinct_share": ".0%", "mantel_p": ".2g", "mantel_z": ".2f"}
    return format(round(value, 12) + 0.0, formats.get(key, ".4f" if key == "topsim" else ".3f"))
