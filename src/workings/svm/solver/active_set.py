"""An active-set method, for the problems on which two rows at a time zigzag for ever.

That happens when the kernel matrix is nearly singular: a linear kernel with a large C, a wide
rbf, columns of unlike scale. Here a *basis* of rows is held on the margin, which means that their
gradients stay equal. A *pivot* moves the worst other row, and the whole basis with it, until that
row reaches the margin and joins the basis, or some multiplier reaches a bound and leaves it.
The number of pivots does not depend on the conditioning. See Scheinberg (JMLR 7, 2006).

The basis keeps the Cholesky factor R of H = K + shift. On moves that keep Σβ = 0 the shift changes
nothing, and it makes H positive definite. Each step length comes from K itself, so a factor
spoilt by rounding can slow the ascent but not undo it.
"""

from typing import NamedTuple

import numpy as np

from workings.arrays import Floats, Ints
from workings.jit import step
from workings.svm.solver.smo import Problem, extremes, room, settle, signed, subtract_row


class Basis(NamedTuple):
    """Working space. The entering row takes the place after the last member."""

    members: Ints
    factor: Floats  # R, upper triangular
    column: Floats  # R⁻ᵀ H[members, entering]
    ones: Floats  # R⁻ᵀ 1
    direction: Floats
    response: Floats  # −K · direction, indexed like the kernel matrix


def empty_basis(factor: Floats, rows: int) -> Basis:
    column, ones, direction = np.empty((3, len(factor)))
    return Basis(np.empty(len(factor), np.int64), factor, column, ones, direction, np.empty(rows))


@step
def pivot(
    problem: Problem, basis: Basis, tol: float, allowance: int, largest: int
) -> tuple[int, int, bool]:
    """Pivot until the gap is under `tol`, the allowance is spent or the basis is too large.

    Returns the number of pivots, the matrix rows they read, and whether to try again soon.
    """
    _, spans, diagonal, limit, beta, gradient, moves = problem
    members, factor, column, _, direction, response = basis
    size = rows_read = signed(0)
    entering, shift = signed(-1), 0.0
    for taken in range(allowance):
        if entering < 0:
            top, bottom = extremes(problem)
            if not gradient[top] - gradient[bottom] >= tol:
                return taken, rows_read, True
            if size == 0:
                shift = abs(diagonal[top]) + abs(diagonal[bottom])
                members[0], factor[0, 0], size = bottom, np.sqrt(diagonal[bottom] + shift), 1
            level = gradient[members[0]]
            entering = top if gradient[top] - level > level - gradient[bottom] else bottom
        members[size] = entering
        remainder = _aim(problem, basis, size, shift)

        for s in range(2):
            for k in range(spans[s, 0], spans[s, 1]):
                response[k] = 0.0
        for m in range(size + 1):
            subtract_row(problem, members[m], direction[m], response)
        rows_read += size + 1
        slope = curvature = 0.0
        for m in range(size + 1):
            slope += direction[m] * gradient[members[m]]
            curvature -= direction[m] * response[members[m]]
        length, blocked = slope / curvature if curvature > 0 else np.inf, signed(-1)
        for m in range(size + 1):
            reach = room(beta[members[m]], limit[members[m]], direction[m]) / abs(direction[m])
            if reach <= length:
                length, blocked = reach, m
        if not (slope > 0 and length < np.inf):
            return taken, rows_read, False

        for m in range(size + 1):
            row = members[m]
            beta[row], moves[row] = settle(beta[row], length * direction[m], limit[row])
        for s in range(2):
            for k in range(spans[s, 0], spans[s, 1]):
                gradient[k] += length * response[k]

        if blocked < 0:
            if size >= largest or not remainder > 0:
                return taken + 1, rows_read, False
            for m in range(size):
                factor[m, size] = column[m]
            factor[size, size] = np.sqrt(remainder)
            size, entering = size + 1, -1
        elif blocked == size:
            entering = -1
        elif size == 1:
            members[0], factor[0, 0], entering = entering, np.sqrt(diagonal[entering] + shift), -1
        else:
            _remove(basis, size, blocked)
            size -= 1
    return allowance, rows_read, True


@step
def _aim(problem: Problem, basis: Basis, size: int, shift: float) -> float:
    """Find the direction that moves the entering row by one and keeps the basis on the margin.

    Returns the square of the diagonal entry that this row would add to the factor.
    """
    members, factor, column, ones, direction, _ = basis
    entering = members[size]
    for m in range(size):
        column[m], ones[m] = problem.matrix[entering, members[m]] + shift, 1.0
    remainder, cross, norm = problem.diagonal[entering] + shift, 0.0, 0.0
    for m in range(size):
        here, one = column[m] / factor[m, m], ones[m] / factor[m, m]
        column[m], ones[m] = here, one
        remainder, cross, norm = remainder - here * here, cross + here * one, norm + one * one
        for k in range(np.uint64(m + 1), np.uint64(size)):
            column[k] -= here * factor[m, k]
            ones[k] -= one * factor[m, k]
    sign = 1.0 if problem.gradient[entering] > problem.gradient[members[0]] else -1.0
    total = direction[size] = sign
    for m in range(size - 1, -1, -1):
        value = sign * ((cross - 1) / norm * ones[m] - column[m])
        for k in range(np.uint64(m + 1), np.uint64(size)):
            value -= factor[m, k] * direction[k]
        direction[m] = value / factor[m, m]
        total += direction[m]
    direction[0] -= total  # Σβ = 0 must hold whatever the rounding
    return remainder


@step
def _remove(basis: Basis, size: int, leaving: int) -> None:
    """Drop a member's column from the factor, and rotate its rows back into a triangle."""
    members, factor = basis.members, basis.factor
    for m in range(leaving):
        for k in range(np.uint64(leaving), np.uint64(size - 1)):
            factor[m, k] = factor[m, k + np.uint64(1)]
    spare = basis.column  # the row that is being rotated away
    for k in range(leaving + 1, size):
        spare[k] = factor[leaving, k]
    for m in range(leaving + 1, size):
        members[m - 1] = members[m]
        radius = np.sqrt(spare[m] * spare[m] + factor[m, m] * factor[m, m])
        cosine, sine = factor[m, m] / radius, spare[m] / radius
        for k in range(np.uint64(m), np.uint64(size)):
            factor[m - 1, k - np.uint64(1)] = cosine * factor[m, k] + sine * spare[k]
            spare[k] = cosine * spare[k] - sine * factor[m, k]
