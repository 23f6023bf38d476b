"""Predict in float32 wherever an error bound shows that float64 would give the same class.

With offsets u and v, a product has |p| ≤ |u| + |v|. So the rbf exponent 2γ(p + u + v), and with it
the logarithm of the kernel value, is off by at most a known *drift* times |u| + |v|.
"""

from dataclasses import dataclass

import numpy as np

from workings.arrays import Array, Floats, Ints
from workings.estimator.base import winners
from workings.products import PANEL, empty_panels, fill_products, lay_out
from workings.svm.gram import Cloud, Gram, Side
from workings.svm.prediction.expansion import Expansion
from workings.svm.votes import class_scores

_ROUNDING = float(np.finfo(np.float32).eps) / 2


@dataclass(frozen=True)
class _Panelled(Gram):
    """`stored` holds support vectors as panels, and a block's columns are a run of whole panels."""

    def block(self, left: Side, right: Side, out: Array | None = None) -> Array:
        assert self.stored is not None
        block = np.empty((left.count, right.count), np.float32)
        first = right.values[0] // PANEL
        fill_products(left.values, self.stored[first : first + right.count // PANEL], block)
        self.kernel.apply(block, left.offsets, right.offsets)
        return block


class Screen:
    """An rbf expansion in float32, with |β| and |βv| as two more models that bound the error."""

    def __init__(self, exact: Expansion, cloud: Cloud, pairs: Ints) -> None:
        self.gram, self.cloud, self.pairs = exact.gram, cloud, pairs
        offsets, beta = exact.vectors.offsets, exact.beta
        count, panels = len(offsets), empty_panels(len(offsets), len(cloud.centre))
        lay_out(cloud.centred.astype(np.float32), np.zeros(count), 0.0, panels)
        padded = len(panels) * PANEL
        models = np.zeros((padded, 3, beta.shape[2]), np.float32)
        models[:count] = np.hstack([beta, np.abs(beta), np.abs(beta * offsets[:, None, None])])
        side = Side(np.arange(padded), np.pad(offsets, (0, padded - count)).astype(np.float32))
        starts = np.append(exact.starts[:-1], padded)
        intercepts = np.pad(exact.intercepts, ((0, 2), (0, 0)))
        self.single = Expansion(
            _Panelled(self.gram.kernel, panels), side, starts, models, intercepts
        )

    def sure_winners(self, points: Floats) -> Ints:
        """The class that wins all its pairs by more than float32 can be wrong, or else -1."""
        queries = self.gram.side(Cloud(points, self.cloud.centre, dtype=np.float32))
        decisions, mass, moment = self.single.decisions(queries)
        drift = 2 * self.gram.kernel.gamma * (points.shape[1] + 16) * _ROUNDING
        reach = np.abs(queries.offsets)
        terms = min(self.single.columns_at_once(len(points)), len(self.single.beta))
        summing = (terms + 16) * _ROUNDING
        error = 1.25 * ((drift * reach + summing) * mass + drift * moment) + 1e-30
        classes = len(self.single.starts) - 1
        found = winners(class_scores(decisions, classes))
        first, second = (self.pairs[:, ::-1] if classes == 2 else self.pairs).T[..., None]
        sure = ((first != found) | (decisions > error)) & ((second != found) | (decisions < -error))
        small = drift * (reach + self.cloud.radius_squared) < 0.1  # so that eᵈ − 1 ≈ d
        return np.where(sure.all(axis=0) & small, found, -1)
