"""What a perceptron's weights say about rows."""

import numpy as np

from workings import pairwise, threads
from workings.arrays import Floats, Ints
from workings.perceptron.learning import finite
from workings.perceptron.passes import Lesson, find_sides


def class_scores(matrix: Floats, coef: Floats, intercept: Floats, classes: int) -> Floats:
    scores = finite(pairwise.linear_scores(matrix, pairwise.planes(coef, intercept)))
    return scores[:, 0] if classes == 2 else scores


def highest(matrix: Floats, coef: Floats, intercept: Floats, classes: int) -> Ints | None:
    """The winners of `class_scores`, which are not kept; or None if a score is not finite."""
    weights = np.column_stack([coef, intercept])
    winners, in_range = np.empty(len(matrix), np.int64), []

    def decide(span: tuple[int, int]) -> None:
        rows = slice(*span)
        in_range.append(find_sides(weights, pairwise.frozen(matrix[rows]), winners[rows]))

    def take(rows: slice, sums: Floats) -> None:
        in_range.append(np.isfinite(pairwise.find_least(sums, classes, winners[rows])))

    if classes == 2 and matrix.flags.c_contiguous:  # one unit cannot fill the lanes of a panel
        threads.run(decide, threads.spans(len(matrix), 2**19 // weights.size + 1))
    else:
        # The highest score is the least when negated. The first of two classes scores zero.
        negated = np.zeros((classes, weights.shape[1]))
        negated[-len(weights) :] = -weights
        pairwise.pair_sums(matrix, pairwise.panels(negated), pairwise.PRODUCT, take)
    return winners if all(in_range) else None


def separates(lesson: Lesson, coef: Floats, intercept: Floats) -> bool:
    """Whether every unit has each row strictly on its side."""
    planes, start, size = pairwise.planes(coef, intercept), 0, 64
    while start < len(lesson.labels):  # a mistake is usually among the first rows
        rows = slice(start, start + size)
        signs = np.where(lesson.labels[rows, None] == lesson.positive, 1.0, -1.0)
        if not (signs * pairwise.linear_scores(lesson.matrix[rows], planes) > 0).all():
            return False
        start, size = start + size, min(size * 4, 4096)
    return True
