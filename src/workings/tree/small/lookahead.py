"""Grow a greedy tree, then try other splits at its nodes, from the root down.

At a node, each of the next best columns is split and the tree below it is grown greedily. These
*twins* all stay, and pruning picks among them, so a small tree may start differently from a large
one. The search goes on into the children of each twin that pruning picks at any of a range of
prices for a split, first where the errors are most, until its allowance of work is spent. Work is
counted, not timed, so the result does not depend on the machine.
"""

import math

import numpy as np

from workings import threads
from workings.arrays import Ints
from workings.jit import inline, int64, lean_kernel
from workings.lanes import first_lane
from workings.tree.small.growth import (
    AS_LEAF,
    CHILD,
    COLUMN,
    COST_UNIT,
    ERROR,
    HANDICAP,
    N_DONE,
    N_NODES,
    START,
    STOP,
    TWIN,
    WORK,
    Growth,
    add_node,
    partition,
    score_node,
    split,
)
from workings.tree.small.scan import NAT, NO_SPLIT, SCORE, Rows
from workings.tree.small.workspace import (
    GREEDY_WORK,
    LAST_TWIN,
    LEAST_ERROR,
    N_HELD,
    N_PRICED,
    N_QUEUED,
    N_RIVALS,
    NODE,
    UNSCORED,
    WANTED,
    Search,
    copy_entries,
    enqueue,
    has_room,
    new_search,
    with_room,
)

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


def look_ahead(rows: Rows, entries: Ints, n_classes: int) -> Growth:
    """All the trees that one search grows on those `entries` whose rows have any weight."""
    total = int(rows.weights.sum())
    # From under half the lightest row, but not so low that a large table grows a huge tree.
    lowest = max(0.4 * rows.weights[rows.weights > 0].min(), total / 25_000)
    prices = np.geomspace(lowest, max(lowest, total / 4), N_PRICES)
    search = new_search(rows, entries, n_classes, prices)
    while not _advance(search, _WORK_PER_CALL):
        threads.checkpoint()
        search = with_room(search)
    return search.growth


@lean_kernel
def _advance(search: Search, work: int) -> bool:
    """Go on until this much work is done or a table might overflow. Returns whether it is over.

    It stands for this loop, cut into steps so that it can return to Python between any two:

        while the queue has a node and work is left:
            for each of the node's next best columns: grow a twin
            for each twin that pruning picks: queue its children
    """
    rows, scratch, entries = search.rows, search.scratch, search.entries
    g, state = search.growth, search.state
    stop_at = g.progress[WORK] + work
    while g.progress[WORK] < stop_at and has_room(search):
        growing = g.progress[N_DONE] < g.progress[N_NODES]
        if growing or state[UNSCORED]:  # one call serves both, since each adds to the compile time
            node = g.progress[N_DONE] if growing else state[NODE]
            forced, least = growing and 0 < node == state[LAST_TWIN], state[LEAST_ERROR] * growing
            column = score_node(rows, entries, scratch, g, node, forced, least)
            g.progress[N_DONE], state[UNSCORED] = g.progress[N_DONE] + growing, 0
            if not growing:
                for other in range(len(entries)):
                    search.scores[other] = scratch.best[other, SCORE]
            elif column >= 0:
                split(rows, entries, scratch, g, node, column)
        elif state[N_RIVALS]:
            _try_rival(search)
        elif state[WANTED]:
            _queue_children(search)
        elif not _visit_next(search):
            return True
    return False


@inline
def _last_start(search: Search, n_rows: int) -> float:
    """The work after which a tree on this many rows is not likely to end within the allowance."""
    greedy, cells = search.state[GREEDY_WORK], search.n_cells
    effort = min(max(AMPLE_CELLS / cells, LEAST_EFFORT), MOST_EFFORT)
    return greedy * (1 + effort) - greedy / cells * (n_rows * len(search.entries))


