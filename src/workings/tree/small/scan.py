"""Each column's best split at a node, scored so that columns of any kind can be compared.

A split's *score* is its information gain less a charge for having been picked from many: the
gain that the best of so many splits would show by chance grows with their logarithm. Weights
and scores are integers, so equal splits tie exactly.

An *entry* is ``rank << 32 | row``. A node is a range of entries, sorted within each column.
"""

from typing import NamedTuple

import numpy as np

from workings.arrays import Bools, Ints
from workings.jit import inline, step
from workings.tree.assembly import GAP

NO_SPLIT = -(2**62)
NAT = 2**20  # in the integers of a score, for a weight of one
# Neighbouring thresholds and groupings are far from independent, so they are charged in part.
CUT_CHARGE, SUBSET_CHARGE = 0.5, 0.7
# The columns of `Scratch.best`. BRANCH is where gaps go. For a category, CUT is the number of
# levels, and BRANCH is the heavier side.
SCORE, CUT, BRANCH = range(3)


class Rows(NamedTuple):
    """The rows of one fit, and tables that stand in for logarithms."""

    labels: Ints  # int32
    weights: Ints  # int32
    categorical: Bools  # for each column
    xlogx: Ints  # w log w for every whole weight up to the total
    cut_charge: Ints  # for a choice among k thresholds
    subset_charge: Ints  # for a choice among k! groupings
    case: float  # the weight of a typical observation


def tabulated_rows(labels: Ints, weights: Ints, categorical: Bools, n_cases: float) -> Rows:
    """`Rows` whose weights are as informative as `n_cases` observations."""
    total, most_choices = int(weights.sum()), 2 * len(labels)
    counts = np.arange(max(total, most_choices) + 1)
    logs = NAT * np.log(np.maximum(counts, 1))
    charges = total / n_cases * logs[: most_choices + 1]
    tables = counts * logs, CUT_CHARGE * charges, SUBSET_CHARGE * charges.cumsum()
    xlogx, cuts, subsets = (np.rint(table).astype(np.int64) for table in tables)
    return Rows(labels, weights, categorical, xlogx, cuts, subsets, total / n_cases)


class Scratch(NamedTuple):
    """Room to work in, and the results of a scan."""

    totals: Ints  # the node's weight in each class
    left: Ints  # the same for the left side
    best: Ints  # (columns, 3)
    levels: Ints  # (levels + 1, 5): the levels of the category that was scanned last
    pairs: Ints  # (rows, 2): class and weight, level after level
    trial: Ints  # of a grouping: xlogx summed over both sides; the left's weight and levels
    spare: Ints  # one number for each row or class
    goes_right: Ints  # a byte for each row, so that it stays in the cache


@inline
def row_of(entry: int) -> int:
    return np.uint32(entry & 0xFFFFFFFF)  # type: ignore[return-value]


@inline
def _at(table: Ints, index: int) -> int:
    return table[np.uint64(index)]  # unsigned, so that Numba does not test for a negative index


@step
def scan_ordered(rows: Rows, entries: Ints, total: int, base: int, s: Scratch, column: int) -> None:
    """Move the rows left one at a time, updating the entropy by table; gaps go right, then left.

    A threshold is charged by the share of the node's range of ranks that would give the same
    split, which also prefers the wider margin among equal gains.
    """
    size = present = len(entries)
    while entries[present - 1] >> 32 == GAP:
        present -= 1
    has_gaps = present < size
    reach = (entries[present - 1] >> 32) - (entries[0] >> 32)
    few_cuts = reach * len(s.left) < size  # then summing afresh at each cut is less work
    best, at, gaps_left, best_weight = NO_SPLIT, 0, 0, 0
    for gaps_first in range(1 + has_gaps):
        for k in range(len(s.left)):
            s.left[k] = 0
        sums, weight = base, 0
        # Negative positions are the gaps at the end. The last cut, if tried, is "missing or not".
        for i in range((present - size) * gaps_first, present - 1 + has_gaps - gaps_first):
            row = row_of(entries[i])
            label, moved = np.uint32(rows.labels[row]), rows.weights[row]
            left = s.left[label]
            s.left[label], weight = left + moved, weight + moved
            if not few_cuts:
                right = s.totals[label] - left
                sums += _at(rows.xlogx, left + moved) - _at(rows.xlogx, left)
                sums += _at(rows.xlogx, right - moved) - _at(rows.xlogx, right)
            margin = (entries[i + 1] >> 32) - (entries[i] >> 32)
            if margin > 0:
                if few_cuts:
                    sums = 0
                    for k in range(len(s.left)):
                        sums += _at(rows.xlogx, s.left[k])
                        sums += _at(rows.xlogx, s.totals[k] - s.left[k])
                score = sums - _at(rows.xlogx, weight) - _at(rows.xlogx, total - weight)
                score += _at(rows.cut_charge, margin if i < present - 1 else 1)
                if score > best:
                    best, at, gaps_left, best_weight = score, i, gaps_first, weight
    low, high = entries[at] >> 32, entries[at + 1] >> 32
    choices = reach * (1 + has_gaps) + has_gaps
    s.best[column, SCORE] = best - base + rows.xlogx[total] - rows.cut_charge[choices]
    s.best[column, CUT] = (low + high) // 2
    s.best[column, BRANCH] = 1 - gaps_left if has_gaps else 2 * best_weight < total
