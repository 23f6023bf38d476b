"""A tree as flat rules over the user's own columns, whatever a pipeline did to them.

The rules exclude each other, so each is true on its own and their order is free.
"""

import math
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from functools import cache
from typing import Any, NamedTuple

import numpy as np

from workings.arrays import Floats, Ints
from workings.encoding import Schema
from workings.export.conditions import NEW, Condition, Levels, Range
from workings.export.features import Feature
from workings.tree.structure import STOP, Tree

_MIXED = -1
# The first and last microseconds that a date can be: the years 1 to 9999.
_CALENDAR = (-62_135_596_800_000_000, 253_402_300_799_999_999)
_LARGEST = int(np.finfo(float).max.view(np.int64))


class Rules(NamedTuple):
    """Each case is the text of its conditions, and a class. Other rows get the `default`."""

    cases: list[tuple[list[str], int]]
    default: int


def flatten(
    tree: Tree, schema: Schema, features: Sequence[Feature], write: Callable[[int, Any], str]
) -> Rules:
    """Make a rule of each leaf; `write` words one column's condition.

    Tests of one column are merged, a subtree of one class is one rule, and the class that has the
    most rules needs none.
    """
    splits, verdicts = _Splits(tree, schema, features), _verdicts(tree)
    ends: list[tuple[dict[int, Any], int]] = []
    stack: list[tuple[int, int, dict[int, Any]]] = [(0, verdicts[0], {})]
    while stack:
        node, verdict, allowed = stack.pop()
        if verdict != _MIXED:
            ends.append((allowed, verdict))
            continue
        source, ways = splits.ways(node, verdicts)
        before = allowed.get(source) or splits.everything(source)
        for child, verdict, values in reversed(ways):
            if (after := before.meet(values)) == before:
                stack.append((child, verdict, allowed))
            elif after.has_values or after.gaps:
                stack.append((child, verdict, allowed | {source: after}))
    default = Counter(verdict for _, verdict in ends).most_common(1)[0][0]
    worded = cache(write)  # the rules below a node share its condition
    cases = [(list(map(worded, tests, tests.values())), k) for tests, k in ends if k != default]
    return Rules(cases, default)


def _verdicts(tree: Tree) -> list[int]:
    """For each node, the class of every row that reaches it, or `_MIXED`."""
    verdicts, parents = tree.majority.tolist(), tree.parent.tolist()
    categorical = np.isnan(tree.threshold)
    stops = (tree.gap_branch == STOP) | (categorical & (tree.unseen_branch == STOP))
    started = stops.tolist()  # a row that stops at a node takes its majority
    for node in range(tree.n_nodes - 1, 0, -1):
        parent = parents[node]
        agrees = not started[parent] or verdicts[parent] == verdicts[node]
        verdicts[parent], started[parent] = verdicts[node] if agrees else _MIXED, True
    return verdicts


class _Splits:
    """The splits of a tree, as sets of the user's values."""

    def __init__(self, tree: Tree, schema: Schema, features: Sequence[Feature]) -> None:
        self.tree, self.schema, self.features = tree, schema, features
        self.cuts: dict[int, float] = {}
        self.gap_branches = tree.gap_branch.copy()
        # The first branch is x <= limit in the model's units.
        with np.errstate(over="ignore"):
            below = np.nextafter(tree.threshold, -np.inf)
        self.limits = np.where(tree.strict & np.isfinite(tree.threshold), below, tree.threshold)
        for j in np.unique(tree.feature[tree.n_children > 0]).tolist():
            feature, nodes = features[j], np.flatnonzero(tree.feature == j)
            if feature.table is None:
                dated = schema.columns[feature.source].kind != "number"
                cuts = _pull_back(feature, self.limits[nodes], dated)
                self.cuts.update(zip(nodes.tolist(), cuts, strict=True))
                if not math.isnan(feature.gap):
                    self.gap_branches[nodes] = feature.gap > self.limits[nodes]

    def everything(self, source: int) -> Condition:
        if not self.schema.categorical[source]:
            return Range()
        return Levels(frozenset(range(NEW, self.schema.n_levels[source])), True)

    def ways(self, node: int, verdicts: list[int]) -> tuple[int, list[tuple[int, int, Any]]]:
        """The column tested, and the child, its verdict and the values for each way out."""
        feature, first = self.features[self.tree.feature[node]], self.tree.first_child.item(node)
        if feature.table is not None:
            return feature.source, list(self._by_level(node, feature.table, verdicts))
        cut, gaps = self.cuts[node], self.gap_branches.item(node)
        ways = [
            (first, verdicts[first], Range(-math.inf, cut, gaps == 0)),
            (first + 1, verdicts[first + 1], Range(cut, math.inf, gaps == 1)),
        ]
        if gaps == STOP:
            ways.append((node, int(self.tree.majority[node]), Range(0, 0, True)))
        return feature.source, ways

    def _by_level(
        self, node: int, table: Floats, verdicts: list[int]
    ) -> Iterator[tuple[int, int, Levels]]:
        """Branches that end in the same class become one."""
        tree = self.tree
        if np.isnan(self.limits[node]):
            span = slice(tree.level_start[node], tree.level_start[node + 1])
            listed = dict(zip(tree.levels[span].tolist(), tree.level_branch[span], strict=True))
            branches = np.array([listed.get(v, tree.unseen_branch[node]) for v in table.tolist()])
        else:  # the model saw a one-hot column
            branches = (table > self.limits[node]).astype(int)
        branches[np.isnan(table)] = tree.gap_branch[node]
        first, majority, gap = int(tree.first_child[node]), int(tree.majority[node]), NEW - 1
        groups: dict[tuple[int, int], set[int]] = {}
        for code, branch in zip([*range(len(table) - 2), NEW, gap], branches.tolist(), strict=True):
            verdict = majority if branch == STOP else verdicts[first + branch]
            child = first + branch if verdict == _MIXED else node
            groups.setdefault((child, verdict), set()).add(code)
        for (child, verdict), codes in groups.items():
            yield child, verdict, Levels(frozenset(codes - {gap}), gap in codes)


def _pull_back(feature: Feature, limits: Floats, dated: bool) -> list[float]:
    """For each limit, the largest value of the user's that the pipeline takes to at most it.

    Undoing the arithmetic would round differently. But it keeps the order, so bisection over the
    floats themselves (or the microseconds) finds the very last value that goes left.
    """
    if not (feature.steps or dated):
        return limits.tolist()

    def value(keys: Ints) -> Floats:
        return keys / 1e6 if dated else np.copysign(np.abs(keys).view(np.float64), keys)

    first, last = _CALENDAR if dated else (-_LARGEST, _LARGEST)
    low, high = np.full(len(limits), first), np.full(len(limits), last)
    none, every = (feature.apply(value(low)) > limits), (feature.apply(value(high)) <= limits)
    for _ in range(64):
        middle = (low >> 1) + (high >> 1) + (low & high & 1)
        left = feature.apply(value(middle)) <= limits
        low, high = np.where(left, middle, low), np.where(left, high, middle)
    cuts = np.array((low if dated else value(low)).tolist(), dtype=object)
    cuts[none], cuts[every] = -math.inf, math.inf
    return cuts.tolist()
