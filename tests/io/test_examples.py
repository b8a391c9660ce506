import doctest

import pytest

from stgs_lab.io import _corpus, _language, _writing


@pytest.mark.parametrize("module", [_corpus, _language, _writing])
def test_docstring_examples(module):
    result = doctest.testmod(module)
    assert result.attempted and not result.failed
