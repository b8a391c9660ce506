import doctest
import re
from pathlib import Path

import pytest

from stgs_lab.gumbel import _functional, _module


@pytest.mark.parametrize("module", [_functional, _module])
def test_docstring_examples(module):
    result = doctest.testmod(module)
    assert result.attempted > 0
    assert result.failed == 0


def test_the_guides_examples():
    guide = (Path(__file__).resolve().parents[2] / "docs" / "gumbel.md").read_text("utf-8")
    names = {}
    for example in re.findall(r"```python\n(.*?)```", guide, re.DOTALL):
        exec(example, names)
    assert names["tau"].grad.shape == (8, 1)
    assert names["layer"].tau == pytest.approx(2 * 0.999**100)
