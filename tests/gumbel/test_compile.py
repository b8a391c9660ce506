"""torch.compile, and the operators that it sees."""

import pytest
import torch

from stgs_lab.gumbel import GumbelSoftmax, _operator, gumbel_softmax
from tests.gumbel import reference

# Importing the compiler makes torch warn about its own deprecated parts.
pytestmark = pytest.mark.filterwarnings("ignore::DeprecationWarning:torch")


@pytest.fixture
def compiled(device):
    """On the CPU, Inductor's C++ builds would take longer than all the other tests together."""
    torch.compiler.reset()
    backend = "inductor" if device.type == "cuda" else "aot_eager"
    return lambda function, **options: torch.compile(
        function, fullgraph=True, backend=backend, **options
    )


@pytest.mark.parametrize(("dtype", "hard"), [(torch.float32, True), (torch.bfloat16, False)])
def test_opcheck(device, dtype, hard):
    logits, tau, grad = (part.to(device) for part in reference.example(3, 7, dtype))
    source = torch.tensor(5, device=device) if hard else torch.randn(3, 7, device=device)
    torch.library.opcheck(_operator.gradients, (grad, logits, tau, source))
    arguments = (logits.requires_grad_(), tau.requires_grad_(), source, hard)
    assert set(torch.library.opcheck(_operator.sample, arguments).values()) == {"SUCCESS"}


def test_compiled_values_and_gradients_at_changing_shapes(device, compiled):
    function = compiled(gumbel_softmax, dynamic=True)
    for shape in [(3, 5, 2), (4, 9, 6)]:
        logits, noise, grad = torch.randn(3, *shape, device=device)
        tau = 0.5 + torch.rand(shape[0], 1, 1, device=device)
        inputs = (logits.clone().requires_grad_(), tau.requires_grad_())
        results = []
        for each in (function, reference.gumbel_softmax):
            sample = each(*inputs, hard=True, dim=1, noise=noise)
            results.append((sample, *torch.autograd.grad(sample, inputs, grad)))
        torch.testing.assert_close(*results)


def test_compiled_calls_draw_fresh_noise_and_reuse_it_backward(device, compiled):
    function = compiled(lambda x: (gumbel_softmax(x), gumbel_softmax(x)))
    logits = torch.zeros(4, 6, device=device, requires_grad=True)
    torch.manual_seed(1)
    first, second = function(logits)
    assert not torch.equal(first, second)
    assert not torch.equal(first, function(logits)[0])
    torch.manual_seed(1)
    assert torch.equal(first, function(logits)[0])
    grad = torch.randn_like(first)
    first.backward(grad)
    torch.testing.assert_close(logits.grad, first * (grad - (first * grad).sum(-1, True)))


def test_a_changing_number_tau_does_not_exhaust_the_recompile_limit(device, compiled):
    function = compiled(gumbel_softmax)
    logits, noise = torch.randn(2, 3, 4, device=device)
    for step in range(12):
        tau = 0.9**step
        expected = ((logits + noise) / tau).softmax(-1)
        torch.testing.assert_close(function(logits, tau, noise=noise), expected)


def test_annealing_reaches_a_compiled_layer_without_recompiling(device, compiled):
    layer = GumbelSoftmax(1e4, decay=1e-4, min_tau=1e-9).to(device)
    function = compiled(layer)
    logits = torch.zeros(5, 4, device=device)
    assert function(logits).max() < 0.26
    for _ in range(3):
        layer.step()
    with torch._dynamo.config.patch(error_on_recompile=True):
        assert (function(logits).amax(-1) == 1).all()
    layer.eval()
    assert function(logits).argmax(-1).tolist() == [0] * 5


def test_vmap_inside_a_compiled_function(device, compiled):
    logits, noise = torch.randn(2, 3, 4, device=device)
    function = compiled(torch.vmap(lambda x, g: gumbel_softmax(x, noise=g)))
    torch.testing.assert_close(function(logits, noise), (logits + noise).softmax(-1))
