"""Blocks of a kernel matrix, from matrix products or from a stored matrix of them.

Callers hold `threads.serial_blas`. No block's shape depends on the number of threads.
"""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import DTypeLike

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

    def __init__(
        self, points: Floats, centre: Floats | None = None, dtype: DTypeLike = np.float64
    ) -> None:
        if centre is None:
            sample = np.sort(points[:: len(points) // 32 + 1], axis=0)
            centre = sample[len(sample) // 2] if len(sample) else np.zeros(points.shape[1])
        self.points, self.centre = points, centre
        self.centred, self.squares = np.empty(points.shape, dtype), np.empty(len(points), dtype)

        def fill(span: tuple[int, int]) -> None:
            rows = slice(*span)
            with np.errstate(all="ignore"):
                block = np.subtract(points[rows], centre, out=self.centred[rows])
                np.vecdot(block, block, out=self.squares[rows])

        if points.size <= 2 * TILE:
            fill((0, len(points)))
        else:
            threads.run(fill, threads.spans(len(points), TILE // points.shape[1] + 1))

    @cached_property
    def radius_squared(self) -> float:
        return float(self.squares.max(initial=0))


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

    @property
    def has_single(self) -> bool:
        """Whether blocks can be had in float32, from sides in float32."""
        in_range = 1e-20 < self.kernel.gamma < 1e20
        return self.kernel.name == "rbf" and in_range and self.stored is None and not self.direct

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

    def square(self, side: Side, matrix: Array) -> None:
        """Fill in the kernel matrix of some rows with themselves."""
        wide = self.width(side) >= WIDE // 2  # so that half of it is better copied than computed

        def fill(span: tuple[int, int]) -> None:
            rows = side.take(slice(*span))
            if wide:
                _mirror(self.block(rows, side.take(slice(span[0], None))), span[0], matrix)
            else:
                self.block(rows, side, matrix[slice(*span)])

        if side.count**2 <= TILE:
            self.block(side, side, matrix)
        else:
            threads.run(fill, threads.spans(side.count, 128 if wide else TILE // side.count + 1))


def positions(rows: Ints) -> Side:
    """Rows of a precomputed kernel matrix."""
    return Side(rows.astype(np.int64), np.zeros(len(rows)))


@kernel
def gather(matrix: Array, rows: Ints, columns: Ints, out: Array) -> None:
    """``out[:] = matrix[np.ix_(rows, columns)]``, at a fifth of the cost."""
    for i in range(len(rows)):
        row = np.uint64(rows[i])
        for j in range(len(columns)):
            out[i, j] = matrix[row, np.uint64(columns[j])]


@kernel
def _mirror(block: Array, start: int, matrix: Array) -> None:
    """Put a block at ``matrix[start:, start:]``, and its transpose there too."""
    corner, height, width = np.uint64(start), np.uint64(block.shape[0]), np.uint64(block.shape[1])
    for i in range(height):
        for j in range(width):
            matrix[corner + i, corner + j] = block[i, j]
    for j in range(height, width):
        for i in range(height):
            matrix[corner + j, corner + i] = block[i, j]
