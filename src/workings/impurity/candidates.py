"""Every split that one column offers at one node, scored, and which of them win.

This is the textbook search in whole-array form. The tree builder uses it as it is for a criterion
written in Python; its compiled searches try the same candidates and break ties the same way.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise, starmap
from numbers import Integral
from typing import Any

import numpy as np

from workings.arrays import Bools, Floats, Ints
from workings.encoding import Table, prepare
from workings.encoding.schema import Column, match_names
from workings.encoding.tables import column_names, select
from workings.encoding.training import ClassWeight
from workings.errors import DataError
from workings.impurity.divisions import BranchRule, Divisions, Rows, cuts, groupings
from workings.impurity.measures import Criterion, measure, rounding, scores
from workings.impurity.rules import SLACK, SplitRules

_BLOCK = 1 << 14  # the class counts of the columns that are scored together, to stay in the cache


@dataclass(eq=False, slots=True)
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
    top: float  # the highest score that is allowed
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
    return node_candidates([column], values[:, None], labels, weights, n_classes, rules)[0]


def node_candidates(
    columns: Sequence[Column],
    values: Floats,
    labels: Ints,
    weights: Floats | None,
    n_classes: int,
    rules: SplitRules,
) -> list[Candidates]:
    """`column_candidates` for each column of `values`, scored together for speed."""
    node = _Node(labels, weights, n_classes, rules)
    ordered = [j for j, column in enumerate(columns) if column.kind != "category"]
    step = max(1, _BLOCK // (len(labels) * n_classes))
    tables: dict[int, Candidates] = {}
    for block in (ordered[i : i + step] for i in range(0, len(ordered), step)):
        found = node.cut([columns[j] for j in block], values.T[block])
        tables.update(zip(block, found, strict=True))
    return [
        node.group(column, values[:, j]) if column.kind == "category" else tables[j]
        for j, column in enumerate(columns)
    ]


def best_candidates(tables: Sequence[Candidates]) -> list[tuple[int, int]]:
    """(table, split) for every allowed split that ties for the best score. A fit takes the first.

    >>> X, y = [[0, 0], [1, 1]], [0, 1]
    >>> best_candidates([candidate_splits(X, y, column) for column in (0, 1)])
    [(0, 0), (1, 0)]
    """
    best = max((t.top for t in tables), default=0.0)
    return [
        (position, split)
        for position, t in enumerate(tables)
        if t.top >= (least := best - t.tolerance)
        for split in (t.allowed & (t.score >= least)).nonzero()[0].tolist()
    ]


class _Node:
    """Scores the ways to divide one node's rows."""

    def __init__(
        self, labels: Ints, weights: Floats | None, n_classes: int, rules: SplitRules
    ) -> None:
        self.rules = rules
        self.rows, self.unit = _whole_units(labels, weights, n_classes)
        total = self.rows.total[:-1] * self.unit
        self.before = measure(total, rules.criterion)
        scale = 1.0 if rules.criterion == "gain_ratio" else self.before
        if callable(rules.criterion):  # it may cancel, as 1 - Σ p² does, so go by its largest value
            even = np.where(total > 0, total.max(), 0.0)
            scale = 4 * max(abs(self.before), abs(measure(even, rules.criterion)))
        weighted = weights is not None and bool((weights != 1).any())
        self.tolerance = float(scale * rounding(np.count_nonzero(total), len(labels) * weighted))

    def cut(self, columns: Sequence[Column], lines: Floats) -> list[Candidates]:
        """`lines` has a row of values for each of these ordered columns."""
        observed, strict = self.rules.thresholds == "observed", self.rules.equal_goes == "right"
        found = cuts(lines, self.rows, observed, strict)
        return self._tables(columns, found)

    def group(self, column: Column, values: Floats) -> Candidates:
        return self._tables([column], groupings(values, self.rows, self.rules))[0]

    def _tables(self, columns: Sequence[Column], found: Divisions) -> list[Candidates]:
        counts, n_rows = np.asarray(found.sums[..., :-1] * self.unit, float), found.sums[..., -1]
        allowed = n_rows.min(axis=1) >= self.rules.min_samples_leaf
        if least := self.rules.min_weight_leaf * (1 - SLACK):
            allowed &= (counts.sum(axis=-1) >= least).all(axis=1)
        _, _, after, gain, score = scores(counts, self.rules.criterion, self.before)
        # A column with no splits has an empty span, for which `reduceat` gives the next entry.
        eligible = np.append(np.where(allowed, score, -np.inf), -np.inf)
        tops = np.maximum.reduceat(eligible, found.bounds)[:-1].tolist()
        spans = starmap(slice, pairwise(found.bounds))
        return [
            Candidates(
                column,
                found.threshold[span],
                found.gap_branch[span],
                counts[span],
                n_rows[span],
                allowed[span],
                after[span],
                gain[span],
                score[span],
                top if span.start < span.stop else -np.inf,
                self.tolerance,
                found.levels,
                found.rule,
            )
            for column, span, top in zip(columns, spans, tops, strict=True)
        ]


def _whole_units(labels: Ints, weights: Floats | None, n_classes: int) -> tuple[Rows, float]:
    """Weights as whole multiples of one small unit, so that their sums are exact in any order."""
    if weights is None:
        return Rows.of(labels, np.ones(len(labels), np.int64), n_classes), 1.0
    top = int(np.frexp(weights.max())[1])
    exponent = max(top + int(np.frexp(np.sort(np.ldexp(weights, -top)).sum())[1]) - 61, -1074)
    units = np.maximum(np.rint(np.ldexp(weights, -exponent)), 1).astype(np.int64)
    return Rows.of(labels, units, n_classes), 2.0**exponent
