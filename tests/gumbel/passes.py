"""Runs all three passes of whichever kernel is in place, and checks them against the reference."""

import torch

from stgs_lab.gumbel import _fused
from tests.gumbel import reference

KEY = 0x1234_5678_9ABC_DEF0


def run_passes(logits, tau, source, grad):
    grad_logits, grad_tau = _fused.backward(grad, logits, tau, source)
    return {
        "hard": _fused.forward(logits, tau, source, True),
        "soft": _fused.forward(logits, tau, source, False),
        "grad_logits": grad_logits,
        "grad_tau": grad_tau,
    }


def check_passes(logits, tau, grad, device, *, given_noise=False):
    noise, source = reference.noise(KEY, logits.shape), KEY
    if given_noise:
        noise = noise.to(reference.wide(logits.dtype))
        source = noise.to(device)
    tau = tau.to(device) if isinstance(tau, torch.Tensor) else tau
    results = run_passes(logits.to(device), tau, source, grad.to(device))
    reference.assert_passes_match(logits, tau, noise, grad, **results)
