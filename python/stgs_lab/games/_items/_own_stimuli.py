"""Reads and checks a user's .npz file of stimuli."""

from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from stgs_lab.games._items._images import resize
from stgs_lab.games._npz import open_npz

_CHANNEL_COUNTS = (1, 2, 3, 4)
_RESERVED_NAMES = ("split", "message")  # the language table's own columns


def read_own_stimuli(
    path: str,
) -> tuple[Tensor, NDArray[np.int64], tuple[str, ...], NDArray[np.bool_] | None]:
    """The inputs, the attribute table, its column names, and the file's own test mask if any."""
    with open_npz(path) as npz:
        if "imgs" in npz.names and "stimuli" not in npz.names:
            raise ValueError(
                f"{path} has 'imgs' but no array named 'stimuli'. If it is the official dSprites "
                "file, give it as dsprites, with visual stimuli."
            )
        arrays = {name: npz.read(name) for name in ("stimuli", "attributes")}
        arrays |= {name: npz.read(name) for name in ("names", "test") if name in npz.names}
    try:
        inputs = _inputs(arrays["stimuli"])
        table = _attribute_table(arrays["attributes"], len(inputs))
        names = _names(arrays.get("names"), table.shape[1])
        return inputs, table, names, _test_mask(arrays.get("test"), len(inputs))
    except ValueError as error:
        raise ValueError(f"{path}: {error}") from None


def _inputs(stimuli: NDArray[Any]) -> Tensor:
    if stimuli.dtype.kind not in "biuf":
        raise ValueError(f"'stimuli' must hold real numbers, not {stimuli.dtype}.")
    if stimuli.ndim not in (2, 3, 4) or stimuli.size == 0:
        raise ValueError(
            f"'stimuli' must hold a vector or an image for each item; its shape is {stimuli.shape}."
        )
    with np.errstate(over="ignore"):  # Too large for float32 is infinite, and refused below.
        if stimuli.ndim == 2:
            inputs = torch.from_numpy(stimuli.astype(np.float32, order="C"))
        else:
            inputs = resize(_channels_first(stimuli), _white(stimuli))
    for item in (~inputs.isfinite()).flatten(1).any(1).nonzero()[:1, 0].tolist():
        raise ValueError(f"stimuli[{item}] holds a value that is not a finite float32.")
    return inputs


def _white(images: NDArray[Any]) -> float:
    if images.dtype.kind == "f" or images.max() <= 1:
        return 1.0
    return 255.0 if images.max() <= 255 else 65535.0


def _channels_first(images: NDArray[Any]) -> NDArray[Any]:
    if images.ndim == 3:
        return images[:, None]
    first, last = images.shape[1] in _CHANNEL_COUNTS, images.shape[3] in _CHANNEL_COUNTS
    if first == last:
        raise ValueError(
            f"the channels of 'stimuli', of shape {images.shape}, are unclear: exactly one of its "
            "second and last axes must have 1 to 4 entries."
        )
    return images if first else np.moveaxis(images, 3, 1)


def _attribute_table(table: NDArray[Any], items: int) -> NDArray[np.int64]:
    if table.ndim not in (1, 2) or len(table) != items or table.size == 0:
        raise ValueError(
            f"'attributes' needs a row for each of the {items} stimuli; its shape is {table.shape}."
        )
    if table.dtype.kind not in "biufUS":
        raise ValueError(f"'attributes' must hold numbers or text, not {table.dtype}.")
    columns = table.reshape(items, -1).T
    return np.stack([_classes(column, index) for index, column in enumerate(columns)], axis=1)


def _classes(column: NDArray[Any], index: int) -> NDArray[np.int64]:
    """Whole numbers as they are; anything else as its rank."""
    if column.dtype.kind in "US":
        try:
            column = column.astype(np.float64)  # so that "10" follows "9"
        except ValueError:
            return np.unique(column, return_inverse=True)[1].astype(np.int64)
    numbers = column.astype(np.float64)
    for item in np.flatnonzero(~np.isfinite(numbers))[:1]:
        raise ValueError(f"attributes[{item}, {index}] is {numbers[item]}.")
    if np.all(numbers == numbers.round()) and abs(numbers).max() < 2**53:
        return numbers.astype(np.int64)
    return np.unique(column, return_inverse=True)[1].astype(np.int64)


def _names(names: NDArray[Any] | None, count: int) -> tuple[str, ...]:
    if names is None:
        return tuple(f"attribute_{number}" for number in range(1, count + 1))
    if names.dtype.kind not in "US" or names.size != count:
        raise ValueError(f"'names' must hold {count} strings, one for each attribute.")
    texts = tuple(
        (name.decode(errors="replace") if isinstance(name, bytes) else name).strip()
        for name in names.ravel().tolist()
    )
    folded = [text.casefold() for text in texts]
    for text, key in zip(texts, folded, strict=True):
        if not text or not text.isprintable() or key in _RESERVED_NAMES or folded.count(key) > 1:
            raise ValueError(
                f"'names' holds {text!r}, but names must be distinct, printable, not empty, and "
                "neither 'split' nor 'message'."
            )
    return texts


def _test_mask(test: NDArray[Any] | None, items: int) -> NDArray[np.bool_] | None:
    if test is None:
        return None
    if test.shape != (items,) or test.dtype.kind not in "biuf" or not np.isin(test, (0, 1)).all():
        raise ValueError(f"'test' must hold True or False for each of the {items} stimuli.")
    return test.astype(np.bool_)
