"""Verdicts on grammars of known class, at fixed efforts that any machine can replay."""

import time
from collections import Counter

import numpy as np
import pytest
from scipy.special import betaln, logsumexp

from stgs_lab.grammar import Grammar, compare, log_evidence
from tests.grammar.known_grammars import CONTEXT_FREE, REGULAR
from tests.grammar.reference import log_joint, rule_uses

CLASSES = {"regular": REGULAR, "context-free": CONTEXT_FREE}


def run(sentences, **options):
    start = time.process_time()
    return compare(sentences, **options), time.process_time() - start


def describe(result):
    mark = "" if result.kind == "estimate" else "†"
    return f"{result.verdict}, {result.log10_bayes_factor:.2f} ± {result.stderr:.2f}{mark}"


@pytest.mark.parametrize(("sentences", "effort"), [(20, 27), (200, 81)])
def test_calibration(sentences, effort, benchmark, figure):
    def judge(name, text, truth):
        corpus = Grammar.from_text(text).sample(sentences, max_length=200, seed=1)
        result, seconds = run(corpus, seed=0, effort=effort)
        # A unit of effort costs the plain method a different time, so a short run prices it.
        _, price = run(corpus, method="plain", seed=0, effort=3)
        plain, _ = run(corpus, method="plain", seed=0, effort=max(round(3 * seconds / price), 1))
        figure("class", truth, row=name)
        figure("core-seconds", seconds, row=name)
        figure("default method", describe(result), row=name)
        figure("plain method", describe(plain), row=name)
        again = result
        if result.verdict != truth:
            again, _ = run(corpus, seed=1, effort=3 * effort)
            figure("rerun", describe(again), row=name)
            assert {result.verdict, again.verdict} != set(CLASSES)
        return [each.verdict == truth for each in (result, plain, again)]

    outcomes = benchmark.pedantic(
        lambda: [judge(*item, truth) for truth, known in CLASSES.items() for item in known.items()]
    )
    right, plain_right, finally_right = (sum(column) for column in zip(*outcomes, strict=True))
    figure("decided for the generating class", f"{right} of {len(outcomes)}")
    figure("by the plain method", plain_right)
    figure("by the default method, with reruns", finally_right)
    assert finally_right / len(outcomes) >= (0.9 if sentences == 200 else 0.5)


def log_mass_of_peaked_runs(grammar, sentences):
    """Of all the generating grammar's derivations, by quadrature over its three loops' chances."""
    count, loops = len(sentences), [(name, "c", (name,)) for name in "ABC"]
    uses = rule_uses(grammar, sentences)
    # A loop that is taken a times contributes B(a, count + 1), the integral of p^(a - 1) q^count.
    rest = log_joint({**uses, **dict.fromkeys(loops, 1)}, "regular") - 3 * betaln(1, count + 1)
    chances, step = np.linspace(0.01, 0.95, 95, retstep=True)
    grid = np.meshgrid(chances, chances, chances, sparse=True)
    density = sum(count * np.log1p(-p) - np.log(p) for p in grid)
    repeats = Counter(sentence.count("c") - 3 for sentence in sentences)
    ways = [1.0, 1.0, 1.0]  # to share so many repeats among the first one, two and three loops
    for total in range(1, max(repeats) + 1):
        for loop, p in enumerate(grid):
            ways[loop] = p * ways[loop] + (ways[loop - 1] if loop else 0)
        density = density + repeats[total] * np.log(ways[2])
    return float(rest + logsumexp(density) + 3 * np.log(step))


def test_peaked_runs_truly_favour_context_free(benchmark, figure):
    grammar = Grammar.from_text(REGULAR["peaked-runs"])
    sentences = grammar.sample(200, max_length=200, seed=1)
    regular = benchmark.pedantic(lambda: log_evidence(sentences, "regular", seed=0, effort=81))
    rival = log_evidence(sentences, "context-free", method="search", seed=0, effort=27)
    mass = figure("generating grammar, by quadrature", log_mass_of_peaked_runs(grammar, sentences))
    assert figure("regular evidence", regular.estimate) > mass - 3 * regular.stderr
    assert figure("context-free bound", rival.estimate) > regular.estimate + 3 * regular.stderr
