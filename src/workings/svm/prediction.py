"""Answer queries from a fitted model's arrays, a block of rows at a time."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from workings import pairwise, threads
from workings.arrays import Array, Floats, Ints
from workings.encoding import Table
from workings.estimator.base import winners
from workings.lanes import DOUBLES
from workings.svm.decision import Expansion, check_finite, class_scores
from workings.svm.gram import TILE, WIDE, Cloud, Gram, positions
from workings.svm.kernels import Kernel
from workings.svm.pairs import class_pairs

_ROUNDING = float(np.finfo(np.float32).eps) / 2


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
        if not (wide and len(table) * self.vectors.size > 2e7 and self._expansion.gram.has_single):
            return winners(self.scores(table))
        found = self._in_blocks(table, self._sure_winners)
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
            # Summed from left to right like the exports, so that they agree even on the boundary.
            sums = np.empty((len(points), len(self._panels) * DOUBLES))
            pairwise.fill_sums(pairwise.frozen(points), self._panels, pairwise.PRODUCT, sums)
            return check_finite(sums[:, : len(self.planes)] + self.intercepts)
        expansion = self._expansion
        if self.kernel.name == "precomputed":
            expansion = expansion._replace(gram=Gram(self.kernel, pairwise.frozen(points)))
            queries = positions(np.arange(len(points)))
        else:
            queries = expansion.gram.side(Cloud(points, self._cloud.centre))
        return check_finite(expansion.decisions(queries, self.pairs)[0] + self.intercepts)

    def _sure_winners(self, points: Floats) -> Ints:
        """The class that wins all its pairs by more than float32 can be wrong, or else -1.

        With offsets u and v, |p| ≤ |u| + |v|. So the exponent 2γ(p + u + v), and with it the
        logarithm of the kernel value, is off by at most `drift` times |u| + |v|.
        """
        single = self._single
        queries = single.gram.side(Cloud(points, self._cloud.centre, dtype=np.float32))
        sums, mass, moment = single.decisions(queries, self.pairs)
        drift = 2 * self.kernel.gamma * (points.shape[1] + 16) * _ROUNDING
        reach = np.abs(queries.offsets[:, None])
        summing = (single.columns_at_once(len(points)) + 16) * _ROUNDING
        error = 1.25 * ((drift * reach + summing) * mass + drift * moment) + 1e-30
        decisions = sums + self.intercepts
        found = winners(self._scores(decisions))
        first, second = (self.pairs[:, ::-1] if len(self.counts) == 2 else self.pairs).T
        own = found[:, None]
        sure = ((first != own) | (decisions > error)) & ((second != own) | (decisions < -error))
        small = drift * (reach[:, 0] + self._cloud.radius_squared) < 0.1  # so that eᵈ − 1 ≈ d
        return np.where(sure.all(axis=1) & small, found, -1)

    @cached_property
    def _panels(self) -> Floats:
        return pairwise.panels(self.planes).values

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
    def _single(self) -> Expansion:
        """In float32, with |β| and |βv| as two more models, whose sums bound the error."""
        gram, vectors, starts, beta = self._expansion
        sizes = [beta, np.abs(beta), np.abs(beta * vectors.offsets[:, None, None])]
        return Expansion(gram, vectors.single(), starts, np.hstack(sizes, dtype=np.float32))
