"""Bounds that rule out whole ranges of cuts, after ConTree (Brița, van der Linden and Demirović).

A tree's *cost* is ``scale * error + splits``, with `scale` above any number of splits, so the
smaller tree wins among equal errors. Let L(c) and R(c) be the least costs on the two sides of
cut c. More rows never cost less, and at most their weight more. So from a cut t that was tried:

    u > t:  L(u) >= L(t)                   R(u) >= R(t) - scale * weight(t..u)
    u < t:  R(u) >= R(t)                   L(u) >= L(t) - scale * weight(u..t)

With a least weight for a leaf, fewer rows may rule a tree out, and only the bounds that subtract
a weight still hold.

A *span* is a range of untried cuts of one ordering, with the tightest bound of each of these
four kinds. The search trims every span, tries its middle cut and keeps the two halves.

`best` is (cost, ordering, cut) of the tree to beat. It is compared in that order, so the winner
among equals does not depend on the order of the search.
"""

import numpy as np

from workings.arrays import Ints
from workings.jit import inline, kernel, lean_kernel
from workings.tree.optimal.node import Node

# The columns of a table of spans. A ramp is a bound before the weight left of the cut is counted.
ORDERING, FIRST, LAST, LEFT_FLOOR, RIGHT_FLOOR, LEFT_RAMP, RIGHT_RAMP = range(7)
# What is known of the middle cut; and the cost of the nearest cut tried, a hint of where to look.
MIDDLE, LEFT, RIGHT, NEARBY = range(7, 11)
WIDTH = 11
NO_BOUND = -(2**62)


def whole_spans(n_groups: Ints) -> Ints:
    """One span for all the cuts of each ordering."""
    spans = np.zeros((len(n_groups), WIDTH), np.int64)
    spans[:, ORDERING] = np.arange(len(n_groups))
    spans[:, FIRST], spans[:, LAST], spans[:, LEFT_RAMP] = 1, n_groups - 1, NO_BOUND
    return spans


@inline
def _bounds(spans: Ints, s: int, weight: int) -> tuple[int, int]:
    return (
        max(spans[s, LEFT_FLOOR], spans[s, LEFT_RAMP] + weight),
        max(spans[s, RIGHT_FLOOR], spans[s, RIGHT_RAMP] - weight),
    )


@inline
def _beats(cost: int, ordering: int, cut: int, best: Ints) -> bool:
    if cost != best[0]:
        return cost < best[0]
    return ordering < best[1] or (ordering == best[1] and cut < best[2])


@lean_kernel
def trim(spans: Ints, node: Node, scale: int, best: Ints) -> int:
    """Drop the cuts that cannot win, move the spans that remain to the front, and count them.

    Each is left with its middle cut and the lower bounds of that cut's two sides.
    """
    kept = 0
    for s in range(len(spans)):
        ordering = spans[s, ORDERING]
        total = node.before[ordering, node.n_groups[ordering]]
        # The bound is convex along a span, so the cuts that it rules out lie at the two ends.
        for end in range(FIRST, LAST + 1):
            cut, remaining = spans[s, end], spans[s, LAST] - spans[s, FIRST] + 1
            for _ in range(remaining):
                weight = node.before[ordering, cut]
                left, right = _bounds(spans, s, scale * weight)
                fits = node.least <= weight <= total - node.least
                if fits and _beats(left + right + 1, ordering, cut, best):
                    break
                cut += 1 if end == FIRST else -1
            spans[s, end] = cut
        if spans[s, FIRST] <= spans[s, LAST]:
            cut = spans[s, MIDDLE] = (spans[s, FIRST] + spans[s, LAST]) // 2
            spans[s, LEFT], spans[s, RIGHT] = _bounds(spans, s, scale * node.before[ordering, cut])
            for column in range(WIDTH):
                spans[kept, column] = spans[s, column]
            kept += 1
    return kept


@kernel
def halve(spans: Ints, tried: int, node: Node, scale: int, best: Ints) -> Ints:
    """Learn from the first `tried` spans, whose middle cuts now hold their costs.

    Returns the other spans followed by the halves of those. A cost may be only a lower bound,
    provided that it cannot win.
    """
    waiting = len(spans) - tried
    result = np.empty((waiting + 2 * tried, WIDTH), np.int64)
    for r in range(len(result)):
        for column in range(WIDTH):
            result[r, column] = spans[tried + r if r < waiting else (r - waiting) // 2, column]
    for s in range(tried):
        ordering, cut = spans[s, ORDERING], spans[s, MIDDLE]
        left, right = spans[s, LEFT], spans[s, RIGHT]
        if _beats(left + right + 1, ordering, cut, best):
            best[0], best[1], best[2] = left + right + 1, ordering, cut
        weight = scale * node.before[ordering, cut]
        low, high = waiting + 2 * s, waiting + 2 * s + 1
        result[low, LAST], result[high, FIRST] = cut - 1, cut + 1
        result[low, LEFT_RAMP], result[high, RIGHT_RAMP] = left - weight, right + weight
        if not node.least:
            result[low, RIGHT_FLOOR], result[high, LEFT_FLOOR] = right, left
        result[low, NEARBY] = result[high, NEARBY] = left + right
    return result