@inline
def _visit_next(search: Search) -> bool:
    """Take the most urgent node from the queue, if the search may go on."""
    g, state = search.growth, search.state
    if not state[GREEDY_WORK]:  # the root's visit starts from its own entries, not the copy
        state[GREEDY_WORK] = g.progress[WORK]
        g.nodes[0, START], g.nodes[0, STOP] = 0, state[N_HELD]
    if not state[N_QUEUED] or g.progress[WORK] >= _last_start(search, int64(0)):
        return False
    state[N_QUEUED] -= 1
    node, wanted = search.queue[state[N_QUEUED], 1], search.queue[state[N_QUEUED], 2]
    state[NODE], state[LAST_TWIN], state[WANTED] = node, node, wanted
    state[LEAST_ERROR] = search.prices[first_lane(wanted)]
    size = g.nodes[node, STOP] - g.nodes[node, START]
    if g.nodes[node, CHILD] and g.progress[WORK] <= _last_start(search, size):
        state[N_RIVALS], state[UNSCORED] = N_TWINS - 1, 1
    return True


@inline
def _try_rival(search: Search) -> None:
    """Start a twin of the visited node on the best column not yet tried, if that is worth it."""
    g, state, scores, case = search.growth, search.state, search.scores, search.rows.case
    node = state[NODE]
    chosen, start, stop = g.nodes[node, COLUMN], g.nodes[node, START], g.nodes[node, STOP]
    rival, score, top = 0, NO_SPLIT, scores[chosen]
    for column in range(len(scores)):
        if column != chosen and scores[column] > score:
            rival, score = column, scores[column]
    too_late = g.progress[WORK] > _last_start(search, stop - start)
    if too_late or score < min(top, 0) - RIVAL_NATS * NAT * case:
        state[N_RIVALS] = 0
        return
    copy = copy_entries(search, start, stop)
    twin = add_node(g, rival, copy, copy + stop - start)
    lack = 1 - max(score, 0) / max(top, 1)
    handicap = lack * HANDICAP_DEVIATIONS * math.sqrt(g.nodes[node, ERROR] * case)
    g.nodes[twin, HANDICAP], g.nodes[state[LAST_TWIN], TWIN] = round(handicap * COST_UNIT), twin
    scores[rival], state[LAST_TWIN] = NO_SPLIT, twin
    state[N_RIVALS] -= 1


@inline
def _queue_children(search: Search) -> None:
    """Take the first twin that pruning picks at a wanted price, and queue its unsettled sides."""
    g, state, node = search.growth, search.state, search.state[NODE]
    _prune(search, state[N_PRICED], g.progress[N_NODES])
    _prune(search, node, node + 1)
    state[N_PRICED] = twin = g.progress[N_NODES]
    for price in range(N_PRICES):
        if search.picks[node, price] == AS_LEAF:
            state[WANTED] &= ~(1 << price)
        elif state[WANTED] >> price & 1:
            twin = min(twin, search.picks[node, price])
    own = n_prices = int64(0)
    for price in range(N_PRICES):
        if state[WANTED] >> price & 1 and search.picks[node, price] == twin:
            own, n_prices = own | 1 << price, n_prices + 1
    if not own:
        return
    state[WANTED] &= ~own
    left, enough = g.nodes[twin, CHILD], FEWEST_ERRORS * search.rows.case
    if max(g.nodes[left, ERROR], g.nodes[left + 1, ERROR]) < enough:
        return
    start, stop = g.nodes[node, START], g.nodes[node, STOP]
    if state[WANTED]:  # another twin has yet to part the same entries
        start = copy_entries(search, start, stop)
        stop = state[N_HELD] = start + stop - g.nodes[node, START]
    middle = partition(search.entries, start, stop, search.scratch, g, twin)
    g.nodes[left, START], g.nodes[left, STOP] = start, middle
    g.nodes[left + 1, START], g.nodes[left + 1, STOP] = middle, stop
    for child in range(left, left + 2):
        if g.nodes[child, ERROR] >= enough:
            enqueue(search, g.nodes[child, ERROR] * n_prices, child, own)


@inline
def _prune(search: Search, first: int, last: int) -> None:
    """For these nodes and each price, choose among a leaf, the node's split and its twins."""
    nodes, costs, picks = search.growth.nodes, search.costs, search.picks
    for node in range(last - 1, first - 1, -1):
        child, twin = nodes[node, CHILD], nodes[node, TWIN]
        handicap = nodes[node, HANDICAP] / COST_UNIT
        for p in range(N_PRICES):
            cost, pick = float(nodes[node, ERROR]), AS_LEAF
            divided = costs[child, p] + costs[child + 1, p] + search.prices[p] + handicap
            if child and divided < cost:
                cost, pick = divided, node
            if twin and costs[twin, p] < cost:
                cost, pick = costs[twin, p], picks[twin, p]
            costs[node, p], picks[node, p] = cost, pick
