"""From support vectors and their multipliers to each pair's decision value."""

import math
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from workings import threads
from workings.arrays import Array, Floats, Ints
from workings.jit import lean_kernel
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
        return max(1, min(512, 8 * TILE // (self._lines * len(self.starts))))

    def columns_at_once(self, queries: int) -> int:
        """A multiple of 64, for the sake of `screen`, unless it takes all the vectors."""
        return min(max(TILE // max(queries, 1) // 64 * 64, 512), max(len(self.beta), 1))

    def sums(self, queries: Side) -> Array:
        """Σ β K over the vectors of each class: (classes, queries, models, classes − 1)."""
        beta = self.beta.reshape(len(self.beta), self._lines)
        sums = np.empty((len(self.starts) - 1, queries.count, self._lines))
        first = last = 0
        block = np.empty((queries.count, 0))  # the kernel values of the vectors first:last
        for total, (low, high) in zip(sums, pairwise(self.starts.tolist()), strict=True):
            end = min(high, last)
            np.matmul(block[:, low - first : end - first], beta[low:end], out=total)
            while last < high:
                threads.checkpoint()
                first, last = last, min(last + self.columns_at_once(queries.count), len(beta))
                block = self.gram.block(queries, self.vectors.take(slice(first, last)))
                total += block[:, : high - first] @ beta[first : min(high, last)]
        return sums.reshape(*sums.shape[:2], *self.beta.shape[1:])

    def decisions(self, queries: Side) -> Floats:
        """Each pair's sum, without its intercept: (models, queries, pairs)."""
        return _pair_up(self.sums(queries))

    def planes(self) -> Floats:
        """Each pair's weight vector Σ β x under a linear kernel: (models, pairs, columns)."""
        points, beta = self.vectors.values.T, self.beta.reshape(len(self.beta), self._lines)
        sums = np.array([points[:, a:b] @ beta[a:b] for a, b in pairwise(self.starts.tolist())])
        return _pair_up(sums.reshape(*sums.shape[:2], *self.beta.shape[1:])).mT

    @property
    def _lines(self) -> int:
        return math.prod(self.beta.shape[1:])


def _pair_up(sums: Floats) -> Floats:
    classes, rows, models, _ = sums.shape
    paired = np.empty((models, rows, math.comb(classes, 2)))
    _add_sides(sums, paired)
    return paired


@lean_kernel
def _add_sides(sums: Floats, paired: Floats) -> None:
    """In the pair (a, b), the vectors of a use line b − 1, and those of b line a."""
    for model in range(len(paired)):
        for row in range(paired.shape[1]):
            pair, one = np.uint64(0), np.uint64(1)
            for a in range(np.uint64(len(sums))):
                for b in range(a + one, np.uint64(len(sums))):
                    value = sums[a, row, model, b - one] + sums[b, row, model, a]
                    paired[model, row, pair], pair = value, pair + one
