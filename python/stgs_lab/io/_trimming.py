"""What the caller asks to have taken out of a corpus."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import chain, filterfalse, groupby
from operator import itemgetter

import numpy as np

from stgs_lab._common.arguments import resolve_seed
from stgs_lab.io._notes import Notes
from stgs_lab.io._splitting import Sentence
from stgs_lab.io._wording import option, quoted


@dataclass(frozen=True)
class Trimming:
    eos: str | None
    ignore: tuple[str, ...]
    collapse_repeats: bool
    min_length: int
    max_length: int | None
    sample: int | None
    seed: int | None

    def shorten(self, sentences: list[Sentence], notes: Notes) -> list[Sentence]:
        def apply(things: str, change: Callable[[Sentence], Sentence]) -> list[Sentence]:
            changed = list(map(change, sentences))
            notes.drop(things, sum(map(len, sentences)) - sum(map(len, changed)))
            return changed

        eos, is_ignored = self.eos, frozenset(self.ignore).__contains__
        if eos is not None:
            sentences = apply(
                "token|s from the end symbol on", lambda s: s[: s.index(eos)] if eos in s else s
            )
        if self.ignore:
            sentences = apply("ignored token|s", lambda s: tuple(filterfalse(is_ignored, s)))
        if self.collapse_repeats:
            sentences = apply("repeated token|s", lambda s: tuple(map(itemgetter(0), groupby(s))))
        return sentences

    def select(self, sentences: Sequence[Sentence], notes: Notes) -> list[int]:
        """The indices of the sentences to keep, in their order."""
        lengths = np.fromiter(map(len, sentences), np.intp, len(sentences))
        too_long = lengths > self.max_length if self.max_length else np.zeros(len(lengths), bool)
        notes.drop("empty sentence|s", np.count_nonzero(lengths == 0))
        notes.drop(
            "short sentence|s", np.count_nonzero((lengths > 0) & (lengths < self.min_length))
        )
        notes.drop("long sentence|s", np.count_nonzero(too_long))
        kept = np.flatnonzero((lengths >= self.min_length) & ~too_long)
        if self.sample is not None and self.sample < len(kept):
            seed = resolve_seed(self.seed)
            notes.decide(f"The sample was drawn without replacement, with seed {seed}.")
            notes.drop("sentence|s outside the sample", len(kept) - self.sample)
            # A bit generator's raw stream is the part of NumPy that is the same in every version.
            ranks = np.argsort(np.random.PCG64(seed).random_raw(len(kept)), kind="stable")
            kept = kept[np.sort(ranks[: self.sample])]
        indices: list[int] = kept.tolist()
        return indices


def doubt_odd_shapes(sentences: Sequence[Sentence], trimming: Trimming, notes: Notes) -> None:
    """Warn of corpora that are legal, but more likely a file that was misunderstood."""
    head = sentences[:2000]
    if len(head) < 4 or trimming.max_length == 1:
        return
    uses = Counter(chain.from_iterable(head))
    if uses.total() == len(head):
        notes.doubt(
            f"Sentences have one symbol each. If that is wrong, see {option('separator')} and "
            f"{option('sentence_by')}."
        )
    elif all(uses[sentence[0]] == 1 for sentence in head) and len(uses) < 2 * len(head):
        notes.doubt(
            f"Each sentence starts with a symbol of its own, such as {quoted(head[0][0])}. If "
            f"these are names, put them in a column of their own and pass {option('column')}."
        )
    elif len(set(map(len, head))) == 1 and (padding := _padding(head)) is not None:
        notes.doubt(
            f"All sentences have one length, and {quoted(padding)} looks like padding. To cut "
            f"it off, pass {option('eos', padding)}."
        )


def _padding(sentences: Sequence[Sentence]) -> str | None:
    """A label that, once it appears, fills the rest of the sentence."""
    ((last, _),) = Counter(sentence[-1] for sentence in sentences).most_common(1)
    tails = {sentence[sentence.index(last) :] for sentence in sentences if last in sentence}
    is_filler = last.lower() in ("0", "-1", "-100", "na", "nan", "pad", "<pad>", "none")
    varies = len(tails) > 1 or any(last not in sentence for sentence in sentences)
    return last if is_filler and varies and all(set(tail) == {last} for tail in tails) else None
