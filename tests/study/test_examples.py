import doctest

import pytest

from stgs_lab import study


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    """One for all the examples, which then train their small study once."""
    return tmp_path_factory.mktemp("examples")


@pytest.mark.parametrize("name", ["run_study", *sorted(set(study.__all__) - {"run_study"})])
def test_docstring_examples(name, folder, monkeypatch):
    monkeypatch.chdir(folder)
    runner = doctest.DocTestRunner()
    for examples in doctest.DocTestFinder().find(getattr(study, name)):
        runner.run(examples)
    assert runner.tries > 0 and runner.failures == 0


def test_the_packages_example():
    assert tuple(doctest.testmod(study)) == (0, 2)
