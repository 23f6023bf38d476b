"""One against one: the pairs of classes, and from their decision values to class scores."""

import numpy as np

from workings.arrays import Floats, Ints
from workings.errors import DataError
from workings.jit import lean_kernel


def class_pairs(classes: int) -> Ints:
    """(0, 1), (0, 2), ..., (1, 2), ...: the order of `intercept_`."""
    each = np.arange(classes)
    return np.column_stack(np.nonzero(each[:, None] < each))


def check_finite(decisions: Floats) -> Floats:
    if not np.isfinite(decisions).all():
        raise DataError(
            "The SVM's decision value overflows on these rows: some value is vastly larger than "
            "those it was fitted on."
        )
    return decisions


def class_scores(decisions: Floats, classes: int) -> Floats:
    """Votes, plus a confidence that is too small to overturn one; see `SVC.decision_function`."""
    if classes == 2:
        return decisions[:, 0]
    scores = np.zeros((len(decisions), classes))
    _tally(np.ascontiguousarray(decisions), scores, np.empty(classes))
    return scores


@lean_kernel
def _tally(decisions: Floats, scores: Floats, margins: Floats) -> None:
    """Class a meets each later class b. Unsigned indices spare the test for a negative one."""
    classes, one = np.uint64(len(margins)), np.uint64(1)
    for row in range(len(scores)):
        margins[:] = 0.0
        pair = np.uint64(0)
        for a in range(classes):
            wins, margin = 0, margins[a]
            for b in range(a + one, classes):
                value, pair = decisions[row, pair], pair + one
                wins, margin = wins + (value >= 0), margin + value
                scores[row, b] += value < 0
                margins[b] -= value
            scores[row, a] = scores[row, a] + wins + margin / (3 * (abs(margin) + 1))
