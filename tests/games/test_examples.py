import doctest
import importlib
import pkgutil

import pytest

from stgs_lab import games

MODULES = [
    games.__name__,
    *(m.name for m in pkgutil.iter_modules(games.__path__, "stgs_lab.games.")),
]


@pytest.mark.parametrize("module", MODULES)
def test_docstring_examples(module):
    assert doctest.testmod(importlib.import_module(module)).failed == 0


@pytest.mark.parametrize("name", games.__all__)
def test_every_public_name_has_an_example(name):
    assert ">>>" in getattr(games, name).__doc__
