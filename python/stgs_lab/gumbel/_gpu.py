"""Whether the CUDA kernels may run on a device, and the stream and key that they run with."""

import importlib
import threading
import warnings
from types import ModuleType

import torch
from torch import Tensor

from stgs_lab.gumbel._philox import random_key
from stgs_lab.gumbel._self_check import check_against_torch

_lock = threading.RLock()
_kernels: dict[int, ModuleType | None] = {}
_faults: dict[int, str] = {}
# torch.compile guards on this flag, so it changes only on a failure.
any_fault = False


def kernels(device: int) -> ModuleType | None:
    """The CUDA module, once it has agreed with torch on this device. Warns once if it cannot."""
    if device not in _kernels:
        # The check waits for the device, which would break a capture.
        if torch.cuda.is_current_stream_capturing():
            return None
        with _lock:
            if device not in _kernels and (reason := fault(device)):
                warnings.warn(
                    f"gumbel_softmax uses plain torch operations on cuda:{device}: {reason}.",
                    RuntimeWarning,
                    stacklevel=2,
                )
    return _kernels[device]


def fault(device: int) -> str | None:
    """Why the kernels are not in use on this device, or None if they are."""
    global any_fault
    if device not in _kernels:
        try:
            module = _load()
            check_against_torch(module, stream(device), _device(device))
            _kernels[device] = module
        except torch.OutOfMemoryError:
            raise  # It says nothing about the kernels, so the next call tries again.
        except (ImportError, RuntimeError, ValueError) as error:
            _kernels[device], _faults[device], any_fault = None, str(error), True
    return _faults.get(device)


def _load() -> ModuleType:
    try:
        return importlib.import_module("stgs_lab._cuda")
    except ModuleNotFoundError:
        raise ImportError("stgs-lab was built without nvcc") from None


def _device(index: int) -> torch.device:
    return torch.device("cuda", index)


def stream(device: int) -> int:
    # The public current_stream() builds a Python object, which costs as much as a launch.
    return torch._C._cuda_getCurrentRawStream(device)


def next_key(device: int) -> int | Tensor:
    """A key for one call. Reading the generator's state saves the launch of torch.randint."""
    if torch.cuda.is_current_stream_capturing():
        # The state cannot be read now, and each replay needs a new key.
        return random_key(_device(device))
    generator = torch.cuda.default_generators[device]
    with _lock:
        offset = generator.get_offset()
        generator.set_offset(offset + 4)
    # The large odd factor sets nearby seeds far apart.
    return (generator.initial_seed() * 0x9E3779B97F4A7C15 + offset) % 2**63
