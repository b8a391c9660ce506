import doctest
import sys
from pathlib import Path

import pytest

import stgs_lab as sl
from stgs_lab import egg

PUBLIC = [getattr(package, name) for package in (sl.metrics, egg) for name in package.__all__]


@pytest.mark.parametrize("public", PUBLIC, ids=lambda public: public.__name__)
def test_each_public_name_has_an_example_that_runs(public):
    runner, names = doctest.DocTestRunner(), vars(sys.modules[public.__module__])
    for test in doctest.DocTestFinder().find(public, globs=dict(names)):
        runner.run(test)
    assert runner.tries > 0
    assert runner.failures == 0


@pytest.mark.parametrize("page", ["metrics.md", "egg.md"])
def test_the_manuals_examples_run(page):
    result = doctest.testfile(str(Path(__file__).parents[2] / "docs" / page), module_relative=False)
    assert result.attempted > 0
    assert result.failed == 0
