"""The cheapest tree among the grown nodes, for several prices of a split at once.

A tree costs its training error plus the price for each split. Cost-complexity pruning chooses at
each node between a leaf and the node's split; here it also chooses among the node's twins.
"""

import numpy as np

from workings.arrays import Floats, Ints
from workings.jit import lean_kernel
from workings.tree.small.growth import CHILD, COLUMN, ERROR, HANDICAP, LABEL, TWIN, Growth, branch

AS_LEAF = -1
HANDICAP_UNIT = 1024  # a handicap of this much is the price of one more split


@lean_kernel
def choose(nodes: Ints, first: int, last: int, prices: Floats, costs: Floats, picks: Ints) -> None:
    """Fill in the least cost of each of these nodes, and the twin that achieves it or AS_LEAF."""
    for node in range(last - 1, first - 1, -1):
        child, twin = nodes[node, CHILD], nodes[node, TWIN]
        splits = 1 + nodes[node, HANDICAP] / HANDICAP_UNIT
        for p in range(len(prices)):
            cost, pick = np.float64(nodes[node, ERROR]), AS_LEAF
            split = costs[child, p] + costs[child + 1, p] + prices[p] * splits
            if child and split < cost:
                cost, pick = split, node
            if twin and costs[twin, p] < cost:
                cost, pick = costs[twin, p], picks[twin, p]
            costs[node, p], picks[node, p] = cost, pick


@lean_kernel
def appraise(
    g: Growth, picks: Ints, ranks: Ints, labels: Ints, weights: Floats, stack: Ints, out: Floats
) -> None:
    """For each column of `picks`, add the tree's leaves and its correct weight to `out`.

    `ranks` is (rows, columns).
    """
    nodes = g.nodes
    for p in range(picks.shape[1]):
        stack[0], size = 0, 1
        while size:
            size -= 1
            split = picks[stack[size], p]
            if split == AS_LEAF:
                out[p, 0] += 1
            else:
                stack[size], stack[size + 1] = nodes[split, CHILD], nodes[split, CHILD] + 1
                size += 2
        for row in range(len(labels)):
            node = 0
            while picks[node, p] != AS_LEAF:
                split = picks[node, p]
                rank = ranks[row, nodes[split, COLUMN]]
                node = nodes[split, CHILD] + branch(nodes, g.listed, split, rank)
            out[p, 1] += weights[row] * (nodes[node, LABEL] == labels[row])
