"""Greedy growth from any node, which is how the lookahead finds out where a split leads.

Nodes are rows of one integer table, and a split's children are consecutive and come after it.
"""

from typing import NamedTuple

import numpy as np

from workings.arrays import Ints
from workings.jit import inline, lean_kernel, step
from workings.tree.assembly import GAP
from workings.tree.small.grouping import BEST_SIDE, RANK, scan_category
from workings.tree.small.scan import (
    BRANCH,
    CUT,
    NO_SPLIT,
    SCORE,
    Rows,
    Scratch,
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
# The counters in `Growth.progress`.
N_DONE, N_NODES, N_LISTED, WORK = range(4)


class Growth(NamedTuple):
    """The tables of nodes, which have room to spare, and how far they are filled."""

    nodes: Ints  # int64 (nodes, WIDTH)
    listed: Ints  # int32, ascending within a node
    progress: Ints  # int64


@lean_kernel
def grow(
    rows: Rows, entries: Ints, s: Scratch, g: Growth, forced: int, least_error: int, stop_at: int
) -> None:
    """Split the waiting nodes in turn, the first of them on the column `forced` unless that is -1.

    Returns early when the work reaches `stop_at` or the tables might overflow.
    """
    nodes, progress = g.nodes, g.progress
    while progress[N_DONE] < progress[N_NODES] and progress[WORK] < stop_at:
        node, child = progress[N_DONE], progress[N_NODES]
        start, stop = nodes[node, START], nodes[node, STOP]
        if child + 2 > len(nodes) or progress[N_LISTED] + stop - start > len(g.listed):
            return
        total, base, label = _count(rows, entries[nodes[node, COLUMN], start:stop], s)
        nodes[node, LABEL], nodes[node, ERROR] = label, total - s.totals[label]
        progress[N_DONE] += 1
        if nodes[node, ERROR] <= least_error:
            continue
        first, last = (forced, forced + 1) if forced >= 0 else (0, len(entries))
        column, forced = _scan(rows, entries, start, stop, total, base, s, first, last), -1
        progress[WORK] += (stop - start + 8) * len(entries)
        if s.best[column, SCORE] == NO_SPLIT:
            continue
        if rows.categorical[column]:  # a later category has overwritten its sides
            _scan(rows, entries, start, stop, total, base, s, column, column + 1)
        _record_test(rows.categorical[column], s, column, g, node)
        middle = partition(entries, start, stop, s, g, node)
        nodes[node, CHILD], progress[N_NODES] = child, child + 2
        nodes[child, COLUMN] = nodes[child + 1, COLUMN] = column
        nodes[child, START], nodes[child, STOP] = start, middle
        nodes[child + 1, START], nodes[child + 1, STOP] = middle, stop


@step
def _count(rows: Rows, entries: Ints, s: Scratch) -> tuple[int, int, int]:
    """Fill `s.totals`. Returns their sum, their sum of w log w and the heaviest class."""
    for label in range(len(s.totals)):
        s.totals[label] = 0
    for entry in entries:
        s.totals[rows.labels[row_of(entry)]] += rows.weights[row_of(entry)]
    total = base = heaviest = 0
    for label in range(len(s.totals)):
        total, base = total + s.totals[label], base + rows.xlogx[s.totals[label]]
        if s.totals[label] > s.totals[heaviest]:
            heaviest = label
    return total, base, heaviest


@step
def _scan(
    rows: Rows,
    entries: Ints,
    start: int,
    stop: int,
    total: int,
    base: int,
    s: Scratch,
    first: int,
    last: int,
) -> int:
    """Score the columns from `first` up to `last`, and return the lowest of the best."""
    best = first
    for column in range(first, last):
        if entries[column, start] >> 32 == entries[column, stop - 1] >> 32:
            s.best[column, SCORE] = NO_SPLIT
        elif rows.categorical[column]:
            scan_category(rows, entries[column, start:stop], total, base, s, column)
        else:
            scan_ordered(rows, entries[column, start:stop], total, base, s, column)
        if s.best[column, SCORE] > s.best[best, SCORE]:
            best = column
    return best


@inline
def _record_test(categorical: bool, s: Scratch, column: int, g: Growth, node: int) -> None:
    g.nodes[node, COLUMN], g.nodes[node, LIMIT] = column, s.best[column, CUT]
    g.nodes[node, OTHER], g.nodes[node, LIST_START] = s.best[column, BRANCH], g.progress[N_LISTED]
    for level in range(s.best[column, CUT] if categorical else 0):
        if s.levels[level, BEST_SIDE] == s.best[column, BRANCH]:  # the lighter side
            g.listed[g.progress[N_LISTED]] = s.levels[level, RANK]
            g.progress[N_LISTED] += 1
    g.nodes[node, LIST_STOP] = g.progress[N_LISTED]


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


@lean_kernel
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
                entry = part[np.uint64(i - n_right)] = parked[np.uint64(n_right)] = part[i]
                n_right += goes_right[row_of(entry)]
            for i in range(n_right):
                part[np.uint64(middle - start + i)] = parked[i]
    return middle
