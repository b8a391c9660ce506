"""Shapes, dimensions, layouts and mistakes, through the public function."""

import math

import numpy as np
import pytest
import torch
from torch.nn import functional
from torch.utils.dlpack import to_dlpack

from stgs_lab import _core
from stgs_lab.gumbel import gumbel_softmax
from tests.gumbel import reference


def assert_same_as_reference(logits, tau, dim, hard):
    noise, grad = torch.randn_like(logits), torch.randn_like(logits)
    results = []
    for function in (gumbel_softmax, reference.gumbel_softmax):
        inputs = (logits.detach().requires_grad_(), tau.detach().requires_grad_())
        sample = function(*inputs, hard=hard, dim=dim, noise=noise)
        results.append((sample, *torch.autograd.grad(sample, inputs, grad)))
    assert results[0][0].is_contiguous()
    torch.testing.assert_close(*results)


@pytest.mark.parametrize("hard", [False, True])
@pytest.mark.parametrize(
    ("shape", "dim", "tau_shape"),
    [
        ((), 0, ()),
        ((5,), 0, (1,)),
        ((4, 5), -1, ()),
        ((4, 5), 1, (4, 1)),
        ((4, 5), 0, (5,)),
        ((1, 5), -1, (1, 1)),
        ((3, 3, 3), 1, (3,)),
        ((3, 4, 5), -1, (4, 1)),
        ((3, 4, 5), -1, (3, 1, 1)),
        ((3, 4, 5), -3, (1, 1)),
        ((2, 3, 4, 5), 1, (2, 1, 4, 5)),
    ],
)
def test_any_dim_and_broadcast_temperature(device, shape, dim, tau_shape, hard):
    logits = torch.randn(shape, dtype=torch.float64, device=device)
    tau = 0.5 + torch.rand(tau_shape, dtype=torch.float64, device=device)
    assert_same_as_reference(logits, tau, dim, hard)


@pytest.mark.parametrize(
    "view",
    [
        lambda x: x.T,
        lambda x: x[::2, 1::3],
        lambda x: x[:1].expand(5, -1),
        lambda x: x.flatten()[1:65].view(4, 16),
        lambda x: x.view(2, 2, 4, 8).contiguous(memory_format=torch.channels_last),
        lambda x: torch.complex(x, x).conj().imag,
        torch._neg_view,
    ],
)
def test_any_layout(device, view):
    logits = view(torch.randn(8, 16, dtype=torch.float64, device=device))
    tau = 0.5 + torch.rand(*logits.shape[:-1], 2, dtype=torch.float64, device=device)
    assert_same_as_reference(logits, tau[..., :1], -1, hard=True)


@pytest.mark.parametrize("hard", [False, True])
def test_it_gives_torchs_result_from_torchs_noise(device, hard):
    logits = torch.randn(6, 11, 2, device=device)
    torch.manual_seed(1)
    expected = functional.gumbel_softmax(logits, 0.6, hard, 1e-10, 1)
    torch.manual_seed(1)
    noise = -torch.empty_like(logits).exponential_().log()
    torch.testing.assert_close(gumbel_softmax(logits, 0.6, hard, 1e-10, 1, noise=noise), expected)


@pytest.mark.parametrize("shape", [(0, 5), (3, 0), (2, 0, 4), (0,)])
def test_empty_input(device, shape):
    logits = torch.zeros(shape, dtype=torch.float16, device=device, requires_grad=True)
    tau = torch.ones((), device=device, requires_grad=True)
    assert gumbel_softmax(logits).shape == shape
    sample = gumbel_softmax(logits, tau, hard=True)
    assert (sample.shape, sample.dtype) == (shape, torch.float16)
    sample.sum().backward()
    assert logits.grad.shape == shape
    assert tau.grad == 0


@pytest.mark.parametrize("dtype", reference.DTYPES, ids=str)
@pytest.mark.parametrize("tau_dtype", reference.DTYPES, ids=str)
def test_each_tensor_keeps_its_dtype(device, dtype, tau_dtype):
    logits = torch.randn(3, 4, dtype=dtype, device=device, requires_grad=True)
    tau = torch.ones(3, 1, dtype=tau_dtype, device=device, requires_grad=True)
    sample = gumbel_softmax(logits, tau)
    sample[:, 0].sum().backward()
    assert (sample.dtype, logits.grad.dtype, tau.grad.dtype) == (dtype, dtype, tau_dtype)


