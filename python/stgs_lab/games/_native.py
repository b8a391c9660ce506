"""Autograd wrappers of the C++ layers, which serve float32 on the CPU.

Small rearrangements happen in here, in NumPy, where they add no autograd nodes.
"""

from contextvars import ContextVar
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor
from torch.autograd.function import once_differentiable

from stgs_lab._core import games as core

_TOKENS_WORTH_BLAS = 64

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
    return tensor.contiguous().numpy(force=torch.is_grad_enabled())


def _tensors(arrays: tuple[NDArray[Any], ...]) -> tuple[Tensor, ...]:
    return tuple(map(torch.from_numpy, arrays))


def _weight_gradient(d_outputs: NDArray[Any], inputs: NDArray[Any]) -> NDArray[Any]:
    """Both arrays have a row for each token."""
    if len(d_outputs) <= _TOKENS_WORTH_BLAS or threads() > torch.get_num_threads():
        return core.weight_gradient(d_outputs, inputs, threads())
    return (torch.from_numpy(d_outputs).T @ torch.from_numpy(inputs)).numpy()


def _lstm_arrays(*lstm: Tensor) -> tuple[NDArray[Any], ...]:
    input_weight, hidden_weight, input_bias, hidden_bias = map(array, lstm)
    return input_weight, hidden_weight, input_bias + hidden_bias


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
    """`lstm` is torch's four tensors: the input and hidden weights, then their biases."""

    @staticmethod
    def forward(ctx: Any, record: bool, messages: Tensor, inputs: Tensor, *lstm: Tensor) -> Tensor:
        ctx.save_for_backward(*lstm)
        lengths = (array(messages)[:, :-1].argmax(2) != 0).cumprod(1).sum(1) + 1
        ctx.tape, last_hidden = core.listen(
            array(inputs), lengths, *_lstm_arrays(*lstm), record, threads()
        )
        return torch.from_numpy(last_hidden)

    @staticmethod
    @once_differentiable
    def backward(ctx: Any, d_last_hidden: Tensor) -> tuple[Tensor | None, ...]:
        d_inputs, d_gates, inputs, previous = core.listen_backward(
            ctx.tape, array(d_last_hidden), *_lstm_arrays(*ctx.saved_tensors), threads()
        )
        later = slice(len(d_inputs), None)  # Before a first token the state is zero.
        d_weights = (
            _weight_gradient(d_gates, inputs),
            _weight_gradient(d_gates[later], previous[later]),
        )
        d_bias = d_gates.sum(0)
        return None, None, *_tensors((d_inputs, *d_weights, d_bias, d_bias.copy()))


class Speak(torch.autograd.Function):
    """`weights` is the LSTM's four, then start, embedding, output, output bias and temperature."""

    @staticmethod
    def forward(
        ctx: Any, options: dict[str, Any], features: Tensor, *weights: Tensor
    ) -> tuple[Tensor, ...]:
        ctx.save_for_backward(*weights)
        ctx.set_materialize_grads(False)
        start, embedding, output, output_bias, temperature = map(array, weights[4:])
        head = np.concatenate([output, temperature]), np.append(output_bias, np.float32(0))
        ctx.weights = [*_lstm_arrays(*weights[:4]), start, embedding.T.copy(), *head]
        ctx.speech, *outputs = core.speak(
            array(features), ctx.weights, threads=threads(), **options
        )
        messages, temperatures = map(torch.from_numpy, outputs)
        ctx.mark_non_differentiable(temperatures)
        return messages, temperatures

    @staticmethod
    @once_differentiable
    def backward(
        ctx: Any, d_messages: Tensor | None, _no_gradient: None
    ) -> tuple[Tensor | None, ...]:
        if d_messages is None:
            return (None,) * len(ctx.needs_input_grad)
        _ = ctx.saved_tensors  # raises if a weight has changed since the forward pass
        d_features, d_start, d_embedding, d_head, hidden, d_gates, inputs, previous = (
            core.speak_backward(ctx.speech, array(d_messages), ctx.weights, threads())
        )
        d_hidden_weight, d_bias = _weight_gradient(d_gates, previous), d_gates.sum(0)
        # All first tokens have the start vector as their input, so one row can stand for them.
        last = max(len(d_features) - 1, 0)
        d_gates[last : last + 1] += d_gates[:last].sum(0)
        d_input_weight = _weight_gradient(d_gates[last:], inputs[last:])
        d_lstm = d_input_weight, d_hidden_weight, d_bias, d_bias.copy()
        d_head_weight = _weight_gradient(d_head, hidden)
        d_heads = d_head_weight[:-1], d_head[:, :-1].sum(0), d_head_weight[-1:]
        return None, *_tensors((d_features, *d_lstm, d_start, d_embedding.T.copy(), *d_heads))


class HingeLoss(torch.autograd.Function):
    """Gives the loss and the accuracy, of which only the loss has a gradient."""

    @staticmethod
    def forward(ctx: Any, scores: Tensor, candidates: NDArray[np.int64]) -> Tensor:
        *outcome, ctx.d_scores = core.hinge_loss(array(scores), candidates)
        return torch.from_numpy(np.array(outcome))

    @staticmethod
    @once_differentiable
    def backward(ctx: Any, d_outcome: Tensor) -> tuple[Tensor, None]:
        return torch.from_numpy(ctx.d_scores * d_outcome.tolist()[0]), None
