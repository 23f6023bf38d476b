"""From support vectors and their multipliers to each pair's decision value."""

from bisect import bisect_right
from collections.abc import Callable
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
    intercepts: Floats  # (models, pairs)

    @property
    def rows_at_once(self) -> int:
        """How many queries to give `decisions`, so that what it returns stays small."""
        return max(1, min(512, 12 * TILE // self.intercepts.size))

    def columns_at_once(self, queries: int) -> int:
        """A multiple of 64, for the sake of `screen`."""
        return max(TILE // max(queries, 1) // 64 * 64, 512)

    def decisions(self, queries: Side) -> Floats:
        """Each pair's Σ β K plus its intercept: (models, pairs, queries)."""
        totals = np.empty((*self.intercepts.shape, queries.count))
        totals[:] = self.intercepts[..., None]
        self._add_up(lambda some: self.gram.block(queries, self.vectors.take(some)).T, totals)
        return totals

    def planes(self) -> Floats:
        """Each pair's weight vector Σ β x under a linear kernel: (models, pairs, columns)."""
        totals = np.zeros((*self.intercepts.shape, self.vectors.values.shape[1]))
        self._add_up(lambda some: self.vectors.values[some], totals)
        return totals

    def _add_up(self, terms_of: Callable[[slice], Array], totals: Floats) -> None:
        """Add β times each vector's row of terms to every pair that its class is in.

        One matrix product does that for all the vectors of a class within a block.
        """
        vectors, models, lines = self.beta.shape
        beta, starts = self.beta.reshape(vectors, models * lines).T, self.starts.tolist()
        sums = np.empty((models * lines, totals.shape[2]))
        for first, last in threads.spans(vectors, self.columns_at_once(totals.shape[2])):
            threads.checkpoint()
            terms = terms_of(slice(first, last))
            for c in range(bisect_right(starts, first) - 1, bisect_right(starts, last - 1)):
                low, high = max(starts[c], first), min(starts[c + 1], last)
                np.matmul(beta[:, low:high], terms[low - first : high - first], out=sums)
                _add_to_pairs(sums, c, totals)


@lean_kernel
def _add_to_pairs(sums: Floats, c: int, totals: Floats) -> None:
    """The lines of class c are its pairs with each of the other classes, in their order."""
    lines = len(sums) // len(totals)
    for model in range(len(totals)):
        for line in range(lines):
            a, b = (line, c) if line < c else (c, line + 1)
            pair, source = np.uint64(a * (2 * lines - a - 1) // 2 + b - 1), model * lines + line
            for q in range(totals.shape[2]):
                totals[model, pair, q] += sums[np.uint64(source), q]
