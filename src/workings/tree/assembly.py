"""Turn the splits that the small or the optimal tree chose on ranks into a `Tree`."""

from collections import deque
from collections.abc import Callable
from dataclasses import replace
from typing import Generic, NamedTuple, TypeVar

import numpy as np

from workings.arrays import Bools, Floats, Ints
from workings.encoding import Training
from workings.impurity.thresholds import place
from workings.tree.structure import Node, Tree

State = TypeVar("State")


class Division(NamedTuple, Generic[State]):
    """How a search splits the rows of a node, and what it needs to go on with each side."""

    column: int
    goes_left: Bools
    left: State
    right: State


def assemble(
    data: Training,
    weights: Floats | None,
    root: State,
    divide: Callable[[State, Ints], Division[State] | None],
) -> Tree:
    """The `Tree` that `divide(state, rows)` describes, with thresholds and counts from the rows.

    The rows come in ascending order. A split whose leaves all predict one class is left out.
    """
    nodes, above = list[Node](), list[float]()
    waiting = deque([(root, np.arange(len(data.labels)))])
    while waiting:
        state, rows = waiting.popleft()
        node, high = Node(_counts(data, weights, rows), len(rows)), np.nan
        if division := divide(state, rows):
            column, goes_left = division.column, division.goes_left
            sides = [(division.left, rows[goes_left]), (division.right, rows[~goes_left])]
            values = [data.table.values[part, column] for _, part in sides]
            if np.fmin.reduce(values[1]) < np.fmin.reduce(values[0], initial=np.inf):
                sides, values = sides[::-1], values[::-1]
            first = len(nodes) + len(waiting) + 1
            waiting += sides
            left, right = (_weight(weights, part) for _, part in sides)
            node = node._replace(feature=column, children=(first, first + 1))
            categorical = data.table.schema.categorical[column]
            node, high = _with_test(node, values, categorical, right > left)
        nodes.append(node)
        above.append(high)
    tree = Tree.from_nodes(nodes)
    tree = replace(tree, threshold=place(tree.threshold, np.array(above)))
    return tree.collapse(_unanimous(tree))


def _counts(data: Training, weights: Floats | None, rows: Ints) -> Floats | Ints:
    if weights is None:
        return np.bincount(data.labels[rows], minlength=len(data.classes))
    rows = rows[weights[rows].argsort()]  # so that no sum depends on the row order
    return np.bincount(data.labels[rows], weights[rows], len(data.classes))


def _weight(weights: Floats | None, rows: Ints) -> float:
    return len(rows) if weights is None else float(np.sort(weights[rows]).sum())


def _with_test(
    node: Node, sides: list[Floats], categorical: bool, heavier: int
) -> tuple[Node, float]:
    """Describe the test that parts these values. What the node has not seen joins the heavier.

    The threshold is left at the highest value below it, and the lowest above it is returned.
    """
    low, high = (values[~np.isnan(values)] for values in sides)
    gaps = 0 if len(low) < len(sides[0]) else 1 if len(high) < len(sides[1]) else heavier
    if categorical:
        groups = [np.unique(values).astype(int).tolist() for values in (low, high)]
        return node._replace(groups=groups, gap_branch=gaps, unseen_branch=heavier), np.nan
    below, above = (low.max(), high.min()) if len(high) else (np.inf, np.inf)
    return node._replace(threshold=below, gap_branch=gaps), above


def _unanimous(tree: Tree) -> Bools:
    """The nodes under which every leaf predicts the same class."""
    verdict = tree.majority.tolist()
    for node, child in reversed([*enumerate(tree.first_child.tolist())]):
        if child:
            verdict[node] = verdict[child] if verdict[child] == verdict[child + 1] else -1
    return np.array(verdict) >= 0
