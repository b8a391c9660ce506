import pytest
import torch

from stgs_lab.egg import gumbel_softmax_sample
from stgs_lab.gumbel import gumbel_softmax


@pytest.mark.parametrize("straight_through", [False, True])
@pytest.mark.parametrize("shape", [(5, 7), (5, 3, 7)])
def test_training_goes_through_the_kernel_with_a_learned_temperature(straight_through, shape):
    logits = torch.randn(shape, generator=torch.Generator().manual_seed(0), requires_grad=True)
    temperature = torch.nn.Parameter(torch.tensor([0.7]))  # as EGG's senders hold it
    torch.manual_seed(1)
    sample = gumbel_softmax_sample(logits, temperature, True, straight_through)
    torch.manual_seed(1)
    assert torch.equal(sample, gumbel_softmax(logits, temperature, hard=straight_through))
    sample[..., 0].sum().backward()
    assert logits.grad.abs().sum() > 0
    assert temperature.grad.abs().sum() > 0


def test_evaluation_takes_the_argmax_and_draws_nothing():
    logits = torch.tensor([[[0.0, 2.0, 1.0], [3.0, 3.0, -torch.inf]]], dtype=torch.float64)
    state = torch.get_rng_state()
    sample = gumbel_softmax_sample(logits, training=False)
    assert sample.dtype == logits.dtype
    assert sample.tolist() == [[[0, 1, 0], [1, 0, 0]]]
    assert torch.equal(state, torch.get_rng_state())
