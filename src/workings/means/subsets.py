"""Errors of nearest means on many subsets of the columns, from one set of means."""

from typing import NamedTuple

import numpy as np

from workings.arrays import Floats, Ints
from workings.jit import lean_kernel

_BLOCK = 256


class Trial(NamedTuple):
    """Rows to classify, and the means to do it with, over one-hot columns."""

    columns: Floats  # (one-hot column, row)
    truth: Ints  # each row's class position, or -1 for a class that has no mean
    centres: Floats
    # Column j of the table is the one-hot columns from starts[j] to starts[j + 1].
    starts: Ints
    squared: bool


def count_errors(trial: Trial, subsets: Ints) -> Ints:
    """How many rows each subset gets wrong."""
    errors = np.zeros(len(subsets), np.int64)
    _count(trial, subsets, np.empty((3, _BLOCK)), errors)
    return errors


@lean_kernel
def _count(trial: Trial, subsets: Ints, scratch: Floats, errors: Ints) -> None:
    """Stands for refitting and predicting on each subset: a column's mean is the same in all.

    The innermost loops run down a block of rows, so they compile to vector instructions.
    """
    columns, truth, centres, starts, squared = trial
    sums, best, winner = scratch[0], scratch[1], scratch[2]
    for first in range(0, len(truth), _BLOCK):
        rows, offset = min(_BLOCK, len(truth) - first), np.uint64(first)
        for s in range(len(subsets)):
            for c in range(len(centres)):
                for i in range(rows):
                    sums[i] = 0.0
                for member in range(subsets.shape[1]):
                    column = subsets[s, member]
                    for j in range(starts[column], starts[column + 1]):
                        centre = centres[c, j]
                        for i in range(rows):
                            gap = abs(columns[j, offset + np.uint64(i)] - centre)
                            sums[i] += gap * gap if squared else gap
                for i in range(rows):
                    nearer = (c == 0) | (sums[i] < best[i])
                    winner[i] = c if nearer else winner[i]
                    best[i] = sums[i] if nearer else best[i]
            wrong = 0
            for i in range(rows):
                wrong += winner[i] != truth[offset + np.uint64(i)]
            errors[s] += wrong
