"""What a grammar's rules imply: self-embedding, and whether its derivations end."""

from collections import defaultdict
from collections.abc import Hashable, Sequence

import numpy as np

from stgs_lab.grammar._rules import NonTerminal, Rule, Tree, non_terminals, walk


def useful_rules(rules: Sequence[Rule]) -> list[Rule]:
    """The rules that take part in some finite sentence."""
    finishing: set[NonTerminal] = set()
    while more := {r.left for r in rules if finishing.issuperset(non_terminals(r))} - finishing:
        finishing |= more
    usable = [rule for rule in rules if finishing.issuperset(non_terminals(rule))]
    reached = {rules[0].left}
    while more := {b for r in usable if r.left in reached for b in non_terminals(r)} - reached:
        reached |= more
    return [rule for rule in usable if rule.left in reached]


def self_embeds(rules: Sequence[Rule]) -> bool:
    """Whether one cycle of rewriting leaves symbols on the left and symbols on the right."""
    from scipy.sparse import coo_array
    from scipy.sparse.csgraph import connected_components

    number = _numbering(rules)
    edges = [
        (number[rule.left], number[item], place > 0, place < len(rule.right) - 1)
        for rule in useful_rules(rules)
        for place, item in enumerate(rule.right)
        if isinstance(item, NonTerminal)
    ]
    if not edges:
        return False
    parent, child, leaves_left, leaves_right = np.array(edges).T
    graph = coo_array((np.ones(len(edges)), (parent, child)), shape=(len(number), len(number)))
    _, component = connected_components(graph.tocsr(), connection="strong")
    cyclic = component[parent] == component[child]
    left, right = (
        set(component[parent[cyclic & (side > 0)]]) for side in (leaves_left, leaves_right)
    )
    return bool(left & right)


def embeds_itself(tree: Tree) -> bool:
    """Whether some node lies under one of its own label, with symbols on both sides between."""
    position = 0
    starts: list[int] = []
    # For each label, the finished nodes that are not yet inside a finished node of that label:
    # the node's start, and the earliest end of any node of that label within it or itself,
    # and of any that starts later than it.
    finished: dict[Hashable, list[tuple[int, int, float]]] = defaultdict(list)
    for item, entering in walk(tree):
        if not isinstance(item, Tree):
            position += 1
        elif entering:
            starts.append(position)
        else:
            start, below = starts.pop(), finished[item.label]
            earliest, earliest_later = position, float("inf")
            while below and below[-1][0] >= start:
                inner_start, end, later_end = below.pop()
                earliest = min(earliest, end)
                earliest_later = min(earliest_later, end if inner_start > start else later_end)
            if earliest_later < position:
                return True
            below.append((start, earliest, earliest_later))
    return False


def finite_mass(rules: Sequence[Rule]) -> float:
    """The least fixed point of the rules' generating functions, by Newton's method from zero."""
    useful = useful_rules(rules)
    if not useful:
        return 0.0
    number = _numbering(useful)
    terms = [(number[r.left], r.probability, [number[b] for b in non_terminals(r)]) for r in useful]
    mass = np.zeros(len(number))
    for _ in range(200):
        value, slope = np.zeros(len(mass)), np.zeros((len(mass), len(mass)))
        for left, probability, children in terms:
            factors = mass[children]
            value[left] += probability * factors.prod()
            for place, child in enumerate(children):
                slope[left, child] += (
                    probability * factors[:place].prod() * factors[place + 1 :].prod()
                )
        if np.abs(value - mass).max() < 1e-15:
            break
        mass += np.linalg.lstsq(np.eye(len(mass)) - slope, value - mass, rcond=None)[0]
    return float(np.clip(mass[number[rules[0].left]], 0, 1))


def _numbering(rules: Sequence[Rule]) -> dict[NonTerminal, int]:
    return {left: index for index, left in enumerate(dict.fromkeys(rule.left for rule in rules))}
