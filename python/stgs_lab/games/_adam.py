"""Adam with torch's defaults. At small batches torch's own bookkeeping outlasts the arithmetic."""

import math
from collections.abc import Iterable
from typing import Any

import torch
from torch import nn

from stgs_lab._core import games as core
from stgs_lab.games._agents import _native

_MEAN_DECAY, _SQUARE_DECAY, _EPSILON = 0.9, 0.999, 1e-8

# By each parameter's place, as in the "state" of torch's Adam, so a run can change its device.
State = dict[int, dict[str, Any]]


class TorchAdam:
    def __init__(self, parameters: list[nn.Parameter], learning_rate: float) -> None:
        fused = all(p.is_cuda and p.is_floating_point() for p in parameters)
        self._adam = torch.optim.Adam(parameters, learning_rate, fused=fused or None)

    def step(self) -> None:
        """Apply the gradients, and clear them."""
        self._adam.step()
        self._adam.zero_grad()

    def state(self) -> State:
        return dict(self._adam.state_dict()["state"])

    def restore(self, state: State) -> None:
        self._adam.load_state_dict(self._adam.state_dict() | {"state": state})


class NativeAdam:
    def __init__(self, parameters: list[nn.Parameter], learning_rate: float) -> None:
        self._parameters, self._learning_rate = parameters, learning_rate
        self._steps = [0] * len(parameters)
        self._moments = [torch.zeros(2, *p.shape, dtype=p.dtype).numpy() for p in parameters]

    @torch.no_grad()
    def step(self) -> None:
        """Apply the gradients, and clear them."""
        for place, parameter in enumerate(self._parameters):
            gradient, parameter.grad = parameter.grad, None
            if gradient is None:
                continue
            self._steps[place] = steps = self._steps[place] + 1
            spread = math.sqrt(1 - _SQUARE_DECAY**steps)
            core.adam_update(
                parameter.numpy(),
                gradient.numpy(),
                self._moments[place],
                self._learning_rate * spread / (1 - _MEAN_DECAY**steps),
                1 - _MEAN_DECAY,
                1 - _SQUARE_DECAY,
                _EPSILON * spread,
            )

    def state(self) -> State:
        state = {}
        for place, steps in enumerate(self._steps):
            mean, square = torch.from_numpy(self._moments[place])
            state[place] = {"step": torch.tensor(steps), "exp_avg": mean, "exp_avg_sq": square}
        return state

    def restore(self, state: State) -> None:
        for place, saved in state.items():
            self._steps[place] = int(saved["step"])
            self._moments[place][:] = torch.stack([saved["exp_avg"], saved["exp_avg_sq"]]).numpy()


def adam(parameters: Iterable[nn.Parameter], learning_rate: float) -> NativeAdam | TorchAdam:
    every = list(parameters)
    native = _native.runs_natively(*every) and all(p.is_contiguous() for p in every)
    return (NativeAdam if native else TorchAdam)(every, learning_rate)
