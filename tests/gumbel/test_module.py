import math

import pytest
import torch

from stgs_lab.gumbel import GumbelSoftmax, gumbel_softmax


@pytest.mark.parametrize("options", [{}, {"decay": 0.5}, {"learn": True}])
@pytest.mark.parametrize("hard", [False, True])
def test_training_samples_at_the_first_temperature(device, options, hard):
    layer = GumbelSoftmax(0.7, hard, dim=0, **options).to(device)
    logits = torch.randn(5, 3, device=device)
    torch.manual_seed(1)
    sample = layer(logits)
    torch.manual_seed(1)
    torch.testing.assert_close(sample, gumbel_softmax(logits, 0.7, hard, dim=0))
    assert layer.tau == pytest.approx(0.7)


def test_eval_gives_the_argmax_and_draws_nothing(device):
    logits = torch.randn(4, 5, 6, device=device).bfloat16()
    state = torch.get_rng_state()
    chosen = GumbelSoftmax(dim=1).eval()(logits)
    assert chosen.is_contiguous()
    expected = torch.zeros_like(logits).scatter(1, logits.argmax(1, keepdim=True), 1.0)
    torch.testing.assert_close(chosen, expected, rtol=0, atol=0)
    assert torch.equal(torch.get_rng_state(), state)


def test_eval_on_odd_input():
    layer = GumbelSoftmax().eval()
    assert layer(torch.tensor(3.0)).tolist() == 1
    assert layer(torch.zeros(2, 0)).shape == (2, 0)
    assert layer(torch.tensor([[math.nan, 0], [-math.inf, -math.inf]])).isnan().all()


def test_annealing_stops_at_the_floor_and_is_saved():
    layer = GumbelSoftmax(2.0, decay=0.5, min_tau=0.3)
    temperatures = []
    for _ in range(4):
        resumed = GumbelSoftmax(2.0, decay=0.5, min_tau=0.3)
        resumed.load_state_dict(layer.state_dict())
        temperatures.append(resumed.tau)
        layer(torch.zeros(2))
        layer.step()
    assert temperatures == pytest.approx([2, 1, 0.5, 0.3])


def test_slow_annealing_survives_half_precision():
    layer = GumbelSoftmax(decay=1 - 1e-8).half()
    layer.steps += 10**8
    assert layer.tau == pytest.approx(math.exp(-1))


def test_a_learned_temperature_falls_towards_its_floor(device):
    layer = GumbelSoftmax(learn=True, min_tau=0.2).to(device)
    optimiser = torch.optim.SGD(layer.parameters(), lr=30)
    for _ in range(30):
        optimiser.zero_grad()
        (-layer(torch.zeros(64, 4, device=device)).amax(-1).mean()).backward()
        optimiser.step()
    assert 0.2 <= layer.tau < 0.22


def test_a_learned_temperature_keeps_double_precision():
    layer = GumbelSoftmax(learn=True).double()
    assert layer.tau == pytest.approx(0.1 + math.exp(layer.log_excess.item()), rel=1e-15)


def test_a_fixed_temperature_has_no_state():
    layer = GumbelSoftmax(0.05)
    layer.step()
    assert not layer.state_dict()
    assert repr(layer) == "GumbelSoftmax(tau=0.05, hard=False, dim=-1)"


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"tau": 0}, "tau must be positive"),
        ({"decay": 1.5}, "decay must be at most 1"),
        ({"decay": 0}, "decay must be positive"),
        ({"decay": 0.9, "learn": True}, "not both"),
        ({"tau": 0.1, "learn": True}, "above min_tau"),
        ({"decay": 0.9, "min_tau": 0}, "min_tau must be positive"),
    ],
)
def test_bad_options_are_named(options, message):
    with pytest.raises(ValueError, match=message):
        GumbelSoftmax(**options)
