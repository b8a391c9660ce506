"""The generator, and the distribution of the samples."""

import math
from concurrent.futures import ThreadPoolExecutor

import pytest
import torch
from scipy import stats
from torch.fx.experimental.proxy_tensor import make_fx

from stgs_lab import _core
from stgs_lab.gumbel import _fused, _plain, gumbel_softmax
from stgs_lab.gumbel._philox import philox_noise
from tests.gumbel import reference

# A correct sampler fails one of these tests at about one seed in ten thousand.
LEAST_P = 1e-5

# Counter, key and block, from the kat_vectors file of Random123.
KNOWN_ANSWERS = [
    ([0] * 4, [0] * 2, [0x6627E8D5, 0xE169C58D, 0xBC57AC4C, 0x9B00DBD8]),
    ([0xFFFFFFFF] * 4, [0xFFFFFFFF] * 2, [0x408F276D, 0x41C83B0E, 0xA20BC7C6, 0x6D5451FD]),
    (
        [0x243F6A88, 0x85A308D3, 0x13198A2E, 0x03707344],
        [0xA4093822, 0x299F31D0],
        [0xD16CFE09, 0x94FDCCEB, 0x5001E420, 0x24126EA1],
    ),
]


@pytest.mark.parametrize(("counter", "key", "block"), KNOWN_ANSWERS)
def test_philox_known_answers(counter, key, block):
    assert list(_core.gumbel.philox(*counter, key[0] | key[1] << 32)) == block
    assert reference.philox(counter, key).tolist() == block


@pytest.mark.parametrize("key", [0, 1, 2**32, 2**63 - 1])
def test_philox_in_torch_operations(device, key):
    like = torch.empty(7, 11, dtype=torch.float64, device=device)
    for source in (key, torch.tensor(key, device=device)):
        torch.testing.assert_close(philox_noise(source, like).cpu(), reference.noise(key, (7, 11)))


# Keys found by search, whose first block holds the smallest and the largest uniform.
@pytest.mark.parametrize(("key", "extreme"), [(1023540387, 0), (740485228, 2**32 - 1)])
def test_the_ends_of_the_uniform_give_finite_exact_noise(backend, key, extreme):
    assert extreme in reference.random_bits(key, 4)
    logs = _fused.forward(torch.zeros(4, device=backend), 1.0, key, False).cpu().double().log()
    torch.testing.assert_close(logs, reference.noise(key, (4,)).log_softmax(0), rtol=0, atol=1e-5)


def test_plain_noise_is_finite_when_torch_draws_zero(monkeypatch):
    monkeypatch.setattr(torch, "rand_like", torch.zeros_like)
    assert _plain.draw_noise(torch.empty(3, dtype=torch.float16)).isfinite().all()


@pytest.fixture(params=["kernel", "plain"])
def sample(request):
    """Draws categories, by the kernel or (as vmap does) by plain operations."""

    def draw(logits):
        return gumbel_softmax(logits, 0.3, hard=True).argmax(-1).cpu()

    if request.param == "kernel":
        return draw
    return lambda logits: torch.vmap(draw, randomness="different")(logits[None])[0]


@pytest.mark.parametrize("dtype", reference.DTYPES, ids=str)
@pytest.mark.parametrize(("rows", "width"), [(60_000, 7), (6000, 100)])
def test_samples_follow_the_softmax(device, sample, dtype, rows, width):
    logits = torch.linspace(0, 8 if width < 10 else 2, width).to(dtype)
    logits[3] = -math.inf
    counts = sample(logits.to(device).expand(rows, -1)).bincount(minlength=width)
    expected = rows * logits.double().softmax(0)
    assert counts[3] == 0
    assert stats.chisquare(counts[expected > 0], expected[expected > 0]).pvalue > LEAST_P


def assert_independent(first, second):
    table = (5 * first + second).bincount(minlength=25).view(5, 5)
    assert stats.chi2_contingency(table).pvalue > LEAST_P


@pytest.mark.parametrize("lag", [1, 2, 4, 204, 8192])
def test_rows_are_independent(device, sample, lag):
    choices = sample(torch.zeros(40_000, 5, device=device))
    assert_independent(choices[:-lag], choices[lag:])


def test_calls_and_seeds_are_independent(device, sample):
    logits = torch.zeros(20_000, 5, device=device)
    first, second = sample(logits), sample(logits)
    torch.manual_seed(1)
    assert_independent(first, second)
    assert_independent(first, sample(logits))
    assert_independent(first[4:], second[:-4])


def test_the_noise_is_standard_gumbel_and_differences_are_logistic(device):
    soft = gumbel_softmax(torch.zeros(100_000, 2, device=device)).cpu().double()
    assert stats.kstest((soft[:, 0] / soft[:, 1]).log(), "logistic").pvalue > LEAST_P
    assert stats.kstest(reference.noise(7, (100_000,)), "gumbel_r").pvalue > LEAST_P


def test_a_seed_repeats_the_calls(device):
    logits = torch.zeros(3, 20, device=device)
    runs = []
    for _ in range(2):
        torch.manual_seed(7)
        runs.append(torch.stack([gumbel_softmax(logits), gumbel_softmax(logits)]))
    assert torch.equal(*runs)
    assert not torch.equal(*runs[0])


def test_python_threads_never_share_noise(device):
    logits = torch.zeros(8, device=device)

    def draw(index):
        with torch.inference_mode(index < 50):
            return tuple(gumbel_softmax(logits).tolist())

    with ThreadPoolExecutor(4) as pool:
        assert len(set(pool.map(draw, range(400)))) == 400


def test_a_dispatch_mode_does_not_change_a_cpu_sample():
    logits = torch.zeros(3, 20)
    watched = make_fx(lambda x: gumbel_softmax(x))(logits)
    torch.manual_seed(7)
    sample = gumbel_softmax(logits)
    torch.manual_seed(7)
    assert torch.equal(watched(logits), sample)


@pytest.mark.parametrize("shape", [(70_001, 9), (7, 100_003)])
def test_the_thread_count_changes_nothing(shape):
    logits, tau, grad = reference.example(*shape, torch.float32)
    inputs = (logits.requires_grad_(), tau.requires_grad_())
    before, runs = torch.get_num_threads(), []
    try:
        for threads in (1, 3):
            torch.set_num_threads(threads)
            torch.manual_seed(7)
            sample = gumbel_softmax(*inputs)
            runs.append((sample, *torch.autograd.grad(sample, inputs, grad)))
    finally:
        torch.set_num_threads(before)
    torch.testing.assert_close(*runs, rtol=0, atol=0)
