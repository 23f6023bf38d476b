"""The greedy builder: split every open node of a level, then count and sort out their children."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from workings import threads
from workings.arrays import Bools, Floats, Ints
from workings.encoding import Training
from workings.impurity.measures import rounding
from workings.impurity.rules import NO_GAPS, SLACK, SplitRules
from workings.impurity.thresholds import place
from workings.tree.greedy.children import Descent, split_in_many, split_in_two, tally, weigh
from workings.tree.greedy.presort import presort
from workings.tree.greedy.splitters import NO_LEVELS, CompiledSplitter, PythonSplitter
from workings.tree.greedy.state import Frontier, Level, Splits
from workings.tree.stopping import Gate, Limits
from workings.tree.structure import LEAF, STOP, Tree, first_children
from workings.tree.weights import row_weights

_ENTRIES_PER_TASK = 1 << 15  # fewer do not repay waking a thread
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
    return _assemble(list(_Builder(data, rules).levels(limits)), data, rules)


class _Builder:
    def __init__(self, data: Training, rules: SplitRules) -> None:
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

    def levels(self, limits: Limits) -> Iterator[_Grown]:
        bounds = np.zeros((self.width + 1, 2), np.int32)
        bounds[:, 1] = self.lengths
        # The root is the only child of a node that holds every row.
        descent = Descent.of(bounds, np.ones(1, np.int32), self.branch)
        level, depth = self._count(descent, 1), 0
        gate = Gate(limits, self.rules.criterion, level.counts[0], self.multiway)
        fewest = max(limits.min_samples_split, 2 * self.rules.min_samples_leaf)
        wanted: Bools | bool = True
        while True:
            size = len(level.n_rows)
            is_open = (level.n_present > 1) & (level.n_rows >= fewest) & wanted
            splits = _no_splits(size)
            if depth >= limits.max_depth or not len(nodes := is_open.nonzero()[0]):
                yield _Grown.of(level, splits, NO_LEVELS)
                return
            frontier = self._search(level, nodes, is_open, descent if depth else None, bounds)
            levels = self.splitter.decide(level, frontier, splits, self.branch)
            yield _Grown.of(level, splits, levels)
            descent = Descent.of(frontier.bounds, splits.n_children[nodes], self.branch)
            if not (size := int(descent.n_children.sum())):
                return
            children = self._count(descent, size)
            wanted = gate.lets_through(level.counts, splits.n_children, children.counts)
            level, depth = children, depth + 1

    def _count(self, descent: Descent, size: int) -> Level:
        shape = (size, self.n_classes)
        level = Level(
            n_rows=np.empty(size, np.int64),
            units=np.zeros(shape, np.int64),
            unit=np.ones(size),
            counts=np.empty(shape),
            n_present=np.empty(size, np.int64),
            present=np.empty(shape, np.int16),
            slack=np.zeros((size, 2)),
        )
        if self.weights is None or self.row_units is None:
            tally(self.lists, descent, level, None)
            return level
        weigh(self.lists, descent, level, self.weights, self.row_units)
        tally(self.lists, descent, level, self.row_units)
        # Classes that tie for the lead but for rounding are made to tie.
        lead = level.counts.max(axis=1, keepdims=True)
        near = lead * (1 - rounding(level.n_present, level.n_rows)[:, None])
        np.copyto(level.counts, lead, where=level.counts >= near)
        return level

    def _search(
        self, level: Level, nodes: Ints, is_open: Bools, descent: Descent | None, root: Ints
    ) -> Frontier:
        """Give the open nodes their segments, and score each list while it is in the cache."""
        shape, splitter = (self.width, len(nodes)), self.splitter
        bounds = root if descent is None else np.empty((self.width + 1, len(nodes) + 1), np.int32)
        record = np.full(len(nodes), np.inf)
        frontier = Frontier(nodes, bounds, np.empty(shape), np.empty(shape, np.int32), record)
        n_rows = int((root if descent is None else descent.bounds)[-1, -1])
        divide = split_in_many if self.multiway else split_in_two
        if isinstance(splitter, CompiledSplitter):
            splitter.prepare(level)

        def work(span: tuple[int, int]) -> None:
            columns = np.arange(*span)
            if descent is not None:
                spare = np.empty((n_rows + 1) * (1 + self.multiway), np.int64)
                divide(self.lists, descent, is_open, columns, bounds, spare)
            if isinstance(splitter, CompiledSplitter):
                splitter.search_columns(level, frontier, columns[: self.width - span[0]])

        entries = int(n_rows * self.entries_per_row)
        if entries < 2 * _ENTRIES_PER_TASK:
            threads.checkpoint()
            work((0, self.width + 1))
        else:
            tasks = min(entries // _ENTRIES_PER_TASK, 11 * threads.count())
            tasks = max(tasks, entries // _LONGEST_TASK)
            threads.run(work, threads.spans(self.width + 1, -(-(self.width + 1) // tasks)))
        return frontier


def _is_multiway(data: Training, rules: SplitRules) -> bool:
    return rules.categorical_splits == "multiway" and bool(data.table.schema.categorical.any())


def _no_splits(size: int) -> Splits:
    tests = np.empty((3, size), np.int32)
    tests[0], tests[1], tests[2] = LEAF, 0, NO_GAPS
    return Splits(tests[0], tests[1], tests[2], np.full((size, 2), np.nan))


def _assemble(grown: list[_Grown], data: Training, rules: SplitRules) -> Tree:
    whole = _Grown(*(np.concatenate(parts) for parts in zip(*grown, strict=True)))
    counts = np.zeros(whole.counted.shape)
    counts[whole.counted] = whole.counts
    starts = np.cumsum([0] + [len(level.n_rows) for level in grown[:-1]])
    owners = whole.levels[:, 0] + starts.repeat([len(level.levels) for level in grown])
    strict, observed = rules.equal_goes == "right", rules.thresholds == "observed"
    threshold = place(whole.between[:, 0], whole.between[:, 1], observed, strict)
    first_child = first_children(whole.n_children)
    # What training did not show follows the heavier branch, or stops at a multiway split.
    weight = np.append(counts.sum(axis=1), 0.0)
    heavier = (weight[first_child + 1] > weight[first_child] * (1 + SLACK)).astype(np.int32)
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
        level_start=owners.searchsorted(np.arange(len(threshold) + 1)),
        levels=whole.levels[:, 1].copy(),
        level_branch=whole.levels[:, 2].copy(),
        counts=counts,
        n_rows=whole.n_rows,
    )
