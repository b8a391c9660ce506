import doctest
import sys

import pytest

from tests.promises import surface

EXPORTS = surface.exports()


@pytest.mark.parametrize("name", EXPORTS)
def test_each_public_name_has_an_example_that_runs(name, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    export, package = EXPORTS[name]
    names = vars(package) | vars(sys.modules[export.__module__])
    runner = doctest.DocTestRunner()
    for test in doctest.DocTestFinder().find(export, globs=names):
        runner.run(test)
    assert ">>>" in export.__doc__
    assert runner.tries > 0
    assert runner.failures == 0
