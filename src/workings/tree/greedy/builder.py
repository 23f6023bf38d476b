"""The greedy builder: split every open node of a level, then count and sort out their children."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from workings import threads
from workings.arrays import Bools, Floats, Ints
from workings.encoding import Training
from workings.impurity.rules import NO_GAPS, SLACK, SplitRules
from workings.impurity.thresholds import place
from workings.tree.greedy.children import Descent, split_in_many, split_in_two, tally, weigh
from workings.tree.greedy.presort import presort
from workings.tree.greedy.splitters import NO_LEVELS, CompiledSplitter, PythonSplitter
from workings.tree.greedy.state import Frontier, Level, Splits
from workings.tree.stopping import Gate, Limits
from workings.tree.structure import LEAF, STOP, Tree, first_children
from workings.tree.weights import row_weights

_SHARED_FROM = 1 << 16  # fewer entries do not repay waking a thread
_ENTRIES_PER_TASK, _TASKS_PER_THREAD = 1 << 17, 11
_LONGEST_TASK = 1 << 22  # so that Ctrl-C is prompt


class _Grown(NamedTuple):
    """What the tree keeps of a level. Most class counts are 0, and those are not stored."""

    counted: Bools
    counts: Floats
    n_rows: Ints
    column: Ints
    n_children: Ints
    gap_branch: Ints
    between: Floats
    levels: Ints  # (node in the level, level of the category, branch)

    @classmethod
    def of(cls, level: Level, splits: Splits, levels: Ints) -> "_Grown":
        counted = level.counts > 0
        return cls(counted, level.counts[counted], level.n_rows, *splits, levels)


def grow(data: Training, rules: SplitRules, limits: Limits) -> Tree:
    """A tree that holds the one that `limits` ask for; `stopping.Trimmer` cuts it down to that.

    Limits on depth and rows are met already. A split that fails on its gain or significance is
    left in, with leaves for children.
    """
    return _assemble(list(_Builder(data, rules, limits).levels()), data, rules)


class _Builder:
    def __init__(self, data: Training, rules: SplitRules, limits: Limits) -> None:
        n, self.width = data.table.shape
        self.rules, self.n_classes, self.weights = rules, len(data.classes), row_weights(data)
        self.row_units = None if self.weights is None else np.empty(n, np.int64)
        self.lists, self.lengths = presort(data)
        self.multiway = _is_multiway(data, rules)
        self.branch: Ints = np.zeros(n + -n % 64, np.int32 if self.multiway else np.uint8)
        self.splitter: CompiledSplitter | PythonSplitter
        if callable(rules.criterion):
            self.splitter = PythonSplitter(data, rules, self.lists, self.weights)
        else:
            self.splitter = CompiledSplitter(data, rules, self.lists, self.row_units)
        self.entries_per_row = float(self.lengths.sum()) / n
        self.limits, self.fewest = (
            limits,
            int(max(limits.min_samples_split, 2 * rules.min_samples_leaf)),
        )

    def levels(self) -> Iterator[_Grown]:
        bounds = np.zeros((self.width + 1, 2), np.int32)
        bounds[:, 1] = self.lengths
        # The root is the only child of a node that holds every row.
        descent = Descent.of(bounds, np.array([1], np.int32), self.branch)
        level, depth = self._count(descent, 1), 0
        gate = Gate(self.limits, self.rules.criterion, level.counts[0], self.multiway)
        while True:
            splits, nodes = Splits.none(len(level.n_rows)), level.is_open.nonzero()[0]
            if depth >= self.limits.max_depth or not len(nodes):
                yield _Grown.of(level, splits, NO_LEVELS)
                return
            if depth:
                bounds = np.empty((self.width + 1, len(nodes) + 1), np.int32)
            frontier = Frontier.empty(nodes, bounds)
            self._search(level, frontier, descent)
            levels = self.splitter.decide(level, frontier, splits, self.branch)
            yield _Grown.of(level, splits, levels)
            descent = Descent.of(bounds, splits.n_children[nodes], self.branch)
            if not (size := int(descent.n_children.sum())):
                return
            children = self._count(descent, size)
            if gate.is_strict:
                children.is_open[~gate.passes(level.counts, splits.n_children, children.counts)] = 0
            level, depth = children, depth + 1

    def _count(self, descent: Descent, size: int) -> Level:
        level = Level.empty(size, self.n_classes)
        if self.weights is not None and self.row_units is not None:
            weigh(self.lists, descent, level, self.weights, self.row_units)
        tally(self.lists, descent, level, self.row_units, self.fewest)
        return level

    def _search(self, level: Level, frontier: Frontier, descent: Descent) -> None:
        """Give the open nodes their segments, and score each list while it is in the cache."""
        splitter, n_rows = self.splitter, int(descent.bounds[-1, -1])
        divide = split_in_many if self.multiway else split_in_two
        if isinstance(splitter, CompiledSplitter):
            splitter.prepare(level)

        def work(span: tuple[int, int]) -> None:
            columns = np.arange(*span)
            if frontier.bounds is not descent.bounds:  # the root has its segments already
                spare = np.empty((n_rows + 1) * (1 + self.multiway), np.int64)
                divide(self.lists, descent, level.is_open, columns, frontier.bounds, spare)
            if isinstance(splitter, CompiledSplitter):
                splitter.search_columns(level, frontier, columns[: self.width - span[0]])

        entries = int(n_rows * self.entries_per_row)
        if entries < _SHARED_FROM:
            threads.checkpoint()
            work((0, self.width + 1))
        else:
            tasks = min(entries // _ENTRIES_PER_TASK + 2, _TASKS_PER_THREAD * threads.count())
            tasks = max(tasks, entries // _LONGEST_TASK)
            threads.run(work, threads.spans(self.width + 1, -(-(self.width + 1) // tasks)))


def _is_multiway(data: Training, rules: SplitRules) -> bool:
    return rules.categorical_splits == "multiway" and bool(data.table.schema.categorical.any())


def _assemble(grown: list[_Grown], data: Training, rules: SplitRules) -> Tree:
    whole = _Grown(*(np.concatenate(parts) for parts in zip(*grown, strict=True)))
    counts = np.zeros(whole.counted.shape)
    counts[whole.counted] = whole.counts
    level_start = np.zeros(len(counts) + 1, np.int64)
    if len(whole.levels):
        starts = np.cumsum([0] + [len(level.n_rows) for level in grown[:-1]])
        owners = whole.levels[:, 0] + starts.repeat([len(level.levels) for level in grown])
        level_start = owners.searchsorted(np.arange(len(level_start)))
    strict, observed = rules.equal_goes == "right", rules.thresholds == "observed"
    threshold = place(whole.between[:, 0], whole.between[:, 1], observed, strict)
    first_child = first_children(whole.n_children)
    # What training did not show follows the heavier branch, or stops at a multiway split.
    weight = counts.sum(axis=1)
    second = weight.take(first_child + 1, mode="clip")
    heavier = (second > weight[first_child] * (1 + SLACK)).astype(np.int32)
    split, ordered = whole.column != LEAF, ~np.isnan(threshold)
    default = np.where(ordered if _is_multiway(data, rules) else split, heavier, STOP)
    return Tree(
        feature=whole.column,
        threshold=threshold,
        strict=np.isfinite(threshold) & strict,
        first_child=first_child,
        n_children=whole.n_children,
        gap_branch=np.where(whole.gap_branch == NO_GAPS, default, whole.gap_branch),
        unseen_branch=np.where(ordered, STOP, default),
        level_start=level_start,
        levels=whole.levels[:, 1].copy(),
        level_branch=whole.levels[:, 2].copy(),
        counts=counts,
        n_rows=whole.n_rows,
    )
