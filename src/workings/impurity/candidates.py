"""Every split that one column offers at one node, scored, and which of them win.

This is the textbook search in whole-array form. The tree builder uses it as it is for a criterion
written in Python; its compiled searches try the same candidates and break ties the same way.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from numbers import Integral
from typing import Any, NamedTuple

import numpy as np

from workings.arrays import Bools, Floats, Ints
from workings.encoding import Table, prepare
from workings.encoding.schema import Column, match_names
from workings.encoding.tables import column_names, select
from workings.encoding.training import ClassWeight
from workings.errors import DataError, SettingError
from workings.impurity.measures import (
    Criterion,
    check_criterion,
    fall,
    gain_ratio,
    measure,
    rounding,
    weighted_impurity,
)
from workings.impurity.thresholds import place

# The branch of (split, run), for arrays too. A full table would be quadratic in the levels.
BranchRule = Callable[[Any, Any], Ints]

NO_GAPS = -1  # in `gap_branch`
# Every subset is tried up to ALWAYS_ALL levels; and up to AT_MOST_ALL, unless sorting is exact.
ALWAYS_ALL, AT_MOST_ALL = 4, 10
MAX_ORDERS = 8  # beyond that, the levels are sorted by the share of each of this many classes
SLACK = 1e-12  # a sum of weights or gains this close to a limit has reached it


class SplitRules(NamedTuple):
    """The settings of `DecisionTreeClassifier` that decide a split, with limits made absolute."""

    criterion: Criterion = "gini"
    categorical_splits: str = "binary"
    thresholds: str = "midpoint"
    equal_goes: str = "left"
    min_samples_leaf: int = 1
    min_weight_leaf: float = 0.0

    def check(self) -> None:
        check_criterion(self.criterion)
        for name, choices in (
            ("categorical_splits", ("binary", "multiway")),
            ("thresholds", ("midpoint", "observed")),
            ("equal_goes", ("left", "right")),
        ):
            if not isinstance(value := getattr(self, name), str) or value not in choices:
                raise SettingError(
                    f"{name} must be {choices[0]!r} or {choices[1]!r}; got {value!r}."
                )


@dataclass(frozen=True, eq=False)
class Candidates:
    """One entry for each split, in the order that breaks ties. Iterating gives (test, score)."""

    column: Column
    threshold: Floats  # NaN for a category; +inf for "missing or not" on an ordered column
    gap_branch: Ints  # where the rows with a gap go, or NO_GAPS if there are none
    counts: Floats  # (splits, branches, classes)
    n_rows: Ints  # (splits, branches)
    allowed: Bools  # every branch is large enough to be a leaf
    impurity: Floats  # left after the split
    gain: Floats
    score: Floats  # the gain, or the gain ratio: the highest wins
    tolerance: float  # scores this close are tied
    levels: Ints  # a category's levels at this node
    _rule: BranchRule

    def __len__(self) -> int:
        return len(self.score)

    def __iter__(self) -> Iterator[tuple[Any, float]]:
        """The test is a threshold, or for a category the levels of each branch."""
        for split, score in enumerate(self.score.tolist()):
            if self.column.kind == "category":
                groups = self.groups(split)
                yield tuple(tuple(self.column.levels[i] for i in group) for group in groups), score
            else:
                yield float(self.threshold[split]), score

    def level_branches(self, split: int) -> Ints:
        """The branch of each of `levels`."""
        return self._rule(split, np.arange(len(self.levels)))

    def groups(self, split: int) -> list[list[int]]:
        """The level positions in each branch of a categorical split."""
        groups: list[list[int]] = [[] for _ in range(self.counts.shape[1])]
        for level, branch in zip(self.levels.tolist(), self.level_branches(split), strict=True):
            groups[branch].append(level)
        return groups


def candidate_splits(
    X: Any,
    y: Any,
    column: int | str = 0,
    criterion: Criterion = "gini",
    *,
    sample_weight: Any = None,
    class_weight: ClassWeight = None,
    categorical_splits: str = "binary",
    thresholds: str = "midpoint",
    equal_goes: str = "left",
) -> Candidates:
    """The table of every candidate split of one column, with its counts and score.

    Parameters
    ----------
    X, y
        A table and its labels.
    column
        A name, or a position counted from 0.
    criterion, class_weight, categorical_splits, thresholds, equal_goes
        As for `DecisionTreeClassifier`.

    Examples
    --------
    >>> table = candidate_splits([[1], [2], [3], [4]], ["a", "a", "b", "b"], 0, "gini")
    >>> [(threshold, round(gain, 3)) for threshold, gain in table]
    [(1.5, 0.167), (2.5, 0.5), (3.5, 0.167)]
    """
    rules = SplitRules(criterion, categorical_splits, thresholds, equal_goes)
    rules.check()
    data = prepare(one_column(X, column), y, sample_weight, class_weight)
    data.table.check_finite()
    values, described = data.table.values[:, 0], data.table.schema.columns[0]
    return column_candidates(described, values, data.labels, data.weights, len(data.classes), rules)


def one_column(X: Any, column: int | str) -> Table:
    """The column of this name; a whole number that names none is a position, counted from 0."""
    names = column_names(X)
    numbered = [name for name in getattr(X, "columns", ()) if isinstance(name, Integral)]
    if not isinstance(column, Integral) or column in numbered:
        return select(X, match_names([str(column)], names))
    if not 0 <= int(column) < len(names):
        raise DataError(f"There is no column {column}: the table has {len(names)}, counted from 0.")
    return select(X, [int(column)])


def column_candidates(
    column: Column,
    values: Floats,
    labels: Ints,
    weights: Floats | None,
    n_classes: int,
    rules: SplitRules,
) -> Candidates:
    """`candidate_splits` for the encoded values, class positions and weights of a node's rows."""
    distinct, runs = np.unique(values, return_inverse=True)  # gaps make one run, the last
    units, unit = _whole_units(np.ones(len(values)) if weights is None else weights)
    # Each run's weight in each class, then its number of rows.
    table = np.zeros((len(distinct), n_classes + 1), dtype=np.int64)
    np.add.at(table, (runs, labels), units)
    table[:, -1] = np.bincount(runs)
    present = distinct[~np.isnan(distinct)]
    if column.kind == "category":
        sums, rule = _groupings(table, rules)
        last = rule(np.arange(len(sums)), len(table) - 1)
        gaps = last if len(present) < len(table) else np.full(len(sums), NO_GAPS)
        levels, threshold = present.astype(np.int32), np.full(len(sums), np.nan)
    else:
        sums, threshold, gaps = _cuts(table, present, rules)
        levels, rule = np.empty(0, dtype=np.int32), _own_branch
    counts = np.asarray(sums[..., :-1] * unit, np.float64)
    n_rows = sums[..., -1]
    heavy = counts.sum(axis=-1) >= rules.min_weight_leaf * (1 - SLACK)
    allowed = (heavy & (n_rows >= rules.min_samples_leaf)).all(axis=1)
    total = table[:, :-1].sum(axis=0) * unit
    before, after = measure(total, rules.criterion), weighted_impurity(counts, rules.criterion)
    gain = fall(before, after, n_classes)
    score, scale = (gain_ratio(counts), 1.0) if rules.criterion == "gain_ratio" else (gain, before)
    if callable(rules.criterion):  # it may cancel, as 1 - Σ p² does, so go by its largest value
        even = np.where(total > 0, total.max(), 0.0)
        scale = 4 * max(abs(before), abs(measure(even, rules.criterion)))
    weighted = weights is not None and bool((weights != 1).any())
    tolerance = float(scale * rounding(np.count_nonzero(total), len(values) * weighted))
    return Candidates(
        column,
        threshold,
        gaps,
        counts,
        n_rows,
        allowed,
        after,
        gain,
        score,
        tolerance,
        levels,
        rule,
    )


