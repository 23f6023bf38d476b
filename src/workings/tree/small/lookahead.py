"""Grow a greedy tree, then try other splits at its nodes, from the root down.

At a node, each of the next best columns is split and the tree below it is grown greedily. These
*twins* all stay, and pruning picks among them, so a small tree may start differently from a large
one. The search goes on into the children of each twin that pruning picks at any of a range of
prices for a split, first where the errors are most, until its allowance of work is spent. Work is
counted, not timed, so the result does not depend on the machine.
"""

import heapq
import itertools
import math

import numpy as np

from workings import threads
from workings.arrays import Array, Ints
from workings.tree.small.choice import (
    AS_LEAF,
    COST_UNIT,
    MOST_LEAVES,
    OPTION_WIDTH,
    Options,
    choose,
    credit,
    list_options,
)
from workings.tree.small.growth import (
    CHILD,
    COLUMN,
    ERROR,
    HANDICAP,
    N_DONE,
    N_LISTED,
    N_NODES,
    STOP,
    TWIN,
    WIDTH,
    WORK,
    Growth,
    grow,
    partition,
)
from workings.tree.small.menu import Menu
from workings.tree.small.scan import NAT, SCORE, Rows, Scratch

N_TWINS = 4
# A rival column needs no gain, since XOR shows none, but its charge may outweigh it only so far.
RIVAL_NATS = 3
# Trying more splits finds some that fit by luck. So a twin is handicapped by the share of the best
# score that it lacks, times this many standard deviations of the node's count of errors.
HANDICAP_DEVIATIONS = 0.4
FEWEST_ERRORS = 2.5  # in a node that gets twins, counted in observations
N_PRICES = 12
# Work is rows times columns scanned. The search may add AMPLE_CELLS / (the table's cells) times the
# greedy tree's work, within these limits.
LEAST_EFFORT, MOST_EFFORT, AMPLE_CELLS = 1.2, 40, 2_000_000
_WORK_PER_CALL = 20_000_000


