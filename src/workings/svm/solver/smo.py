"""Sequential minimal optimisation of one two-class problem whose kernel matrix is in memory.

With labels y = ±1 and signed multipliers β = yα, the dual problem is

    maximise  y·β − ½ βᵀKβ    subject to  Σβ = 0  and  β between 0 and yC.

Its gradient is g = y − Kβ. A row *can rise* while its β is under the upper bound, and *can fall*
while it is over the lower one. The *gap* is the largest g that can rise less the smallest that
can fall. The optimum has no positive gap; like LIBSVM, we stop when it is under `tol`. Each step
moves the two rows chosen by the second-order rule of Fan, Chen and Lin (JMLR 6, 2005).
"""

from typing import Any, NamedTuple

import numpy as np

from workings.arrays import Array, Floats
from workings.jit import inline, step

RISES, FALLS, ABSENT = 1, 2, 4  # the last marks a matrix row that `on_demand` has not yet filled in
MAX_ROWS = 0xFFFF  # a row number must fit in the low bits of a rank
NO_ROW = -(2**63)
_FLAT = 1e-13  # a curvature below this share of the diagonal is rounding: run to a bound
# Also makes a constant a plain integer: Numba would compile a callee again for each literal.
signed: Any = np.int64
ON_BOUND = 1e-13  # a multiplier this close to a bound, relative to C, is on it


class Problem(NamedTuple):
    """The rows in two `spans` of a kernel matrix. Every vector is indexed like the matrix."""

    matrix: Floats
    spans: Array  # (start, stop) twice; unsigned, as a check for negative indices prevents SIMD
    diagonal: Floats
    limit: Floats  # yC
    beta: Floats
    gradient: Floats
    moves: Array  # RISES | FALLS


def empty_problem(matrix: Floats) -> Problem:
    diagonal, limit, beta, gradient = np.empty((4, len(matrix)))
    moves = np.empty(len(matrix), np.uint8)
    return Problem(matrix, np.zeros((2, 2), np.uint64), diagonal, limit, beta, gradient, moves)


@inline
def rank(value: float, row: int) -> int:
    """An integer that sorts as `value` does and ends in `row`.

    The largest of these is an argmax, and unlike the plain one it compiles to SIMD.
    """
    bits = _bits(value)
    return ((bits ^ ((bits >> 63) & 0x7FFFFFFFFFFFFFFF)) & ~MAX_ROWS) | signed(row)


@inline
def _bits(value: float) -> Any:
    return np.float64(value).view(np.int64)


@inline
def room(beta: float, limit: float, direction: float) -> float:
    """How far a multiplier can move in the direction of this sign."""
    return max(limit, 0.0) - beta if direction > 0 else beta - min(limit, 0.0)


@step
def settle(beta: float, change: float, limit: float) -> tuple[float, int]:
    """A moved multiplier and its `moves`. Rounding must not leave it just short of a bound:
    it would count as lying on the margin, and so decide the intercept."""
    moved = beta + change
    if moved / limit >= 1 - ON_BOUND:
        return limit, FALLS if limit > 0 else RISES
    if moved / limit <= ON_BOUND * abs(beta / limit):
        return 0.0, RISES if limit > 0 else FALLS
    return moved, RISES | FALLS


@step
def subtract_row(problem: Problem, row: int, times: float, total: Floats) -> None:
    """``total -= times * matrix[row]``, over the rows of the problem."""
    matrix, spans = problem.matrix, problem.spans
    for s in range(2):
        for k in range(spans[s, 0], spans[s, 1]):
            total[k] -= times * matrix[row, k]


@step
def extremes(problem: Problem) -> tuple[int, int]:
    """The row with the largest gradient that can rise, and with the smallest that can fall."""
    spans, gradient, moves = problem.spans, problem.gradient, problem.moves
    top = bottom = NO_ROW
    for s in range(2):
        for k in range(spans[s, 0], spans[s, 1]):
            rising, falling = rank(gradient[k], k), rank(-gradient[k], k)
            top = max(top, rising if moves[k] & RISES else NO_ROW)
            bottom = max(bottom, falling if moves[k] & FALLS else NO_ROW)
    return top & MAX_ROWS, bottom & MAX_ROWS


@step
def optimise(problem: Problem, tol: float, allowance: int) -> tuple[int, int]:
    """Take steps until the gap is under `tol`, the allowance is spent or a row is absent.

    Returns the number of steps, and that row or -1.
    """
    matrix, spans, diagonal, limit, beta, gradient, moves = problem
    i = extremes(problem)[0]
    for taken in range(allowance):
        if moves[i] & ABSENT:
            return taken, i
        # The partner j promises the largest gain, slope² / curvature.
        top, own = gradient[i], diagonal[i]
        flat, best, widest = max(_FLAT * abs(own), 1e-100), 0, 0
        for s in range(2):
            for k in range(spans[s, 0], spans[s, 1]):
                slope = top - gradient[k]
                slope = slope if (moves[k] & FALLS != 0) & (slope > 0) else 0.0
                curvature = own + diagonal[k] - 2 * matrix[i, k]
                gain = slope * slope / (curvature if curvature > flat else flat)
                # Floats that are not negative sort as their bits do.
                best = max(best, (_bits(gain) & ~MAX_ROWS) | signed(k))
                widest = max(widest, _bits(slope))
        if not np.int64(widest).view(np.float64) >= tol:
            return taken, -1
        j = best & MAX_ROWS
        if moves[j] & ABSENT:
            return taken, j

        length = (top - gradient[j]) / max(own + diagonal[j] - 2 * matrix[i, j], flat)
        length = min(length, min(room(beta[i], limit[i], 1.0), room(beta[j], limit[j], -1.0)))
        beta[i], moves[i] = settle(beta[i], length, limit[i])
        beta[j], moves[j] = settle(beta[j], -length, limit[j])

        # One pass updates the gradient and finds the next i.
        best = NO_ROW
        for s in range(2):
            for k in range(spans[s, 0], spans[s, 1]):
                gradient[k] -= length * (matrix[i, k] - matrix[j, k])
                rising = rank(gradient[k], k)
                best = max(best, rising if moves[k] & RISES else NO_ROW)
        i = best & MAX_ROWS
    return allowance, -1
