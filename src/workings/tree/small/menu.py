"""The best tree of each size that the grown nodes can make, and how it does on held-out rows.

A tree's *cost* is its training error plus the handicaps of its splits. An *option* is a subtree
that costs less than any smaller one at the same node.
"""

from typing import Any, NamedTuple

import numpy as np

from workings import threads
from workings.arrays import Bools, Ints
from workings.jit import inline, lean_kernel, uint64
from workings.tree.assembly import Division
from workings.tree.ranks import GAP
from workings.tree.small.growth import (
    AS_LEAF,
    CHILD,
    COLUMN,
    COST_UNIT,
    ERROR,
    HANDICAP,
    LABEL,
    LIMIT,
    LIST_START,
    LIST_STOP,
    N_NODES,
    OTHER,
    TWIN,
    Growth,
    branch,
    enlarged,
)

MOST_LEAVES = 2_000
# The columns of an option: its figures, the twin that it splits by, and the options of its sides.
LEAVES, COST, CORRECT, SPLIT, LEFT, RIGHT = range(6)
_WIDTH = 6
_ROWS_PER_CALL = 100_000


class Menu(NamedTuple):
    """The trees that a search offers, one for each size at which the cost falls."""

    growth: Growth
    options: Ints  # of all the nodes
    roots: range  # the options that are whole trees, from one leaf up

    @property
    def trees(self) -> Ints:
        return self.options[self.roots.start : self.roots.stop]

    def division(self, ranks: Ints, option: int, rows: Ints) -> Division[int] | None:
        """How an option splits these rows of a (columns, rows) array of ranks."""
        split, left, right = self.options[option, [SPLIT, LEFT, RIGHT]].tolist()
        if split == AS_LEAF:
            return None
        test = self.growth.nodes[split].tolist()
        values, other = ranks[test[COLUMN], rows], test[OTHER]
        listed = self.growth.listed[test[LIST_START] : test[LIST_STOP]]
        goes_left: Bools = np.where(values == GAP, other == 0, values <= test[LIMIT])
        if len(listed):
            goes_left = np.isin(values, listed) == other
        return Division(test[COLUMN], goes_left, left, right)


class _Options(NamedTuple):
    """Each node's options, from one leaf up."""

    table: Ints  # (options, _WIDTH), with room to spare
    ends: Ints  # node i has ``table[ends[i + 1]:ends[i]]``, since the last node is done first
    correct: Ints  # the held-out weight that each node gets right as a leaf
    costs: Ints  # the least so far for each size, at the node in hand
    sources: Ints  # beside `costs`: the sides' options as left << 32 | right, or a twin's ~option


def menu_of(growth: Growth, ranks: Ints, labels: Ints, weights: Ints) -> Menu:
    """The best tree of each size, tested on held-out (rows, columns) of ranks."""
    waiting = int(growth.progress[N_NODES])
    ends, correct, stack = np.zeros((3, waiting + 2), np.int64)
    for span in threads.spans(len(labels), _ROWS_PER_CALL):
        threads.checkpoint()
        part = slice(*span)
        _credit(growth, ranks[part], labels[part], weights[part], stack, correct)
    table = np.empty((4 * waiting + MOST_LEAVES, _WIDTH), np.int64)
    work = ends, correct, *np.empty((2, MOST_LEAVES + 1), np.int64)
    while waiting := _list_options(growth.nodes, waiting, _Options(table, *work)):
        threads.checkpoint()
        table = enlarged(table, MOST_LEAVES)
    return Menu(growth, table, range(ends[1], ends[0]))


@lean_kernel
def _credit(
    g: Growth, ranks: Ints, labels: Ints, weights: Ints, stack: Ints, correct: Ints
) -> None:
    """Send held-out (rows, columns) of ranks down every twin, and add up `_Options.correct`."""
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
def _list_options(nodes: Ints, waiting: int, options: _Options) -> int:
    """List the options of the first `waiting` nodes, from the last; returns how many are left.

    This is the knapsack recurrence: the best subtree with n leaves pairs the best left side with
    k and the best right side with n - k, for the best k and the best twin.
    """
    table, ends, correct, costs, sources = options
    for node in range(waiting - 1, -1, -1):
        child, twin, end = nodes[node, CHILD], nodes[node, TWIN], ends[node + 1]
        if end + MOST_LEAVES > len(table):
            return node + 1
        largest = 1
        if child:
            largest = table[ends[child] - 1, LEAVES] + table[ends[child + 1] - 1, LEAVES]
        if twin:
            largest = max(largest, table[ends[twin] - 1, LEAVES])
        largest, least = min(largest, MOST_LEAVES), nodes[node, ERROR] * COST_UNIT
        for size in range(1, largest + 1):
            costs[size] = least
        if child:
            _pair_sides(options, child, nodes[node, HANDICAP], largest)
        for other in range(ends[twin + 1], ends[twin] if twin else 0):
            size = table[other, LEAVES]
            if table[other, COST] < costs[size]:
                costs[size], sources[size] = table[other, COST], ~other
        _write(table[end], (1, least, correct[node], AS_LEAF, 0, 0))
        for size in range(2, largest + 1):
            if costs[size] < least:
                least, end = costs[size], end + 1
                if sources[size] < 0:
                    _write(table[end], table[~sources[size]])
                else:
                    left, right = sources[size] >> 32, sources[size] & 0xFFFFFFFF
                    both = table[left, CORRECT] + table[right, CORRECT]
                    _write(table[end], (size, least, both, node, left, right))
        ends[node] = end + 1
    return 0


@inline
def _pair_sides(options: _Options, child: int, handicap: int, largest: int) -> None:
    table, ends, _, costs, sources = options
    for left in range(ends[child + 1], ends[child]):
        leaves, own = table[left, LEAVES], table[left, COST] + handicap
        for right in range(ends[child + 2], ends[child + 1]):
            size, cost = leaves + table[uint64(right), LEAVES], own + table[uint64(right), COST]
            if size > largest:
                break
            at = uint64(size)
            sources[at] = left << 32 | right if cost < costs[at] else sources[at]
            costs[at] = min(cost, costs[at])


@inline
def _write(option: Ints, fields: Any) -> None:
    for column in range(_WIDTH):
        option[column] = fields[column]
