"""Grow a greedy tree, then try other splits at its nodes, from the root down.

At a node, each of the next best columns is split and the tree below it is grown greedily. These
*twins* all stay, and pruning picks among them, so a small tree may start differently from a large
one. The search goes on into the children of each twin that some price picks, where the errors
are most, until its allowance of work is spent. Work is counted, not timed.
"""

import heapq
import itertools

import numpy as np

from workings import threads
from workings.arrays import Array, Bools, Floats, Ints
from workings.tree.assembly import GAP, Division
from workings.tree.small.choice import AS_LEAF, HANDICAP_UNIT, appraise, choose
from workings.tree.small.growth import (
    CHILD,
    COLUMN,
    ERROR,
    HANDICAP,
    LIMIT,
    LIST_START,
    LIST_STOP,
    N_DONE,
    N_LISTED,
    N_NODES,
    OTHER,
    STOP,
    TWIN,
    WIDTH,
    WORK,
    Growth,
    grow,
    partition,
)
from workings.tree.small.scan import SCORE, Rows, Scratch

N_TWINS = 3
# A rival column needs this share of the best score, unless it is within a few nats of it.
RIVAL_SHARE, RIVAL_NATS = 0.6, 3
# Trying more splits finds some that fit by luck, so a twin with no score pays this many prices.
FULL_HANDICAP = 2
# Work is rows times columns scanned. The allowance is a multiple of the greedy tree's: the first
# on a small table, falling to the second as the work passes the third.
MOST_EFFORT, LEAST_EFFORT, AMPLE_WORK = 25, 1.5, 25_000_000
_WORK_PER_CALL = 20_000_000


