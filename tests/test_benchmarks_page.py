import re
from pathlib import Path

from bench.page import rewrite

ROOT = Path(__file__).parents[1]

PAGE = """Prose.
<!-- figures: test_a.py::test_run; hide: calls -->
old
<!-- end -->
<!-- figures: test_a.py::test_run_elsewhere -->
kept
<!-- end -->
"""


def test_only_the_tables_that_were_measured_change():
    case = {
        "fullname": "bench/test_a.py::test_run[3072-5]",
        "params": {"items": 3072, "calls": 5},
        "extra_info": {"seconds": 0.011749, "times peer": 1228.4, "rows": {"a|b": {"n": 1}}},
    }
    assert rewrite(PAGE, {"benchmarks": [case]}) == PAGE.replace(
        "old\n",
        "\n| Items | Seconds | Times peer |\n| --- | --- | --- |\n| 3,072 | 0.0117 | 1,228 |\n"
        "\n|  | Items | N |\n| --- | --- | --- |\n| a\\|b | 3,072 | 1 |\n\n",
    )


def test_every_benchmark_has_a_table():
    page = (ROOT / "docs" / "benchmarks.md").read_text("utf-8")
    defined = {
        f"{path.name}::{name}"
        for path in (ROOT / "bench").glob("test_*.py")
        for name in re.findall(r"^def (test_\w+)", path.read_text("utf-8"), re.M)
    }
    assert set(re.findall(r"<!-- figures: (\S+::\w+)", page)) == defined
