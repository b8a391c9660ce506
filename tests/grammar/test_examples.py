import doctest
import importlib

import pytest

from stgs_lab import grammar


@pytest.mark.parametrize("name", sorted({getattr(grammar, x).__module__ for x in grammar.__all__}))
def test_docstring_examples(name):
    result = doctest.testmod(importlib.import_module(name), extraglobs=vars(grammar))
    assert result.attempted and not result.failed
