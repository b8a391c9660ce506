"""The forward and backward passes, without autograd and without checks on the Python side.

`logits` is contiguous and sampled along its last dimension. `tau` is a positive float, or a
contiguous float32 tensor (float64 for float64 logits) of shape () or (*rows, 1).
"""

from torch import Tensor

from stgs_lab.gumbel import _plain

# Where one call's noise comes from: a Philox key, as a number or an int64 tensor, or the noise
# itself, in the type of a tensor tau and the shape of the logits.
Source = int | Tensor


def draw(logits: Tensor) -> Source:
    """Fresh noise from torch's generator, to be given to both passes."""
    return _plain.draw_noise(logits)


def forward(logits: Tensor, tau: float | Tensor, source: Source, hard: bool) -> Tensor:
    assert isinstance(source, Tensor)
    return _plain.forward(logits, tau, source, hard).detach()


def backward(
    grad: Tensor, logits: Tensor, tau: float | Tensor, source: Source
) -> tuple[Tensor, Tensor]:
    """The gradient of the logits, and of each row's temperature in the shape (*rows, 1)."""
    assert isinstance(source, Tensor)
    return _plain.backward(grad, logits, tau, source)
