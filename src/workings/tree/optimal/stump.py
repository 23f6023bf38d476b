"""The best tree of depth one."""

import numpy as np

from workings.arrays import Ints
from workings.jit import inline, lean_kernel
from workings.tree.optimal.node import Node


@lean_kernel
def best_stump(node: Node, by_class: Ints, beyond: Ints) -> tuple[int, int, int, int]:
    """The first cut with the least error: its ordering, or -1, its number and its sides' errors.

    A side gets its heaviest class right. A pass from the right notes that weight `beyond` each
    row, and a pass from the left tries the cuts.
    """
    total = node.before[0, node.n_groups[0]]
    most, best = -1, (-1, 0, 0, 0)
    for ordering in range(len(node.order)):
        order, heaviest = node.order[ordering], 0
        for label in range(len(by_class)):
            by_class[label] = 0
        for i in range(len(order) - 1, -1, -1):
            heaviest = beyond[np.uint32(i)] = max(heaviest, _add(node, order, i, by_class))
        for label in range(len(by_class)):
            by_class[label] = 0
        heaviest, cut = 0, (order[0] & 1) - 1
        for i in range(1, len(order)):
            heaviest, starts = max(heaviest, _add(node, order, i - 1, by_class)), order[i] & 1
            cut += starts
            if heaviest + beyond[i] > most and starts and cut:
                left = node.before[ordering, cut]
                if node.least <= left <= total - node.least:
                    most = heaviest + beyond[i]
                    best = ordering, cut, left - heaviest, total - left - beyond[i]
    return best


@inline
def _add(node: Node, order: Ints, i: int, by_class: Ints) -> int:
    """Add the row at a place in the order to its class, and return that class's weight."""
    row = np.uint32(order[np.uint32(i)] >> 1)
    label = np.uint32(node.labels[row])
    by_class[label] += node.weights[row]
    return by_class[label]
