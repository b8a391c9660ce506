"""`stgs-lab score`."""

from dataclasses import asdict, replace
from pathlib import Path
from typing import Annotated

import typer

from stgs_lab._common.arguments import one_of, resolve_seed, resolve_threads
from stgs_lab.cli._options import Json, Seed, Threads, option
from stgs_lab.cli._output import check_destination, note, print_json, progress_bars, say
from stgs_lab.cli._reading import LanguageFlags, with_reading_flags
from stgs_lab.cli._score_definition import choose_meaning_distance, describe, with_shared_codes
from stgs_lab.cli._score_output import json_record, print_groups, print_one, record
from stgs_lab.metrics._inputs import (
    EDIT_DISTANCES,
    LEAST_ITEMS,
    METHODS,
    SEQUENCE_DISTANCES,
    VECTOR_DISTANCES,
)
from stgs_lab.metrics._mantel import MOST_PERMUTATIONS
from stgs_lab.metrics._summary import MANTEL_ITEMS, Definition, Plan

_MEANING_DISTANCES = (*VECTOR_DISTANCES, *SEQUENCE_DISTANCES)
_PLOT_TYPES = (".png", ".svg", ".pdf")


@with_reading_flags
def score(
    reading: LanguageFlags,
    meaning_distance: Annotated[
        str | None, option(f"{', '.join(_MEANING_DISTANCES)}. Default: hamming.", "NAME")
    ] = None,
    linear: Annotated[
        list[str] | None,
        option("This meaning adds its difference over SCALE or its range.", "COLUMN[=SCALE]"),
    ] = None,
    circular: Annotated[
        list[str] | None,
        option("This meaning adds the short way round over half of PERIOD.", "COLUMN=PERIOD"),
    ] = None,
    message_distance: Annotated[
        str, option(", ".join(SEQUENCE_DISTANCES), "NAME", show_default=True)
    ] = "levenshtein",
    method: Annotated[str, option(" or ".join(METHODS), "NAME", show_default=True)] = "spearman",
    eos: Annotated[str | None, option("Cut each message before this symbol.", "LABEL")] = None,
    unique: Annotated[
        bool, typer.Option("--unique", help="Correlate only the first item with each message.")
    ] = False,
    permutations: Annotated[
        int | None,
        option(
            f"For the Mantel test; 0 skips it. Default: 9999, up to {MANTEL_ITEMS:,} items.",
            "N",
            min=0,
            max=MOST_PERMUTATIONS,
        ),
    ] = None,
    pairs: Annotated[
        int | None, option("Estimate topsim from this many random pairs.", "N", min=LEAST_ITEMS)
    ] = None,
    confidence: Annotated[
        float, option("Of topsim's interval.", "SHARE", show_default=True)
    ] = 0.95,
    generation: Annotated[
        str | None, option("Score each generation, and compare it with the one before.", "COLUMN")
    ] = None,
    chain: Annotated[str | None, option("Which chain a generation is in.", "COLUMN")] = None,
    plot: Annotated[
        Path | None, option("Plot the distances, or the chains, as png, svg or pdf.", "FILE")
    ] = None,
    csv: Annotated[Path | None, option("Save the scores as a table.", "FILE")] = None,
    seed: Seed = None,
    threads: Threads = None,
    as_json: Json = False,
) -> None:
    """Measure how compositional a language is."""
    from stgs_lab.io import write_csv
    from stgs_lab.report._scoring import link_generations, score_groups

    one_of("--meaning-distance", meaning_distance or "hamming", _MEANING_DISTANCES)
    one_of("--message-distance", message_distance, SEQUENCE_DISTANCES)
    one_of("--method", method, METHODS)
    if not 0 < confidence < 1:
        raise ValueError(f"--confidence must lie between 0 and 1, as in 0.95, not {confidence:g}.")
    if chain is not None and generation is None:
        raise ValueError("--chain needs --generation, the column that orders each chain.")
    if plot is not None and plot.suffix.lower() not in _PLOT_TYPES:
        raise ValueError(f"--plot must end in {', '.join(_PLOT_TYPES)}, unlike {plot}.")
    check_destination("--plot", plot, reading.paths)
    tables_in_folders = [str(table) for path in reading.paths for table in Path(path).glob("*.csv")]
    check_destination("--csv", csv, [*reading.paths, *tables_in_folders])
    plan = Plan(resolve_seed(seed), resolve_threads(threads), confidence, pairs, permutations)

    last = [column for column in (chain, generation) if column is not None]
    by = [c for c in reading.by or () if c.casefold() not in map(str.casefold, last)] + last
    language = replace(reading, by=by).read()
    if eos is not None and not any(eos in message for message in language.messages):
        note(f"Warning: no message has the symbol {eos!r}, so --eos cuts nothing.")
    distance = choose_meaning_distance(language, meaning_distance, linear or (), circular or ())
    if distance in EDIT_DISTANCES:
        language = with_shared_codes(language)
    definition = Definition(distance, message_distance, method, eos, unique)
    with progress_bars():
        scored = score_groups(language, definition, plan)
        if generation is not None:
            scored = link_generations(scored, definition)

    if as_json:
        records = [json_record(each) for each in scored]
        whole = {"items": len(language.messages), "topsim": None}  # Only each group has a score.
        results = {**whole, "groups": records} if by else records[0]
        meanings = dict(zip(language.attributes, language.kinds, strict=True))
        settings = {"definition": asdict(definition), "confidence": confidence, "seed": plan.seed}
        read = {"meanings": meanings, "decisions": language.decisions, "dropped": language.dropped}
        print_json({**results, **settings, **read})
    else:
        print_groups(scored, confidence) if by else print_one(scored[0], confidence)
        say(describe(definition, language.attributes))
        say(f"Seed: {plan.seed}")
    if csv is not None:
        rows = [[*each.group, *record(each).values()] for each in scored]
        write_csv(csv, [*language.by, *record(scored[0])], rows)
        note(f"Wrote {csv}")
    if plot is not None:
        from stgs_lab.report._figures import save_figure
        from stgs_lab.report._score_figures import chain_figure, distance_figure

        figure = (
            chain_figure(scored) if generation else distance_figure(scored, definition, plan.seed)
        )
        save_figure(figure, plot)
        note(f"Wrote {plot}")
