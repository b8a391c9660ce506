"""Picks the cheapest way to run a call that torch's machinery will still get right."""

from collections.abc import Callable
from typing import Any

import torch
from torch import Tensor
from torch.autograd import forward_ad

from stgs_lab.gumbel import _fused, _gpu, _operator, _plain
from stgs_lab.gumbel._fused import dense
from stgs_lab.gumbel._native import Source
from stgs_lab.gumbel._philox import random_key

_ORDINARY = (Tensor, torch.nn.Parameter, float, type(None))


def sample_rows(logits: Tensor, tau: float | Tensor, noise: Tensor | None, hard: bool) -> Tensor:
    """The operator along the last dimension, for checked arguments in `_fused`'s shapes."""
    compiling = torch.compiler.is_compiling()
    if (
        not (logits.is_cpu or (logits.is_cuda and not _gpu.any_fault))
        or _transformed()
        or type(logits) not in _ORDINARY
        or type(tau) not in _ORDINARY
        or type(noise) not in _ORDINARY
        or (noise is not None and noise.requires_grad)
    ):
        noise = _plain.draw_noise(logits) if noise is None else noise
        return _plain.forward(logits, tau, noise, hard)

    if compiling or torch._C._len_torch_dispatch_stack():
        if not isinstance(tau, Tensor):
            tau = _as_tensor(tau, logits)
        noise = random_key(logits.device) if noise is None else noise
        sample: Tensor = _operator.sample(logits, tau, noise, hard)
        return sample

    logits = dense(logits)
    source = _fused.draw(logits) if noise is None else dense(noise)
    learning = logits.requires_grad
    if isinstance(tau, Tensor):
        tau, learning = dense(tau), learning or tau.requires_grad
    if learning and torch.is_grad_enabled():
        return _apply(logits, tau, source, hard)
    return _fused.forward(logits, tau, source, hard)


def _transformed() -> bool:
    """Is vmap, forward-mode differentiation or a trace following the operations?"""
    return (
        torch._C._are_functorch_transforms_active()
        or forward_ad._current_level >= 0
        or torch.jit.is_tracing()  # type: ignore[attr-defined, no-untyped-call]
    )


def _as_tensor(tau: float, logits: Tensor) -> Tensor:
    # A product, unlike torch.full, lets torch.compile keep a changing number symbolic.
    dtype = _plain.wide_dtype(logits)
    return (logits.new_ones((), dtype=dtype) * tau).clamp(min=torch.finfo(dtype).tiny)


class _Sample(torch.autograd.Function):
    # `forward` takes ctx because a separate setup_context makes each call four times as slow.
    @staticmethod
    def forward(
        ctx: Any, logits: Tensor, tau: float | Tensor, source: Source, hard: bool
    ) -> Tensor:
        ctx.tau = None if isinstance(tau, Tensor) else tau
        ctx.key = None if isinstance(source, Tensor) else source
        ctx.save_for_backward(
            logits, tau if ctx.tau is None else None, source if ctx.key is None else None
        )
        return _fused.forward(logits, tau, source, hard)

    @staticmethod
    def backward(ctx: Any, grad: Tensor) -> tuple[Tensor | None, ...]:
        # A saved-tensor hook may hand back other strides.
        logits, tau, source = ctx.saved_tensors
        tau = ctx.tau if tau is None else dense(tau)
        source = ctx.key if source is None else dense(source)
        if _needs_plain_backward(grad):
            noise = _fused.noise_of(source, logits)
            grad_logits, grad_tau = _plain.backward(grad, logits, tau, noise)
        else:
            grad_logits, grad_tau = _fused.backward(grad, dense(logits), tau, source)
        tau_learns = ctx.needs_input_grad[1]
        return grad_logits, grad_tau.sum_to_size(tau.shape) if tau_learns else None, None, None


# Function.apply's Python part only serves functorch, which never gets here, and costs a tenth of
# a small call.
_apply: Callable[..., Tensor] = super(torch.autograd.Function, _Sample).apply


def _needs_plain_backward(grad: Tensor) -> bool:
    """For a second derivative, a batch of gradients, or a tracer that saw no forward pass."""
    return (
        torch.is_grad_enabled()
        or torch.compiler.is_compiling()
        or _transformed()
        or type(grad) not in _ORDINARY
        or torch._C._len_torch_dispatch_stack() > 0
        or not torch._C._has_storage(grad)
    )
