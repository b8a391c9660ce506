"""Brings images to the size and range that the visual encoder takes."""

from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor
from torch.nn import functional

IMAGE_SIDE = 32
_VALUES_AT_ONCE = 2**22


def resize(images: NDArray[Any], white: float = 1.0) -> Tensor:
    """(items, channels, height, width) to float32 of 32 x 32, divided by `white`."""
    resized = torch.empty(*images.shape[:2], IMAGE_SIDE, IMAGE_SIDE, dtype=torch.float32)
    step = max(1, _VALUES_AT_ONCE // images[0].size)
    for first in range(0, len(images), step):
        part = torch.from_numpy(images[first : first + step].astype(np.float32, order="C"))
        resized[first : first + step] = functional.interpolate(
            part / white, (IMAGE_SIDE, IMAGE_SIDE), mode="bilinear", antialias=True
        )
    return resized