def best_candidates(tables: Sequence[Candidates]) -> list[tuple[int, int]]:
    """(table, split) for every allowed split that ties for the best score. A fit takes the first.

    >>> X, y = [[0, 0], [1, 1]], [0, 1]
    >>> best_candidates([candidate_splits(X, y, column) for column in (0, 1)])
    [(0, 0), (1, 0)]
    """
    best = max((t.score[t.allowed].max(initial=-np.inf) for t in tables), default=0.0)
    return [
        (position, split)
        for position, t in enumerate(tables)
        for split in np.flatnonzero(t.allowed & (t.score >= best - t.tolerance)).tolist()
    ]


def _whole_units(weights: Floats) -> tuple[Ints, float]:
    """Weights as whole multiples of one small unit, so that their sums are exact in any order."""
    top = int(np.frexp(weights.max())[1])
    exponent = max(top + int(np.frexp(np.sort(np.ldexp(weights, -top)).sum())[1]) - 61, -1074)
    return np.maximum(np.rint(np.ldexp(weights, -exponent)), 1).astype(np.int64), 2.0**exponent


def _cuts(table: Ints, present: Floats, rules: SplitRules) -> tuple[Ints, Floats, Ints]:
    """Each threshold from the lowest up, with gaps left and then right; last, missing or not."""
    low = table[: len(present)].cumsum(axis=0)[:-1]
    observed, strict = rules.thresholds == "observed", rules.equal_goes == "right"
    threshold = place(present[:-1], present[1:], observed, strict)
    gaps = np.full(len(low), NO_GAPS)
    if 0 < len(present) < len(table):
        both = np.stack([low + table[-1], low], axis=1).reshape(-1, table.shape[1])
        low = np.vstack([both, table[:-1].sum(axis=0)])
        threshold = np.append(threshold.repeat(2), np.inf)
        gaps = np.append(np.tile([0, 1], len(gaps)), 1)
    return np.stack([low, table.sum(axis=0) - low], axis=1), threshold, gaps


def _groupings(table: Ints, rules: SplitRules) -> tuple[Ints, BranchRule]:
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
