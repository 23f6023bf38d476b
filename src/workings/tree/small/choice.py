"""The best trees that the grown nodes can make: for a few prices of a split, and for every size.

A tree's *cost* is its training error plus the handicaps of its splits. Pruning chooses at each
node between a leaf and the node's split; here it also chooses among the node's twins.
"""

from typing import NamedTuple

from workings.arrays import Floats, Ints
from workings.jit import lean_kernel
from workings.tree.small.growth import CHILD, COLUMN, ERROR, HANDICAP, LABEL, TWIN, Growth, branch

AS_LEAF = -1
COST_UNIT = 1024  # the cost of an error of weight one
MOST_LEAVES = 2_000
# An *option* is a subtree: its figures, the twin that it splits by, and the options of its sides.
LEAVES, COST, CORRECT, SPLIT, LEFT, RIGHT = range(6)
OPTION_WIDTH = 6


class Options(NamedTuple):
    """For each node, the subtrees that cost less than any smaller one, from one leaf up."""

    table: Ints  # (options, OPTION_WIDTH), with room to spare
    ends: Ints  # node i has ``table[ends[i + 1]:ends[i]]``, since the last node is done first
    correct: Ints  # the held-out weight that each node gets right as a leaf
    by_size: Ints  # (MOST_LEAVES + 1, OPTION_WIDTH): room to work in


@lean_kernel
def choose(nodes: Ints, first: int, last: int, prices: Floats, costs: Floats, picks: Ints) -> None:
    """For each node and price: the least cost with splits paid for, and its twin or AS_LEAF."""
    for node in range(last - 1, first - 1, -1):
        child, twin = nodes[node, CHILD], nodes[node, TWIN]
        handicap = nodes[node, HANDICAP] / COST_UNIT
        for p in range(len(prices)):
            cost, pick = float(nodes[node, ERROR]), AS_LEAF
            split = costs[child, p] + costs[child + 1, p] + prices[p] + handicap
            if child and split < cost:
                cost, pick = split, node
            if twin and costs[twin, p] < cost:
                cost, pick = costs[twin, p], picks[twin, p]
            costs[node, p], picks[node, p] = cost, pick


@lean_kernel
def credit(g: Growth, ranks: Ints, labels: Ints, weights: Ints, stack: Ints, correct: Ints) -> None:
    """Send held-out (rows, columns) of ranks down every twin, and add up `Options.correct`."""
    nodes = g.nodes
    for row in range(len(labels)):
        stack[0], size = 0, 1
        while size:
            size -= 1
            node = stack[size]
            correct[node] += weights[row] * (nodes[node, LABEL] == labels[row])
            if nodes[node, TWIN]:
                stack[size] = nodes[node, TWIN]
                size += 1
            if nodes[node, CHILD]:
                rank = ranks[row, nodes[node, COLUMN]]
                stack[size] = nodes[node, CHILD] + branch(nodes, g.listed, node, rank)
                size += 1


@lean_kernel
def list_options(nodes: Ints, waiting: int, options: Options) -> int:
    """List the options of the first `waiting` nodes, from the last; returns how many are left.

    This is the knapsack recurrence: the best subtree with n leaves pairs the best left side with
    k and the best right side with n - k, for the best k and the best twin.
    """
    table, ends, correct, by_size = options
    for node in range(waiting - 1, -1, -1):
        child, twin, end = nodes[node, CHILD], nodes[node, TWIN], ends[node + 1]
        if end + MOST_LEAVES > len(table):
            return node + 1
        largest = (
            table[ends[child] - 1, LEAVES] + table[ends[child + 1] - 1, LEAVES] if child else 1
        )
        if twin:
            largest = max(largest, table[ends[twin] - 1, LEAVES])
        largest = min(largest, MOST_LEAVES)
        for size in range(1, largest + 1):
            by_size[size, LEAVES], by_size[size, COST] = size, nodes[node, ERROR] * COST_UNIT
        by_size[1, CORRECT], by_size[1, SPLIT] = correct[node], AS_LEAF
        for left in range(ends[child + 1], ends[child] if child else 0):
            for right in range(ends[child + 2], ends[child + 1]):
                size = table[left, LEAVES] + table[right, LEAVES]
                if size > largest:
                    break
                cost = table[left, COST] + table[right, COST] + nodes[node, HANDICAP]
                if cost < by_size[size, COST]:
                    by_size[size, COST], by_size[size, SPLIT] = cost, node
                    by_size[size, CORRECT] = table[left, CORRECT] + table[right, CORRECT]
                    by_size[size, LEFT], by_size[size, RIGHT] = left, right
        for other in range(ends[twin + 1], ends[twin] if twin else 0):
            size = table[other, LEAVES]
            if table[other, COST] < by_size[size, COST]:
                for column in range(OPTION_WIDTH):
                    by_size[size, column] = table[other, column]
        for size in range(1, largest + 1):
            if size == 1 or by_size[size, COST] < table[end - 1, COST]:
                for column in range(OPTION_WIDTH):
                    table[end, column] = by_size[size, column]
                end += 1
        ends[node] = end
    return 0
