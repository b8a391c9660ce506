"""Every implementation against the float64 reference."""

import math

import pytest
import torch

from stgs_lab.gumbel import _fused
from tests.gumbel import reference
from tests.gumbel.conftest import KERNELS
from tests.gumbel.passes import KEY, check_passes, run_passes
from tests.gumbel.reference import DTYPES, example

each_dtype = pytest.mark.parametrize("dtype", DTYPES, ids=str)


@each_dtype
@pytest.mark.parametrize("kind", ["normal", "peaked", "masked"])
def test_narrow_rows(backend, dtype, kind):
    for width in [1, 2, 3, 4, 5, 7, 8, 9, 15, 16, 17, 31, 33, 64, 100, 127, 129, 257, 513, 1025]:
        check_passes(*example(5, width, dtype, kind), backend)


@pytest.mark.parametrize(
    ("width", "dtype", "kind"),
    [
        (4096, torch.float16, "peaked"),
        (8191, torch.float64, "masked"),
        (50_257, torch.bfloat16, "masked"),
        (131_071, torch.float32, "peaked"),
        (131_072, torch.float32, "normal"),
    ],
    ids=str,
)
def test_wide_rows(backend, width, dtype, kind):
    check_passes(*example(2, width, dtype, kind), backend)


@each_dtype
def test_many_rows(backend, dtype):
    check_passes(*example(1201, 3, dtype), backend)


@each_dtype
def test_given_noise_and_shared_temperatures(backend, dtype):
    for width in [9, 600]:
        logits, tau, grad = example(6, width, dtype, "masked")
        check_passes(logits, 0.7, grad, backend, given_noise=True)
        check_passes(logits, tau[0, 0], grad, backend)


def test_a_key_in_a_tensor_is_the_same_key(backend):
    logits = torch.randn(4, 50, device=backend)
    by_address = _fused.forward(logits, 1.0, torch.tensor(KEY, device=backend), False)
    assert torch.equal(by_address, _fused.forward(logits, 1.0, KEY, False))


@pytest.mark.parametrize("backend", KERNELS, indirect=True)
def test_small_weights_are_not_lost_against_a_large_one(backend):
    logits = torch.full((1, 131_072), -17.0, device=backend)
    logits[0, 0] = 0
    soft = _fused.forward(logits, 1.0, torch.zeros_like(logits), False)
    assert soft[0, 0].item() == pytest.approx(1 / (1 + 131_071 * math.exp(-17)), rel=2e-6)


@each_dtype
def test_the_first_of_equal_scores_wins(backend, dtype):
    for width in [7, 100, 3000]:
        logits = torch.zeros(3, width, dtype=dtype, device=backend)
        logits[1, width // 2 :] = logits[2, [2, -1]] = 1
        noise = torch.zeros_like(logits, dtype=reference.wide(dtype))
        hard = _fused.forward(logits, 1.0, noise, True)
        assert hard.nonzero().tolist() == [[0, 0], [1, width // 2], [2, 2]]


@each_dtype
@pytest.mark.parametrize("width", [3, 41, 700])
def test_a_row_with_no_sample_is_nan_and_spares_its_neighbours(backend, dtype, width):
    logits, tau, grad = (part.to(backend) for part in example(13, width, dtype))
    clean = run_passes(logits, tau, KEY, grad)
    logits[1, -1], logits[3, 0], logits[5] = math.nan, math.inf, -math.inf
    tau[7], tau[9], tau[11] = 0, -1, math.nan
    grad[1::2] = math.nan
    for name, result in run_passes(logits, tau, KEY, grad).items():
        assert result[1::2].isnan().all(), name
        assert torch.equal(result[::2], clean[name][::2]), name


@each_dtype
def test_an_infinite_gradient_at_a_masked_logit_is_ignored(backend, dtype):
    logits, tau, grad = (part.to(backend) for part in example(4, 37, dtype, "masked"))
    clean = run_passes(logits, tau, KEY, grad)
    grad[logits == -math.inf] = -math.inf
    for name, result in run_passes(logits, tau, KEY, grad).items():
        assert torch.equal(result, clean[name]), name


@each_dtype
def test_extreme_temperatures_reach_their_limits(backend, dtype):
    logits, _, grad = (part.to(backend) for part in example(3, 20, dtype, "masked"))
    for tau in [1e-30, 1e-44, 5e-324]:
        cold = run_passes(logits, tau, KEY, grad)
        assert torch.equal(cold["soft"], cold["hard"])
        assert (cold["grad_logits"] == 0).all()
    allowed = (logits > -math.inf).double()
    infinite = torch.tensor(math.inf, dtype=reference.wide(dtype), device=backend)
    for tau in [1e30, 1e308, infinite]:
        hot = run_passes(logits, tau, KEY, grad)
        torch.testing.assert_close(hot["soft"], (allowed / allowed.sum(-1, True)).to(dtype))
        assert torch.equal(hot["hard"], cold["hard"])
        assert hot["grad_logits"].isfinite().all()


@each_dtype
def test_the_largest_finite_logits_do_not_overflow(backend, dtype):
    most = torch.finfo(dtype).max
    logits = torch.tensor([[-most, most, 0], [-most, -math.inf, -math.inf]], dtype=dtype)
    tau = torch.full((2, 1), 0.01, dtype=reference.wide(dtype), device=backend)
    results = run_passes(logits.to(backend), tau, KEY, torch.randn(2, 3).to(backend, dtype))
    assert results["soft"].tolist() == results["hard"].tolist() == [[0, 1, 0], [1, 0, 0]]
    assert not results["grad_logits"].any()
    assert not results["grad_tau"].any()


@pytest.mark.parametrize("dtype", [torch.float16, torch.bfloat16], ids=str)
def test_every_sixteen_bit_number_is_read_and_rounded_as_torch_does(instruction_set, dtype):
    every = torch.arange(-(2**15), 2**15, dtype=torch.int16).view(dtype)
    # As logits, as gradients, and scaled so that results overflow and underflow.
    logits = torch.stack((every, torch.zeros_like(every)), -1)
    for tau, x, grad in [(300.0, logits, logits.flip(0)), (0.1, logits * 0, logits)]:
        wide = run_passes(x.float(), tau, KEY, grad.float())
        for name, result in run_passes(x, tau, KEY, grad).items():
            if result is not None:
                expected = wide[name].to(dtype)
                torch.testing.assert_close(result, expected, rtol=0, atol=0, equal_nan=True)
