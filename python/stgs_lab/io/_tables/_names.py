"""Column names: how they are matched, and those whose purpose is plain."""

import re
import unicodedata
from collections.abc import Iterable


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


MESSAGES = _words("message messages msg signal signals utterance utterances word words label")
MEANINGS = _words("meaning meanings attributes senderinput")
SEQUENCES = _words(
    "sequence sequences seq message messages sentence sentences utterance utterances text string "
    "strings song songs tokens symbols syllables labels calls notes units tags chords words"
)
TOKENS = _words(
    "token symbol syllable syl label call calltype note unit element tag pos upos chord category "
    "annotation behavior behaviour event type code phrase"
)
STARTS = _words("start starts starttime begin begintime onset onsets onsettime time timestamp tmin")
ENDS = _words("end ends endtime stop stoptime offset offsets offsettime tmax")
# A column named with one of these words describes the study, not the thing that was named.
BOOKKEEPING = _words(
    "id index idx row item trial round block session date time timestamp rt duration participant "
    "subject speaker sender receiver listener learner agent player pair dyad chain generation gen "
    "iteration condition group language lang population experiment run seed epoch step split phase "
    "score accuracy acc correct success error loss reward count frequency freq length note notes "
    "comment comments remark remarks file version age gender sex guess response unnamed "
    "bird individual recording"
)
ATTRIBUTES = _words(
    "attribute attr att feature feat dim dimension factor latent meaning property shape color "
    "colour size scale motion movement angle orientation rotation position pos texture fill "
    "pattern number object animal action a x y"
)
_KNOWN = MESSAGES | MEANINGS | SEQUENCES | TOKENS | STARTS | ENDS | BOOKKEEPING | ATTRIBUTES


def folded(name: str) -> str:
    """What two spellings of one column's name have in common."""
    plain = " ".join(unicodedata.normalize("NFKC", name).casefold().split())
    return plain.removeprefix("# ")  # NumPy writes a header as a comment.


def bare(name: str) -> str:
    """The name without punctuation or a unit: "Begin Time (s)" is "begintime"."""
    return re.sub(r"[(\[][^(\[]*$|[ ._](s|sec|ms)\.?$|[\W_]", "", folded(name))


def words_in(name: str) -> set[str]:
    return {word.lower() for word in re.findall(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+", name)}


def is_known(name: str) -> bool:
    return len(name) < 40 and len(bare(name)) > 1 and bare(name) in _KNOWN


def named(names: Iterable[str], among: frozenset[str]) -> list[str]:
    return [name for name in names if bare(name) in among]


def numbered_families(names: Iterable[str]) -> dict[str, list[str]]:
    """Runs such as m1, m2, m3 by their stem, each in the order of its numbers."""
    families: dict[str, list[tuple[int, str]]] = {}
    for name in names:
        if match := re.fullmatch(r"(\D*)(\d{1,9})\]?", name):
            stem = folded(match[1]).rstrip(" ._-[")
            families.setdefault(stem, []).append((int(match[2]), name))
    return {
        stem: [name for _, name in sorted(members)]
        for stem, members in families.items()
        if len(members) > 1
    }