@pytest.mark.parametrize("tau", [2, np.float32(2), np.float64(2), np.int64(2), torch.tensor(2)])
def test_tau_may_be_any_real_number(device, tau):
    logits = torch.randn(3, 4, device=device)
    sample = gumbel_softmax(logits, tau, noise=torch.zeros_like(logits))
    torch.testing.assert_close(sample, (logits / 2).softmax(-1))


def test_another_kind_of_device_takes_plain_operations():
    logits = torch.empty(3, 4, device="meta", requires_grad=True)
    sample = gumbel_softmax(logits, torch.ones(3, 1, device="meta"), hard=True)
    sample.sum().backward()
    assert sample.is_meta
    assert logits.grad.shape == (3, 4)


def test_the_default_device_does_not_move_the_key():
    logits = torch.randn(3, 4)
    with torch.device("meta"):
        assert gumbel_softmax(logits, hard=True).sum() == 3


@pytest.mark.parametrize(
    ("arguments", "error", "message"),
    [
        *(({"tau": tau}, ValueError, "tau must be pos") for tau in [0, -1.0, math.nan, math.inf]),
        ({"tau": True}, TypeError, "tau must be a number"),
        ({"tau": "1"}, TypeError, "tau must be a number"),
        ({"tau": torch.ones(3, 4)}, ValueError, r"tau must broadcast to \(3, 1\).*\(3, 4\)"),
        ({"tau": torch.ones(3)}, ValueError, "tau must broadcast"),
        ({"tau": torch.ones(1, 1, 1)}, ValueError, "tau must broadcast"),
        ({"tau": torch.ones(3, 1), "dim": 0}, ValueError, r"tau must broadcast to \(1, 4\)"),
        ({"tau": torch.tensor(1j)}, TypeError, "tau must hold real numbers"),
        ({"tau": torch.ones(3, 1, device="meta")}, ValueError, "tau is on meta"),
        ({"tau": torch.ones(3, 1).to_sparse()}, TypeError, "tau must be a dense"),
        ({"dim": 2}, ValueError, "dim must be at most 1"),
        ({"dim": -3}, ValueError, "dim must be at least -2"),
        ({"dim": None}, TypeError, "dim must be a whole number"),
        ({"noise": torch.zeros(4, 3)}, ValueError, "noise must have the shape"),
        ({"noise": 0.0}, TypeError, "noise must be a tensor"),
        ({"logits": [0.0, 1.0]}, TypeError, "logits must be a tensor"),
        ({"logits": torch.zeros(3, dtype=torch.int64)}, TypeError, "not torch.int64"),
        ({"logits": torch.eye(3).to_sparse()}, TypeError, "logits must be a dense"),
        ({"logits": torch.zeros(1).expand(2**31)}, ValueError, "categories"),
    ],
)
def test_bad_arguments_are_named(arguments, error, message):
    with pytest.raises(error, match=message):
        gumbel_softmax(**{"logits": torch.zeros(3, 4), **arguments})


@pytest.mark.parametrize("position", range(6))
@pytest.mark.parametrize(
    "wrong",
    [
        torch.ones(2),
        torch.ones(3, 4, dtype=torch.int8),
        torch.ones(4, 3).T,
        torch.frombuffer(bytearray(49), dtype=torch.float32, offset=1).view(3, 4),
        "text",
        -1.0,
    ],
)
def test_the_compiled_module_checks_every_tensor(position, wrong):
    shapes = [(3, 4), (3, 1), (3, 4), (3, 4), (3, 4), (3, 1)]
    arguments = [to_dlpack(torch.ones(shape)) for shape in shapes]
    _core.gumbel.backward(*arguments, 1)
    arguments[position] = to_dlpack(wrong) if isinstance(wrong, torch.Tensor) else wrong
    with pytest.raises((TypeError, ValueError)):
        _core.gumbel.backward(*arguments, 1)
