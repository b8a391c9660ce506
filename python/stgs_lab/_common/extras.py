"""Optional dependencies."""

import importlib.util


class MissingExtraError(ImportError):
    """An optional dependency is absent. The message names the install command."""


def require(module: str, *, extra: str) -> None:
    if importlib.util.find_spec(module) is None:
        raise MissingExtraError(f"This needs {module}: pip install 'stgs-lab[{extra}]'")