class Lookahead:
    """All the trees that one search has grown on the rows of `entries`."""

    def __init__(self, rows: Rows, entries: Ints, n_classes: int) -> None:
        self.rows, total = rows, int(rows.weights.sum())
        # From under half the lightest row, but not so low that a large table grows a huge tree.
        lowest = max(0.4 * rows.weights[rows.weights > 0].min(), total / 25_000)
        self.prices = prices = np.geomspace(lowest, max(lowest, total / 4), N_PRICES)
        size = len(rows.labels) + 1
        shapes = n_classes, n_classes, (len(entries), 3), (size, 5), (size, 2), 3, size + n_classes
        numbers: list[Ints] = [np.empty(shape, np.int64) for shape in shapes]
        self.scratch = Scratch._make([*numbers, np.empty(size, np.uint8)])
        self.growth = Growth(
            np.zeros((0, WIDTH), np.int64), np.zeros(0, np.int32), np.zeros(4, np.int64)
        )
        self.costs, self.picks = np.empty((0, len(prices))), np.empty((0, len(prices)), np.int32)
        self._grow(entries, -1, lowest)
        self._search(entries)

    def menu(self, ranks: Ints, labels: Ints, weights: Ints) -> Menu:
        """The best tree of each size, tested on held-out (rows, columns) of ranks."""
        waiting = int(self.growth.progress[N_NODES])
        ends, correct, stack = np.zeros((3, waiting + 2), np.int64)
        for span in threads.spans(len(labels), 100_000):
            threads.checkpoint()
            part = slice(*span)
            credit(self.growth, ranks[part], labels[part], weights[part], stack, correct)
        table = np.zeros((waiting, OPTION_WIDTH), np.int64)
        by_size = np.zeros((MOST_LEAVES + 1, OPTION_WIDTH), np.int64)
        while waiting:
            threads.checkpoint()
            table = _enlarged(table, 2 * MOST_LEAVES)
            waiting = list_options(
                self.growth.nodes, waiting, Options(table, ends, correct, by_size)
            )
        return Menu(self.growth, table, range(ends[1], ends[0]))

    def _search(self, entries: Ints) -> None:
        progress, tickets = self.growth.progress, itertools.count()
        effort = min(max(AMPLE_CELLS / entries.size, LEAST_EFFORT), MOST_EFFORT)
        allowance, per_entry = progress[WORK] * (1 + effort), progress[WORK] / entries.size
        waiting = [(0, next(tickets), 0, entries, list(range(N_PRICES)))]
        while waiting and progress[WORK] < allowance:
            _, _, node, entries, wanted = heapq.heappop(waiting)
            # A twin is started only if it is likely to end within the allowance.
            self._add_twins(
                node, entries, self.prices[wanted[0]], allowance - per_entry * entries.size
            )
            picks = self.picks[node].tolist()
            for split in sorted({picks[price] for price in wanted} - {AS_LEAF}):
                prices = [price for price in wanted if picks[price] == split]
                for child, error, part in self._unsettled_children(split, entries):
                    heapq.heappush(
                        waiting, (-error * len(prices), next(tickets), child, part, prices)
                    )

    def _unsettled_children(self, split: int, entries: Ints) -> list[tuple[int, int, Ints]]:
        """The node, error and entries of each child with enough errors to be worth twins."""
        first, enough = int(self.growth.nodes[split, CHILD]), FEWEST_ERRORS * self.rows.case
        errors = self.growth.nodes[first : first + 2, ERROR].tolist()
        if max(errors) < enough:
            return []
        parted = entries.copy()
        middle = partition(parted, 0, len(parted.T), self.scratch, self.growth, split)
        parts = parted[:, :middle], parted[:, middle:]
        return [(first + s, errors[s], parts[s]) for s in (0, 1) if errors[s] >= enough]

    def _add_twins(self, node: int, entries: Ints, price: float, last_start: float) -> None:
        error, child, chosen = self.growth.nodes[node, [ERROR, CHILD, COLUMN]].tolist()
        if not child or self.growth.progress[WORK] > last_start:
            return
        scores, case = self._scores(entries, chosen), self.rows.case
        top, family = int(scores[chosen]), [node]
        least = min(top, 0) - RIVAL_NATS * NAT * case
        for column in np.argsort(-scores, kind="stable")[1:N_TWINS].tolist():
            if scores[column] < least or self.growth.progress[WORK] > last_start:
                break
            twin = self._grow(entries, column, price)
            lack = 1 - max(int(scores[column]), 0) / max(top, 1)
            handicap = lack * HANDICAP_DEVIATIONS * math.sqrt(error * case)
            self.growth.nodes[twin, HANDICAP] = round(handicap * COST_UNIT)
            self.growth.nodes[family[-1], TWIN] = twin
            family.append(twin)
        for member in reversed(family):
            choose(self.growth.nodes, member, member + 1, self.prices, self.costs, self.picks)

    def _scores(self, entries: Ints, varying: int) -> Ints:
        """Every column's score: split one node, read what the scan left, and forget the node."""
        progress = self.growth.progress
        root, n_listed = self._plant(entries, varying), progress[N_LISTED]
        self._advance(entries.copy(), -1, 0, 1)
        self.growth.nodes[root : root + 3] = 0
        progress[N_DONE], progress[N_NODES], progress[N_LISTED] = root, root, n_listed
        return self.scratch.best[:, SCORE].copy()

    def _grow(self, entries: Ints, column: int, price: float) -> int:
        """Add a greedy tree that starts on `column`, or any for -1, and return its root.

        A node with no more error than the `price` of a split is left as a leaf.
        """
        root, entries = self._plant(entries, max(column, 0)), entries.copy()
        progress = self.growth.progress
        while progress[N_DONE] < progress[N_NODES]:
            threads.checkpoint()
            forced = column if progress[N_DONE] == root else -1
            self._advance(entries, forced, int(price), _WORK_PER_CALL)
        choose(self.growth.nodes, root, int(progress[N_NODES]), self.prices, self.costs, self.picks)
        return root

    def _plant(self, entries: Ints, column: int) -> int:
        self._make_room(entries.shape[1])
        root = int(self.growth.progress[N_NODES])
        self.growth.nodes[root, COLUMN], self.growth.nodes[root, STOP] = column, entries.shape[1]
        self.growth.progress[N_NODES] += 1
        return root

    def _advance(self, entries: Ints, forced: int, least_error: int, work: int) -> None:
        self._make_room(entries.shape[1])
        stop_at = int(self.growth.progress[WORK]) + work
        grow(self.rows, entries, self.scratch, self.growth, forced, least_error, stop_at)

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
