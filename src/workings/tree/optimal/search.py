"""Branch and bound over the splits of a node, and in the same way over those of its children."""

import math
import time
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from workings import threads
from workings.arrays import Ints
from workings.tree.optimal.node import Node, cut_that_parts, side
from workings.tree.optimal.shallow import CUTS, lanes_for, search_shallow
from workings.tree.optimal.spans import (
    FIRST,
    LAST,
    LEFT,
    MIDDLE,
    NEARBY,
    ORDERING,
    RIGHT,
    halve,
    trim,
    whole_spans,
)
from workings.tree.optimal.stump import best_stump
from workings.tree.structure import LEAF, Tree

# Rows times orderings times cuts in one call of the kernel, which keeps it short.
_STEPS_PER_CALL = 200_000_000
# Below this many rows times orderings, threads would mostly wait for each other.
_SHARED_FROM = 1_000
# Once a tree has no errors, only its size is in question, and proving the least size of a deep
# tree can take for ever. Past this depth, that search gets this many rows times orderings.
_SIZE_PROVEN_TO, _SIZE_ALLOWANCE = 3, 40_000_000


class Plan(NamedTuple):
    """A tree and its cost. Ordering -1 marks a leaf; sides of None are still to be worked out."""

    cost: int
    ordering: int = -1
    cut: int = 0
    sides: "tuple[Plan, Plan] | None" = None


