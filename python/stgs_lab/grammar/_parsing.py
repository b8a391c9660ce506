"""The most probable derivation of a sentence, under any grammar with no empty rule."""

import heapq
import math
from collections import defaultdict
from collections.abc import Hashable, Sequence

from stgs_lab.grammar._rules import Rule, Tree

# A log probability, and the children that give it.
_Best = tuple[float, tuple[Hashable, ...]]


def best_tree(rules: Sequence[Rule], sentence: Sequence[Hashable]) -> Tree | None:
    by_first: dict[Hashable, list[int]] = defaultdict(list)
    for index, rule in enumerate(rules):
        by_first[rule.right[0]].append(index)
    # spans[start][item][end]: the best way for a symbol or non-terminal to cover those tokens.
    spans: list[dict[Hashable, dict[int, tuple[float, Hashable]]]] = [
        {symbol: {start + 1: (0.0, symbol)}} for start, symbol in enumerate(sentence)
    ]
    spans.append({})
    for start in reversed(range(len(sentence))):
        _fill_row(rules, by_first, spans, start, sentence[start])
    _, tree = spans[0].get(rules[0].left, {}).get(len(sentence), (0.0, None))
    return tree if isinstance(tree, Tree) else None


def _fill_row(
    rules: Sequence[Rule],
    by_first: dict[Hashable, list[int]],
    spans: list[dict[Hashable, dict[int, tuple[float, Hashable]]]],
    start: int,
    symbol: Hashable,
) -> None:
    """Settle the row's rule prefixes, shortest first, and the most probable first among equals."""
    best: dict[tuple[int, int, int], _Best] = {}
    agenda: list[tuple[int, float, int, int]] = []

    def offer(index: int, dot: int, end: int, score: float, children: tuple[Hashable, ...]) -> None:
        if score > best.get((index, dot, end), (-math.inf,))[0]:
            best[index, dot, end] = (score, children)
            heapq.heappush(agenda, (end, -score, index, dot))

    def begin_rules(item: Hashable, end: int, score: float, child: Hashable) -> None:
        for index in by_first.get(item, ()):
            offer(index, 1, end, score + math.log(rules[index].probability), (child,))

    begin_rules(symbol, start + 1, 0.0, symbol)
    while agenda:
        end, cost, index, dot = heapq.heappop(agenda)
        score, children = best[index, dot, end]
        rule = rules[index]
        if score > -cost:
            continue
        if dot < len(rule.right):
            for further, (more, child) in spans[end].get(rule.right[dot], {}).items():
                offer(index, dot + 1, further, score + more, (*children, child))
        elif end not in spans[start].setdefault(rule.left, {}):
            tree = Tree(rule.left.name, children)
            spans[start][rule.left][end] = (score, tree)
            begin_rules(rule.left, end, score, tree)
