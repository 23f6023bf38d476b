"""Each column's best split at a node, scored so that columns of any kind can be compared.

A split's *score* is its information gain less a charge for having been picked from many: the
gain that the best of so many splits would show by chance grows with their logarithm. Weights
and scores are integers, so equal splits tie exactly.

An *entry* is ``rank << 32 | row``. A node is a range of entries, sorted within each column.
"""

from typing import NamedTuple

import numpy as np

from workings.arrays import Bools, Ints
from workings.jit import inline, int64, uint64
from workings.tree.ranks import GAP

NO_SPLIT = -(2**62)
NAT = 2**20  # in the integers of a score, for a weight of one
# Neighbouring thresholds and groupings are far from independent, so they are charged in part.
CUT_CHARGE, SUBSET_CHARGE = 0.5, 0.7
# The columns of `Scratch.best`. BRANCH is where gaps go. For a category, CUT is the number of
# levels, and BRANCH is the heavier side.
SCORE, CUT, BRANCH = range(3)
_LEAP = 16  # entries, in the search for the end of a run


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
    spare: Ints  # one number for each row or class
    goes_right: Ints  # a byte for each row, so that it stays in the cache

    @classmethod
    def empty(cls, n_rows: int, n_columns: int, n_classes: int) -> "Scratch":
        size = n_rows + 1
        # The padding keeps the counts off the cache lines of another thread's.
        totals, left = np.empty((2, n_classes + 16), np.int64)[:, 8:-8]
        shapes = (n_columns, 3), (size, 5), (size, 2), size + n_classes
        best, levels, pairs, spare = (np.empty(shape, np.int64) for shape in shapes)
        return cls(totals, left, best, levels, pairs, spare, np.empty(size, np.uint8))


@inline
def row_of(entry: int) -> int:
    return uint64(entry & 0xFFFFFFFF)


@inline
def at(table: Ints, index: int) -> int:
    return table[uint64(index)]  # unsigned, so that Numba does not test for a negative index


@inline
def scan_ordered(rows: Rows, entries: Ints, total: int, base: int, s: Scratch, column: int) -> None:
    """Fill in the column's row of `s.best`. Gaps are tried on the right, then on the left.

    A threshold is charged by the share of the node's range of ranks that would give the same
    split, which also prefers the wider margin among equal gains.
    """
    size = present = len(entries)
    while at(entries, present - 1) >> 32 == GAP:
        present -= 1
    has_gaps = present < size
    reach = (at(entries, present - 1) >> 32) - (entries[0] >> 32)
    best, place, gaps_left, best_weight = NO_SPLIT, 0, 0, 0
    for gaps_first in range(1 + has_gaps):
        for k in range(len(s.left)):
            s.left[k] = 0
        sums, weight = base, int64(0)
        if gaps_first:
            weight = add_rows(rows, entries[present:], s.left)
            sums = _recount(rows, s)
        # With gaps on the right, the last cut is "missing or not".
        span = entries[: present + has_gaps - gaps_first]
        if reach * len(s.left) < size:  # so few cuts that summing afresh at each is less work
            score, cut, weight = _best_by_runs(rows, span, s, weight, total)
        else:
            score, cut, weight = _best_by_rows(rows, span, s, sums, weight, total)
        if score > best:
            best, place, gaps_left, best_weight = score, cut, gaps_first, weight
    choices = reach * (1 + has_gaps) + has_gaps
    s.best[column, SCORE] = best - base + at(rows.xlogx, total) - at(rows.cut_charge, choices)
    s.best[column, CUT] = ((at(entries, place) >> 32) + (at(entries, place + 1) >> 32)) >> 1
    s.best[column, BRANCH] = 1 - gaps_left if has_gaps else 2 * best_weight < total


@inline
def _best_by_rows(
    rows: Rows, entries: Ints, s: Scratch, sums: int, weight: int, total: int
) -> tuple[int, int, int]:
    """Move the rows left one at a time. Returns the best score, its last row and its weight.

    `sums` is w log w summed over both sides' classes, and `weight` is the left side's.
    """
    best, place = NO_SPLIT, 0
    for i in range(len(entries) - 1):
        row, low, high = row_of(entries[i]), entries[i] >> 32, at(entries, i + 1) >> 32
        label, moved = uint64(rows.labels[row]), int64(rows.weights[row])
        sums, weight = sums + change_of_sums(rows, s, label, moved), weight + moved
        s.left[label] += moved
        if high > low:
            score = sums + _beside_sums(rows, low, high, weight, total)
            if score > best:
                best, place = score, i << 32 | weight  # one register for both
    return best, place >> 32, place & 0xFFFFFFFF


@inline
def _best_by_runs(
    rows: Rows, entries: Ints, s: Scratch, weight: int, total: int
) -> tuple[int, int, int]:
    """`_best_by_rows`, moving all the rows of one rank at a time."""
    best, place, best_weight, start = NO_SPLIT, 0, 0, 0
    while at(entries, start) >> 32 < entries[-1] >> 32:
        low, stop = at(entries, start) >> 32, start + 1
        while stop + _LEAP < len(entries) and at(entries, stop + _LEAP) >> 32 == low:
            stop += _LEAP
        while at(entries, stop) >> 32 == low:
            stop += 1
        weight, start = weight + add_rows(rows, entries[start:stop], s.left), stop
        score = _recount(rows, s) + _beside_sums(rows, low, at(entries, stop) >> 32, weight, total)
        if score > best:
            best, place, best_weight = score, stop - 1, weight
    return best, place, best_weight


@inline
def _beside_sums(rows: Rows, low: int, high: int, weight: int, total: int) -> int:
    """The rest of the score of a cut between two ranks: its margin, and the sizes of its sides."""
    margin = at(rows.cut_charge, 1 if high == GAP else high - low)
    return margin - at(rows.xlogx, weight) - at(rows.xlogx, total - weight)


@inline
def add_rows(rows: Rows, entries: Ints, by_class: Ints) -> int:
    """Add each row's weight to its class, and return their sum."""
    added = second = 0
    for entry in entries:
        label, weight = rows.labels[row_of(entry)], rows.weights[row_of(entry)]
        added += weight
        if len(by_class) == 2:  # two sums fit in registers
            second += weight * label
        else:
            by_class[uint64(label)] += weight
    if len(by_class) == 2:
        by_class[0], by_class[1] = by_class[0] + added - second, by_class[1] + second
    return added


@inline
def change_of_sums(rows: Rows, s: Scratch, label: int, moved: int) -> int:
    """The change in the sum of w log w if this weight of a class moves to the left side."""
    left, right = s.left[label], s.totals[label] - s.left[label]
    change = at(rows.xlogx, left + moved) - at(rows.xlogx, left)
    return change + at(rows.xlogx, right - moved) - at(rows.xlogx, right)


@inline
def _recount(rows: Rows, s: Scratch) -> int:
    sums = 0
    for k in range(len(s.left)):
        sums += at(rows.xlogx, s.left[k]) + at(rows.xlogx, s.totals[k] - s.left[k])
    return sums
