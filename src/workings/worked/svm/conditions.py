"""Where each training row lies in each machine, and whether that meets the optimum's conditions."""

from typing import NamedTuple

import numpy as np

from workings import threads
from workings.arrays import Bools, Floats, Ints
from workings.svm.prediction.predictor import Machine
from workings.worked.subject import Fit, require_same

_AT_BOUND = 1e-9  # a multiplier this close to its limit, as a share of it, is there
_VALUES_AT_ONCE = 1 << 22


class Margins(NamedTuple):
    """The training rows of one machine's two classes."""

    rows: Ints  # positions in `Fit.data`
    signs: Floats
    alphas: Floats
    bounds: Floats  # C times the row's weight
    products: Floats  # y f(x)

    @property
    def slack(self) -> Floats:
        return np.maximum(0, 1 - self.products)

    @property
    def at_bound(self) -> Bools:
        return self.alphas >= self.bounds * (1 - _AT_BOUND)


class Contests(NamedTuple):
    """Every training row in each machine of its class: in column c, the one that meets class c."""

    alphas: Floats
    products: Floats  # y f(x); 1 in the column of the row's own class

    @classmethod
    def of(cls, fit: Fit) -> "Contests":
        model, data, count = fit.model, fit.data, len(fit.classes)
        first, second = model._fitted().pairs.T
        machine, sign = np.zeros((count, count), np.intp), np.zeros((count, count))
        machine[first, second] = machine[second, first] = np.arange(len(first))
        sign[first, second], sign[second, first] = (-1, 1) if count == 2 else (1, -1)
        rival = sign[data.labels] != 0
        products = np.empty(rival.shape)
        for start, stop in threads.spans(len(products), _VALUES_AT_ONCE // len(first) + 1):
            labels, values = (
                data.labels[start:stop],
                model.pairwise_decisions(data.table[start:stop]),
            )
            products[start:stop] = sign[labels] * np.take_along_axis(values, machine[labels], 1)
        products[~rival] = 1
        alphas, vectors = np.zeros(rival.shape), np.searchsorted(data.rows, model.support_)
        # A support vector has a coefficient for each class but its own.
        at, against = rival[vectors].nonzero()
        alphas[vectors[at], against] = np.abs(model.dual_coef_.T).ravel()
        return cls(alphas, products)

    def optimal(self, fit: Fit) -> bool:
        bounds, tolerance = fit.model.C * fit.data.weights[:, None], 3 * fit.model.tol + 1e-6
        return not (
            (self.alphas > bounds * (1 + _AT_BOUND)).any()
            or ((self.products < 1 - tolerance) & (self.alphas < bounds * (1 - _AT_BOUND))).any()
            or ((self.products > 1 + tolerance) & (self.alphas > 0)).any()
        )

    def margins(self, fit: Fit, machine: Machine) -> Margins:
        labels, (positive, negative) = fit.data.labels, machine[:2]
        rows = np.flatnonzero((labels == positive) | (labels == negative))
        signs = np.where(labels[rows] == positive, 1.0, -1.0)
        cells = rows, positive + negative - labels[rows]
        bounds = fit.model.C * fit.data.weights[rows]
        return Margins(rows, signs, self.alphas[cells], bounds, self.products[cells])


def check_vectors(fit: Fit) -> None:
    model, data = fit.model, fit.data
    reason = "its support vectors are not among them, at the same places"
    require_same(np.isin(model.support_, data.rows).all(), reason)
    rows = np.searchsorted(data.rows, model.support_)
    owners = np.repeat(np.arange(len(fit.classes)), model.n_support_)
    require_same(np.array_equal(data.labels[rows], owners), reason)
    if model.kernel_.name != "precomputed":
        require_same(fit.agrees(fit.matrix[rows], model.support_vectors_), reason)
