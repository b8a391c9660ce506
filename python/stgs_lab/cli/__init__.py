"""The `stgs-lab` command."""

from stgs_lab.cli._app import main

__all__ = ["main"]
