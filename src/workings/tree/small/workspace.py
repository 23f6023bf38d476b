"""The tables that a lookahead works in. They hold all its state, so it can stop at any step."""

from typing import NamedTuple

import numpy as np

from workings.arrays import Floats, Ints
from workings.jit import inline, lean_kernel, uint64
from workings.tree.small.growth import (
    N_LISTED,
    N_NODES,
    START,
    STOP,
    WIDTH,
    Growth,
    enlarged,
)
from workings.tree.small.scan import Rows, Scratch, row_of

# Where a search stands. It visits NODE for the prices in the bit set WANTED, and may try
# N_RIVALS more columns there. LAST_TWIN is the latest, and grows until its nodes have no more
# than LEAST_ERROR. The nodes before N_PRICED have their costs.
NODE, WANTED, N_RIVALS, LAST_TWIN, LEAST_ERROR, N_PRICED = range(6)
# The length of the queue; the entries in use, in each column; the work of the first greedy tree.
N_QUEUED, N_HELD, GREEDY_WORK = range(6, 9)
UNSCORED = 9  # whether the columns of NODE have yet to be scored


class Search(NamedTuple):
    """One search, on all the rows or on a fold."""

    rows: Rows
    scratch: Scratch
    growth: Growth
    entries: Ints  # (columns, room): those of the queued nodes, and then of the growing twin
    queue: Ints  # (room, 3): urgency, node and bit set of prices; the most urgent is last
    scores: Ints  # of each column at the visited node; NO_SPLIT once it has been tried
    prices: Floats
    costs: Floats  # (nodes, prices): of the best subtree, with its splits paid for
    picks: Ints  # beside `costs`: the twin that this subtree splits by, or AS_LEAF
    state: Ints
    n_cells: int


def new_search(rows: Rows, entries: Ints, n_classes: int, prices: Floats) -> Search:
    """A search that is about to grow the greedy tree, on the rows that have any weight."""
    n, width = int(np.count_nonzero(rows.weights)), len(entries)
    room = min(64 * n, 1 << 13)
    search = Search(
        rows,
        Scratch.empty(len(rows.labels), width, n_classes),
        Growth(np.zeros((room, WIDTH), np.int64), np.empty(2 * n, np.int32), np.zeros(4, np.int64)),
        entries=np.empty((width, 3 * n + min(n, 1 << 10) * 8), np.int64),
        queue=np.empty((room, 3), np.int64),
        scores=np.empty(width, np.int64),
        prices=prices,
        costs=np.empty((room, len(prices))),
        picks=np.empty((room, len(prices)), np.int32),
        state=np.zeros(10, np.int64),
        n_cells=n * width,
    )
    _take_weighted(entries, rows.weights, search.entries, n)
    search.growth.nodes[0, START], search.growth.nodes[0, STOP] = n, 2 * n
    search.growth.progress[N_NODES] = search.state[N_QUEUED] = 1
    search.queue[0] = 0, 0, 2 ** len(prices) - 1
    search.state[N_HELD], search.state[LEAST_ERROR] = n, prices[0]
    return search


@lean_kernel
def _take_weighted(entries: Ints, weights: Ints, taken: Ints, n: int) -> None:
    """Write the entries of the `n` rows with weight twice: to hold, and to grow a tree on."""
    for column in range(len(entries)):
        kept = 0
        for entry in entries[column]:
            if kept < n:
                taken[column, uint64(kept)] = taken[column, uint64(n + kept)] = entry
                kept += weights[row_of(entry)] > 0


def with_room(search: Search) -> Search:
    """The same search, with any table that is too full for the next step enlarged."""
    nodes, listed, progress = search.growth
    node = search.state[NODE]
    size = int(nodes[node, STOP] - nodes[node, START])
    if progress[N_NODES] + 2 > len(nodes):
        nodes, queue, costs, picks = (
            enlarged(table, 2) for table in (nodes, search.queue, search.costs, search.picks)
        )
        search = search._replace(queue=queue, costs=costs, picks=picks)
    if progress[N_LISTED] + size > len(listed):
        listed = enlarged(listed, size)
    width, room = search.entries.shape
    if search.state[N_HELD] + size > room:
        entries = np.empty((width, room + max(size, room // 4)), np.int64)
        entries[:, :room] = search.entries
        search = search._replace(entries=entries)
    return search._replace(growth=Growth(nodes, listed, progress))


@inline
def has_room(search: Search) -> bool:
    nodes, listed, progress = search.growth
    size = nodes[search.state[NODE], STOP] - nodes[search.state[NODE], START]
    return (
        progress[N_NODES] + 2 <= len(nodes)
        and progress[N_LISTED] + size <= len(listed)
        and search.state[N_HELD] + size <= search.entries.shape[1]
    )


@inline
def copy_entries(search: Search, start: int, stop: int) -> int:
    """Copy a range of entries to just after those that are held, and return where that is."""
    to = search.state[N_HELD]
    for column in range(len(search.entries)):
        source, target = search.entries[column, start:stop], search.entries[column, to:]
        for i in range(len(source)):
            target[i] = source[i]
    return to


@inline
def enqueue(search: Search, urgency: int, node: int, wanted: int) -> None:
    """Of equally urgent nodes, the first to be queued is the first to be visited."""
    queue, place = search.queue, search.state[N_QUEUED]
    search.state[N_QUEUED] += 1
    while place and queue[place - 1, 0] >= urgency:
        for part in range(3):
            queue[place, part] = queue[place - 1, part]
        place -= 1
    queue[place, 0], queue[place, 1], queue[place, 2] = urgency, node, wanted
