"""Tries an installed package that has no extras. It needs nothing else, so it is a plain script."""

import importlib.metadata
import importlib.util
import json
import math
import platform
import subprocess
import sys
import sysconfig
import tempfile
from pathlib import Path

import numpy as np
from scipy import stats
from scipy.spatial.distance import pdist

import stgs_lab as sl
from stgs_lab.grammar import compare, log_evidence

NESTED = ["a" * n + "b" * n for n in range(1, 7)] * 3


def check_the_environment():
    package = Path(sl.__file__).resolve().parent
    assert package.parent == Path(sysconfig.get_path("platlib")).resolve(), package
    assert importlib.util.find_spec("torch") is None
    assert importlib.metadata.version("stgs-lab") == sl.__version__
    assert (package / "py.typed").exists()


def check_the_metrics():
    assert sl.pdist(["kitten", "sitting", ""]).tolist() == [3, 6, 7]
    meanings = np.random.default_rng(0).integers(4, size=(700, 5))
    messages = meanings[:, :3]
    expected = stats.spearmanr(pdist(meanings, "hamming"), pdist(messages, "hamming"))[0]
    found = sl.mantel(meanings, messages, message_distance="hamming", permutations=99, threads=2)
    assert math.isclose(found.statistic, expected, abs_tol=1e-12), (found, expected)
    assert found.pvalue == 0.01
    grid = np.indices((3, 3)).reshape(2, -1).T
    assert math.isclose(sl.posdis(grid, grid), 1)


def check_the_grammar_test():
    evidence = log_evidence(["ab", "aabb"], "context-free", seed=0, effort=9)
    assert abs(evidence.estimate + 8.941832239) <= 4 * evidence.stderr + 1e-9, evidence
    assert compare(NESTED, seed=0, effort=4).verdict == "context-free"


def check_the_commands(folder):
    def run(line):
        command = [Path(sysconfig.get_path("scripts")) / "stgs-lab", *line.split()]
        return subprocess.run(command, cwd=folder, capture_output=True, text=True)

    def result(line):
        done = run(f"{line} --json")
        assert done.returncode == 0, done.stderr
        return json.loads(done.stdout)

    (folder / "language.csv").write_text("x,y,word\n0,0,ac\n0,1,ad\n1,0,bc\n1,1,bd\n")
    scores = result("score language.csv --message word --meaning x --meaning y")
    assert math.isclose(scores["topsim"], 1), scores

    (folder / "song.txt").write_text("".join(" ".join(sentence) + "\n" for sentence in NESTED))
    grammar = result("grammar song.txt --seed 0 --effort 4 --report song.html")
    assert grammar["verdict"] == "context-free", grammar
    assert "context-free" in (folder / "song.html").read_text(encoding="utf-8")

    refused = run("train")
    assert refused.returncode == 2 and "stgs-lab[torch]" in refused.stderr, refused.stderr
    return result("info")


if __name__ == "__main__":
    check_the_environment()
    check_the_metrics()
    check_the_grammar_test()
    with tempfile.TemporaryDirectory() as scratch:
        info = check_the_commands(Path(scratch))
    print(
        f"stgs-lab {sl.__version__} works without torch: Python {platform.python_version()}, "
        f"NumPy {np.__version__}, {sys.platform}, {info['instruction_set']}, "
        f"CUDA kernel {'built' if info['cuda_kernel_built'] else 'not built'}."
    )
