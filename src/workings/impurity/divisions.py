"""The ways in which columns divide a node's rows, in the order that breaks ties.

A *run* is the rows that share a value of a column; its gaps make one run, the last. The *sums* of
some rows are their weight in each class, and then their number.
"""

from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from workings.arrays import Bools, Floats, Ints
from workings.impurity.rules import ALWAYS_ALL, AT_MOST_ALL, MAX_ORDERS, NO_GAPS, SplitRules
from workings.impurity.thresholds import place

# The branch of (split, run), for arrays too. A full table would be quadratic in the levels.
BranchRule = Callable[[Any, Any], Ints]


class Rows(NamedTuple):
    """A node's rows, with whole numbers for weights."""

    labels: Ints
    units: Ints
    total: Ints  # their sums

    @classmethod
    def of(cls, labels: Ints, units: Ints, n_classes: int) -> "Rows":
        total = np.zeros(n_classes + 1, np.int64)
        np.add.at(total, labels, units)
        total[-1] = len(labels)
        return cls(labels.astype(np.intp), units, total)


class Divisions(NamedTuple):
    """One entry for each split of some columns."""

    sums: Ints  # (splits, branches, classes + 1)
    threshold: Floats
    gap_branch: Ints
    bounds: list[int]  # where each column's splits start, and the last one's stop
    levels: Ints  # a category's levels at this node
    rule: BranchRule


def cuts(lines: Floats, rows: Rows, observed: bool, strict: bool) -> Divisions:
    """Each threshold from the lowest up, with gaps left and then right; last, missing or not."""
    value, column, table = _runs(lines, rows)
    last = column.searchsorted(np.arange(len(lines)), "right") - 1
    gap = np.isnan(value)
    has_gaps = gap[last][column[:-1]]
    # How many splits fall after each run.
    ways = (column[1:] == column[:-1]) * (1 + (has_gaps & ~gap[1:]))
    run = np.arange(len(ways)).repeat(ways)
    column, gap_branch = column[run], np.where(has_gaps[run], 1, NO_GAPS)
    # The classes lie furthest apart in memory, which makes a sum over them several times faster.
    sums, total = np.empty((len(table), 2, len(run)), np.int64), rows.total[:, None]
    table[:, last[:-1] + 1] -= total  # so that each column's running sums start from nothing
    sums[:, 0] = table.cumsum(axis=1).take(run, axis=1)
    left = np.flatnonzero(run[1:] == run[:-1])
    gap_branch[left] = 0
    sums[:, 0, left] += table[:, last[column[left]]]
    np.subtract(total, sums[:, 0], out=sums[:, 1])
    threshold = np.where(gap[run + 1], np.inf, place(value[run], value[run + 1], observed, strict))
    bounds = column.searchsorted(np.arange(len(lines) + 1)).tolist()
    return Divisions(sums.T, threshold, gap_branch, bounds, np.empty(0, np.int32), _own_branch)


def groupings(values: Floats, rows: Rows, rules: SplitRules) -> Divisions:
    """The splits of one category."""
    value, _, table = _runs(values[None], rows)
    sums, rule = _grouped(table.T, rules)
    levels, splits = value[~np.isnan(value)].astype(np.int32), np.arange(len(sums))
    gaps = rule(splits, len(levels)) if len(levels) < len(value) else np.full(len(sums), NO_GAPS)
    return Divisions(sums, np.full(len(sums), np.nan), gaps, [0, len(sums)], levels, rule)


def _runs(lines: Floats, rows: Rows) -> tuple[Floats, Ints, Ints]:
    """The runs of each line in turn: their values, their lines, and their sums as columns."""
    order = lines.argsort(axis=1)
    rising = np.take_along_axis(lines, order, axis=1)
    opens: Bools = np.ones(lines.shape, bool)
    opens[:, 1:] = (rising[:, 1:] != rising[:, :-1]) & ~np.isnan(rising[:, :-1])
    run, starts, order = opens.cumsum() - 1, np.flatnonzero(opens), order.ravel()
    table = np.zeros((len(rows.total), len(starts)), np.int64)
    np.add.at(table.ravel(), rows.labels[order] * len(starts) + run, rows.units[order])
    table[-1] = np.bincount(run)
    return rising.ravel()[starts], starts // lines.shape[1], table


def _grouped(table: Ints, rules: SplitRules) -> tuple[Ints, BranchRule]:
    """The sums of each grouping of the runs, and their branches. The first run's is always 0."""
    size, total = len(table), table.sum(axis=0)
    if rules.categorical_splits == "multiway" and size > 1:
        return table[None], _own_branch
    classes = np.argsort(-total[:-1], kind="stable")[: np.count_nonzero(total[:-1])]
    limited = rules.min_samples_leaf > 1 or rules.min_weight_leaf > 0
    sorting_is_exact = len(classes) <= 2 and not limited and not callable(rules.criterion)
    rule: BranchRule = _in_subset
    if size <= (ALWAYS_ALL if sorting_is_exact else AT_MOST_ALL):
        second = _in_subset(np.arange(2 ** (size - 1) - 1)[:, None], np.arange(size)) @ table
    else:
        shares = table[:, :-1] / table[:, :-1].sum(axis=1, keepdims=True)
        sorted_by = classes[: MAX_ORDERS if len(classes) > 2 else 1]
        orders = shares.T[sorted_by].argsort(axis=1, kind="stable")
        ranks, prefixes = orders.argsort(axis=1), table[orders].cumsum(axis=1)[:, :-1]
        holds_first = ranks[:, :1] <= np.arange(size - 1)
        second = np.where(holds_first[..., None], total - prefixes, prefixes).reshape(
            -1, len(total)
        )
        rule = partial(_past_prefix, ranks)
    return np.stack([total - second, second], axis=1), rule


def _own_branch(split: Any, run: Any) -> Ints:
    return np.broadcast_arrays(split, run)[1]


def _in_subset(split: Any, run: Any) -> Ints:
    return 2 * (split + 1) >> run & 1


def _past_prefix(ranks: Ints, split: Any, run: Any) -> Ints:
    order, last = np.divmod(split, ranks.shape[1] - 1)
    return ((ranks[order, run] <= last) != (ranks[order, 0] <= last)).astype(np.int64)
