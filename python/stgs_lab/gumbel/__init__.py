"""A fused Gumbel-Softmax for PyTorch, on CPU and CUDA."""

from stgs_lab._common.extras import require

require("torch", extra="torch")

from stgs_lab.gumbel._functional import gumbel_softmax  # noqa: E402
from stgs_lab.gumbel._module import GumbelSoftmax  # noqa: E402

__all__ = ["GumbelSoftmax", "gumbel_softmax"]
