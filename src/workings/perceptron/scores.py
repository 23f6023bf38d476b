"""What a perceptron's weights say about rows."""

import math

import numpy as np

from workings import pairwise
from workings.arrays import Floats, Ints
from workings.perceptron.learning import finite
from workings.perceptron.passes import Lesson


def class_scores(matrix: Floats, coef: Floats, intercept: Floats, classes: int) -> Floats:
    scores = finite(pairwise.linear_scores(matrix, pairwise.planes(coef, intercept)))
    return scores[:, 0] if classes == 2 else scores


def highest(matrix: Floats, coef: Floats, intercept: Floats, classes: int) -> Ints | None:
    """The winners of `class_scores`, as the least of the negated scores, which are not kept.

    Returns None if a score is not finite.
    """
    # The first of two classes has no unit, and scores zero.
    negated = np.zeros((classes, coef.shape[1] + 1))
    negated[-len(coef) :, :-1], negated[-len(coef) :, -1] = -coef, -intercept
    winners, lowest = np.empty(len(matrix), np.int64), []

    def take(rows: slice, sums: Floats) -> None:
        lowest.append(pairwise.find_least(sums, classes, winners[rows]))

    pairwise.pair_sums(matrix, pairwise.panels(negated), pairwise.PRODUCT, take)
    return None if any(map(math.isnan, lowest)) else winners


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
