"""Scores each group of a language that was read from files."""

from dataclasses import dataclass, replace

from stgs_lab._common.progress import report_progress
from stgs_lab.io import Language
from stgs_lab.metrics._chains import Transmission, compare_generations, generation_numbers
from stgs_lab.metrics._inputs import LEAST_ITEMS, check_counts
from stgs_lab.metrics._resources import SAMPLE_INSTEAD
from stgs_lab.metrics._summary import Definition, Plan, Summary, summarise
from stgs_lab.metrics._warnings import warn


@dataclass(frozen=True)
class Scored:
    group: tuple[str, ...]  # In a chain, the last label is the generation.
    language: Language
    summary: Summary
    transmission: Transmission | None = None


def score_groups(language: Language, definition: Definition, plan: Plan) -> list[Scored]:
    if not language.by:
        check_counts(len(language.meanings), len(language.messages), least=LEAST_ITEMS)
    groups, scored = language.by_group(), list[Scored]()
    for group, part in groups.items():
        labels = zip(language.by, group, strict=True)
        where = ", ".join(f"{column}={label}" for column, label in labels) + (": " if group else "")
        try:
            summary = summarise(part.meanings, part.messages, definition, plan)
        except ValueError as error:
            reason = str(error).replace(SAMPLE_INSTEAD, "--pairs 1000000 samples pairs instead.")
            raise ValueError(where + reason.replace("pairs=", "--pairs")) from None
        if summary.warning:
            warn(where + summary.warning)
        scored.append(Scored(group, part, summary))
        report_progress("Scoring", len(scored) / len(groups))
    return scored


def link_generations(scored: list[Scored], definition: Definition) -> list[Scored]:
    """In order of chain and generation, each compared with the one before it."""
    labels = list(dict.fromkeys(each.group[-1] for each in scored))
    numbers = generation_numbers(labels)
    if numbers is None:
        warn(f"Generations are not numbered, so they go in the file's order: {', '.join(labels)}.")
        numbers = {label: place for place, label in enumerate(labels)}
    chains: dict[tuple[str, ...], list[Scored]] = {each.group[:-1]: [] for each in scored}
    for each in sorted(scored, key=lambda each: numbers[each.group[-1]]):
        chain, transmission = chains[each.group[:-1]], Transmission()
        if chain:
            old, new = chain[-1].language, each.language
            transmission = compare_generations(
                chain[-1].group[-1],
                (old.meanings, old.messages),
                (new.meanings, new.messages),
                definition.eos,
            )
        chain.append(replace(each, transmission=transmission))
    return [each for chain in chains.values() for each in chain]
