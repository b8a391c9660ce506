"""Verdicts on grammars of known class, at fixed efforts that any machine can replay."""

import time

import pytest

from stgs_lab.grammar import Grammar, compare
from tests.grammar.known_grammars import CONTEXT_FREE, REGULAR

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
        if result.verdict not in (truth, "undecided"):
            again, _ = run(corpus, seed=1, effort=3 * effort)
            figure("rerun", describe(again), row=name)
            assert again.verdict in (result.verdict, "undecided")
        return result.verdict == truth, plain.verdict == truth

    outcomes = benchmark.pedantic(
        lambda: [judge(*item, truth) for truth, known in CLASSES.items() for item in known.items()]
    )
    right, plain_right = (sum(column) for column in zip(*outcomes, strict=True))
    figure("decided for the generating class", f"{right} of {len(outcomes)}")
    figure("by the plain method", plain_right)
    assert right / len(outcomes) >= (0.9 if sentences == 200 else 0.5)
