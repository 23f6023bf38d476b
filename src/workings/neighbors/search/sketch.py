"""Short float32 sketches of points, whose dot products bound Euclidean distances from below.

With a and b measured from a common centre, ``|a - b|² = |a|² + |b|² - 2 a·b``. For orthonormal
axes P, ``a·b <= Pa·Pb + r(a) r(b)``, where r is the length of what the axes leave out. So the
sketch of a is Pa followed by r(a), or simply a where no axes are used.

Rounding must never raise the bound. With u = 2⁻²⁴, a float32 projection of d columns on m axes is
off by at most e|a|, where e = √m (d + 4) u. That moves ``2 Pa·Pb`` by at most
2.5 e (|a|² + |b|²), and summing it in float32 by (2m + 16) u times as much. The squared lengths
are lowered by that share, and r² is raised by it.
"""

from typing import NamedTuple

import numpy as np

from workings import threads
from workings.arrays import Array, Floats
from workings.jit import reordered_kernel
from workings.lanes import SINGLES, aligned
from workings.pairwise import frozen

_ROUNDING = 2.0**-24
# Beyond this, float32 products could overflow.
_LONGEST = 1e30


class Sketches(NamedTuple):
    short: Array  # without axes, the same as `centred`
    squares: Floats  # the lowered squared lengths; -inf for a point too far out to bound
    centred: Array  # the whole points, followed by zeros up to a whole number of vectors


class Sketcher:
    """Fixes the centre, the scale and, if `axes` is not 0, that many principal axes."""

    def __init__(self, points: Floats, axes: int) -> None:
        few = points[:: max(-(-len(points) // 63), min(16, len(points) // 5), 1)]
        self.centre = np.sort(few, axis=0)[len(few) // 2]
        with np.errstate(over="ignore"):
            sizes = np.sort(np.abs(few - self.centre).max(axis=1))
        typical = sizes[len(few) // 2] or sizes[-1] or 1.0
        self.scale = float(np.ldexp(1.0, -np.clip(np.frexp(typical)[1], -1000, 1000)))
        width = points.shape[1]
        self.width = axes + 1 if axes else width
        error = np.sqrt(axes) * (width + 4) * _ROUNDING if axes else 2 * _ROUNDING
        self.margin = 2.5 * error + (2 * self.width + 16) * _ROUNDING
        self.axes = self._principal_axes(points, axes) if axes else None

    def sketch(self, points: Floats) -> Sketches:
        centred, squares = self._centred(points)
        lowered = squares * (1 - self.margin)
        if self.axes is None:
            return Sketches(centred, lowered, centred)
        short = np.empty((len(points), self.width), np.float32)
        with threads.serial_blas:
            along = np.matmul(centred, self.axes, out=short[:, :-1])
        kept = np.einsum("ij,ij->i", along, along)
        short[:, -1] = np.sqrt(np.maximum(squares * (1 + self.margin) - kept, 0.0))
        return Sketches(short, lowered, centred)

    def share_kept(self, points: Floats) -> float:
        """How much of a typical point's squared length lies along the axes."""
        short, squares, _ = self.sketch(frozen(points[1 :: -(-len(points) // 31)]))
        with np.errstate(all="ignore"):
            return 1 - float(np.median(np.nan_to_num(short[:, -1] ** 2 / squares)))

    def _centred(self, points: Floats) -> tuple[Array, Floats]:
        centred = aligned((len(points), -(-points.shape[1] // SINGLES) * SINGLES), np.float32)
        centred[:, points.shape[1] :], squares = 0.0, np.empty(len(points))
        _centre(points, self.centre, self.scale, centred, squares)
        if (far := ~(squares < _LONGEST)).any():
            centred[far], squares[far] = 0.0, -np.inf
        return centred, squares

    def _principal_axes(self, points: Floats, count: int) -> Array:
        """One round of subspace iteration on a sample. Any orthonormal axes would be correct."""
        chosen = points[np.linspace(0, len(points) - 1, 12 * count).astype(np.intp)]
        sample, squares = self._centred(frozen(chosen))
        sample /= np.sqrt(np.maximum(squares, 1e-20)).astype(np.float32)[:, None]
        with threads.serial_blas:
            spanning = sample.T @ (sample @ sample[::12].T)
            return np.linalg.qr(spanning.astype(np.float64))[0].astype(np.float32)


@reordered_kernel
def _centre(points: Floats, centre: Floats, scale: float, centred: Array, squares: Floats) -> None:
    for i in range(len(points)):
        square = 0.0
        for j in range(len(centre)):
            value = (points[i, j] - centre[j]) * scale
            centred[i, j] = value
            square += value * value
        squares[i] = square
