import numpy as np
import pytest

from stgs_lab._core import distance as native
from tests.metrics import reference

SHAPES = {
    "smooth": lambda rng, n: rng.normal(size=n),
    "constant": lambda rng, n: np.full(n, 0.1),
    "few values, rounded apart": lambda rng, n: (
        rng.integers(4, size=n) * (1 + 1e-14 * rng.normal(size=n))
    ),
    "close but not tied": lambda rng, n: np.append(1 + 3e-12 * rng.integers(50, size=n - 1), 0),
    "a chain of ties": lambda rng, n: 1 + 6e-13 * rng.integers(40, size=n),
    "an outlier": lambda rng, n: np.append(rng.random(n - 1), 1e300),
    "heavy tails": lambda rng, n: rng.standard_cauchy(n),
    "mostly zero": lambda rng, n: rng.random(n) * (rng.random(n) < 0.1),
    "the whole range": lambda rng, n: rng.choice([-1.7e308, -0.0, 0.0, 5e-324, 1.7e308], n),
}


@pytest.mark.parametrize("size", [1, 2, 50, 5000, 600_000])
@pytest.mark.parametrize("shape", SHAPES)
def test_ranks_match_a_plain_sort(rng, shape, size):
    values = SHAPES[shape](rng, size).astype(float)
    with np.errstate(over="ignore"):
        expected = (reference.ranks(values) - 0.5) / size - 0.5
    native.rank_in_place(values, (3, lambda _: None))
    np.testing.assert_allclose(values, expected, rtol=0, atol=1e-15)
