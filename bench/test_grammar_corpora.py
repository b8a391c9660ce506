"""The grammar test on public corpora."""

import pytest

from stgs_lab.grammar import compare, held_out
from stgs_lab.io import read_corpus

CORPORA = {
    "finch": ("finch", {}),
    "english-10": ("english-literature", {"max_length": 10}),
    "canary": ("canary", {"ignore": ["SIL", "TRASH"]}),
    "automata": ("automata", {}),
    "jazz": ("jazz", {}),
    "english": ("english-literature", {}),
    "emergent": ("emergent-messages/V13L5s0_orig.txt", {}),
    "emergent-shuffled": ("emergent-messages/V13L5_shuf.txt", {}),
    "emergent-random": ("emergent-messages/V13L5_rand.txt", {}),
}


def record(figure, result):
    for evidence in (result.regular, result.context_free):
        grammar = evidence.grammar
        figure(
            evidence.model,
            f"{evidence.estimate:.1f} ± {evidence.stderr:.1f} ({evidence.kind}, "
            f"{len(grammar.rules)} rules, self-embeds: {grammar.self_embeds})",
        )
    figure("verdict", f"{result.verdict} at effort {result.effort}. {result.reason}")


@pytest.mark.parametrize("name", CORPORA)
def test_public_corpus(name, public_data, benchmark, figure):
    path, options = CORPORA[name]
    corpus = read_corpus(public_data / path, **options)
    figure("counts", corpus.counts)
    effort = 400 if name in ("finch", "english-10") else 160
    result = benchmark.pedantic(lambda: compare(corpus.sentences, seed=0, effort=effort))
    record(figure, result)
    scores = held_out(corpus.sentences, seed=0, effort=27)
    figure("held out", {model: round(rate, 3) for model, rate in scores.per_token.items()})
    figure(
        "regular minus context-free", f"{scores.difference:.4f} ± {scores.difference_stderr:.4f}"
    )
    assert scores.per_token["regular"] > scores.per_token["unigram"]


def test_finch_in_a_minute(public_data, benchmark, figure):
    sentences = read_corpus(public_data / "finch").sentences
    result = benchmark.pedantic(lambda: compare(sentences, seed=1, threads=2, time_limit=60))
    record(figure, result)
    assert result.regular.estimate > -3325
    assert result.context_free.estimate > -3317
