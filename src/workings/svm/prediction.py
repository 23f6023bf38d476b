"""Answer queries from a fitted model's arrays, a block of rows at a time."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from workings import pairwise, threads
from workings.arrays import Array, Floats, Ints
from workings.encoding import Table
from workings.estimator.base import winners
from workings.svm.decision import Expansion, check_finite, class_scores
from workings.svm.gram import TILE, WIDE, Cloud, Gram, positions
from workings.svm.kernels import Kernel
from workings.svm.pairs import class_pairs
from workings.svm.screen import Screen


@dataclass(frozen=True, eq=False)
class Predictor:
    """The attributes of an `SVC`, and what is derived from them on first use."""

    kernel: Kernel
    support: Ints
    vectors: Floats
    counts: Ints
    coefficients: Floats
    intercepts: Floats
    planes: Floats

    @cached_property
    def pairs(self) -> Ints:
        return class_pairs(len(self.counts))

    def decisions(self, table: Table) -> Floats:
        return self._in_blocks(table, self._decisions)

    def scores(self, table: Table) -> Floats:
        return self._in_blocks(table, lambda points: self._scores(self._decisions(points)))

    def winners(self, table: Table) -> Ints:
        """``winners(scores)``. Where products are the cost, float32 settles all but close calls."""
        columns = self.vectors.shape[1]
        wide = columns >= max(WIDE, 3 * len(self.counts))
        large = len(table) >= 64 and len(table) * self.vectors.size > 2e7
        if not (wide and large and self._expansion.gram.has_single):
            return winners(self.scores(table))
        found = self._in_blocks(table, self._screen.sure_winners)
        if (close := np.flatnonzero(found < 0)).size:
            found[close] = winners(self.scores(table[close]))
        return found

    def kernel_values(self, table: Table) -> Floats:
        def values(points: Floats) -> Floats:
            if self.kernel.name == "precomputed":
                return points[:, self.support]
            if self.kernel.name == "linear":
                return points @ self.vectors.T
            gram = self._expansion.gram
            return gram.block(gram.side(Cloud(points, self._cloud.centre)), self._expansion.vectors)

        return self._in_blocks(table, values)

    def _in_blocks(self, table: Table, answer: Callable[[Floats], Array]) -> Array:
        def block(span: tuple[int, int]) -> Array:
            with np.errstate(all="ignore"):
                return answer(table.schema.one_hot(table.values[slice(*span)]))

        if self.kernel.name == "linear":
            rows = max(8 * TILE // sum(self.planes.shape), 1)
        else:
            rows = self._expansion.rows_at_once
        # Equal blocks, and an even number of them, so that no thread is left with the remainder.
        blocks = 2 * -(-len(table) // (2 * rows))
        rows = max(-(-len(table) // max(blocks, 1)), min(rows, 32))
        with threads.serial_blas:
            if len(table) <= rows:
                return block((0, rows))
            return np.concatenate(threads.run(block, threads.spans(len(table), rows)))

    def _scores(self, decisions: Floats) -> Floats:
        return class_scores(decisions, len(self.counts))

    def _decisions(self, points: Floats) -> Floats:
        if self.kernel.name == "linear":
            return check_finite(pairwise.linear_scores(points, self._panels))
        expansion = self._expansion
        if self.kernel.name == "precomputed":
            expansion = expansion._replace(gram=Gram(self.kernel, pairwise.frozen(points)))
            queries = positions(np.arange(len(points)))
        else:
            queries = expansion.gram.side(Cloud(points, self._cloud.centre))
        return check_finite(expansion.decisions(queries, self.pairs)[0] + self.intercepts)

    @cached_property
    def _panels(self) -> pairwise.Panels:
        return pairwise.planes(self.planes, self.intercepts)

    @cached_property
    def _cloud(self) -> Cloud:
        return Cloud(self.vectors)

    @cached_property
    def _expansion(self) -> Expansion:
        starts = np.concatenate([[0], np.cumsum(self.counts)])
        beta = np.ascontiguousarray(self.coefficients.T)[:, None]
        if self.kernel.name == "precomputed":
            return Expansion(Gram(self.kernel), positions(self.support), starts, beta)
        gram = Gram.over(self._cloud, self.kernel)
        return Expansion(gram, gram.side(self._cloud), starts, beta)

    @cached_property
    def _screen(self) -> Screen:
        with np.errstate(all="ignore"):  # what overflows float32 is never found sure
            return Screen(self._expansion, self._cloud, self.pairs, self.intercepts)
