"""The best split of each open node on the categorical columns.

The candidates and their order are those of `impurity.candidates`. A *run* is the entries of one
level, or the gaps; runs are numbered from the lowest level, with the gaps last. The first run
takes the first branch.
"""

from typing import NamedTuple

import numpy as np

from workings.arrays import Floats, Ints
from workings.impurity.rules import ALWAYS_ALL, AT_MOST_ALL, MAX_ORDERS
from workings.jit import inline, int64, lean_kernel, step, uint64
from workings.tree.greedy.costs import branch_cost, list_classes, split_cost, surprise
from workings.tree.greedy.state import (
    GAIN_RATIO,
    Frontier,
    Level,
    Lists,
    Packing,
    Search,
    Splits,
    class_of,
    row_of,
    value_at,
)


class Runs(NamedTuple):
    """Room for the runs of one segment."""

    weights: Ints  # (runs, classes present)
    weight: Ints
    n_rows: Ints
    order: Ints
    share: Floats
    work: Ints  # (4, classes): the two branches, their total, each class's slot

    @classmethod
    def empty(cls, size: int, n_classes: int) -> "Runs":
        weight, n_rows, order = np.empty((3, size), np.int64)
        weights, work = np.empty((size, n_classes), np.int64), np.empty((4, n_classes), np.int64)
        return cls(weights, weight, n_rows, order, np.empty(size), work)


class Grouping(NamedTuple):
    """What a search of groupings needs."""

    search: Search
    row_units: Ints
    runs: Runs
    ways: Ints  # beside the lists: from each segment's start, the side of each of its runs


class _Node(NamedTuple):
    n_runs: int
    n_rows: int
    total: Ints
    whole: int
    lightest: float  # the least weight of a leaf, in units
    slack: float


@lean_kernel
def search_categorical(
    lists: Lists, level: Level, frontier: Frontier, columns: Ints, grouping: Grouping
) -> None:
    """Fill in the frontier's costs for these columns, and note the best groupings in `ways`."""
    search, row_units, runs, ways = grouping
    for j in columns:
        for f in range(len(frontier.nodes)):
            start, stop, index = frontier.bounds[j, f], frontier.bounds[j, f + 1], frontier.nodes[f]
            total = runs.work[2, : level.n_present[index]]
            whole = list_classes(level, index, runs.work[3], total)
            n_runs = _add_up(lists.entries[j, start:stop], lists.packing, row_units, runs, total)
            lightest = search.min_weight / level.unit[index]
            node = _Node(n_runs, level.n_rows[index], total, whole, lightest, level.slack[index, 0])
            sorting_is_exact = len(total) == 2 and search.min_rows == 1 and search.min_weight == 0
            if n_runs < 2:
                cost = np.inf
            elif search.multiway:
                cost = _one_branch_each(runs, node, search)
            elif n_runs <= (ALWAYS_ALL if sorting_is_exact else AT_MOST_ALL):
                cost = _every_subset(runs, node, search, ways[j, start:])
            else:
                cost = _sorted_prefixes(runs, node, search, ways[j, start:])
            frontier.cost[j, f], frontier.cut[j, f] = cost, 0
            if cost < frontier.record[f]:
                frontier.record[f] = cost


@lean_kernel
def finish_categorical(
    lists: Lists, frontier: Frontier, grouping: Grouping, splits: Splits, branch: Ints, found: Ints
) -> int:
    """Describe the split of each node that chose a category, and set each row's `branch`.

    It writes (node, level, branch) for each level to `found`, and returns their number.
    """
    count, multiway = 0, grouping.search.multiway
    for f in range(len(frontier.nodes)):
        node = frontier.nodes[f]
        j = int64(splits.column[node])
        if splits.n_children[node] == 0 or frontier.cut[j, f]:
            continue
        start, run, rank, way = frontier.bounds[j, f], -1, -1, 0
        for i in range(frontier.bounds[j, f + 1] - 1, start - 1, -1):
            entry = lists.entries[j, i]
            row = row_of(entry, lists.packing)
            if entry >> lists.packing.rank_shift != rank:
                run, rank = run + 1, entry >> lists.packing.rank_shift
                way = run if multiway else grouping.ways[j, start + run] ^ grouping.ways[j, start]
                if rank == 0:
                    splits.gap_branch[node] = way
                else:
                    found[count, 0], found[count, 2] = node, way
                    found[count, 1] = value_at(lists, int64(row), j)
                    count += 1
            branch[row] = way
        if multiway:
            splits.n_children[node] = run + 1
    return count


