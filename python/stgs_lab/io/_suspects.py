"""Labels that may be slips of the pen or of a spreadsheet."""

import re
import unicodedata
from collections.abc import Callable, Hashable, Mapping
from dataclasses import dataclass

_RARE_USES, _RARE_SHARE = 2, 0.01
_MISSING = re.compile(
    r"n/?a|nan|null|none|<na>|\?+|#[A-Z/0]+[!?]?|sil|silence|noise", re.IGNORECASE
)
_DATE = re.compile(
    r"\d{4}-\d\d-\d\d 00:00:00|\d\d?-(Jan|Feb|Ma[ry]|Apr|Ju[nl]|Aug|Sep|Oct|Nov|Dec)"
)


@dataclass(frozen=True)
class Suspect:
    reason: str
    labels: dict[str, int]  # With their uses.


def find_suspects(uses: Mapping[str, int]) -> list[Suspect]:
    """Only a report: B and b are different syllables in many a birdsong."""
    suspects: list[Suspect] = []
    reported: set[frozenset[str]] = set()
    likenesses: dict[str, Callable[[str], Hashable]] = {
        "differ only in case": str.casefold,
        "differ only in case or spacing": lambda label: _without(r"\s", label),
        "differ only in punctuation or width": lambda label: _without(r"[\s_.,;:'\"-]", label),
        "are the same number": _number,
    }
    for reason, key in likenesses.items():
        alike: dict[Hashable, list[str]] = {}
        for label in uses:
            alike.setdefault(key(label), []).append(label)
        for labels in alike.values():
            if len(labels) > 1 and frozenset(labels) not in reported:
                reported.add(frozenset(labels))
                suspects.append(Suspect(reason, {label: uses[label] for label in labels}))

    rare = min(_RARE_USES, _RARE_SHARE * sum(uses.values()))
    tests: dict[str, Callable[[str], object]] = {
        "may mark a gap or an error": _MISSING.fullmatch,
        "may be a spreadsheet's date": _DATE.fullmatch,
        "is a space or a lone accent": lambda label: (
            label == " " or unicodedata.combining(label[0])
        ),
        "very rare": lambda label: uses[label] <= rare,
    }
    for reason, test in tests.items():
        if found := {label: uses[label] for label in uses if test(label)}:
            suspects.append(Suspect(reason, found))
    return suspects


def _without(pattern: str, label: str) -> str:
    plain = (
        label.casefold() if pattern == r"\s" else unicodedata.normalize("NFKC", label).casefold()
    )
    return re.sub(pattern, "", plain) or label


def _number(label: str) -> Hashable:
    return float(label) if re.fullmatch(r"[+-]?\d{1,15}(\.\d*)?", label) else label
