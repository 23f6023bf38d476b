"""The cost of a split from the class weights of its branches, for any built-in criterion.

Every sum has only terms that are not negative, so a cost is right to a few roundings, however
small it is. Weights are listed for the classes present at the node, and for no others.
"""

import math

from numpy import uint64

from workings.arrays import Ints
from workings.jit import inline, step
from workings.tree.greedy.state import ENTROPY, ERROR, GAIN_RATIO, GINI, Level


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
