"""Autograd wrappers of the C++ layers, which serve float32 on the CPU."""

from contextvars import ContextVar
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor
from torch.autograd.function import once_differentiable

from stgs_lab._core import games as core

_TOKENS_WORTH_BLAS = 24

# Set while training keeps torch itself to one thread.
own_threads: ContextVar[int | None] = ContextVar("own_threads", default=None)


def threads() -> int:
    return own_threads.get() or torch.get_num_threads()


def runs_natively(*tensors: Tensor) -> bool:
    """Whether C++ can take these. If not, the same layer runs in torch operations."""
    return (
        all(type(t) in (Tensor, torch.nn.Parameter) for t in tensors)
        and all(t.is_cpu and t.dtype == torch.float32 for t in tensors)
        and not torch.is_autocast_enabled("cpu")
        and not torch.compiler.is_compiling()
        and not torch.jit.is_tracing()  # type: ignore[attr-defined,no-untyped-call]
    )


def array(tensor: Tensor) -> NDArray[Any]:
    return tensor.contiguous().numpy(force=True)


def _tensors(arrays: tuple[NDArray[Any], ...]) -> tuple[Tensor, ...]:
    return tuple(map(torch.from_numpy, arrays))


def _linear_gradients(d_outputs: NDArray[Any], *inputs: NDArray[Any]) -> tuple[Tensor, ...]:
    """Of a weight for each of `inputs`, then of the bias. Every array has a row for each token."""
    if len(d_outputs) <= _TOKENS_WORTH_BLAS or threads() > torch.get_num_threads():
        weights = [core.weight_gradient(d_outputs, rows, threads()) for rows in inputs]
        return _tensors((*weights, d_outputs.sum(0)))
    upstream = torch.from_numpy(d_outputs)
    return *(upstream.T @ rows for rows in _tensors(inputs)), upstream.sum(0)


class BatchNorm(torch.autograd.Function):
    """`settings` is epsilon, the leaky slope, the momentum, and the running mean and variance."""

    @staticmethod
    def forward(
        ctx: Any,
        rows: Tensor,
        counts: Tensor,
        scale: Tensor,
        shift: Tensor,
        settings: tuple[Any, ...],
    ) -> Tensor:
        epsilon, slope, momentum, *running = settings
        arguments = rows, counts, scale, shift
        *ctx.statistics, normalised = core.batch_norm(
            *map(array, arguments), epsilon, slope, momentum, *map(Tensor.numpy, running)
        )
        outputs = torch.from_numpy(normalised)
        ctx.save_for_backward(*arguments, outputs)
        ctx.constants = epsilon, slope
        return outputs

    @staticmethod
    @once_differentiable
    def backward(ctx: Any, d_outputs: Tensor) -> tuple[Tensor | None, ...]:
        arrays = *map(array, (*ctx.saved_tensors, d_outputs)), *ctx.statistics
        d_rows, d_scale, d_shift = _tensors(core.batch_norm_backward(*arrays, *ctx.constants))
        return d_rows, None, d_scale, d_shift, None


class Convolve(torch.autograd.Function):
    @staticmethod
    def forward(ctx: Any, rows: Tensor, weight: Tensor, patches: NDArray[np.int32]) -> Tensor:
        ctx.save_for_backward(rows, weight)
        ctx.patches = patches
        taps = weight.flatten(2).permute(2, 1, 0)
        return torch.from_numpy(core.convolve(array(rows), patches, array(taps)))

    @staticmethod
    @once_differentiable
    def backward(ctx: Any, d_outputs: Tensor) -> tuple[Tensor | None, ...]:
        rows, weight = ctx.saved_tensors
        taps = weight.flatten(2).permute(2, 0, 1)
        d_rows, d_taps = _tensors(
            core.convolve_backward(array(rows), ctx.patches, array(taps), array(d_outputs))
        )
        return d_rows, d_taps.permute(1, 2, 0).reshape(weight.shape), None


class Listen(torch.autograd.Function):
    """`lstm` is the input weight, the hidden weight, and the sum of the biases."""

    @staticmethod
    def forward(ctx: Any, record: bool, lengths: Tensor, inputs: Tensor, *lstm: Tensor) -> Tensor:
        ctx.save_for_backward(*lstm)
        ctx.tape, last_hidden = core.listen(
            array(inputs), array(lengths), *map(array, lstm), record, threads()
        )
        return torch.from_numpy(last_hidden)

    @staticmethod
    @once_differentiable
    def backward(ctx: Any, d_last_hidden: Tensor) -> tuple[Tensor | None, ...]:
        arrays = map(array, (d_last_hidden, *ctx.saved_tensors))
        d_inputs, *rows = core.listen_backward(ctx.tape, *arrays, threads())
        return None, None, torch.from_numpy(d_inputs), *_linear_gradients(*rows)


class Speak(torch.autograd.Function):
    """`weights` is the LSTM's three, the start vector, the embedding, and the head with its bias.

    The head has a row for each symbol's logit, and a last one for the temperature.
    """

    @staticmethod
    def forward(
        ctx: Any, options: dict[str, Any], features: Tensor, *weights: Tensor
    ) -> tuple[Tensor, ...]:
        ctx.save_for_backward(*weights)
        ctx.set_materialize_grads(False)
        ctx.speech, *outputs = core.speak(
            array(features), list(map(array, weights)), threads=threads(), **options
        )
        messages, temperatures = map(torch.from_numpy, outputs)
        ctx.mark_non_differentiable(temperatures)
        return messages, temperatures

    @staticmethod
    @once_differentiable
    def backward(ctx: Any, d_messages: Tensor, _: None) -> tuple[Tensor | None, ...]:
        weights = list(map(array, ctx.saved_tensors))
        d_features, d_start, d_embedding, d_head, hidden, *rows = core.speak_backward(
            ctx.speech, array(d_messages), weights, threads()
        )
        lstm, head = _linear_gradients(*rows), _linear_gradients(d_head, hidden)
        return None, torch.from_numpy(d_features), *lstm, *_tensors((d_start, d_embedding)), *head
