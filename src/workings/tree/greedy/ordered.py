"""The best split of each open node on the ordered columns."""

import numpy as np

from workings.arrays import Ints
from workings.jit import inline, int64, lean_kernel, uint64
from workings.tree.greedy.scans import Logs, Scan, scan_entropy, scan_gini, tied_with
from workings.tree.greedy.state import Frontier, Level, Lists, Splits, row_of, value_at
from workings.tree.greedy.strides import Weighing, scan_any


@lean_kernel
def search_ordered(
    lists: Lists,
    level: Level,
    frontier: Frontier,
    columns: Ints,
    min_rows: int,
    gini: Ints | None,
    entropy: tuple[Ints, Logs] | None,
    weighing: Weighing | None,
) -> None:
    """Fill in the frontier's costs and cuts. Just one scan's argument is given, and so compiled.

    Threads share the record without a lock. It only spares them cuts that are too costly to tie
    with the best, so the outcome does not depend on who sets it first.
    """
    for j in columns:
        listed = lists.entries[j]
        for f in range(len(frontier.nodes)):
            start, stop = int64(frontier.bounds[j, f]), int64(frontier.bounds[j, f + 1])
            best, best_cut = np.inf, 0
            node, record = frontier.nodes[f], frontier.record[f]
            n = level.n_rows[node]
            limit = record + 4 * (record * level.slack[node, 0] + level.slack[node, 1])
            # Gaps are listed first, so they go high. A second pass skips them, so they go low.
            begin = start
            while begin < stop:
                last = stop - (stop - start == n)
                last = last if last < begin + n - min_rows else begin + n - min_rows
                scan = Scan(node, begin, begin + min_rows, last, stop, limit, lists.packing)
                if gini is not None:
                    cost, cut = scan_gini(listed, scan, level, gini)
                if entropy is not None:
                    cost, cut = scan_entropy(listed, scan, level, entropy[0], entropy[1])
                if weighing is not None:
                    cost, cut = scan_any(listed, scan, level, weighing)
                if begin == start:
                    best, best_cut = cost, cut
                elif cost <= tied_with(best, level, node):
                    if cut >= best_cut or best > tied_with(cost, level, node):
                        best_cut = -cut
                    best = cost if cost < best else best
                if listed[uint64(begin)] >> lists.packing.rank_shift:
                    break
                begin = _after_gaps(lists, j, start, stop)
            frontier.cost[j, f], frontier.cut[j, f] = best, best_cut
            if best < record:
                frontier.record[f] = best


@lean_kernel
def choose(lists: Lists, level: Level, frontier: Frontier, splits: Splits, branch: Ints) -> None:
    """Give each node the lowest column that ties for the least cost.

    If that column is ordered, also describe its split and set `branch` for its high rows.
    """
    width = len(frontier.cost)
    for f in range(len(frontier.nodes)):
        node, least = frontier.nodes[f], np.inf
        for j in range(width):
            least = frontier.cost[j, f] if frontier.cost[j, f] < least else least
        if least == np.inf:
            continue
        j = 0
        while frontier.cost[j, f] > tied_with(least, level, node):
            j += 1
        splits.column[node], splits.n_children[node] = j, 2
        cut = int64(frontier.cut[j, f])
        if cut == 0:  # a category
            continue
        listed = lists.entries[j]
        start, stop = int64(frontier.bounds[j, f]), int64(frontier.bounds[j, f + 1])
        values_start = _after_gaps(lists, j, start, stop)
        if values_start > start:
            splits.gap_branch[node] = cut > 0
        if cut < 0:
            start, cut = values_start, -cut
        for i in range(start, cut):
            branch[row_of(listed[uint64(i)], lists.packing)] = 1
        below = int64(row_of(listed[cut], lists.packing)) if cut < stop else lists.lowest_row[j]
        above = int64(row_of(listed[cut - 1], lists.packing))
        splits.between[node, 0] = np.inf if cut == values_start else value_at(lists, below, j)
        splits.between[node, 1] = np.inf if cut == values_start else value_at(lists, above, j)


@inline
def _after_gaps(lists: Lists, column: int, start: int, stop: int) -> int:
    while start < stop and lists.entries[column, start] >> lists.packing.rank_shift == 0:
        start += 1
    return start
