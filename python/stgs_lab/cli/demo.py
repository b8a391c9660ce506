"""`stgs-lab demo`: every part of the library at work, on one page."""

import itertools
from pathlib import Path
from typing import Annotated

import typer

from stgs_lab._common.arguments import resolve_seed
from stgs_lab.cli._options import Json, Seed, Threads
from stgs_lab.cli._output import check_destination, print_json, progress_bars, say

_GRAMMARS = {
    "A finite-state song": """
        S -> 'i' A
        A -> 'a' A [2] | 'b' B
        B -> 'c' A | 'd' [2]""",
    "Nested brackets": """
        S -> '(' S ')' [3] | '[' S ']' [3] | '(' ')' [2] | '[' ']' [2]""",
}
_SENTENCES = 100
_EFFORT = 20  # Fixed, so that a seed gives the same page on a slow machine.


def demo(
    out: Annotated[
        Path | None,
        typer.Option(metavar="FILE.html", help="Default: a new stgs-lab-demo.html in this folder."),
    ] = None,
    samples: Annotated[
        int | None, typer.Option(min=1, help="The training budget. Default: the quick preset's.")
    ] = None,
    seed: Seed = None,
    threads: Threads = None,
    as_json: Json = False,
) -> None:
    """Train a small game, score its language, test two grammars, and write one page."""
    page = out or _new_page()
    check_destination("--out", page)
    from stgs_lab import games, mantel
    from stgs_lab.grammar import Grammar, compare
    from stgs_lab.report._demo_page import GrammarExample, write_demo_page

    seed = resolve_seed(seed)
    budget = {} if samples is None else {"samples": samples}
    examples = []
    with progress_bars():
        game = games.train(games.GameConfig.preset("quick", seed=seed, **budget), threads=threads)
        spoken = [item for item in game.language if item.split == "train"]
        meanings, messages = [x.meaning for x in spoken], [x.message for x in spoken]
        test = mantel(meanings, messages, seed=seed, threads=threads)
        for name, text in _GRAMMARS.items():
            source = Grammar.from_text(text)
            sentences = source.sample(_SENTENCES, seed=seed)
            result = compare(sentences, seed=seed, threads=threads, effort=_EFFORT)
            examples.append(GrammarExample(name, source, sentences, result))
    write_demo_page(page, game, test, examples)

    scores = {name: getattr(game, name) for name in ("train_accuracy", "test_accuracy", "topsim")}
    verdicts = {example.name: example.result.verdict for example in examples}
    if as_json:
        print_json({**scores, "verdicts": verdicts, "seed": seed, "out": str(page)})
        return
    say(f"Accuracy: {game.train_accuracy:.0%} in training, {game.test_accuracy:.0%} on test items")
    say(f"Topsim: {game.topsim:.2f}")
    for name, verdict in verdicts.items():
        say(f"{name}: {verdict}")
    say(f"Open {page}")


def _new_page() -> Path:
    suffixes = itertools.chain([""], (f"-{number}" for number in itertools.count(2)))
    paths = (Path(f"stgs-lab-demo{suffix}.html") for suffix in suffixes)
    return next(path for path in paths if not path.exists())
