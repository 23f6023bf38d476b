"""When a node is a leaf.

No limit changes which split is best at a node. So a tree grown under loose limits holds the tree
of any tighter ones, and one fit serves a whole grid of them.
"""

import math
from enum import IntEnum
from functools import cached_property
from heapq import heappop, heappush
from typing import NamedTuple

import numpy as np

from workings.arrays import Bools, Floats, Ints
from workings.impurity.measures import Criterion, chi_squared, measure
from workings.impurity.rules import SLACK
from workings.tree.pruning import critical_alphas, decreases, falls, pruned_at, risks
from workings.tree.structure import LEAF, Tree


class Stop(IntEnum):
    """Why a node is a leaf. Where several reasons hold, the first is given."""

    SPLIT = 0  # it is not a leaf
    PURE = 1
    MAX_DEPTH = 2
    MIN_SAMPLES_SPLIT = 3
    NO_SPLIT = 4  # its rows are all alike, or every split would make too small a leaf
    MIN_IMPURITY_DECREASE = 5
    SIGNIFICANCE = 6
    MAX_LEAF_NODES = 7
    CCP_ALPHA = 8


class Limits(NamedTuple):
    """The stopping settings, as numbers. The defaults stop nothing."""

    max_depth: float = math.inf
    min_samples_split: int = 2
    min_impurity_decrease: float = 0.0
    significance: float = 1.0
    max_leaf_nodes: float = math.inf
    ccp_alpha: float = 0.0


def loosest(cells: list[Limits]) -> Limits:
    """Limits under which a tree holds the tree of each cell."""
    depth, rows, decrease, significance, leaves, _ = zip(*cells, strict=True)
    # A cell that stops a branch early spends its leaves elsewhere.
    alike = all(len(set(values)) == 1 for values in (depth, rows, decrease, significance))
    budget = max(leaves) if alike else math.inf
    return Limits(max(depth), min(rows), min(decrease), max(significance), budget)


def p_values(n_children: Ints, children: Floats) -> Floats:
    """The chi-squared test of each node's split, from its children's counts; 0 at a leaf."""
    found, starts = np.zeros(len(n_children)), n_children.cumsum() - n_children
    for ways in np.unique(n_children[n_children > 0]).tolist():
        nodes = np.flatnonzero(n_children == ways)
        found[nodes] = chi_squared(children[starts[nodes, None] + np.arange(ways)]).p_value
    return found


def _too_little(decrease: Floats, limits: Limits) -> Bools:
    return (decrease < limits.min_impurity_decrease * (1 - SLACK)) & (
        limits.min_impurity_decrease > 0
    )


class Gate:
    """Tells the builder, level by level, below which splits there is no need to grow."""

    def __init__(self, limits: Limits, criterion: Criterion, root: Floats, multiway: bool) -> None:
        self.limits, self.criterion, self.root = limits, criterion, root
        # A multiway split may be passed over for its size, which makes room for a worse one.
        self.budgeted = limits.max_leaf_nodes < math.inf and not multiway
        self.weighs_gain = self.budgeted or limits.min_impurity_decrease > 0
        self.is_strict = self.weighs_gain or limits.significance < 1  # or else every split passes
        self.ranks, self.known = np.array([np.inf]), np.empty(0)

    def passes(self, parents: Floats, n_children: Ints, children: Floats) -> Bools:
        """Whether each child may be in the final tree, given the class counts of two levels."""
        limits = self.limits
        passed = n_children > 0
        if limits.significance < 1:
            passed &= p_values(n_children, children) <= limits.significance
        if self.weighs_gain:
            above, below = (risks(c, self.root.sum(), self.criterion) for c in (parents, children))
            decrease = falls(above, n_children, below, len(self.root))
            passed &= ~_too_little(decrease, limits)
            if self.budgeted:
                passed &= self._within_budget(decrease, passed, n_children)
        return passed.repeat(n_children)

    def _within_budget(self, decrease: Floats, passed: Bools, n_children: Ints) -> Bools:
        """Best-first growth takes splits in order of the least decrease on the way to them."""
        ranks, n_splits = np.minimum(self.ranks, decrease), int(self.limits.max_leaf_nodes) - 1
        self.known = np.sort(np.append(self.known, ranks[passed]))[::-1][:n_splits]
        self.ranks = ranks.repeat(n_children)
        bar = self.known.min(initial=np.inf) if len(self.known) == n_splits else -np.inf
        return ranks >= bar - 1e-9 * abs(measure(self.root, self.criterion))


class Trimmer:
    """Cuts a grown tree down to given limits. What several limits need is computed once."""

    def __init__(self, tree: Tree, criterion: Criterion) -> None:
        self.tree, self.criterion = tree, criterion
        self.alphas: dict[Limits, Floats] = {}

    @cached_property
    def decrease(self) -> Floats:
        return decreases(self.tree, self.criterion)

    @cached_property
    def p_value(self) -> Floats:
        return p_values(self.tree.n_children, self.tree.counts[1:])

    @cached_property
    def pure(self) -> Bools:
        return (self.tree.counts > 0).sum(axis=1) == 1

    def stops(self, limits: Limits) -> Ints:
        """The `Stop` of each node of the grown tree. Nodes below a leaf have one too."""
        tree = self.tree
        stops = self.pure.astype(np.int8)

        def mark(nodes: Bools, reason: Stop) -> None:
            stops[nodes & (stops == Stop.SPLIT.value)] = reason.value

        if limits.max_depth < math.inf:
            mark(tree.depth >= limits.max_depth, Stop.MAX_DEPTH)
        mark(tree.n_rows < limits.min_samples_split, Stop.MIN_SAMPLES_SPLIT)
        mark(tree.feature == LEAF, Stop.NO_SPLIT)
        if limits.min_impurity_decrease > 0:
            mark(_too_little(self.decrease, limits), Stop.MIN_IMPURITY_DECREASE)
        if limits.significance < 1:
            mark(self.p_value > limits.significance, Stop.SIGNIFICANCE)
        if limits.max_leaf_nodes < math.inf:
            mark(~self._best_first(stops > 0, limits.max_leaf_nodes), Stop.MAX_LEAF_NODES)
        if limits.ccp_alpha > 0:
            if (key := limits._replace(ccp_alpha=0.0)) not in self.alphas:
                kept, alphas = tree.survivors(stops > 0), np.zeros(tree.n_nodes)
                alphas[kept] = critical_alphas(tree.collapse(stops > 0), self.decrease[kept])
                self.alphas[key] = alphas
            mark(pruned_at(self.alphas[key], limits.ccp_alpha), Stop.CCP_ALPHA)
        return stops

    @cached_property
    def _turns(self) -> list[int]:
        """Each split's place by falling decrease. Those that differ only by rounding share one."""
        order = np.argsort(-self.decrease, kind="stable")
        slack = 1e-14 * abs(measure(self.tree.counts[0], self.criterion))
        turns = np.zeros(len(order), np.int64)
        turns[order[1:]] = np.cumsum(np.diff(self.decrease[order]) < -slack)
        return turns.tolist()

    def _best_first(self, leaves: Bools, budget: float) -> Bools:
        """Keep taking the split of greatest decrease that fits; a tie goes to the lowest node."""
        taken, waiting, room = np.zeros(len(leaves), dtype=bool), [(0, 0)], budget - 1
        while waiting and room > 0:
            _, node = heappop(waiting)
            children = self.tree.children(node)
            if not leaves[node] and len(children) - 1 <= room:
                taken[node], room = True, room - (len(children) - 1)
                for child in children:
                    heappush(waiting, (self._turns[child], child))
        return taken
