"""From the caller's meanings, messages and names of distances to the two sides."""

import math
from collections.abc import Callable, Iterable, Mapping, Sequence, Set
from typing import Any

import numpy as np

from stgs_lab._common.arguments import one_of
from stgs_lab._common.arrays import collection, unwrap
from stgs_lab._common.symbols import Encoded, encode
from stgs_lab.metrics._attributes import read_attributes
from stgs_lab.metrics._given import FunctionSide, read_matrix
from stgs_lab.metrics._mixed import mixed_side
from stgs_lab.metrics._sides import SequenceSide, Side, VectorSide

Items = Iterable[Any]
MessageDistance = str | Callable[[Any, Any], Any]
MeaningDistance = MessageDistance | Sequence[str] | Mapping[Any, str]

EDIT_DISTANCES = ("levenshtein", "levenshtein_max", "levenshtein_mean")
SEQUENCE_DISTANCES = (*EDIT_DISTANCES, "hamming", "jaccard")
VECTOR_DISTANCES = ("euclidean", "cityblock", "cosine")
DISTANCES = (*SEQUENCE_DISTANCES, *VECTOR_DISTANCES, "precomputed")
METHODS = ("spearman", "pearson")
LEAST_ITEMS = 3


def read_sides(
    meanings: Items,
    messages: Items,
    meaning_distance: MeaningDistance,
    message_distance: MessageDistance,
    eos: object,
    unique: bool,
) -> tuple[Side, Side]:
    """Two sides of one size. Only `unique` can leave fewer than LEAST_ITEMS."""
    if not isinstance(unique, bool | np.bool_):
        raise TypeError(f"unique must be True or False, not {unique!r}.")
    x = meaning_side(meanings, meaning_distance)
    y = message_side(messages, message_distance, eos)
    check_counts(len(x), len(y), least=LEAST_ITEMS)
    if unique:
        first = np.sort(np.unique(y.identities(), return_index=True)[1])
        return x.take(first), y.take(first)
    return x, y


def check_counts(meanings: int, messages: int, *, least: int = 1) -> None:
    if meanings != messages:
        raise ValueError(
            f"There must be a message for each meaning, but meanings has {meanings:,} items "
            f"and messages has {messages:,}."
        )
    if meanings == 0:
        raise ValueError("meanings and messages are empty.")
    if meanings < least:
        raise ValueError(f"meanings and messages need at least {least} items, not {meanings}.")


def read_messages(messages: object, eos: object, name: str = "messages") -> Encoded:
    return encode(messages, name=name, eos=eos, scalars=True)


def meaning_side(
    meanings: Items, distance: MeaningDistance, name: str = "meanings", option: str = "meaning"
) -> Side:
    if callable(distance):
        return FunctionSide(_own_items(_flat_rows(collection(meanings, name))), distance, name)
    if isinstance(distance, Mapping | list | tuple):
        return mixed_side(read_attributes(meanings, name), distance)
    distance = one_of(f"{option}_distance", distance, DISTANCES)
    if distance == "precomputed":
        return read_matrix(meanings, name)
    if distance in VECTOR_DISTANCES:
        return _vector_side(meanings, distance, name)
    items = collection(meanings, name)
    if distance == "jaccard":
        return SequenceSide(_feature_sets(items, name), distance)
    if distance == "hamming" or (isinstance(items, np.ndarray) and items.dtype.kind in "biuf"):
        return SequenceSide(read_attributes(items, name).as_symbols(), distance)
    return SequenceSide(encode(items, name=name, scalars=True), distance)


def message_side(
    messages: Items,
    distance: MessageDistance,
    eos: object,
    name: str = "messages",
    *,
    scalars: bool = True,
) -> Side:
    if callable(distance):
        items = _own_items(collection(messages, name))
        if eos is not None:
            lengths = encode(items, name=name, eos=eos).lengths.tolist()
            items = [item[:length] for item, length in zip(items, lengths, strict=True)]
        return FunctionSide(items, distance, name)
    distance = one_of("message_distance", distance, DISTANCES)
    if distance in SEQUENCE_DISTANCES:
        sets = distance == "jaccard" and eos is None
        return SequenceSide(
            encode(messages, name=name, eos=eos, scalars=scalars, sets=sets), distance
        )
    if eos is not None:
        raise ValueError(f"eos cuts sequences of symbols, which {distance!r} does not compare.")
    if distance == "precomputed":
        return read_matrix(messages, name)
    return _vector_side(messages, distance, name)


def _flat_rows(items: Any) -> Any:
    if isinstance(items, np.ndarray) and items.ndim > 2:
        return items.reshape(len(items), math.prod(items.shape[1:]))
    return items


def _own_items(items: Any) -> list[Any]:
    """What a distance function is given: the caller's items, with tensors as NumPy arrays."""

    def plain(item: Any) -> Any:
        item = unwrap(item)
        return item.item() if isinstance(item, np.ndarray) and item.ndim == 0 else item

    return [type(i)(map(plain, i)) if type(i) in (list, tuple) else plain(i) for i in items]


def _vector_side(items: Items, distance: str, name: str) -> VectorSide:
    rows = read_attributes(items, name).as_numbers()
    if distance == "cityblock":
        return VectorSide(rows, "parts", [(1.0, math.inf, math.inf)] * rows.shape[1])
    if distance == "cosine" and not rows.any(axis=1).all():
        item = int(np.argmin(rows.any(axis=1)))
        raise ValueError(f"{name}[{item}] is a zero vector, which has no cosine distance.")
    return VectorSide(rows, distance)


def _feature_sets(items: Any, name: str) -> Encoded:
    """Sets as they are; otherwise, as in SciPy, the positions that are not zero."""
    if all(isinstance(item, Set) for item in items):
        return encode(items, name=name, sets=True)
    present = read_attributes(items, name).as_numbers() != 0
    offsets = np.concatenate([[0], np.cumsum(present.sum(axis=1))], dtype=np.int64)
    return Encoded(np.nonzero(present)[1].astype(np.int32), offsets, tuple(range(present.shape[1])))
