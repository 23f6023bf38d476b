"""The cost of a split from the class weights of its branches, for any built-in criterion.

Every sum has only terms that are not negative, so a cost is right to a few roundings, however
small it is. Weights are listed for the classes present at the node, and for no others.
"""

import math

import numpy as np
from numpy import uint64

from workings.arrays import Ints
from workings.jit import inline, step
from workings.tree.greedy.state import ENTROPY, ERROR, GAIN_RATIO, GINI, Level

ROUGHNESS = 1e-8  # `rough_cost` is out by less than this times the branch's weight
# For each 256th of the range from 1 to 2: the logarithm and the reciprocal of its middle.
_MIDDLES = 1 + (np.arange(256) + 0.5) / 256
_LOGS = np.column_stack([np.log(_MIDDLES), 1 / _MIDDLES])


@inline
def surprise(part: int, whole: int) -> float:
    """part × log(whole / part)."""
    if part == 0 or part == whole:
        return 0.0
    # log1p is slower, but near a ratio of 1 only it keeps the digits.
    return part * (
        math.log(whole / part) if part < whole >> 1 else math.log1p((whole - part) / part)
    )


@inline
def branch_cost(criterion: int, weights: Ints, size: int, total: Ints) -> float:
    """Weight times impurity, for a branch of weight `size` at a node that holds `total`.

    The gain ratio is 1 - H(branch | class) / H(branch), which needs no subtraction to rank
    splits. For it, this is the branch's term in H(branch | class).
    """
    cost, largest = 0.0, 0
    for c in range(len(total)):
        own = weights[uint64(c)]
        if criterion == GINI:
            cost += own * float(size - own)
        elif criterion == ERROR:
            largest = own if own > largest else largest
        else:
            cost += surprise(own, size if criterion == ENTROPY else total[uint64(c)])
    if criterion == ERROR:
        return float(size - largest)
    return cost / size if criterion == GINI and size else cost


@inline
def rough_cost(impurity: int, weights: Ints, size: int, total: Ints) -> float:
    """`branch_cost`, with a much faster entropy that is only good enough to rule a cut out."""
    if impurity != ENTROPY:
        return branch_cost(impurity, weights, size, total)
    cost, whole = 0.0, _rough_log(size)
    for c in range(len(total)):
        cost += weights[uint64(c)] * (whole - _rough_log(weights[uint64(c)]))
    return max(cost, 0.0)


@inline
def _rough_log(weight: int) -> float:
    """The logarithm to 3e-9, from a table and two terms of its series. It is finite for 0."""
    bits = np.float64(weight).view(np.int64)
    cell = uint64(bits >> 44 & 255)
    off = np.int64(bits & (1 << 52) - 1 | 1023 << 52).view(np.float64) * _LOGS[cell, 1] - 1
    return ((bits >> 52) - 1023) * math.log(2) + _LOGS[cell, 0] + off * (1 - off / 2)


@step
def split_cost(criterion: int, sides: Ints, size: int, total: Ints, whole: int) -> float:
    """The cost of the two branches in `sides`, of which the first weighs `size` out of `whole`."""
    cost = branch_cost(criterion, sides[0], size, total)
    cost += branch_cost(criterion, sides[1], whole - size, total)
    if criterion == GAIN_RATIO:
        return cost / (surprise(size, whole) + surprise(whole - size, whole))
    return cost


@inline
def list_classes(level: Level, node: int, slot: Ints, total: Ints) -> int:
    """Give each class present a `slot`, put its weight in `total`, and return the node's weight."""
    whole = 0
    for c in range(len(total)):
        slot[level.present[node, c]] = c
        total[c] = level.units[node, level.present[node, c]]
        whole += total[c]
    return whole
