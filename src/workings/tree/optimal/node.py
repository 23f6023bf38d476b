"""The rows that reach a node, sorted in every ordering.

An *ordering* ranks the rows by one column. Rows of equal rank form a *group*, and *cut* c sends
the first c groups left. The search sees only orderings, never categories or gaps.
"""

from typing import NamedTuple

import numpy as np

from workings.arrays import Bools, Ints
from workings.jit import lean_kernel


class Node(NamedTuple):
    """Rows are numbered from 0 within the node."""

    labels: Ints  # int32
    weights: Ints  # int32 if their sum fits, or else int64
    order: Ints  # int32 (orderings, rows): twice the row, plus 1 where a group starts
    group: Ints  # int32 (rows, orderings)
    n_groups: Ints  # int32 (orderings,)
    before: Ints  # (orderings, rows + 1): the weight on the left of each cut
    least: int  # the lightest leaf allowed, or 0


def root_node(ranks: Ints, labels: Ints, weights: Ints, least: int) -> Node:
    """The node of all the rows, from an (orderings, rows) array of ranks."""
    if weights.sum() < 2**31:  # twice as many fit in a vector register
        weights = weights.astype(np.int32)
    order = 2 * np.argsort(ranks, axis=1).astype(np.int32)
    unused = np.empty(0, np.int32), np.empty((0, 0), weights.dtype), least
    everything = Node(labels, weights, order, np.array(ranks.T, np.int32, order="C"), *unused)
    return subset(everything, np.ones(len(labels), dtype=bool))


def side(node: Node, ordering: int, cut: int, right: bool) -> Node:
    """The rows on one side of a cut."""
    return subset(node, (node.group[:, ordering] >= cut) == right)


def subset(node: Node, keep: Bools) -> Node:
    labels, n_orderings = node.labels[keep], len(node.order)
    child = Node(
        labels,
        node.weights[keep],
        np.empty((n_orderings, len(labels)), np.int32),
        np.empty((len(labels), n_orderings), np.int32),
        np.empty(n_orderings, np.int32),
        np.empty((n_orderings, len(labels) + 1), node.weights.dtype),
        node.least,
    )
    _filter(node, keep, np.empty((2, len(keep) + 1), np.int32), child)
    return child


@lean_kernel
def _filter(node: Node, keep: Bools, scratch: Ints, child: Node) -> None:
    renumbered, kept = scratch[0], scratch[1]
    size = 0
    for i in range(len(keep)):
        renumbered[i] = size
        size += keep[i]
    for ordering in range(len(node.order)):
        size = 0
        for i in range(len(keep)):  # always writing is faster than a branch that cannot be guessed
            row = np.uint32(node.order[ordering, i] >> 1)
            kept[size] = row
            size += keep[row]
        groups, previous, weight = 0, -1, 0
        child.before[ordering, 0] = 0
        for i in range(size):
            row = np.uint32(kept[i])
            starts = node.group[row, ordering] != previous
            previous = node.group[row, ordering]
            groups += starts
            weight += node.weights[row]
            child.order[ordering, i] = 2 * renumbered[row] + starts
            child.group[np.uint32(renumbered[row]), ordering] = groups - 1
            child.before[ordering, groups] = weight
        child.n_groups[ordering] = groups
