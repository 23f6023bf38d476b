"""What a single fit and a sweep both do before they solve: sort the rows and settle the kernel."""

from functools import cached_property
from typing import Any

import numpy as np

from workings.arrays import Floats
from workings.encoding import Training
from workings.errors import DataError
from workings.svm.kernels import Kernel

MAX_CLASSES = 1000
HARD = 1e100  # the C that stands in for infinity


class ByClass:
    """Training rows sorted by class: `order` indexes the training, and `rows` the user's table."""

    def __init__(self, data: Training) -> None:
        if len(data.classes) < 2:
            raise DataError("An SVM needs at least two classes, but the rows hold only one class.")
        if len(data.classes) > MAX_CLASSES:
            raise DataError(
                f"An SVM fits each pair of classes, and takes at most {MAX_CLASSES:,}; the target "
                f"has {len(data.classes):,}. Check that it is the right column, or use a tree."
            )
        self.data = data
        self.order = np.argsort(data.labels, kind="stable")
        self.rows = data.rows[self.order]
        self.starts = np.searchsorted(data.labels[self.order], np.arange(len(data.classes) + 1))

    @cached_property
    def points(self) -> Floats:
        """The one-hot matrix, in the order of the training."""
        return self.data.table.schema.one_hot(self.data.table.values)

    @cached_property
    def weights(self) -> Floats:
        """Sample weight times class weight, sorted by class."""
        with np.errstate(all="ignore"):
            weights = self.data.weights[self.order]
        # So small a weight changes no sum, and a smaller one could make a bound of zero.
        return np.maximum(weights, 1e-150 * weights.max())

    def cost(self, model: Any) -> float:
        """C, with a finite stand-in for a hard margin, checked against the weights."""
        cost = float(min(model.C, HARD))
        if not 1e-140 < cost * float(self.weights.max()) < 1e140:
            raise DataError("C times the largest weight must lie between 1e-140 and 1e140.")
        return cost

    def kernel(self, model: Any) -> Kernel:
        """The kernel that a model's settings give on these rows. What it does not use is zero."""
        name, gamma = model.kernel, model.gamma
        if name in ("linear", "precomputed"):
            gamma = 0
        elif isinstance(gamma, str):
            gamma = self._scale_gamma if gamma == "scale" else 1 / max(self.points.shape[1], 1)
        degree = model.degree if name == "poly" else 0
        coef0 = model.coef0 if name in ("poly", "sigmoid") else 0
        return Kernel(str(name), float(gamma), int(degree), float(coef0))

    @cached_property
    def _scale_gamma(self) -> float:
        """``1 / (columns * points.var())``, with a row counted as often as its weight says."""
        points, weights = self.points, self.data.sample_weight
        shares = np.ones(len(points)) if weights is None else weights / weights.max()
        shares /= shares.sum()
        if not points.size or ((points[0] == points[0, 0]).all() and (points == points[0]).all()):
            return 1.0
        with np.errstate(all="ignore"):
            mean = (shares @ points).mean()
            spread = np.float64(0)
            rows = max(1, 65_536 // points.shape[1])  # blocks that stay in the processor's cache
            for start in range(0, len(points), rows):
                block = points[start : start + rows] - mean
                spread += np.einsum("ij,ij->i", block, block) @ shares[start : start + rows]
            return float(1 / spread)


def check_square(shape: tuple[int, ...]) -> None:
    if shape[0] != shape[1]:
        raise DataError(
            f"A precomputed kernel must be a square matrix, with a column for each training row; "
            f"this one is {shape[0]:,} by {shape[1]:,}."
        )
