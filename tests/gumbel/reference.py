"""The operator and its noise in float64, written for plainness and sharing nothing with ours."""

import numpy as np
import torch

DTYPES = [torch.float32, torch.float64, torch.bfloat16, torch.float16]


def philox(counter, key):
    """Philox4x32-10 of four words (numbers or arrays) under a two-word key."""
    word, shift = np.uint64(2**32 - 1), np.uint64(32)
    x = [np.asarray(part, np.uint64) for part in counter]
    for step in range(10):
        k0 = np.uint64((key[0] + step * 0x9E3779B9) % 2**32)
        k1 = np.uint64((key[1] + step * 0xBB67AE85) % 2**32)
        p0, p1 = x[0] * np.uint64(0xD2511F53), x[2] * np.uint64(0xCD9E8D57)
        x = [(p1 >> shift) ^ x[1] ^ k0, p1 & word, (p0 >> shift) ^ x[3] ^ k1, p0 & word]
    return np.stack(np.broadcast_arrays(*x), -1)


def random_bits(key, count):
    counter = [np.arange(count // 4 + 1), 0, key % 2**32, key // 2**32]
    return philox(counter, [0xA4093822, 0x299F31D0]).ravel()[:count]


def noise(key, shape):
    uniform = (random_bits(key, int(np.prod(shape))) + 0.5) / 2**32
    return torch.from_numpy(-np.log(-np.log(uniform))).reshape(shape)


def gumbel_softmax(logits, tau, noise, hard=False, dim=-1):
    """Differentiable by torch's autograd. A logit of -inf is taken out before it meets tau."""
    masked = logits == -torch.inf
    scores = logits.masked_fill(masked, 0) + noise
    soft = (scores / tau).masked_fill(masked, -torch.inf).softmax(dim)
    if not hard:
        return soft
    winner = scores.masked_fill(masked, -torch.inf).argmax(dim, keepdim=True)
    return torch.zeros_like(soft).scatter(dim, winner, 1.0) + (soft - soft.detach())


def wide(dtype):
    return torch.float64 if dtype == torch.float64 else torch.float32


def assert_passes_match(logits, tau, noise, grad, *, hard, soft, grad_logits, grad_tau):
    """Checks rows against the reference, each element within the error that rounding allows."""
    stored, arithmetic = torch.finfo(logits.dtype), torch.finfo(wide(logits.dtype))
    assert hard.dtype == soft.dtype == grad_logits.dtype == logits.dtype
    assert hard.shape == soft.shape == grad_logits.shape == logits.shape
    logits, grad, noise, hard = (part.cpu().double() for part in (logits, grad, noise, hard))
    tau = torch.as_tensor(tau, dtype=torch.float64).cpu().expand(len(logits), 1).clone()
    right = gumbel_softmax(logits.requires_grad_(), tau.requires_grad_(), noise)
    right_logits, right_tau = torch.autograd.grad(right, (logits, tau), grad)
    logits, tau, right = logits.detach(), tau.detach(), right.detach()

    # A score is off by its own rounding and by the noise's error, which a GPU's logarithm bounds.
    scores = logits + noise
    top = scores.amax(-1, keepdim=True)
    gaps = (top - scores).nan_to_num(posinf=0)
    score_error = arithmetic.eps * (32 + top.abs())
    # The relative error of a probability: from the scores, then from the exponent and the sum.
    error = 2 * score_error / tau + arithmetic.eps * (16 + 4 * gaps / tau)
    flushed = 4 * arithmetic.tiny

    def assert_close(name, result, expected, allowed):
        excess = (result.cpu().double() - expected).abs() - allowed
        assert (excess <= 0).all(), f"{name} is off by up to {excess.max()} more than allowed"

    def rounding(values):
        return stored.eps / 2 * (values.abs() + stored.tiny)

    assert ((hard == 0) | (hard == 1)).all()
    assert (hard.sum(-1) == 1).all()
    assert (top - scores.gather(-1, hard.argmax(-1, keepdim=True)) <= 2 * score_error).all()

    assert_close("soft", soft, right, right * error + rounding(right) + flushed)
    assert (soft.cpu()[logits == -torch.inf] == 0).all()

    size = grad.abs() + (right * grad.abs()).sum(-1, keepdim=True)
    logit_error = (2 * right * error + flushed) * size / tau
    assert_close("grad_logits", grad_logits, right_logits, logit_error + rounding(right_logits))
    assert (grad_logits.cpu()[logits == -torch.inf] == 0).all()
    if grad_tau is not None:
        # The reference sums whole scores and not gaps, so its own error grows with the top score.
        allowed = (logit_error * (1 + gaps / tau)).sum(-1, keepdim=True)
        allowed += 1e-15 * (top.abs() + 32) * grad.abs().amax(-1, keepdim=True) / tau**2
        assert_close("grad_tau", grad_tau, right_tau, allowed)


def example(rows, width, dtype, kind="normal"):
    """Logits, a temperature for each row, and a gradient."""
    logits = 2 * torch.randn(rows, width, dtype=torch.float64)
    special = (torch.arange(rows), torch.randint(width, (rows,)))
    if kind == "peaked":
        logits[special] += 10 + 50 * torch.rand(rows, dtype=torch.float64)
        logits -= 100
    if kind == "masked":
        # From a few masked logits in the first row to all but one in the last.
        logits[torch.rand(rows, width) <= torch.linspace(0.3, 1, rows)[:, None]] = -torch.inf
        logits[special] = 0.5
    tau = 0.1 * 40 ** torch.rand(rows, 1, dtype=wide(dtype))
    return logits.to(dtype), tau, torch.randn(rows, width).to(dtype)
