"""Predict in float32 wherever an error bound shows that float64 would give the same class.

With offsets u and v, a product has |p| ≤ |u| + |v|. So the rbf exponent 2γ(p + u + v), and with it
the logarithm of the kernel value, is off by at most a known *drift* times |u| + |v|.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np

from workings.arrays import Array, Floats, Ints
from workings.estimator.base import winners
from workings.jit import inline, lean_kernel
from workings.lanes import SINGLES, aligned, load, multiply_add, splat, spread, store
from workings.svm.decision import Expansion, class_scores
from workings.svm.gram import Cloud, Gram, Side

_ROUNDING = float(np.finfo(np.float32).eps) / 2
_PANEL = 2 * SINGLES  # support vectors that are multiplied together


@dataclass(frozen=True)
class _Panelled(Gram):
    """`stored` holds support vectors as panels, and a block's columns are a run of whole panels."""

    def block(self, left: Side, right: Side, out: Array | None = None) -> Array:
        assert self.stored is not None
        block = np.empty((left.count, right.count), np.float32)
        first = right.values[0] // _PANEL
        _multiply(left.values, self.stored[first : first + right.count // _PANEL], block)
        self.kernel.apply(block, left.offsets, right.offsets)
        return block


class Screen:
    """An rbf expansion in float32, with |β| and |βv| as two more models that bound the error."""

    def __init__(self, exact: Expansion, cloud: Cloud, pairs: Ints, intercepts: Floats) -> None:
        self.gram, self.cloud, self.pairs, self.intercepts = exact.gram, cloud, pairs, intercepts
        offsets, beta = exact.vectors.offsets, exact.beta
        count, columns = len(offsets), len(cloud.centre)
        padded = -(-count // _PANEL) * _PANEL
        points = np.zeros((padded, columns), np.float32)
        points[:count] = cloud.centred
        panels = aligned((padded // _PANEL, columns, _PANEL), np.float32)
        panels[:] = points.reshape(-1, _PANEL, columns).mT
        models = np.zeros((padded, 3, beta.shape[2]), np.float32)
        models[:count] = np.hstack([beta, np.abs(beta), np.abs(beta * offsets[:, None, None])])
        side = Side(np.arange(padded), np.pad(offsets, (0, padded - count)).astype(np.float32))
        starts = np.append(exact.starts[:-1], padded)
        self.single = Expansion(_Panelled(self.gram.kernel, panels), side, starts, models)

    def sure_winners(self, points: Floats) -> Ints:
        """The class that wins all its pairs by more than float32 can be wrong, or else -1."""
        queries = self.gram.side(Cloud(points, self.cloud.centre, dtype=np.float32))
        sums, mass, moment = self.single.decisions(queries, self.pairs)
        drift = 2 * self.gram.kernel.gamma * (points.shape[1] + 16) * _ROUNDING
        reach = np.abs(queries.offsets[:, None])
        summing = (self.single.columns_at_once(len(points)) + 16) * _ROUNDING
        error = 1.25 * ((drift * reach + summing) * mass + drift * moment) + 1e-30
        decisions, classes = sums + self.intercepts, len(self.single.starts) - 1
        found = winners(class_scores(decisions, classes))
        first, second = (self.pairs[:, ::-1] if classes == 2 else self.pairs).T
        own = found[:, None]
        sure = ((first != own) | (decisions > error)) & ((second != own) | (decisions < -error))
        small = drift * (reach[:, 0] + self.cloud.radius_squared) < 0.1  # so that eᵈ − 1 ≈ d
        return np.where(sure.all(axis=1) & small, found, -1)


@lean_kernel
def _multiply(rows: Array, panels: Array, out: Array) -> None:
    """``out = rows @ vectors.T``. BLAS would lay out the support vectors anew on every call.

    Six rows meet a panel at once, so that twelve running sums stay in registers.
    """
    last = len(rows) - 1
    for p in range(len(panels)):
        for a in range(0, last + 1, 6):
            b, c, d = min(a + 1, last), min(a + 2, last), min(a + 3, last)
            e, f = min(a + 4, last), min(a + 5, last)
            a0 = a1 = b0 = b1 = c0 = c1 = d0 = d1 = e0 = e1 = f0 = f1 = splat(np.float32(0))
            for j in range(rows.shape[1]):
                low, high = load(panels, (p, j, 0)), load(panels, (p, j, SINGLES))
                a0, a1 = _add(spread(rows, (a, j)), low, high, a0, a1)
                b0, b1 = _add(spread(rows, (b, j)), low, high, b0, b1)
                c0, c1 = _add(spread(rows, (c, j)), low, high, c0, c1)
                d0, d1 = _add(spread(rows, (d, j)), low, high, d0, d1)
                e0, e1 = _add(spread(rows, (e, j)), low, high, e0, e1)
                f0, f1 = _add(spread(rows, (f, j)), low, high, f0, f1)
            _put(out, a, p, a0, a1)
            _put(out, b, p, b0, b1)
            _put(out, c, p, c0, c1)
            _put(out, d, p, d0, d1)
            _put(out, e, p, e0, e1)
            _put(out, f, p, f0, f1)


@inline
def _add(value: Any, low: Any, high: Any, low_sum: Any, high_sum: Any) -> tuple[Any, Any]:
    return multiply_add(value, low, low_sum), multiply_add(value, high, high_sum)


@inline
def _put(out: Array, row: int, panel: int, low: Any, high: Any) -> None:
    store(out, (row, panel * _PANEL), low)
    store(out, (row, panel * _PANEL + SINGLES), high)
