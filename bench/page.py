"""Rewrites the tables of docs/benchmarks.md from pytest-benchmark's JSON.

Usage: python -m bench.page PAGE RESULTS.json...

A table lies between `<!-- figures: FILE::TEST -->` and `<!-- end -->`. Its columns are the test's
parameters and figures, less any listed after `; hide:`. A test that did not run keeps its table.
"""

import json
import math
import re
import sys
from collections import defaultdict
from pathlib import Path
from typing import Any

_BLOCK = re.compile(r"(<!-- figures: (\S+?)(?:; hide: ([^>]*?))? -->\n).*?(<!-- end -->)", re.S)

Row = dict[str, Any]


def _cell(value: object) -> str:
    if isinstance(value, float) and math.isfinite(value) and value != 0:
        return f"{value:,.{max(2 - math.floor(math.log10(abs(value))), 0)}f}"
    return f"{value:,}" if type(value) is int else str(value).replace("|", r"\|")


def _table(rows: list[Row], hidden: list[str]) -> str:
    columns = list(dict.fromkeys(name for row in rows for name in row if name not in hidden))
    lines = [
        [name[:1].upper() + name[1:].replace("_", " ") for name in columns],
        ["---"] * len(columns),
        *([_cell(row.get(name, "")) for name in columns] for row in rows),
    ]
    return "".join(f"| {' | '.join(line)} |\n" for line in lines)


def _tables(cases: list[Row], hidden: list[str]) -> str:
    summary, details = [], []
    for case in cases:
        parameters, figures = case["params"] or {}, dict(case["extra_info"])
        for name, row in figures.pop("rows", {}).items():
            details.append({"": name, **parameters, **row})
        summary.append(parameters | figures)
    return "\n".join(_table(rows, hidden) for rows in (summary, details) if rows)


def _machine(results: Row) -> str:
    info = results["machine_info"]
    return (
        f"Last measured on {results['datetime'][:10]}: {info['cpu']['brand_raw']}, "
        f"{info['cpu']['count']} cores, {info['system']}, Python {info['python_version']}.\n"
    )


def rewrite(page: str, results: Row) -> str:
    cases = defaultdict(list)
    for case in results["benchmarks"]:
        cases[case["fullname"].removeprefix("bench/").partition("[")[0]].append(case)

    def fill(block: re.Match[str]) -> str:
        opening, test, hidden, closing = block.groups("")
        if test == "machine":
            return f"{opening}\n{_machine(results)}\n{closing}"
        if test not in cases:
            return block[0]
        return f"{opening}\n{_tables(cases[test], hidden.split(', ') if hidden else [])}\n{closing}"

    return _BLOCK.sub(fill, page)


if __name__ == "__main__":
    path, *sources = map(Path, sys.argv[1:])
    for source in sources:
        measured = json.loads(source.read_text("utf-8"))
        path.write_text(rewrite(path.read_text("utf-8"), measured), "utf-8")
