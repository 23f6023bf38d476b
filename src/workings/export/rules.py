"""A tree as flat rules over the user's own columns, whatever a pipeline did to them.

The rules exclude each other, so each is true on its own and their order is free.
"""

import math
from collections import Counter
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np

from workings.arrays import Array, Floats, Ints
from workings.encoding import Schema
from workings.export.conditions import GAP, NEW, Condition, Levels, Range
from workings.export.features import Feature, Lookup
from workings.tree.structure import LEAF, STOP, Tree

_MIXED = -1  # in place of a verdict
_EVERY_VALUE = Range()
# The first and last microseconds that a date can be: the years 1 to 9999.
_CALENDAR = (-62_135_596_800_000_000, 253_402_300_799_999_999)
_LARGEST = int(np.finfo(float).max.view(np.int64))

# A way out of a node: the child, its verdict, and the values of the tested column that go there.
_Way = tuple[int, int, Condition]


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
    splits = _Splits(tree, schema, features)
    # The rules below a node share its condition, so they hold only its place in this list.
    conditions: list[tuple[int, Condition]] = []
    ends: list[tuple[dict[int, int], int]] = []
    stack: list[tuple[int, int, dict[int, int]]] = [(0, splits.verdicts[0], {})]
    while stack:
        node, verdict, places = stack.pop()
        if verdict != _MIXED:
            ends.append((places, verdict))
            continue
        source = splits.source(node)
        before = conditions[places[source]][1] if source in places else splits.everything(source)
        ways = splits.ways(node, before)
        if len(ways) == 1:  # an earlier test has settled this one
            stack.append((*ways[0][:2], places))
            continue
        for child, verdict, after in reversed(ways):
            stack.append((child, verdict, {**places, source: len(conditions)}))
            conditions.append((source, after))
    default = Counter([verdict for _, verdict in ends]).most_common(1)[0][0]
    cases = [(places.values(), verdict) for places, verdict in ends if verdict != default]
    worded = {i: write(*conditions[i]) for i in set().union(*(places for places, _ in cases))}
    return Rules([(list(map(worded.__getitem__, places)), k) for places, k in cases], default)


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
        # The first branch is x <= limit in the model's units, and x <= cut in the user's.
        with np.errstate(over="ignore"):
            below = np.nextafter(tree.threshold, -np.inf)
        self.limits = np.where(tree.strict & np.isfinite(tree.threshold), below, tree.threshold)
        cuts, gap_branches = self.limits.astype(object), tree.gap_branch.copy()
        self.tested, self.firsts = tree.feature.tolist(), tree.first_child.tolist()
        for j in set(self.tested) - {LEAF}:
            feature = features[j]
            dated = schema.columns[feature.source].kind != "number"
            if feature.table is None and (feature.steps or dated):
                nodes = np.flatnonzero(tree.feature == j)
                cuts[nodes] = _pull_back(feature, self.limits[nodes], dated)
                if feature.fills_gaps:
                    gap_branches[nodes] = feature.apply(np.array([np.nan])) > self.limits[nodes]
        self.cuts, self.gap_branches = cuts.tolist(), gap_branches.tolist()
        self.verdicts = _verdicts(tree)

    def source(self, node: int) -> int:
        return self.features[self.tested[node]].source

    def everything(self, source: int) -> Condition:
        column = self.schema.columns[source]
        if column.kind != "category":
            return _EVERY_VALUE
        return Levels(frozenset(range(NEW, len(column.levels))), True)

    def ways(self, node: int, values: Any) -> list[_Way]:
        """How a node parts the values that reach it. No part is empty."""
        if (table := self.features[self.tested[node]].table) is not None:
            return self._by_level(node, table, values)
        (low, high, gaps), cut, first = values, self.cuts[node], self.firsts[node]
        gap_branch = self.gap_branches[node] if gaps else None
        ways: list[_Way] = []
        if (low < cut and low < high) or gap_branch == 0:
            below = Range(low, cut if cut < high else high, gap_branch == 0)
            ways.append((first, self.verdicts[first], below))
        if (cut < high and low < high) or gap_branch == 1:
            above = Range(cut if cut > low else low, high, gap_branch == 1)
            ways.append((first + 1, self.verdicts[first + 1], above))
        if gap_branch == STOP:
            ways.append((node, int(self.tree.majority[node]), Range(0, 0, True)))
        return ways

    def _by_level(self, node: int, table: Lookup, values: Levels) -> list[_Way]:
        """Branches that end in the same class become one."""
        tree, first = self.tree, self.firsts[node]
        codes = sorted(values.codes - {NEW}) + [NEW] * (NEW in values.codes) + [GAP] * values.gaps
        seen = np.array([table.get(code, table[NEW]) for code in codes])
        if np.isnan(self.limits[node]):
            span = slice(tree.level_start[node], tree.level_start[node + 1])
            listed = dict(zip(tree.levels[span].tolist(), tree.level_branch[span], strict=True))
            unseen = tree.unseen_branch[node]
            branches = np.array([listed.get(level, unseen) for level in seen.tolist()])
        else:  # the model saw a one-hot column
            branches = (seen > self.limits[node]).astype(int)
        branches[np.isnan(seen)] = tree.gap_branch[node]
        groups: dict[tuple[int, int], list[int]] = {}
        for code, branch in zip(codes, branches.tolist(), strict=True):
            verdict = int(tree.majority[node]) if branch == STOP else self.verdicts[first + branch]
            child = first + branch if verdict == _MIXED else node
            groups.setdefault((child, verdict), []).append(code)
        return [(child, verdict, Levels.of(group)) for (child, verdict), group in groups.items()]


def _pull_back(feature: Feature, limits: Floats, dated: bool) -> Array:
    """For each limit, the largest value of the user's that the pipeline takes to at most it.

    Undoing the arithmetic would round differently. But it keeps the order, so bisection over the
    floats themselves (or the microseconds) finds the very last value that goes left.
    """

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
    return cuts