@inline
def _add_up(segment: Ints, packing: Packing, row_units: Ints, runs: Runs, total: Ints) -> int:
    """Total each run's rows and weights, and return the number of runs."""
    run = rank = -1
    for i in range(len(segment) - 1, -1, -1):
        entry = segment[uint64(i)]
        if entry >> packing.rank_shift != rank:
            run, rank = run + 1, entry >> packing.rank_shift
            runs.weight[run] = runs.n_rows[run] = 0
            for c in range(len(total)):
                runs.weights[run, c] = 0
        weight = row_units[row_of(entry, packing)]
        runs.weights[uint64(run), uint64(runs.work[3, class_of(entry, packing)])] += weight
        runs.weight[uint64(run)] += weight
        runs.n_rows[uint64(run)] += 1
    return run + 1


@inline
def _one_branch_each(runs: Runs, node: _Node, search: Search) -> float:
    cost = spread = 0.0
    for run in range(node.n_runs):
        if runs.n_rows[run] < search.min_rows or runs.weight[run] < node.lightest:
            return np.inf
        cost += branch_cost(search.criterion, runs.weights[run], runs.weight[run], node.total)
        if search.criterion == GAIN_RATIO:
            spread += surprise(runs.weight[run], node.whole)
    return cost / spread if search.criterion == GAIN_RATIO else cost


@inline
def _every_subset(runs: Runs, node: _Node, search: Search, ways: Ints) -> float:
    """Count in binary, one bit for each run, moving only the runs whose bit changes."""
    _empty_first(runs, node)
    least, best, size, rows = np.inf, 0, 0, 0
    for subset in range(2, 1 << node.n_runs, 2):
        run, sign = 0, -1
        while sign < 0:
            run += 1
            sign = 1 if subset >> run & 1 else -1
            _shift(runs, node, run, sign)
            size, rows = size + sign * runs.weight[run], rows + sign * runs.n_rows[run]
        cost = _cost(runs, node, search, size, rows)
        if cost * (1 + node.slack) < least:
            least, best = cost, subset
    for run in range(node.n_runs):
        ways[run] = best >> run & 1
    return least


@inline
def _sorted_prefixes(runs: Runs, node: _Node, search: Search, ways: Ints) -> float:
    """Sort the runs by the share of one class and try each prefix; then the next heaviest class.

    For two classes one order holds the best subset (Breiman et al., 1984, theorem 4.5).
    """
    least, total, c = np.inf, node.total, -1
    for _ in range(1 if len(total) == 2 else min(len(total), MAX_ORDERS)):
        c = _next_heaviest(total, c)
        for run in range(node.n_runs):
            runs.share[run], runs.order[run] = runs.weights[run, c] / runs.weight[run], run
        _sort(runs.order[: node.n_runs], runs.share)
        _empty_first(runs, node)
        best = size = rows = 0
        for i in range(node.n_runs - 1):
            run = runs.order[i]
            _shift(runs, node, run, 1)
            size, rows = size + runs.weight[run], rows + runs.n_rows[run]
            cost = _cost(runs, node, search, size, rows)
            if cost * (1 + node.slack) < least:
                least, best = cost, i + 1
        if best:
            for i in range(node.n_runs):
                ways[runs.order[i]] = i < best
    return least


@inline
def _next_heaviest(total: Ints, last: int) -> int:
    found = -1
    for c in range(len(total)):
        later = last < 0 or total[c] < total[last] or (total[c] == total[last] and c > last)
        if later and (found < 0 or total[c] > total[found]):
            found = c
    return found


@inline
def _sort(order: Ints, share: Floats) -> None:
    """Shell's sort by share, then by number. NumPy's sorts would allocate, and compile slowly."""
    gap = len(order)
    while gap > 1:
        gap = gap // 3 | 1
        for i in range(gap, len(order)):
            run, place = order[uint64(i)], i
            own = share[uint64(run)]
            while place >= gap:
                other = order[uint64(place - gap)]
                if (share[uint64(other)] < own) | ((share[uint64(other)] == own) & (other < run)):
                    break
                order[uint64(place)] = other
                place -= gap
            order[uint64(place)] = run


@inline
def _empty_first(runs: Runs, node: _Node) -> None:
    for c in range(len(node.total)):
        runs.work[0, c], runs.work[1, c] = 0, node.total[c]


@inline
def _shift(runs: Runs, node: _Node, run: int, sign: int) -> None:
    for c in range(len(node.total)):
        runs.work[0, c] += sign * runs.weights[run, c]
        runs.work[1, c] -= sign * runs.weights[run, c]


@step
def _cost(runs: Runs, node: _Node, search: Search, size: int, rows: int) -> float:
    too_few = rows < search.min_rows or node.n_rows - rows < search.min_rows
    if too_few or size < node.lightest or node.whole - size < node.lightest:
        return np.inf
    return split_cost(search.criterion, runs.work, size, node.total, node.whole)
