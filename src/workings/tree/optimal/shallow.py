"""The search for a tree of depth two, where nearly all the time goes.

The plain way to price a cut is to try, on each of its sides, every cut of every ordering. Here
one pass over an ordering finds a side's best stump at a cost that does not grow with the number
of classes, and serves many sides at once: each is a *lane* of the processor's vector registers,
in which the rows outside the side weigh nothing.
"""

from typing import NamedTuple

import numpy as np

from workings.arrays import Ints
from workings.jit import kernel, lean_kernel, step
from workings.tree.optimal.node import Node
from workings.tree.optimal.spans import LEFT, MIDDLE, ORDERING, RIGHT, halve, trim

CUTS = 32  # priced together
LANES = 2 * CUTS  # their left sides, then their right sides


class Lanes(NamedTuple):
    """Room to work in. The last three hold weights that are classified correctly."""

    cuts: Ints  # (2, cuts): the ordering and the cut
    weights: Ints  # (rows, lanes)
    passed: Ints  # (2, lanes): the weight that a sweep has passed; the side's whole weight
    by_class: Ints  # (classes, 2, lanes): by a leaf of the class; by a stump that ends in it
    leaf: Ints  # (2, lanes): by the best leaf so far; by the best as this group started
    stump: Ints  # (lanes,): by the best stump


def lanes_for(node: Node, n_classes: int) -> Lanes:
    shapes = (
        (2, CUTS),
        (len(node.labels), LANES),
        (2, LANES),
        (n_classes, 2, LANES),
        (2, LANES),
        (LANES,),
    )
    return Lanes(*(np.empty(shape, node.weights.dtype) for shape in shapes))


@kernel
def search_shallow(
    node: Node, spans: Ints, best: Ints, lanes: Lanes, scale: int, allowance: int
) -> Ints:
    """Try about `allowance` cuts, updating `best`. Returns the spans that are still open."""
    while len(spans) and allowance > 0:
        spans = spans[: trim(spans, node, scale, best)]
        tried = min(len(spans), allowance)
        if tried > CUTS:  # a part-filled pass costs as much as a full one
            tried -= tried % CUTS
        for start in range(0, tried, CUTS):
            _price(node, spans[start : min(start + CUTS, tried)], lanes, scale)
        allowance -= max(tried, CUTS)
        spans = halve(spans, tried, node, scale, best)
    return spans


@lean_kernel
def _price(node: Node, spans: Ints, lanes: Lanes, scale: int) -> None:
    """Fill in the cost of the best leaf or stump on each side of the spans' middle cuts."""
    for s in range(len(spans)):
        lanes.cuts[0, s], lanes.cuts[1, s] = spans[s, ORDERING], spans[s, MIDDLE]
        ordering = spans[s, ORDERING]
        lanes.passed[1, s] = node.before[ordering, spans[s, MIDDLE]]
        lanes.passed[1, CUTS + s] = node.before[0, node.n_groups[0]] - lanes.passed[1, s]
        lanes.stump[s] = lanes.stump[CUTS + s] = 0
    for row in range(len(node.labels)):
        weight = node.weights[row]
        for s in range(len(spans)):  # fetched apart, so that the next loop runs in vectors
            lanes.weights[row, s] = node.group[row, np.uint32(lanes.cuts[0, s])]
        for s in range(CUTS):
            left = weight if lanes.weights[row, s] < lanes.cuts[1, s] else 0
            lanes.weights[row, s], lanes.weights[row, CUTS + s] = left, weight - left
    for ordering in range(len(node.order)):
        _sweep(node.order[ordering], node.labels, node.least, lanes)
    for s in range(len(spans)):
        for column in range(LEFT, RIGHT + 1):
            lane = s + CUTS * (column - LEFT)
            weight = lanes.passed[1, lane]
            as_leaf = scale * (weight - lanes.leaf[0, lane])
            spans[s, column] = min(as_leaf, scale * (weight - lanes.stump[lane]) + 1)


@step
def _sweep(order: Ints, labels: Ints, least: int, lanes: Lanes) -> None:
    """Raise `lanes.stump` to the best stump on this ordering.

    A stump whose right leaf predicts this row's class was either cut earlier, or is cut where
    this row's group starts and has the best leaf so far on its left.
    """
    _, weights, passed, by_class, leaf, stump = lanes
    for lane in range(LANES):
        leaf[0, lane] = leaf[1, lane] = passed[0, lane] = 0
    for k in range(len(by_class)):
        for lane in range(LANES):
            by_class[k, 0, lane] = by_class[k, 1, lane] = 0
    for i in range(len(order)):
        row, starts = np.uint32(order[i] >> 1), order[i] & 1
        label = np.uint32(labels[row])
        if least:  # each lane may then be cut only where both of its leaves are heavy enough
            for lane in range(LANES):
                if starts and least <= passed[0, lane] <= passed[1, lane] - least:
                    leaf[1, lane] = leaf[0, lane]
                passed[0, lane] += weights[row, lane]
            starts = 0
        for lane in range(LANES):
            weight, so_far, earlier = weights[row, lane], leaf[0, lane], leaf[1, lane]
            left = leaf[1, lane] = so_far if starts else earlier
            by_class[label, 1, lane] = max(by_class[label, 1, lane], left) + weight
            by_class[label, 0, lane] += weight
            leaf[0, lane] = max(so_far, by_class[label, 0, lane])
    for k in range(len(by_class)):
        for lane in range(LANES):
            stump[lane] = max(stump[lane], by_class[k, 1, lane])
