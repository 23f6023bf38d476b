"""The way in and the way out for the searches that work on ranks: the small and optimal trees."""

from collections.abc import Callable
from fractions import Fraction
from typing import Generic, NamedTuple, TypeVar

import numpy as np

from workings import threads
from workings.arrays import Bools, Floats, Ints
from workings.encoding import Training
from workings.impurity.thresholds import place
from workings.tree.structure import Node, Tree

GAP = 2**31 - 1  # the rank of a missing value

State = TypeVar("State")


class Division(NamedTuple, Generic[State]):
    """How a search splits the rows of a node, and what it needs to go on with each side."""

    column: int
    goes_left: Bools
    left: State
    right: State


def column_ranks(values: Floats) -> Ints:
    """An int32 (columns, rows) array: each value's place among its column's distinct values."""
    ranks = np.empty(values.shape[::-1], np.int32)

    def rank(span: tuple[int, int]) -> None:
        block = np.ascontiguousarray(values.T[slice(*span)])
        order = block.argsort(axis=1)
        rising = np.take_along_axis(block, order, axis=1)
        places = np.zeros(block.shape, np.int32)
        np.cumsum(rising[:, 1:] != rising[:, :-1], axis=1, out=places[:, 1:])
        places[np.isnan(rising)] = GAP
        np.put_along_axis(ranks[slice(*span)], order, places, axis=1)

    threads.run(rank, threads.spans(len(ranks), max(1, 100_000 // len(values))))
    return ranks


def whole_weights(weights: Floats, most: int) -> Ints:
    """Integers in the proportions of the weights, which sum to about `most` or less.

    Ratios that are fractions but for rounding, like 0.1 to 0.3, are kept exactly if they fit, so
    that sums which tie on paper tie here. Other weights are rounded, but never to zero.
    """
    distinct, which, counts = np.unique(weights, return_inverse=True, return_counts=True)
    shares = distinct / distinct[-1]
    total, factor = (shares * counts).sum(), 1
    while total * factor <= most:
        scaled = shares * factor
        uneven = scaled[abs(scaled - np.rint(scaled)) >= 1e-14 * scaled]
        if not len(uneven):
            break
        if (more := Fraction(uneven[-1]).limit_denominator(10**7).denominator) == 1:
            more = most + 1
        factor *= more
    else:
        scaled = shares * (most / total)
    return np.maximum(np.rint(scaled), 1).astype(np.int64)[which]


def assemble(
    data: Training, root: State, divide: Callable[[State, Ints], Division[State] | None]
) -> Tree:
    """The `Tree` that `divide(state, rows)` describes, with thresholds and counts from the rows.

    The rows come in ascending order. A split whose leaves all predict one class is left out.
    """
    weights, nodes = data.weights, list[Node]()
    waiting = {0: (root, np.arange(len(weights)))}
    while waiting:
        state, rows = waiting.pop(len(nodes))
        light_first = rows[weights[rows].argsort()]  # so that no sum depends on the row order
        counts = np.bincount(data.labels[light_first], weights[light_first], len(data.classes))
        node = Node(counts, len(rows))
        if division := divide(state, rows):
            column, goes_left = division.column, division.goes_left
            sides = [(division.left, rows[goes_left]), (division.right, rows[~goes_left])]
            values = [data.table.values[part, column] for _, part in sides]
            if np.fmin.reduce(values[1]) < np.fmin.reduce(values[0], initial=np.inf):
                sides, values = sides[::-1], values[::-1]
            first = len(nodes) + len(waiting) + 1
            waiting |= {first: sides[0], first + 1: sides[1]}
            heavier = np.argmax([np.sort(weights[part]).sum() for _, part in sides])
            node = _with_test(node, values, data.table.schema.categorical[column], int(heavier))
            node = node._replace(feature=column, children=(first, first + 1))
        nodes.append(node)
    tree = Tree.from_nodes(nodes)
    return tree.collapse(_unanimous(tree))


def _with_test(node: Node, sides: list[Floats], categorical: bool, heavier: int) -> Node:
    """Describe the test that parts these values. What the node has not seen joins the heavier."""
    low, high = (values[~np.isnan(values)] for values in sides)
    gaps = 0 if len(low) < len(sides[0]) else 1 if len(high) < len(sides[1]) else heavier
    if categorical:
        groups = [np.unique(values).astype(int).tolist() for values in (low, high)]
        return node._replace(groups=groups, gap_branch=gaps, unseen_branch=heavier)
    threshold = float(place(low.max(), high.min())) if len(high) else np.inf
    return node._replace(threshold=threshold, gap_branch=gaps)


def _unanimous(tree: Tree) -> Bools:
    """The nodes under which every leaf predicts the same class."""
    verdict = tree.majority.copy()
    for node in np.flatnonzero(tree.n_children)[::-1]:
        left, right = verdict[tree.children(node)]
        verdict[node] = left if left == right else -1
    return verdict >= 0
