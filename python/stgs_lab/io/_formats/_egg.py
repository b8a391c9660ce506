"""Interactions that EGG saved with `torch.save`, and plain dictionaries of tensors."""

import io
import math
import re
import threading
import warnings
from typing import Any

from stgs_lab._common.extras import require
from stgs_lab.io import _limits
from stgs_lab.io._formats._arrays import Array, are_distributions, table_of_arrays
from stgs_lab.io._notes import Notes
from stgs_lab.io._sources import Source
from stgs_lab.io._tables._table import Request, Table
from stgs_lab.io._wording import option

_allowing = threading.Lock()  # torch keeps one list of allowed classes for the whole process.


class _Interaction:
    """Receives the fields of EGG's class, none of whose code is imported or run."""


def read_egg(source: Source, data: bytes, request: Request, notes: Notes) -> Table:
    saved = _load(source, data)
    fields = vars(saved) if isinstance(saved, _Interaction) else saved
    if not isinstance(fields, dict):
        fields = {"message": fields}
    arrays: dict[str, Array] = {}
    for name, value in fields.items():
        # aux and aux_input are dictionaries of further tensors.
        for key, item in value.items() if isinstance(value, dict) else [(None, value)]:
            if (array := _as_array(source, item)) is not None:
                arrays[str(name) if key is None else f"{name}.{key}"] = array
    if isinstance(saved, _Interaction):
        if "message" not in arrays:
            raise ValueError(f"{source.name} has no messages: EGG's logging did not store them.")
        arrays["message"] = _as_sequences(arrays["message"])
    format = "EGG interaction" if isinstance(saved, _Interaction) else "tensors"
    if _run_past_their_end(arrays):
        format += " with end symbol 0"
        notes.decide(
            "Messages run on past their end symbol, as in EGG's own scores, unless "
            f"{option('eos', '0')} cuts them."
        )
    table = table_of_arrays(source, format, arrays, request, notes)
    table.symbol_column = "message" if "message" in table.columns else None
    return table


def _load(source: Source, data: bytes) -> Any:
    require("torch", extra="torch")
    import torch

    allowed = [(_Interaction, "egg.core.interaction.Interaction")]
    try:
        with _allowing, torch.serialization.safe_globals(allowed), warnings.catch_warnings():  # type: ignore[arg-type]
            warnings.simplefilter("ignore")  # About the pickle protocol's version.
            return torch.load(io.BytesIO(data), map_location="cpu", weights_only=True)
    except MemoryError:
        raise
    except Exception as error:  # torch's own message advises unpickling, so it is not passed on.
        if refused := re.search(r"GLOBAL ([\w.]+)", str(error)):
            raise ValueError(
                f"{source.name} holds a {refused[1]}, and loading that could run code. Only "
                "tensors and EGG's Interaction are read."
            ) from None
        raise ValueError(f"{source.name} is not a whole file of tensors from torch.save.") from None


def _as_array(source: Source, value: Any) -> Array | None:
    import torch

    if not isinstance(value, torch.Tensor):
        return None
    # An expanded tensor takes a few bytes in the file, whatever its shape.
    cells = math.prod(max(size, 1) for size in value.shape)
    _limits.enforce(source.name, cells, _limits.CELLS, "cells")
    try:
        dense = value.detach().to_dense()
        return (dense.float() if dense.dtype == torch.bfloat16 else dense).numpy()
    except (TypeError, RuntimeError):
        return None  # Quantised and other exotic tensors are no messages.


def _as_sequences(message: Array) -> Array:
    """Games of one symbol save (items,) indices, or (items, vocabulary) under Gumbel-Softmax."""
    if message.ndim == 2 and message.dtype.kind == "f" and are_distributions(message[:, None]):
        return message[:, None]
    return message[:, None] if message.ndim == 1 else message


def _run_past_their_end(arrays: dict[str, Array]) -> bool:
    lengths, message = arrays.get("message_length"), arrays.get("message")
    if lengths is None or message is None or message.ndim < 2:
        return False
    return bool((lengths < message.shape[1]).any())