@dataclass
class Search:
    """What all the nodes of one search share. `stopped` is set when it is cut short."""

    n_classes: int
    scale: int
    deadline: float = math.inf
    allowance: float = math.inf
    stopped: bool = False

    def leaf(self, node: Node) -> Plan:
        return Plan(self.scale * int(self._class_totals(node)[:-1].sum()))

    def follow(self, node: Node, tree: Tree, at: int, ends: Ints, columns: Ints) -> Plan:
        """The plan of the subtree of `tree` at its node `at`.

        `ends` holds each row's leaf in `tree`, and `columns` the column behind each ordering.
        """
        leaf = self.leaf(node)
        if tree.feature[at] == LEAF:
            return leaf
        child = tree.stand_ins(tree.parent == at)[ends]
        ordering, cut = cut_that_parts(
            node, columns == tree.feature[at], child == tree.first_child[at]
        )
        plans = []
        for right in (False, True):
            rows = (node.group[:, ordering] >= cut) == right
            part = side(node, ordering, cut, right)
            plans.append(self.follow(part, tree, child[rows][0], ends[rows], columns))
        cost = plans[0].cost + plans[1].cost + 1
        return Plan(cost, ordering, cut, (plans[0], plans[1])) if cost < leaf.cost else leaf

    def run(self, root: Node, depth: int, plan: Plan, time_limit: float | None) -> Plan:
        """Improve ever taller subtrees of `plan`, so that an early stop still leaves a good tree.

        Each height is also tried for the whole tree. The last of those searches is the proof.
        """
        for height in range(1, depth + 1):
            if height == 2 and time_limit is not None:  # a stump is too quick to need one
                self._start_clock(root, time_limit)
            if plan.cost < self.scale and height > _SIZE_PROVEN_TO:
                self.allowance = min(self.allowance, _SIZE_ALLOWANCE)
            if 1 < height < depth:
                plan = self._improve_below(root, depth - height, height, plan)
            plan = self.improve(root, height, plan)
            if plan.cost <= height:  # no errors, and a deeper tree would have more splits
                break
        return plan

    def _improve_below(self, node: Node, steps: int, height: int, plan: Plan) -> Plan:
        if not steps or plan.ordering < 0 or self.stopped:
            return self.improve(node, height, plan)
        left, right = (
            self._improve_below(child, steps - 1, height, own)
            for child, own in (self.below(node, plan, False), self.below(node, plan, True))
        )
        return plan._replace(cost=left.cost + right.cost + 1, sides=(left, right))

    def improve(self, node: Node, depth: int, plan: Plan) -> Plan:
        """The best tree of this depth; once stopped, the best found that is as good as `plan`."""
        found = self._solve(node, depth, plan.cost + 1, outermost=True)
        return found if found.cost <= plan.cost else plan

    def below(self, node: Node, plan: Plan, right: bool) -> tuple[Node, Plan]:
        """The rows and the tree on one side of a split."""
        child = side(node, plan.ordering, plan.cut, right)
        # The kernel keeps only the costs below its split, so those trees are found again.
        return child, plan.sides[right] if plan.sides else self._stump(child, self.leaf(child))

    def _start_clock(self, root: Node, seconds: float) -> None:
        """Set the deadline, after an idle call of the kernel: compiling it must not count."""
        spans, lanes = whole_spans(root.n_groups), lanes_for(root, self.n_classes)
        search_shallow(root, spans, np.zeros(3, np.int64), lanes, self.scale, 0)
        self.deadline = time.monotonic() + seconds

    def _stump(self, node: Node, plan: Plan) -> Plan:
        """The best tree of depth one if that costs less than `plan`, or else `plan`."""
        room = np.empty(self.n_classes, np.int64), np.empty(len(node.labels), np.int64)
        ordering, cut, *errors = best_stump(node, *room)
        left, right = (Plan(self.scale * error) for error in errors)
        stump = Plan(left.cost + right.cost + 1, ordering, cut, (left, right))
        return stump if ordering >= 0 and stump.cost < plan.cost else plan

    def _class_totals(self, node: Node) -> Ints:
        totals = np.zeros(self.n_classes, node.weights.dtype)
        np.add.at(totals, node.labels, node.weights)
        return np.sort(totals)

    def _solve(self, node: Node, depth: int, cap: int, outermost: bool = False) -> Plan:
        """The best tree that costs less than `cap`. If there is none, only the cost of the result
        has a meaning: it is a lower bound, and at least `cap`."""
        self.allowance -= node.order.size + 1_000
        totals = self._class_totals(node)
        # Each leaf gets one class right at most.
        n_leaves = min(2**depth, int(np.count_nonzero(totals)))
        if (floor := self.scale * int(totals[:-n_leaves].sum()) + n_leaves - 1) >= cap:
            return Plan(floor)
        depth = min(depth, cap - 1)  # each split costs one
        plan = Plan(min(self.scale * int(totals[:-1].sum()), cap))
        if plan.cost == 0:
            return plan
        if depth == 1:
            return self._stump(node, plan) if self._may_go_on() else plan
        if depth == 2:
            return self._solve_shallow(node, plan)
        # An allowance is spent on one thread, so that it always runs out at the same place.
        shared = outermost and node.order.size >= _SHARED_FROM and self.allowance == math.inf
        return self._solve_deep(node, depth, plan, shared)

    def _solve_shallow(self, node: Node, plan: Plan) -> Plan:
        best, spans = np.array(plan[:3]), whole_spans(node.n_groups)
        lanes = lanes_for(node, self.n_classes)
        allowance = max(CUTS, _STEPS_PER_CALL // node.order.size)
        while len(spans) and self._may_go_on():
            spans = search_shallow(node, spans, best, lanes, self.scale, allowance)
        return Plan(*best.tolist())

    def _solve_deep(self, node: Node, depth: int, plan: Plan, shared: bool) -> Plan:
        best, spans = np.array(plan[:3]), whole_spans(node.n_groups)
        width = 4 * threads.count() if shared else 1
        while (count := trim(spans, node, self.scale, best)) and self._may_go_on():
            # Looking first beside the best cuts so far finds a good tree early.
            spans = spans[np.argsort(spans[:count, NEARBY], kind="stable")]
            tried = spans[:width]
            found = threads.run(lambda span: self._try(node, depth, span, int(best[0])), tried)
            plan = min([plan, *filter(None, found)], key=lambda candidate: candidate[:3])
            spans = halve(spans, len(tried), node, self.scale, best)
        return plan

    def _try(self, node: Node, depth: int, span: Ints, to_beat: int) -> Plan | None:
        """Price a span's middle cut in place. Returns its tree if that is a match for `to_beat`."""
        ordering, cut = int(span[ORDERING]), int(span[MIDDLE])
        first, middle, last = node.before[ordering, span[[FIRST, MIDDLE, LAST]]].tolist()
        # A cut that costs this much rules out its whole span, so its exact cost does not matter.
        # Against a tree with no errors, one error on a side rules out half, which is cheaper.
        reach = max(middle - first, last - middle) if to_beat >= self.scale else 0
        hopeless = to_beat + self.scale * reach
        larger_first = 2 * middle >= node.before[ordering, node.n_groups[ordering]]
        plans = {}
        for this, other in ((LEFT, RIGHT), (RIGHT, LEFT))[:: 1 if larger_first else -1]:
            if (cap := hopeless - int(span[other])) <= span[this]:
                return None
            plans[this] = self._solve(side(node, ordering, cut, this == RIGHT), depth - 1, cap)
            span[this] = plans[this].cost
        cost = plans[LEFT].cost + plans[RIGHT].cost + 1
        return Plan(cost, ordering, cut, (plans[LEFT], plans[RIGHT])) if cost <= to_beat else None

    def _may_go_on(self) -> bool:
        threads.checkpoint()
        if self.allowance < 0 or time.monotonic() >= self.deadline:
            self.stopped = True
        return not self.stopped
