"""Every tree of a small table, tried one by one in exact arithmetic."""

from fractions import Fraction
from functools import cache
from itertools import combinations

import numpy as np


def left_sides(values, rows, categorical):
    """The rows on the left of every split of one column, in the order that breaks ties."""
    gaps = frozenset(row for row in rows if np.isnan(values[row]))
    groups = [
        frozenset(row for row in rows if values[row] == value)
        for value in sorted({values[row] for row in rows - gaps})
    ]
    if categorical:
        groups += [gaps] if gaps else []
        for size in range(1, len(groups)):
            yield from (frozenset().union(*part) for part in combinations(groups, size))
        return
    for extra in (gaps, frozenset()) if gaps else (gaps,):
        for size in range(1, len(groups) + 1):
            if (left := extra.union(*groups[:size])) < rows:
                yield left


def best_tree(table, labels, weights, depth, least_share=0):
    """(error, leaves, the rows of each leaf) of the first best tree."""
    least = least_share * sum(weights)

    def weight(rows):
        return sum((weights[row] for row in rows), Fraction(0))

    @cache
    def best(rows, depth):
        right = max(weight(row for row in rows if labels[row] == label) for label in set(labels))
        found = (weight(rows) - right, 1, frozenset([rows]))
        for column, categorical in enumerate(
            table.schema.categorical if depth and found[0] else ()
        ):
            for left in left_sides(table.values[:, column], rows, categorical):
                if min(weight(left), weight(rows - left)) >= least:
                    low, high = best(left, depth - 1), best(rows - left, depth - 1)
                    if (low[0] + high[0], low[1] + high[1]) < found[:2]:
                        found = (low[0] + high[0], low[1] + high[1], low[2] | high[2])
        return found

    return best(frozenset(range(len(labels))), depth)
