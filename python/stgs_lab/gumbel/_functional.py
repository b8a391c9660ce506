"""The public function."""

from torch import Tensor

from stgs_lab.gumbel import _plain


def gumbel_softmax(
    logits: Tensor,
    tau: float | Tensor = 1.0,
    hard: bool = False,
    eps: float = 1e-10,
    dim: int = -1,
    *,
    noise: Tensor | None = None,
) -> Tensor:
    """Sample softmax((logits + g) / tau), where g is standard Gumbel noise."""
    noise = _plain.draw_noise(logits) if noise is None else noise.to(_plain.wide_dtype(logits))
    if isinstance(tau, Tensor):
        tau = tau[(None,) * (logits.ndim - tau.ndim)].movedim(dim, -1)
    sample = _plain.forward(logits.movedim(dim, -1), tau, noise.movedim(dim, -1), hard)
    return sample.movedim(-1, dim)
