"""Verdicts on grammars of known class, at fixed efforts that any machine can replay."""

import time

import pytest

from stgs_lab.grammar import Grammar, compare
from tests.grammar.known_grammars import CONTEXT_FREE, REGULAR

CLASSES = {"regular": REGULAR, "context-free": CONTEXT_FREE}


def run(sentences, **options):
    start = time.process_time()
    return compare(sentences, **options), time.process_time() - start


def describe(result, seconds):
    return (
        f"{result.verdict} {result.log10_bayes_factor:.2f} ± {result.stderr:.2f} "
        f"({result.regular.kind}, {result.context_free.kind}; {seconds:.1f} core-seconds)"
    )


@pytest.mark.parametrize(("count", "effort"), [(20, 27), (200, 81)])
def test_calibration(count, effort, benchmark, figure):
    def judge(name, text, truth):
        sentences = Grammar.from_text(text).sample(count, max_length=200, seed=1)
        result, seconds = run(sentences, seed=0, effort=effort)
        figure(name, describe(result, seconds))
        # A unit of effort costs the plain method a different time, so a short run prices it.
        _, price = run(sentences, method="plain", seed=0, effort=4)
        plain = run(sentences, method="plain", seed=0, effort=max(round(4 * seconds / price), 1))
        figure(f"{name}, plain", describe(*plain))
        if result.verdict not in (truth, "undecided"):
            again, seconds = run(sentences, seed=1, effort=3 * effort)
            figure(f"{name}, another seed at three times the effort", describe(again, seconds))
            assert again.verdict in (result.verdict, "undecided")
        return result.verdict == truth, plain[0].verdict == truth

    outcomes = benchmark.pedantic(
        lambda: [judge(*item, truth) for truth, known in CLASSES.items() for item in known.items()]
    )
    right, plain_right = (sum(column) / len(outcomes) for column in zip(*outcomes, strict=True))
    figure("plain: share with the generating class", plain_right)
    assert figure("share with the generating class", right) >= (0.9 if count == 200 else 0.5)
