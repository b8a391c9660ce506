import re
from pathlib import Path

import pytest


def test_the_guides_examples():
    guide = (Path(__file__).resolve().parents[2] / "docs" / "gumbel.md").read_text("utf-8")
    names = {}
    for example in re.findall(r"```python\n(.*?)```", guide, re.DOTALL):
        exec(example, names)
    assert names["tau"].grad.shape == (8, 1)
    assert names["layer"].tau == pytest.approx(2 * 0.999**100)
