"""Grow a greedy tree, then try other splits at its nodes, from the root down.

At a node, each of the next best columns is split and the tree below it is grown greedily. These
*twins* all stay, and pruning picks among them, so a small tree may start differently from a large
one. The search goes on into the children of each twin that pruning picks at any of a range of
prices for a split, first where the errors are most, until its allowance of work is spent. Work is
counted, not timed, so the result does not depend on the machine.
"""

import math
from typing import NamedTuple

import numpy as np

from workings import threads
from workings.arrays import Floats, Ints
from workings.jit import inline, int64, lean_kernel, uint64
from workings.lanes import first_lane
from workings.tree.small.growth import (
    AS_LEAF,
    CHILD,
    COLUMN,
    COST_UNIT,
    ERROR,
    HANDICAP,
    N_DONE,
    N_LISTED,
    N_NODES,
    START,
    STOP,
    TWIN,
    WIDTH,
    WORK,
    Growth,
    add_node,
    enlarged,
    partition,
    score_node,
    split_next,
)
from workings.tree.small.scan import NAT, NO_SPLIT, SCORE, Rows, Scratch, row_of

N_TWINS = 4
# A rival column needs no gain, since XOR shows none, but its charge may outweigh it only so far.
RIVAL_NATS = 3
# Trying more splits finds some that fit by luck. So a twin is handicapped by the share of the best
# score that it lacks, times this many standard deviations of the node's count of errors.
HANDICAP_DEVIATIONS = 0.4
FEWEST_ERRORS = 2.5  # in a node that gets twins, counted in observations
N_PRICES = 12
# The search may add AMPLE_CELLS / (the table's cells) times the greedy tree's work, within limits.
LEAST_EFFORT, MOST_EFFORT, AMPLE_CELLS = 1.2, 40, 2_000_000
_WORK_PER_CALL = 20_000_000

# Where a search stands. It visits _NODE for the prices in the bit set _WANTED, and may try
# _N_RIVALS more columns there. _LAST_TWIN is the latest, and grows until its nodes have no more
# than _LEAST_ERROR. The nodes before _N_PRICED have their costs.
_NODE, _WANTED, _N_RIVALS, _LAST_TWIN, _LEAST_ERROR, _N_PRICED = range(6)
# The length of the queue; the entries in use, in each column; the work of the first greedy tree.
_N_QUEUED, _N_HELD, _GREEDY_WORK = range(6, 9)


class _Search(NamedTuple):
    """All that a search works on, so that it can stop at any step and go on later."""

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


def look_ahead(rows: Rows, entries: Ints, n_classes: int) -> Growth:
    """All the trees that one search grows on those `entries` whose rows have any weight."""
    search = _new_search(rows, entries, n_classes)
    while not _advance(search, _WORK_PER_CALL):
        threads.checkpoint()
        search = _with_room(search)
    return search.growth


def _new_search(rows: Rows, entries: Ints, n_classes: int) -> _Search:
    weights, width = rows.weights[rows.weights > 0], len(entries)
    n, total = len(weights), int(weights.sum())
    # From under half the lightest row, but not so low that a large table grows a huge tree.
    lowest = max(0.4 * weights.min(), total / 25_000)
    room = min(64 * n, 1 << 13)
    search = _Search(
        rows,
        Scratch.empty(len(rows.labels), width, n_classes),
        Growth(np.zeros((room, WIDTH), np.int64), np.empty(2 * n, np.int32), np.zeros(4, np.int64)),
        entries=np.empty((width, 3 * n + min(n, 1 << 10) * 8), np.int64),
        queue=np.empty((room, 3), np.int64),
        scores=np.empty(width, np.int64),
        prices=np.geomspace(lowest, max(lowest, total / 4), N_PRICES),
        costs=np.empty((room, N_PRICES)),
        picks=np.empty((room, N_PRICES), np.int32),
        state=np.zeros(9, np.int64),
        n_cells=n * width,
    )
    _plant_root(search, entries, n)
    return search


