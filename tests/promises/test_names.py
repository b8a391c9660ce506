"""Programs rely on each line of names.txt. Add lines, or optional arguments, and remove nothing."""

import subprocess
import sys
from pathlib import Path

import stgs_lab
from tests.promises import surface


def describe():
    for name, (export, _) in surface.exports().items():
        yield name + surface.signature(export)
        if isinstance(export, type):
            yield from (f"{name}.{key}{rest}" for key, rest in surface.members(export).items())
    for name, command in surface.commands().items():
        for parameter in command.params:
            if parameter.param_type_name == "option":
                value = "" if parameter.is_flag else " VALUE" + "..." * parameter.multiple
                yield from (f"stgs-lab {name} {flag}{value}" for flag in surface.flags(parameter))


def test_names_signatures_and_flags_are_the_pinned_ones():
    pinned = Path(__file__).with_name("names.txt").read_text("utf-8").splitlines()
    assert sorted(describe()) == sorted(pinned)


def test_the_metrics_package_adds_no_name():
    assert stgs_lab.metrics.__all__ == stgs_lab.__all__


def test_the_base_packages_import_nothing_heavy():
    script = """
import sys, stgs_lab, stgs_lab.grammar, stgs_lab.io, stgs_lab.egg, stgs_lab.cli
print(*{"torch", "matplotlib", "pandas", "dask"} & set(sys.modules))
"""
    assert subprocess.check_output([sys.executable, "-c", script], text=True).split() == []