class Lookahead:
    """All the trees that one search has grown. `prices` ascend, in units of weight."""

    def __init__(self, rows: Rows, entries: Ints, n_classes: int, prices: Floats, nat: float):
        self.rows, self.prices, self.nat = rows, prices, nat
        size = len(rows.labels) + 1
        shapes = n_classes, n_classes, (len(entries), 3), (size, 5), (size, 2), 3, 2 * size
        self.scratch = Scratch(*(np.empty(shape, np.int64) for shape in shapes))
        self.growth = Growth(
            np.zeros((0, WIDTH), np.int32), np.zeros(0, np.int32), np.zeros(4, np.int64)
        )
        self.costs, self.picks = np.empty((0, len(prices))), np.empty((0, len(prices)), np.int32)
        self._grow(entries, -1)
        self._search(entries)

    def appraise(self, prices: Floats, ranks: Ints, labels: Ints, weights: Floats) -> Floats:
        """Leaves and correct weight of the tree for each price, on (rows, columns) of ranks."""
        found = np.zeros((len(prices), 2))
        stack = np.empty(len(self.growth.nodes), np.int32)
        for start, stop in threads.spans(len(prices), len(self.prices)):
            threads.checkpoint()
            self.prune(prices[start:stop])
            appraise(self.growth, self.picks, ranks, labels, weights, stack, found[start:stop])
        return found

    def prune(self, prices: Floats) -> None:
        """Pick the cheapest tree for each of these prices; `division` reads the first."""
        n_nodes = int(self.growth.progress[N_NODES])
        choose(self.growth.nodes, 0, n_nodes, prices, self.costs, self.picks)

    def division(self, node: int, ranks: Ints, rows: Ints) -> Division[int] | None:
        """How the pruned tree splits these rows of a (columns, rows) array of ranks."""
        if (split := self.picks[node, 0]) == AS_LEAF:
            return None
        test = self.growth.nodes[split].tolist()
        values, other = ranks[test[COLUMN], rows], test[OTHER]
        listed = self.growth.listed[test[LIST_START] : test[LIST_STOP]]
        goes_left: Bools = np.where(values == GAP, other == 0, values <= test[LIMIT])
        if len(listed):
            goes_left = np.isin(values, listed) == other
        return Division(test[COLUMN], goes_left, test[CHILD], test[CHILD] + 1)

    def _search(self, entries: Ints) -> None:
        progress, tickets = self.growth.progress, itertools.count()
        greedy = progress[WORK]
        allowance = greedy + min(MOST_EFFORT * greedy, max(LEAST_EFFORT * greedy, AMPLE_WORK))
        worth_trying = 2.5 * self.rows.one_case / 2
        waiting = [(0, next(tickets), 0, entries, list(range(len(self.prices))))]
        while waiting and progress[WORK] < allowance:
            _, _, node, entries, wanted = heapq.heappop(waiting)
            self._add_twins(node, entries, allowance)
            picked: dict[int, list[int]] = {}
            for price in wanted:
                picked.setdefault(int(self.picks[node, price]), []).append(price)
            picked.pop(AS_LEAF, None)
            for split, prices in picked.items():
                first = int(self.growth.nodes[split, CHILD])
                errors = self.growth.nodes[first : first + 2, ERROR].tolist()
                if max(errors) < worth_trying:
                    continue
                parted = entries.copy()
                middle = partition(parted, 0, len(parted.T), self.scratch.spare, self.growth, split)
                for side, part in enumerate((parted[:, :middle], parted[:, middle:])):
                    if errors[side] >= worth_trying:
                        urgency = errors[side] * len(prices)
                        heapq.heappush(
                            waiting, (-urgency, next(tickets), first + side, part, prices)
                        )

    def _add_twins(self, node: int, entries: Ints, allowance: float) -> None:
        if not self.growth.nodes[node, CHILD]:
            return
        chosen = int(self.growth.nodes[node, COLUMN])
        scores = self._scores(entries, chosen)
        top, family = int(scores[chosen]), [node]
        for column in np.argsort(-scores, kind="stable")[1:N_TWINS].tolist():
            score = int(scores[column])
            if score < min(RIVAL_SHARE * top, top - RIVAL_NATS * self.nat):
                break
            if self.growth.progress[WORK] >= allowance:
                break
            twin = self._grow(entries, column)
            shortfall = 1 - max(score, 0) / max(top, 1)
            self.growth.nodes[twin, HANDICAP] = FULL_HANDICAP * HANDICAP_UNIT * shortfall
            self.growth.nodes[family[-1], TWIN] = twin
            family.append(twin)
        for member in reversed(family):
            choose(self.growth.nodes, member, member + 1, self.prices, self.costs, self.picks)

    def _scores(self, entries: Ints, varying: int) -> Ints:
        """Every column's score: split one node, read what the scan left, and forget the node."""
        progress = self.growth.progress
        root, n_listed = self._plant(entries, varying), progress[N_LISTED]
        self._advance(entries.copy(), -1, 1)
        self.growth.nodes[root : root + 3] = 0
        progress[N_DONE], progress[N_NODES], progress[N_LISTED] = root, root, n_listed
        return self.scratch.best[:, SCORE].copy()

    def _grow(self, entries: Ints, column: int) -> int:
        """Add a greedy tree whose first split is on `column`, or any for -1; return its root."""
        root, entries = self._plant(entries, max(column, 0)), entries.copy()
        progress = self.growth.progress
        while progress[N_DONE] < progress[N_NODES]:
            threads.checkpoint()
            self._advance(entries, column if progress[N_DONE] == root else -1, _WORK_PER_CALL)
        choose(self.growth.nodes, root, int(progress[N_NODES]), self.prices, self.costs, self.picks)
        return root

    def _plant(self, entries: Ints, column: int) -> int:
        self._make_room(entries.shape[1])
        root = int(self.growth.progress[N_NODES])
        self.growth.nodes[root, COLUMN], self.growth.nodes[root, STOP] = column, entries.shape[1]
        self.growth.progress[N_NODES] += 1
        return root

    def _advance(self, entries: Ints, forced: int, work: int) -> None:
        self._make_room(entries.shape[1])
        stop_at = int(self.growth.progress[WORK]) + work
        grow(self.rows, entries, self.scratch, self.growth, forced, int(self.prices[0]), stop_at)

    def _make_room(self, n_rows: int) -> None:
        nodes, listed, progress = self.growth
        if progress[N_NODES] + 3 > len(nodes):
            nodes, self.costs, self.picks = map(_enlarged, (nodes, self.costs, self.picks))
            self.growth = Growth(nodes, listed, progress)
        if progress[N_LISTED] + n_rows > len(listed):
            self.growth = Growth(nodes, _enlarged(listed, n_rows), progress)


def _enlarged(table: Array, more: int = 1024) -> Array:
    larger = np.zeros((2 * len(table) + more, *table.shape[1:]), table.dtype)
    larger[: len(table)] = table
    return larger
