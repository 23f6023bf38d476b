"""Blocks of a kernel matrix, from matrix products or from a stored matrix of them.

Callers hold `threads.serial_blas`. No block's shape depends on the number of threads.
"""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from workings import threads
from workings.arrays import Array, Floats, Ints
from workings.errors import DataError
from workings.jit import kernel
from workings.svm.kernels import Kernel

TILE = 131_072  # entries in a block that stays in the processor's cache
WIDE = 48  # columns; with fewer, a product is computed as fast as it is fetched
_LARGEST = 1e140  # of a kernel value; the solver squares sums of them


class Side(NamedTuple):
    """The rows or the columns of a block."""

    values: Array  # centred points, or positions in the stored matrix
    offsets: Array

    def take(self, rows: Any) -> "Side":
        return Side(self.values[rows], self.offsets[rows])

    def single(self) -> "Side":
        return Side(self.values.astype(np.float32), self.offsets.astype(np.float32))

    @property
    def count(self) -> int:  # type: ignore[override]
        return len(self.offsets)


class Cloud:
    """Points, and the same points about a centre.

    The default centre is the median of a sample: an outlier cannot drag it away from the other
    points, and whole numbers stay whole.
    """

    def __init__(self, points: Floats, centre: Floats | None = None) -> None:
        if centre is None:
            sample = points[:: len(points) // 32 + 1]
            centre = np.sort(sample, axis=0)[len(sample) // 2]
        self.points, self.centre = points, centre
        with np.errstate(all="ignore"):
            self.centred = np.subtract(points, self.centre, order="C")
            self.squares = np.einsum("ij,ij->i", self.centred, self.centred)

    @cached_property
    def radius_squared(self) -> float:
        return float(self.squares.max())

    def products(self) -> Floats:
        """The Gram matrix, which serves every kernel. Only half of it needs multiplying."""
        points = self.centred
        matrix = np.empty((len(points), len(points)))

        def fill(span: tuple[int, int]) -> None:
            start, stop = span
            np.matmul(points[start:stop], points[start:].T, out=matrix[start:stop, start:])
            matrix[stop:, start:stop] = matrix[start:stop, stop:].T

        with np.errstate(all="ignore"):
            threads.run(fill, threads.spans(len(points), 192))
        return matrix


@dataclass(frozen=True)
class Gram:
    """A kernel, and where its products come from."""

    kernel: Kernel
    stored: Floats | None = None
    # Whether rbf takes differences, because the points are too far apart for products.
    direct: bool = False

    @classmethod
    def over(cls, cloud: Cloud, kernel: Kernel, stored: Floats | None = None) -> "Gram":
        """Refuses points whose kernel values would overflow."""
        reach = cloud.radius_squared
        with np.errstate(all="ignore"):
            if kernel.name in ("poly", "sigmoid"):
                reach = (np.sqrt(reach) + np.linalg.norm(cloud.centre)) ** 2
            if kernel.name == "poly" and reach < _LARGEST:
                reach = np.float64(kernel.gamma * reach + abs(kernel.coef0)) ** kernel.degree
        if not (reach < _LARGEST and math.isfinite(4 * kernel.gamma)):
            raise DataError(
                f"The {kernel.name} kernel overflows on values of this size. Scale the columns "
                "(workings.Standardizer does), or lower gamma or degree."
            )
        if kernel.name == "rbf" and kernel.gamma * reach > 1e5:
            return cls(kernel, direct=True)
        return cls(kernel, stored)

    @property
    def is_planar(self) -> bool:
        """Whether a weighted sum of kernel values is one product with a weight vector."""
        return self.kernel.name == "linear" and self.stored is None

    def side(self, cloud: Cloud) -> Side:
        if self.direct:
            return Side(cloud.points, np.zeros(len(cloud.points)))
        values = cloud.centred if self.stored is None else np.arange(len(cloud.points))
        return Side(values, self.kernel.offsets(cloud.centred, cloud.squares, cloud.centre))

    def width(self, side: Side) -> int:
        """The multiplications behind one product."""
        return side.values.shape[1] if self.stored is None else 0

    def block(self, left: Side, right: Side, out: Array | None = None) -> Array:
        if out is None:
            out = np.empty((left.count, right.count), left.offsets.dtype)
        if self.stored is not None:
            gather(self.stored, left.values, right.values, out)
        elif self.direct:
            from scipy.spatial.distance import cdist

            cdist(left.values, right.values, "sqeuclidean", out=out)
            out *= -0.5
        else:
            np.matmul(left.values, right.values.T, out=out)
        self.kernel.apply(out, left.offsets, right.offsets)
        return out

    def square(self, side: Side) -> Floats:
        """The kernel matrix of some rows with themselves."""
        matrix = np.empty((side.count, side.count))

        def fill(span: tuple[int, int]) -> None:
            self.block(side.take(slice(*span)), side, matrix[slice(*span)])

        rows = max(TILE // side.count, 32 if self.width(side) < 64 else 256)
        threads.run(fill, threads.spans(side.count, rows))
        return matrix


def positions(rows: Ints) -> Side:
    """Rows of a precomputed kernel matrix."""
    return Side(rows.astype(np.int64), np.zeros(len(rows)))


def frozen(matrix: Floats) -> Floats:
    """A stored matrix in the one form that `gather` is compiled for."""
    view = np.ascontiguousarray(matrix).view()
    view.flags.writeable = False
    return view


@kernel
def gather(matrix: Array, rows: Ints, columns: Ints, out: Array) -> None:
    """``out[:] = matrix[np.ix_(rows, columns)]``, at a fifth of the cost."""
    for i in range(len(rows)):
        row = np.uint64(rows[i])
        for j in range(len(columns)):
            out[i, j] = matrix[row, np.uint64(columns[j])]
