"""Greedy growth from any node, which is how the lookahead finds out where a split leads.

Nodes are rows of one integer table, and a split's children are consecutive and come after it.
"""

from typing import NamedTuple

import numpy as np

from workings.arrays import Array, Ints
from workings.jit import inline, int64, step, uint64
from workings.tree.ranks import GAP
from workings.tree.small.grouping import BEST_SIDE, RANK, scan_category
from workings.tree.small.scan import (
    BRANCH,
    CUT,
    NO_SPLIT,
    SCORE,
    Rows,
    Scratch,
    add_rows,
    row_of,
    scan_ordered,
)

# As a leaf, a node predicts LABEL and gets the weight ERROR wrong. CHILD is 0 if it has no split.
LABEL, ERROR, CHILD = range(3)
# Its test: ranks of COLUMN up to LIMIT go left, and gaps take the branch OTHER. For a category,
# OTHER takes all but the levels in ``listed[LIST_START:LIST_STOP]``.
COLUMN, LIMIT, OTHER, LIST_START, LIST_STOP = range(3, 8)
# TWIN is the next node that splits the same rows another way, or 0. Using it costs HANDICAP.
TWIN, HANDICAP = range(8, 10)
# Its entries while it waits to be split. Until then COLUMN is one whose entries are up to date.
START, STOP = range(10, 12)
WIDTH = 12
COST_UNIT = 1024  # the HANDICAP that equals an error of weight one
AS_LEAF = -1  # in place of the twin that a node splits by
# The counters in `Growth.progress`. Work is rows times columns scanned.
N_DONE, N_NODES, N_LISTED, WORK = range(4)


class Growth(NamedTuple):
    """The tables of nodes, which have room to spare, and how far they are filled."""

    nodes: Ints  # int64 (nodes, WIDTH)
    listed: Ints  # int32, ascending within a node
    progress: Ints  # int64


def enlarged(table: Array, more: int) -> Array:
    """A copy with half as many rows again, and `more`. The new ones are zero."""
    larger = np.zeros((len(table) * 3 // 2 + more, *table.shape[1:]), table.dtype)
    larger[: len(table)] = table
    return larger


@inline
def add_node(g: Growth, column: int, start: int, stop: int) -> int:
    """Add a node that waits to be split, and return its number."""
    node = g.progress[N_NODES]
    g.nodes[node, COLUMN], g.nodes[node, START], g.nodes[node, STOP] = column, start, stop
    g.progress[N_NODES] += 1
    return node


@inline
def split(rows: Rows, entries: Ints, s: Scratch, g: Growth, node: int, column: int) -> None:
    """Give the node that was just scored the best test on this column, and two waiting children."""
    test, progress = g.nodes[node], g.progress
    test[COLUMN], test[LIMIT], test[OTHER] = column, s.best[column, CUT], s.best[column, BRANCH]
    test[LIST_START] = progress[N_LISTED]
    for level in range(s.best[column, CUT] if rows.categorical[column] else 0):
        if s.levels[level, BEST_SIDE] == test[OTHER]:  # the lighter side
            g.listed[progress[N_LISTED]] = s.levels[level, RANK]
            progress[N_LISTED] += 1
    test[LIST_STOP] = progress[N_LISTED]
    middle = partition(entries, test[START], test[STOP], s, g, node)
    test[CHILD] = add_node(g, column, test[START], middle)
    add_node(g, column, middle, test[STOP])


@step
def score_node(
    rows: Rows, entries: Ints, s: Scratch, g: Growth, node: int, forced: bool, least_error: int
) -> int:
    """Fill in the node's figures as a leaf, and then `s.best` for each column.

    If `forced`, only the node's own COLUMN is scored. Returns the lowest of the best columns; or
    -1 if none can split the node, or if it has no more than the `least_error`.
    """
    own, start, stop = g.nodes[node, COLUMN], g.nodes[node, START], g.nodes[node, STOP]
    total, base, label = _count(rows, entries[own, start:stop], s)
    g.nodes[node, LABEL], g.nodes[node, ERROR] = label, total - s.totals[label]
    if g.nodes[node, ERROR] <= least_error:
        return -1
    g.progress[WORK] += (stop - start + 8) * len(entries)
    best, best_score = int64(-1), NO_SPLIT
    for column in range(own if forced else 0, own + 1 if forced else len(entries)):
        part = entries[column, start:stop]
        if part[0] >> 32 == part[-1] >> 32:
            s.best[column, SCORE] = NO_SPLIT
        elif rows.categorical[column]:
            scan_category(rows, part, total, base, s, column)
        else:
            scan_ordered(rows, part, total, base, s, column)
        if s.best[column, SCORE] > best_score:
            best, best_score = column, s.best[column, SCORE]
    if best >= 0 and rows.categorical[best]:  # a later category has overwritten its sides
        scan_category(rows, entries[best, start:stop], total, base, s, best)
    return best


@inline
def _count(rows: Rows, entries: Ints, s: Scratch) -> tuple[int, int, int]:
    """Fill `s.totals`. Returns their sum, their sum of w log w and the heaviest class."""
    for label in range(len(s.totals)):
        s.totals[label] = 0
    total, base, heaviest = add_rows(rows, entries, s.totals), 0, 0
    for label in range(len(s.totals)):
        base += rows.xlogx[s.totals[label]]
        if s.totals[label] > s.totals[heaviest]:
            heaviest = label
    return total, base, heaviest


@inline
def branch(nodes: Ints, listed: Ints, node: int, rank: int) -> int:
    """0 if a value of this rank goes left at the node, and 1 if it goes right."""
    low, high = nodes[node, LIST_START], nodes[node, LIST_STOP]
    if low == high:
        return nodes[node, OTHER] if rank == GAP else rank > nodes[node, LIMIT]
    while high - low > 1:
        middle = (low + high) // 2
        low, high = (middle, high) if listed[middle] <= rank else (low, middle)
    return nodes[node, OTHER] ^ (listed[low] == rank)


@step
def partition(entries: Ints, start: int, stop: int, s: Scratch, g: Growth, node: int) -> int:
    """Put the node's left rows first in each column, in order; returns where the right begin.

    A column that is constant here is never scanned again, so it is left as it is.
    """
    goes_right, parked = s.goes_right, s.spare
    middle = stop
    for entry in entries[g.nodes[node, COLUMN], start:stop]:
        goes_right[row_of(entry)] = side = branch(g.nodes, g.listed, node, entry >> 32)
        middle -= side
    for column in range(len(entries)):
        part = entries[column, start:stop]
        if part[0] >> 32 != part[-1] >> 32:
            n_right = 0
            for i in range(len(part)):  # writing to both sides spares a branch
                entry = part[uint64(i - n_right)] = parked[uint64(n_right)] = part[i]
                n_right += goes_right[row_of(entry)]
            for i in range(n_right):
                part[uint64(middle - start + i)] = parked[i]
    return middle
