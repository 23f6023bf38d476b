"""Two ways to find the splits of a level: compiled, or through a criterion written in Python."""

import math

import numpy as np

from workings import threads
from workings.arrays import Floats, Ints
from workings.encoding import Training
from workings.impurity import best_candidates
from workings.impurity.candidates import node_candidates
from workings.impurity.measures import CRITERIA, EPSILON
from workings.impurity.rules import SLACK, SplitRules
from workings.tree.greedy.categorical import (
    Grouping,
    Runs,
    finish_categorical,
    search_categorical,
)
from workings.tree.greedy.ordered import choose, search_ordered
from workings.tree.greedy.scans import Logs
from workings.tree.greedy.state import ENTROPY, GINI, Frontier, Level, Lists, Search, Splits
from workings.tree.greedy.strides import WORK_ROWS, Weighing

NO_LEVELS = np.empty((0, 3), np.int32)


class CompiledSplitter:
    """Finds splits for the built-in criteria."""

    def __init__(
        self, data: Training, rules: SplitRules, lists: Lists, row_units: Ints | None
    ) -> None:
        n, schema = len(data.labels), data.table.schema
        self.lists, self.n_classes, self.categorical = lists, len(data.classes), schema.categorical
        self.most_runs = int(schema.n_levels.max()) + 1 if schema.categorical.any() else 0
        criterion = CRITERIA.index(str(rules.criterion))
        min_weight, min_rows = rules.min_weight_leaf * (1 - SLACK), int(rules.min_samples_leaf)
        self.counting = row_units is None and criterion in (GINI, ENTROPY)
        if row_units is None:
            min_rows = max(min_rows, math.ceil(min_weight))
            row_units = np.ones(0 if self.counting and not self.most_runs else n, np.int64)
        self.search = Search(criterion, rules.categorical_splits != "binary", min_rows, min_weight)
        self.logs = Logs.up_to(n) if self.counting and criterion == ENTROPY else None
        by_class = data.sample_weight is None and self.n_classes == 2
        self.row_units, self.pair = row_units, data.class_weight[: 2 * by_class].copy()
        self.ways = np.empty((len(schema), n if self.most_runs else 0), np.int8)

    def prepare(self, level: Level) -> None:
        """Widen the ties for what the table of logarithms rounds."""
        if self.logs is not None:  # each entry of the table is rounded twice
            errors = 8 * EPSILON * self.logs.table[level.n_rows] + 2 * level.n_present + 2
            level.slack[:, 1] = errors * self.logs.unit

    def search_columns(self, level: Level, frontier: Frontier, columns: Ints) -> None:
        """Score some of the columns. Threads may do this side by side."""
        if self.most_runs:
            categorical = self.categorical[columns]
            if categorical.any():
                grouping = self._grouping()
                search_categorical(self.lists, level, frontier, columns[categorical], grouping)
            if not len(columns := columns[~categorical]):
                return
        # The padding keeps each thread's counts off the others' cache lines.
        work = np.empty((WORK_ROWS + 2, self.n_classes + 8), np.int64)[1:]
        gini = work[0] if self.counting and self.logs is None else None
        entropy = None if self.logs is None else (work[0], self.logs)
        other = None if self.counting else Weighing(self.search, self.row_units, self.pair, work)
        search_ordered(
            self.lists, level, frontier, columns, self.search.min_rows, gini, entropy, other
        )

    def decide(self, level: Level, frontier: Frontier, splits: Splits, branch: Ints) -> Ints:
        """Fill in `splits` and each row's `branch`; return (node, level, branch) for categories."""
        branch.fill(0)
        choose(self.lists, level, frontier, splits, branch)
        if not self.most_runs:
            return NO_LEVELS
        found = np.empty((frontier.bounds[-1, -1], 3), np.int32)
        grouping = self._grouping()
        count = finish_categorical(self.lists, frontier, grouping, splits, branch, found)
        return found[:count].copy()

    def _grouping(self) -> Grouping:
        runs = Runs.empty(self.most_runs, self.n_classes)
        return Grouping(self.search, self.row_units, runs, self.ways)


class PythonSplitter:
    """Finds splits from the plain tables of candidates, calling the criterion on one thread."""

    def __init__(
        self, data: Training, rules: SplitRules, lists: Lists, weights: Floats | None
    ) -> None:
        self.data, self.rules, self.lists, self.weights = data, rules, lists, weights

    def decide(self, level: Level, frontier: Frontier, splits: Splits, branch: Ints) -> Ints:
        """As `CompiledSplitter.decide`."""
        data, found = self.data, [NO_LEVELS]
        columns, n_classes = data.table.schema.columns, len(data.classes)
        everyone = self.lists.entries[-1] >> self.lists.packing.row_shift
        for f, node in enumerate(frontier.nodes.tolist()):
            threads.checkpoint()
            rows = everyone[frontier.bounds[-1, f] : frontier.bounds[-1, f + 1]]
            values, labels = data.table.values[rows], data.labels[rows]
            weights = None if self.weights is None else self.weights[rows]
            tables = node_candidates(columns, values, labels, weights, n_classes, self.rules)
            if not (best := best_candidates(tables)):
                continue
            j, split = best[0]
            table, x = tables[j], values[:, j]
            splits.column[node], splits.n_children[node] = j, table.counts.shape[1]
            splits.gap_branch[node] = table.gap_branch[split]
            splits.between[node] = table.threshold[split]
            if len(table.levels):
                ways = table.level_branches(split)
                found.append(np.column_stack([np.full(len(ways), node), table.levels, ways]))
                taken = ways.take(table.levels.searchsorted(x), mode="clip")
            else:
                beyond = np.greater_equal if self.rules.equal_goes == "right" else np.greater
                taken = beyond(x, table.threshold[split])
            branch[rows] = np.where(np.isnan(x), table.gap_branch[split], taken)
        return np.concatenate(found, dtype=np.int32)
