"""One against one: the pairs of classes, and from their decision values to class scores."""

import numpy as np

from workings.arrays import Floats, Ints
from workings.errors import DataError
from workings.jit import lean_kernel


def class_pairs(classes: int) -> Ints:
    """(0, 1), (0, 2), ..., (1, 2), ...: the order of `intercept_`."""
    each = np.arange(classes)
    return np.column_stack(np.nonzero(each[:, None] < each))


def check_finite(values: Floats) -> Floats:
    """Takes decision values, or the scores that they make."""
    if not np.isfinite(values).all():
        raise DataError(
            "The SVM's decision value overflows on these rows: some value is vastly larger than "
            "those it was fitted on."
        )
    return values


def class_scores(decisions: Floats, classes: int) -> Floats:
    """Votes, plus a confidence that is too small to overturn one; see `SVC.decision_function`.

    `decisions` has a row for each pair, and the scores have one for each query.
    """
    if classes == 2:
        return decisions[0]
    votes, margins = np.zeros((2, classes, decisions.shape[1]))
    _tally(np.ascontiguousarray(decisions), votes, margins)
    return np.ascontiguousarray((votes + margins / (3 * (np.abs(margins) + 1))).T)


@lean_kernel
def _tally(decisions: Floats, votes: Floats, margins: Floats) -> None:
    """The innermost loops run along the queries, so they compile to vector instructions."""
    pair = 0
    for a in range(len(votes)):
        for b in range(a + 1, len(votes)):
            for q in range(decisions.shape[1]):
                votes[a, q] += decisions[pair, q] >= 0
                margins[a, q] += decisions[pair, q]
            for q in range(decisions.shape[1]):
                votes[b, q] += decisions[pair, q] < 0
                margins[b, q] -= decisions[pair, q]
            pair += 1
