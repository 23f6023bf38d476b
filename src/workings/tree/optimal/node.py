"""The rows that reach a node, sorted in every ordering.

An *ordering* ranks the rows by one column. Rows of equal rank form a *group*, and *cut* c sends
the first c groups left. Rows of rank -1 are in no group, and go left at every cut. The search sees
only orderings, never categories or gaps.
"""

from typing import NamedTuple

import numpy as np

from workings.arrays import Bools, Ints
from workings.jit import lean_kernel
from workings.tree.ranks import sorted_entries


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
    entries = sorted_entries(ranks)
    order = entries.astype(np.int32) << 1
    entries >>= 32
    order[:, 0] |= entries[:, 0] >= 0
    order[:, 1:] |= entries[:, 1:] != entries[:, :-1]
    return _node_of(order, labels, weights, least, np.ones(len(labels), dtype=bool))


def side(node: Node, ordering: int, cut: int, right: bool) -> Node:
    """The rows on one side of a cut."""
    keep = (node.group[:, ordering] >= cut) == right
    return _node_of(node.order, node.labels[keep], node.weights[keep], node.least, keep)


def cut_that_parts(node: Node, orderings: Bools, rows: Bools) -> tuple[int, int]:
    """The first of these orderings, and its cut, that has just these rows on one side."""
    for left in (rows, ~rows):
        for ordering in np.flatnonzero(orderings).tolist():
            cut = int(node.group[~left, ordering].min())
            if node.group[left, ordering].max() < cut:
                return ordering, cut
    raise AssertionError("every greedy split is a cut of some ordering")


def _node_of(order: Ints, labels: Ints, weights: Ints, least: int, keep: Bools) -> Node:
    """The node of the rows that are kept from a `Node.order`."""
    node = Node(
        labels,
        weights,
        np.empty((len(order), len(labels)), np.int32),
        np.empty((len(labels), len(order)), np.int32),
        np.empty(len(order), np.int32),
        np.empty((len(order), len(labels) + 1), weights.dtype),
        least,
    )
    _fill(node, order, keep, np.empty((2, len(keep) + 1), np.int32))
    return node


@lean_kernel
def _fill(node: Node, order: Ints, keep: Bools, scratch: Ints) -> None:
    renumbered, kept = scratch[0], scratch[1]
    size = 0
    for i in range(len(keep)):
        renumbered[i] = size
        size += keep[i]
    for ordering in range(len(order)):
        size = starts = 0
        for entry in order[ordering]:  # always writing is faster than a branch that is a guess
            row = np.uint32(entry >> 1)
            starts |= entry & 1  # a row that is dropped hands the start of its group on
            kept[np.uint32(size)] = 2 * renumbered[row] + starts
            size, starts = size + keep[row], starts * (not keep[row])
        groups = weight = node.before[ordering, 0] = 0
        for i in range(size):
            node.order[ordering, i], row = kept[i], np.uint32(kept[i] >> 1)
            groups, weight = groups + (kept[i] & 1), weight + node.weights[row]
            node.group[row, ordering], node.before[ordering, np.uint32(groups)] = groups - 1, weight
        node.n_groups[ordering] = groups
