"""From support vectors to each pair's decision value, and from those to class scores."""

import math
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from workings import threads
from workings.arrays import Array, Floats, Ints
from workings.errors import DataError
from workings.jit import kernel
from workings.svm.gram import TILE, Gram, Side


class Expansion(NamedTuple):
    """Support vectors sorted by class, with the multipliers of one or more models."""

    gram: Gram
    vectors: Side
    starts: Ints
    beta: Array  # (vectors, models, classes − 1)

    @property
    def rows_at_once(self) -> int:
        """How many queries to give `sums`, so that what it returns stays small."""
        return max(1, min(512, 8 * TILE // (math.prod(self.beta.shape[1:]) * len(self.starts))))

    def columns_at_once(self, queries: int) -> int:
        """A multiple of 64, for the sake of `screen`, unless it takes all the vectors."""
        return min(max(TILE // max(queries, 1) // 64 * 64, 512), max(len(self.beta), 1))

    def sums(self, queries: Side) -> Array:
        """Σ β K over the vectors of each class: (classes, queries, models, classes − 1)."""
        beta = self.beta.reshape(len(self.beta), math.prod(self.beta.shape[1:]))
        starts = self.starts.tolist()
        sums = np.zeros((len(starts) - 1, queries.count, beta.shape[1]))
        width, c = self.columns_at_once(queries.count), 0
        for first in range(0, len(beta), width):
            threads.checkpoint()
            last = min(first + width, len(beta))
            vectors = self.vectors.take(slice(first, last))
            block = self.gram.block(queries, vectors)
            while True:
                low, high = max(starts[c], first), min(starts[c + 1], last)
                sums[c] += block[:, low - first : high - first] @ beta[low:high]
                if starts[c + 1] >= last:
                    break
                c += 1
        return sums.reshape(*sums.shape[:2], *self.beta.shape[1:])

    def decisions(self, queries: Side, pairs: Ints) -> Floats:
        """Each pair's sum, without its intercept: (models, queries, pairs)."""
        first, second = pairs.T
        sums = self.sums(queries)
        return (sums[first, :, :, second - 1] + sums[second, :, :, first]).T


def planes(expansion: Expansion, pairs: Ints) -> Floats:
    """Each pair's weight vector Σ β x under a linear kernel: (models, pairs, columns)."""
    first, second = pairs.T
    points, beta = expansion.vectors.values, expansion.beta.transpose(1, 2, 0)
    sums = np.array([beta[..., a:b] @ points[a:b] for a, b in pairwise(expansion.starts)])
    return (sums[first, :, second - 1] + sums[second, :, first]).transpose(1, 0, 2)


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
    votes, margins = np.zeros((2, len(decisions), classes))
    _tally(np.ascontiguousarray(decisions), votes, margins)
    return votes + margins / (3 * (np.abs(margins) + 1))


@kernel
def _tally(decisions: Floats, votes: Floats, margins: Floats) -> None:
    for row in range(len(votes)):
        pair = 0
        for a in range(votes.shape[1]):
            for b in range(a + 1, votes.shape[1]):
                value = decisions[row, pair]
                votes[row, a if value >= 0 else b] += 1
                margins[row, a] += value
                margins[row, b] -= value
                pair += 1
