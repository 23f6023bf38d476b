"""Answer queries from a fitted model's arrays, a block of rows at a time."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from workings import pairwise, threads
from workings.arrays import Array, Floats, Ints
from workings.encoding import Table
from workings.estimator.base import winners
from workings.svm.gram import TILE, WIDE, Cloud, Gram, positions
from workings.svm.kernels import Kernel
from workings.svm.prediction.expansion import Expansion
from workings.svm.prediction.screen import Screen
from workings.svm.votes import check_finite, class_pairs, class_scores

_WORTH_SHARING = 300_000  # about nanoseconds of work; less is done before a second thread helps


class Machine(NamedTuple):
    """One pair's two-class machine: ``K(x, vectors) @ coefficients + intercept``."""

    positive: int  # position in `classes_` of the class that a positive value votes for
    negative: int
    vectors: Ints  # positions in `support_` and `support_vectors_`
    coefficients: Floats  # y·α, with y = +1 for the positive class
    intercept: float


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

    def machine(self, number: int) -> Machine:
        a, b = self.pairs[number].tolist()
        first, second = (np.arange(self._starts[c], self._starts[c + 1]) for c in (a, b))
        vectors = np.concatenate([first, second])
        beta = np.concatenate([self.coefficients[b - 1, first], self.coefficients[a, second]])
        sides, used = (b, a) if len(self.counts) == 2 else (a, b), beta != 0
        return Machine(*sides, vectors[used], beta[used], float(self.intercepts[number]))

    def decisions(self, table: Table) -> Floats:
        return self._in_blocks(table, lambda points: check_finite(self._decisions(points).T.copy()))

    def scores(self, table: Table) -> Floats:
        return self._in_blocks(table, self._scores)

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
            most, work = max(8 * TILE // sum(self.planes.shape), 1), self.planes.size // 8
        else:
            most = self._expansion.rows_at_once
            work = self.vectors.size // 16 + len(self.support) + 2 * len(self.intercepts)
        with threads.serial_blas:
            if len(table) <= min(most, max(32, _WORTH_SHARING // (work + 1))):
                return block((0, len(table)))
            # Equal blocks, and an even number, so that no thread is left with the remainder.
            rows = -(-len(table) // (2 * -(-len(table) // (2 * most))))
            return np.concatenate(threads.run(block, threads.spans(len(table), rows)))

    def _scores(self, points: Floats) -> Floats:
        return check_finite(class_scores(self._decisions(points), len(self.counts)))

    def _decisions(self, points: Floats) -> Floats:
        """A row for each pair."""
        if self.kernel.name == "linear":
            return pairwise.linear_scores(points, self._panels).T
        expansion = self._expansion
        if self.kernel.name == "precomputed":
            expansion = expansion._replace(gram=Gram(self.kernel, pairwise.frozen(points)))
            queries = positions(np.arange(len(points)))
        else:
            queries = expansion.gram.side(Cloud(points, self._cloud.centre))
        return expansion.decisions(queries)[0]

    @cached_property
    def _starts(self) -> Ints:
        return np.concatenate([[0], np.cumsum(self.counts)])

    @cached_property
    def _panels(self) -> pairwise.Panels:
        return pairwise.planes(self.planes, self.intercepts)

    @cached_property
    def _cloud(self) -> Cloud:
        return Cloud(self.vectors)

    @cached_property
    def _expansion(self) -> Expansion:
        if self.kernel.name == "precomputed":
            gram, vectors = Gram(self.kernel), positions(self.support)
        else:
            gram = Gram.over(self._cloud, self.kernel)
            vectors = gram.side(self._cloud)
        beta = np.ascontiguousarray(self.coefficients.T)[:, None]
        return Expansion(gram, vectors, self._starts, beta, self.intercepts[None])

    @cached_property
    def _screen(self) -> Screen:
        with np.errstate(all="ignore"):  # what overflows float32 is never found sure
            return Screen(self._expansion, self._cloud, self.pairs)
