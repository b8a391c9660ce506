"""Warnings about corpora that are legal, but more likely a file that was misunderstood."""

import re
from collections import Counter
from collections.abc import Callable, Sequence
from itertools import pairwise

from stgs_lab.io._notes import Notes
from stgs_lab.io._sentences._suspects import alike_labels
from stgs_lab.io._symbols._splitting import Sentence
from stgs_lab.io._wording import option, quoted

_SAMPLE_SENTENCES = 2000
_NUMERIC = re.compile(r"-?\d[\d.,:]*")
_FRACTION = re.compile(r"-?[\d:]+[.,]\d*[1-9]\d*(e.*)?")
_FEWEST_SENTENCES = 4
_MOST_LABELS = 500  # A larger alphabet is words, where "The" and "the" are no surprise.


def doubt_corpus(sentences: Sequence[Sentence], uses: Counter[str], notes: Notes) -> None:
    checks: list[Callable[[Sequence[Sentence], Counter[str]], str | None]] = [
        _single_symbols,
        _names_in_front,
        _columns,
        _names_above,
        _title,
        _padding,
        _slip,
    ]
    if len(sentences) >= _FEWEST_SENTENCES or uses.total() >= 20:
        doubts = (check(sentences[:_SAMPLE_SENTENCES], uses) for check in checks)
        if doubt := next(filter(None, doubts), None):
            notes.doubt(doubt)


def _single_symbols(head: Sequence[Sentence], uses: Counter[str]) -> str | None:
    if max(map(len, head)) > 1:
        return None
    return (
        f"Sentences have one symbol each. If that is wrong, see {option('separator')} and "
        f"{option('sentence_by')}."
    )


def _columns(head: Sequence[Sentence], uses: Counter[str]) -> str | None:
    """Rows of one width, with numbers at some places and words at others, or with fractions."""
    if len(set(map(len, head))) > 1 or len(head) < _FEWEST_SENTENCES or len(head[0]) > 100:
        return None
    places = [set(labels) for labels in zip(*head[:200], strict=True)]
    numeric = [sum(map(bool, map(_NUMERIC.fullmatch, labels))) / len(labels) for labels in places]
    fractions = [labels for labels in places if len(set(filter(_FRACTION.fullmatch, labels))) > 10]
    if not fractions and not (0 in numeric and 1 in numeric):
        return None
    return (
        f"Sentences such as {quoted(' '.join(head[0]))} look like the rows of a table. If they "
        f"are, pass {option('column')} with the position of the symbols."
    )


def _names_in_front(head: Sequence[Sentence], uses: Counter[str]) -> str | None:
    are_unique = len(head) >= _FEWEST_SENTENCES and all(uses[sentence[0]] == 1 for sentence in head)
    if not are_unique or 2 * (len(uses) - len(head)) > uses.total() - len(head):
        return None
    return (
        f"Each sentence starts with a symbol of its own, such as {quoted(head[0][0])}. If these "
        f"are names, leave them out with {option('column', '2:')}."
    )


def _names_above(head: Sequence[Sentence], uses: Counter[str]) -> str | None:
    is_name = [sentence[0].startswith(">") for sentence in head]
    if not is_name[0] or sum(is_name) < 2 or any(map(all, pairwise(is_name))):
        return None
    return (
        "Lines that start with > count as sentences. If they are names, as in FASTA, remove them."
    )


def _title(head: Sequence[Sentence], uses: Counter[str]) -> str | None:
    first = Counter(head[0])
    own = sum(uses[label] == count for label, count in first.items())
    others_recur = 4 * (len(uses) - own) <= uses.total() - first.total()
    if len(head) < _FEWEST_SENTENCES or own < 2 or 2 * own <= len(first) or not others_recur:
        return None
    return (
        f"The first sentence, {quoted(' '.join(head[0][:20]))}, has symbols that no other has. "
        f"If it is a title, pass {option('header', True)}."
    )


def _padding(head: Sequence[Sentence], uses: Counter[str]) -> str | None:
    """A usual filler that, once it appears, takes up the rest of the sentence."""
    ((last, _),) = Counter(sentence[-1] for sentence in head).most_common(1)
    is_filler = last.lower() in ("0", "0.0", "-1", "-100", "na", "nan", "pad", "<pad>", "none")
    if not is_filler or len(set(map(len, head))) > 1:
        return None
    tails = {sentence[sentence.index(last) :] if last in sentence else () for sentence in head}
    if len(tails) == 1 or any(set(tail) - {last} for tail in tails):
        return None
    return (
        f"All sentences have one length, and {quoted(last)} looks like padding. To cut it off, "
        f"pass {option('eos', last)}."
    )


def _slip(head: Sequence[Sentence], uses: Counter[str]) -> str | None:
    for reason, labels in alike_labels(uses) if len(uses) <= _MOST_LABELS else ():
        rare, *_, common = sorted(labels, key=uses.__getitem__)
        is_typo = len(rare) > 1 and 5 * uses[rare] <= min(uses[common], 10)
        # pandas writes 1.0 in just those columns that have a gap.
        is_float = rare.removesuffix(".0") == common.removesuffix(".0")
        if (is_typo or is_float) and 4 * len(uses) <= uses.total():
            return f"{quoted(rare)} and {quoted(common)} {reason}, and count as two symbols."
    return None
