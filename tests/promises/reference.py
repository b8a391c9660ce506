"""Prints docs/reference.md, from the docstrings and the commands' help."""

import dataclasses
import inspect

from tests.promises import surface

OPENING = """# Reference

Every public name and flag. All else is private, and may change. `help(name)` has the details and an
example. `make reference` regenerates this page.

With `--json`, a command prints one object with a `format_version`, and `null` for any value that is
not finite; [this list](../tests/promises/json_keys.txt) has the keys. Results go to stdout, and
progress and warnings to stderr. Bad input exits with 2, and Ctrl-C with 130.
"""


def summary(text):
    return " ".join(inspect.cleandoc(text or "").partition("\n\n")[0].split()).replace("|", r"\|")


def entry(name, export):
    short = name.rpartition(".")[2]
    if not isinstance(export, type):
        return f"- `{short}{surface.signature(export)}`\\\n  {summary(export.__doc__)}"
    parameters = inspect.signature(export).parameters.values()
    is_record = dataclasses.is_dataclass(export) and any(p.default is p.empty for p in parameters)
    opening = f"class {short}{'' if is_record else surface.signature(export)}"
    shown = surface.members(export).items()
    members = ", ".join(f"`{member}{'()' if call else ''}`" for member, call in shown)
    return f"- `{opening}`\\\n  {summary(export.__doc__)}" + f" Has {members}." * bool(members)


def sections():
    yield OPENING
    exports = surface.exports()
    for package in surface.packages():
        entries = [entry(name, export) for name, (export, at) in exports.items() if at is package]
        yield f"## `{package.__name__}`\n\n" + "\n".join(entries) + "\n"
    for name, command in surface.commands().items():
        rows = [
            f"| `{'`, `'.join(surface.flags(p)) if p.param_type_name == 'option' else p.metavar}` "
            f"| {summary(p.help)} |\n"
            for p in sorted(command.params, key=lambda p: p.param_type_name)
        ]
        yield f"## `stgs-lab {name}`\n\n{summary(command.help)}\n"
        yield "| Flag | Meaning |\n|---|---|\n" + "".join(rows)


def page():
    return "\n".join(sections())


if __name__ == "__main__":
    print(page(), end="")