def _with_room(search: _Search) -> _Search:
    """The same search, with any table that is too full for the next step enlarged."""
    nodes, listed, progress = search.growth
    node = search.state[_NODE]
    size = int(nodes[node, STOP] - nodes[node, START])
    if progress[N_NODES] + 2 > len(nodes):
        nodes, queue, costs, picks = (
            enlarged(table, 2) for table in (nodes, search.queue, search.costs, search.picks)
        )
        search = search._replace(queue=queue, costs=costs, picks=picks)
    if progress[N_LISTED] + size > len(listed):
        listed = enlarged(listed, size)
    width, room = search.entries.shape
    if search.state[_N_HELD] + size > room:
        entries = np.empty((width, room + max(size, room // 4)), np.int64)
        entries[:, :room] = search.entries
        search = search._replace(entries=entries)
    return search._replace(growth=Growth(nodes, listed, progress))


@lean_kernel
def _plant_root(search: _Search, entries: Ints, n: int) -> None:
    """Start the greedy tree on a copy of the `n` rows that count, and queue its root."""
    for column in range(len(entries)):
        own, kept = search.entries[column], 0
        for entry in entries[column]:
            own[uint64(kept)] = entry
            kept += search.rows.weights[row_of(entry)] > 0
    search.state[_N_HELD], search.state[_LEAST_ERROR] = n, search.prices[0]
    _copy_entries(search, 0, n)
    add_node(search.growth, 0, n, 2 * n)
    _enqueue(search, 0, 0, 2**N_PRICES - 1)


@lean_kernel
def _advance(search: _Search, work: int) -> bool:
    """Go on until this much work is done or a table might overflow. Returns whether it is over.

    It stands for this loop, cut into steps so that it can return to Python between any two:

        while the queue has a node and work is left:
            for each of the node's next best columns: grow a twin
            for each twin that pruning picks: queue its children
    """
    g, state = search.growth, search.state
    stop_at = g.progress[WORK] + work
    while g.progress[WORK] < stop_at and _has_room(search):
        if g.progress[N_DONE] < g.progress[N_NODES]:
            forced = 0 < g.progress[N_DONE] == state[_LAST_TWIN]
            split_next(search.rows, search.entries, search.scratch, g, forced, state[_LEAST_ERROR])
        elif state[_N_RIVALS]:
            _try_rival(search)
        elif state[_WANTED]:
            _queue_children(search)
        elif not _visit_next(search):
            return True
    return False


@inline
def _has_room(search: _Search) -> bool:
    nodes, listed, progress = search.growth
    size = nodes[search.state[_NODE], STOP] - nodes[search.state[_NODE], START]
    return (
        progress[N_NODES] + 2 <= len(nodes)
        and progress[N_LISTED] + size <= len(listed)
        and search.state[_N_HELD] + size <= search.entries.shape[1]
    )


@inline
def _last_start(search: _Search, n_rows: int) -> float:
    """The work after which a tree on this many rows is not likely to end within the allowance."""
    greedy, cells = search.state[_GREEDY_WORK], search.n_cells
    effort = min(max(AMPLE_CELLS / cells, LEAST_EFFORT), MOST_EFFORT)
    return greedy * (1 + effort) - greedy / cells * (n_rows * len(search.entries))


@inline
def _visit_next(search: _Search) -> bool:
    """Take the most urgent node from the queue and score its columns, if the search may go on."""
    g, state = search.growth, search.state
    if not state[_GREEDY_WORK]:  # the root's visit starts from its own entries, not the copy
        state[_GREEDY_WORK] = g.progress[WORK]
        g.nodes[0, START], g.nodes[0, STOP] = 0, state[_N_HELD]
    if not state[_N_QUEUED] or g.progress[WORK] >= _last_start(search, 0):
        return False
    state[_N_QUEUED] -= 1
    node, wanted = search.queue[state[_N_QUEUED], 1], search.queue[state[_N_QUEUED], 2]
    state[_NODE], state[_LAST_TWIN], state[_WANTED] = node, node, wanted
    state[_LEAST_ERROR] = search.prices[first_lane(wanted)]
    size = g.nodes[node, STOP] - g.nodes[node, START]
    if g.nodes[node, CHILD] and g.progress[WORK] <= _last_start(search, size):
        # Bare constants would make Numba compile the scan a second time.
        score_node(search.rows, search.entries, search.scratch, g, node, bool(0), int64(0))
        for column in range(len(search.scores)):
            search.scores[column] = search.scratch.best[column, SCORE]
        state[_N_RIVALS] = N_TWINS - 1
    return True


@inline
def _try_rival(search: _Search) -> None:
    """Start a twin of the visited node on the best column not yet tried, if that is worth it."""
    g, state, scores, case = search.growth, search.state, search.scores, search.rows.case
    node = state[_NODE]
    chosen, start, stop = g.nodes[node, COLUMN], g.nodes[node, START], g.nodes[node, STOP]
    rival, score, top = 0, NO_SPLIT, scores[chosen]
    for column in range(len(scores)):
        if column != chosen and scores[column] > score:
            rival, score = column, scores[column]
    too_late = g.progress[WORK] > _last_start(search, stop - start)
    if too_late or score < min(top, 0) - RIVAL_NATS * NAT * case:
        state[_N_RIVALS] = 0
        return
    copy = _copy_entries(search, start, stop)
    twin = add_node(g, rival, copy, copy + stop - start)
    lack = 1 - max(score, 0) / max(top, 1)
    handicap = lack * HANDICAP_DEVIATIONS * math.sqrt(g.nodes[node, ERROR] * case)
    g.nodes[twin, HANDICAP], g.nodes[state[_LAST_TWIN], TWIN] = round(handicap * COST_UNIT), twin
    scores[rival], state[_LAST_TWIN] = NO_SPLIT, twin
    state[_N_RIVALS] -= 1


@inline
def _queue_children(search: _Search) -> None:
    """Take the first twin that pruning picks at a wanted price, and queue its unsettled sides."""
    g, state, node = search.growth, search.state, search.state[_NODE]
    _prune(search, state[_N_PRICED], g.progress[N_NODES])
    _prune(search, node, node + 1)
    state[_N_PRICED] = split = g.progress[N_NODES]
    for price in range(N_PRICES):
        if search.picks[node, price] == AS_LEAF:
            state[_WANTED] &= ~(1 << price)
        elif state[_WANTED] >> price & 1:
            split = min(split, search.picks[node, price])
    own = n_prices = 0
    for price in range(N_PRICES):
        if state[_WANTED] >> price & 1 and search.picks[node, price] == split:
            own, n_prices = own | 1 << price, n_prices + 1
    if not own:
        return
    state[_WANTED] &= ~own
    left, enough = g.nodes[split, CHILD], FEWEST_ERRORS * search.rows.case
    if max(g.nodes[left, ERROR], g.nodes[left + 1, ERROR]) < enough:
        return
    start, stop = g.nodes[node, START], g.nodes[node, STOP]
    if state[_WANTED]:  # another twin has yet to part the same entries
        start = _copy_entries(search, start, stop)
        stop = state[_N_HELD] = start + stop - g.nodes[node, START]
    middle = partition(search.entries, start, stop, search.scratch, g, split)
    g.nodes[left, START], g.nodes[left, STOP] = start, middle
    g.nodes[left + 1, START], g.nodes[left + 1, STOP] = middle, stop
    for child in range(left, left + 2):
        if g.nodes[child, ERROR] >= enough:
            _enqueue(search, g.nodes[child, ERROR] * n_prices, child, own)


@inline
def _prune(search: _Search, first: int, last: int) -> None:
    """For these nodes and each price, choose among a leaf, the node's split and its twins."""
    nodes, costs, picks = search.growth.nodes, search.costs, search.picks
    for node in range(last - 1, first - 1, -1):
        child, twin = nodes[node, CHILD], nodes[node, TWIN]
        handicap = nodes[node, HANDICAP] / COST_UNIT
        for p in range(N_PRICES):
            cost, pick = float(nodes[node, ERROR]), AS_LEAF
            split = costs[child, p] + costs[child + 1, p] + search.prices[p] + handicap
            if child and split < cost:
                cost, pick = split, node
            if twin and costs[twin, p] < cost:
                cost, pick = costs[twin, p], picks[twin, p]
            costs[node, p], picks[node, p] = cost, pick


@inline
def _copy_entries(search: _Search, start: int, stop: int) -> int:
    """Copy a range of entries to just after those that are held, and return where that is."""
    to = search.state[_N_HELD]
    for column in range(len(search.entries)):
        source, target = search.entries[column, start:stop], search.entries[column, to:]
        for i in range(len(source)):
            target[i] = source[i]
    return to


@inline
def _enqueue(search: _Search, urgency: int, node: int, wanted: int) -> None:
    """Of equally urgent nodes, the first to be queued is the first to be visited."""
    queue, place = search.queue, search.state[_N_QUEUED]
    search.state[_N_QUEUED] += 1
    while place and queue[place - 1, 0] >= urgency:
        for part in range(3):
            queue[place, part] = queue[place - 1, part]
        place -= 1
    queue[place, 0], queue[place, 1], queue[place, 2] = urgency, node, wanted
