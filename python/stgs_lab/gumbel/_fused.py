"""The forward and backward passes on any device, without autograd, for hand-written gradients.

`logits` is contiguous and sampled along its last dimension. `tau` is a positive float, or a
contiguous float32 tensor (float64 for float64 logits) of one element or of shape (*rows, 1).
"""

from types import ModuleType
from typing import overload

import torch
from torch import Tensor

from stgs_lab._core import gumbel as cpu_kernels
from stgs_lab.gumbel import _gpu, _native, _plain
from stgs_lab.gumbel._native import Source
from stgs_lab.gumbel._philox import cpu_key, philox_noise


def draw(logits: Tensor) -> Source:
    """Fresh noise from torch's generator, to be given to both passes."""
    if logits.is_cpu:
        return cpu_key()
    if logits.is_cuda and _gpu.kernels(device := logits.get_device()):
        return _gpu.next_key(device)
    return _plain.draw_noise(logits)


def noise_of(source: Source, logits: Tensor) -> Tensor:
    if isinstance(source, Tensor) and source.is_floating_point():
        return source
    return philox_noise(source, logits)


def forward(logits: Tensor, tau: float | Tensor, source: Source, hard: bool) -> Tensor:
    if kernels := _kernels(logits):
        return _native.forward(*kernels, logits, tau, source, hard)
    with torch.no_grad():
        return _plain.forward(logits, tau, noise_of(source, logits), hard)


@overload
def backward(
    grad: Tensor, logits: Tensor, tau: Tensor, source: Source
) -> tuple[Tensor, Tensor]: ...
@overload
def backward(
    grad: Tensor, logits: Tensor, tau: float, source: Source
) -> tuple[Tensor, Tensor | None]: ...
def backward(
    grad: Tensor, logits: Tensor, tau: float | Tensor, source: Source
) -> tuple[Tensor, Tensor | None]:
    """The gradient of the logits and, for a tensor tau, of each row's temperature: (*rows, 1)."""
    if kernels := _kernels(logits):
        return _native.backward(*kernels, dense(grad), logits, tau, source)
    with torch.no_grad():
        return _plain.backward(grad, logits, tau, noise_of(source, logits))


def dense(tensor: Tensor) -> Tensor:
    """The tensor with its values laid out in memory in order, and no negation left pending."""
    return tensor.resolve_neg().contiguous()


def _kernels(logits: Tensor) -> tuple[ModuleType, int] | None:
    if logits.is_cpu:
        return cpu_kernels, torch.get_num_threads()
    if logits.is_cuda and (module := _gpu.kernels(device := logits.get_device())):
        return module, _gpu.stream(device)
    return None
