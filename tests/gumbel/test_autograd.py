"""Gradients, and the parts of torch that watch or repeat a call."""

import functools
import math

import pytest
import torch
from torch.autograd import forward_ad, gradcheck, gradgradcheck
from torch.fx.experimental.proxy_tensor import make_fx
from torch.nn import functional
from torch.utils.checkpoint import checkpoint

from stgs_lab.gumbel import gumbel_softmax
from tests.gumbel import reference

# gradcheck and forward mode use parts of torch that it has deprecated.
pytestmark = pytest.mark.filterwarnings("ignore:.*torch.(jit.*deprecated|_vmap_internals)")


@pytest.fixture
def inputs(device):
    logits = torch.randn(3, 5, dtype=torch.float64, device=device)
    logits[1, 2] = -math.inf
    tau = 0.5 + torch.rand(3, 1, dtype=torch.float64, device=device)
    return logits.requires_grad_(), tau.requires_grad_()


def seeded(logits, tau, **options):
    torch.manual_seed(3)
    return gumbel_softmax(logits, tau, **options)


def test_first_and_second_derivatives_with_drawn_noise(inputs):
    assert gradcheck(seeded, inputs, check_batched_grad=True)
    assert gradgradcheck(seeded, inputs)


def test_a_differentiable_gradient_equals_the_kernels(inputs):
    sample = gumbel_softmax(*inputs, hard=True)
    grad = torch.randn_like(sample)
    fused = torch.autograd.grad(sample, inputs, grad, retain_graph=True)
    torch.testing.assert_close(torch.autograd.grad(sample, inputs, grad, create_graph=True), fused)


def test_forward_mode_and_the_gradient_of_given_noise(inputs):
    noise = torch.randn_like(inputs[0], requires_grad=True)
    function = lambda x, tau, g: gumbel_softmax(x, tau, noise=g)  # noqa: E731
    assert gradcheck(function, (*inputs, noise), check_forward_ad=True)


def test_a_tangent_is_kept_when_nothing_requires_grad(device):
    logits, tangent, noise = torch.randn(3, 2, 4, device=device)
    with forward_ad.dual_level():
        dual = forward_ad.make_dual(logits, tangent)
        ours = forward_ad.unpack_dual(gumbel_softmax(dual, noise=noise))
        right = forward_ad.unpack_dual((dual + noise).softmax(-1))
    torch.testing.assert_close(ours.tangent, right.tangent)


def test_hard_has_the_gradient_of_soft(inputs):
    grad = torch.randn_like(inputs[0])
    hard, soft = (torch.autograd.grad(seeded(*inputs, hard=h), inputs, grad) for h in (True, False))
    torch.testing.assert_close(hard, soft, rtol=0, atol=0)
    assert torch.equal(seeded(*inputs, hard=True).argmax(-1), seeded(*inputs).argmax(-1))


def test_tau_alone_can_learn(inputs):
    logits, tau = inputs
    assert gradcheck(functools.partial(seeded, logits.detach()), tau)


def test_vmap_and_grad(inputs):
    logits, tau = (part.detach() for part in inputs)
    noise = torch.randn_like(logits)

    def per_row(function):
        first = lambda x, t, g: function(x, t, hard=True, noise=g)[0]  # noqa: E731
        return torch.vmap(torch.func.grad(first, (0, 1)))(logits, tau, noise)

    torch.testing.assert_close(per_row(gumbel_softmax), per_row(reference.gumbel_softmax))


def test_vmap_follows_its_randomness_option(device):
    logits = torch.zeros(2, 50, device=device)
    assert torch.equal(*torch.vmap(gumbel_softmax, randomness="same")(logits))
    assert not torch.equal(*torch.vmap(gumbel_softmax, randomness="different")(logits))
    with pytest.raises(RuntimeError, match="randomness"):
        torch.vmap(gumbel_softmax)(logits)


@pytest.mark.parametrize("reentrant", [False, True])
def test_checkpointing_repeats_the_noise(inputs, reentrant):
    weights = torch.randn_like(inputs[0])

    def loss(logits, tau):
        first = gumbel_softmax(logits, tau, hard=True)
        return (gumbel_softmax(first + weights, tau).square() * weights).sum()

    gradients = []
    for function in (loss, functools.partial(checkpoint, loss, use_reentrant=reentrant)):
        torch.manual_seed(5)
        leaves = [part.detach().requires_grad_() for part in inputs]
        function(*leaves).backward()
        gradients.append([leaf.grad for leaf in leaves])
    torch.testing.assert_close(*gradients, rtol=0, atol=0)


@pytest.mark.parametrize("dtype", [torch.bfloat16, torch.float16], ids=str)
def test_autocast_gives_the_dtype_that_torch_does(device, dtype):
    layer = torch.nn.Linear(4, 6, device=device)
    tau = torch.ones((), device=device, requires_grad=True)
    with torch.autocast(device.type, dtype):
        logits = layer(torch.randn(3, 4, device=device))
        sample = gumbel_softmax(logits, tau, hard=True)
        assert sample.dtype == functional.gumbel_softmax(logits, tau, hard=True).dtype
    sample[:, 0].sum().backward()
    assert layer.weight.grad.abs().sum() > 0
    assert 0 < tau.grad.abs() < math.inf


def test_only_the_inputs_are_saved(inputs):
    saved = []
    with torch.autograd.graph.saved_tensors_hooks(saved.append, lambda _: None):
        gumbel_softmax(*inputs, hard=True)
    assert [part.data_ptr() for part in saved] == [part.data_ptr() for part in inputs]


def test_the_sample_may_change_in_place_but_the_logits_may_not(inputs):
    logits = inputs[0].clone()
    gumbel_softmax(logits).mul_(2).sum().backward(retain_graph=True)
    sample = gumbel_softmax(logits)
    logits += 1
    with pytest.raises(RuntimeError, match="modified by an inplace operation"):
        sample.sum().backward()


def test_inference_mode(inputs):
    with torch.inference_mode():
        assert gumbel_softmax(*inputs, hard=True).sum() == 3


@pytest.mark.filterwarnings("ignore::torch.jit.TracerWarning")
def test_a_trace_records_the_work_and_not_its_result(device):
    function = lambda logits: gumbel_softmax(logits, 0.5)  # noqa: E731
    flat, peaked = torch.zeros(4, 4, device=device), 1000 * torch.eye(4, device=device)
    for traced in (make_fx(function)(flat), torch.jit.trace(function, flat, check_trace=False)):
        assert torch.equal(traced(peaked), peaked / 1000)
        assert not torch.equal(traced(flat), traced(flat))
