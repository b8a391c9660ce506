"""Topographic similarity."""

from stgs_lab._common.arguments import one_of
from stgs_lab.metrics._correlation import correlate
from stgs_lab.metrics._inputs import (
    LEAST_ITEMS,
    METHODS,
    Items,
    MeaningDistance,
    MessageDistance,
    read_sides,
)
from stgs_lab.metrics._resources import working
from stgs_lab.metrics._warnings import undefined

TOO_FEW_DISTINCT = f"the messages are constant, or have fewer than {LEAST_ITEMS} distinct forms"


def topsim(
    meanings: Items,
    messages: Items,
    *,
    meaning_distance: MeaningDistance = "hamming",
    message_distance: MessageDistance = "levenshtein",
    method: str = "spearman",
    eos: object = None,
    unique: bool = False,
    threads: int | None = None,
) -> float:
    """Topographic similarity: over all pairs, the correlation of meaning and message distances.

    Args:
        meanings: A row of attributes for each item. Deeper rows are flattened.
        messages: For each item a string (a symbol per character), a sequence of hashable symbols,
            or a row of an array or tensor, which may be one-hot.
        meaning_distance: "hamming", "euclidean", "cityblock", "cosine" or "jaccard", as in SciPy;
            an edit distance; or a part for each attribute, such as `["nominal", "circular:360"]`.
        message_distance: "levenshtein", "levenshtein_max", "levenshtein_mean", "hamming" or
            "jaccard"; or a distance between vectors. Either side also takes a function of two
            items, or "precomputed" with a square or condensed matrix in place of the items.
        method: "spearman", with average ranks, or "pearson".
        eos: Cut each message before its first such symbol. By default nothing is cut.
        unique: Keep only the first item with each message.
        threads: By default one for each core. The result does not depend on it.

    Returns:
        The correlation; or NaN, with a RuntimeWarning, if one side's distances are constant.
        Report `distinct_share` with it, since a language of very few words can score well.

    Raises:
        MemoryError: At once, if Spearman's ranks of a continuous distance would not fit.

    >>> meanings = [[0, 0], [0, 1], [1, 0], [1, 1]]
    >>> topsim(meanings, ["ax", "ay", "bx", "by"])
    1.0
    >>> round(topsim([0, 1, 2, 5], ["111", "112", "122", "333"], meaning_distance="euclidean"), 5)
    0.93934
    """
    one_of("method", method, METHODS)
    with working("Comparing pairs", threads) as effort:
        x, y = read_sides(meanings, messages, meaning_distance, message_distance, eos, unique)
        if len(x) < LEAST_ITEMS:
            return undefined("topsim", TOO_FEW_DISTINCT)
        return correlate(x, y, method, effort).correlation("topsim")
