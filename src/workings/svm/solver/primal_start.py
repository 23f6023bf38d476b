"""A start for a linear kernel on many rows, in time that grows only in step with their number.

The dual solvers move a bounded number of multipliers for each pass over the rows, which is
quadratic when a share of all rows are support vectors. The weight vector has only as many
unknowns as there are columns. So we round the corner of the hinge loss over a *band* of
shortfalls 0 < 1 − y(w·x + b) < h and minimise

    ½|w|² + Σ C · loss

by Newton's method (Chapelle, Neural Computation 19, 2007), with b free of any penalty. At that
minimum α = C · clip(shortfall / h, 0, 1) is feasible for the true dual, and only the rows near
the band are not yet optimal. We narrow the band until they are few; the dual solver does the rest.
"""

import numpy as np

from workings import threads
from workings.arrays import Array, Floats

_NARROWING = 0.2
_MOST_STEPS = 400


def suits(points: Floats) -> bool:
    """A step costs the cube of the number of columns, which only many more rows repay."""
    rows, columns = points.shape
    return columns <= 2500 and rows >= 4 * columns


@np.errstate(all="ignore")
def start(points: Floats, limit: Floats, tol: float, allowance: int) -> tuple[Floats, int]:
    """Feasible multipliers β close to the optimum, and the number of Newton steps taken."""
    labels, costs = np.sign(limit), np.abs(limit)
    weights, shortfall = np.zeros(points.shape[1]), np.ones(len(points))
    band, steps = 2.0, 0
    while steps < min(allowance, _MOST_STEPS):
        threads.checkpoint()
        steps += 1
        move, shift = _newton(points, limit, weights, shortfall, band)
        gains = labels * (points @ move + shift)
        slope, curvature = float(weights @ move), float(move @ move)
        length = _line_search(slope, curvature, costs, shortfall, gains, band)
        if not np.isfinite(length * gains).all():
            break
        before = _pieces(shortfall, band)
        weights += length * move
        shortfall -= length * gains
        after = _pieces(shortfall, band)
        crossed, inside = np.count_nonzero(before != after), np.count_nonzero(after == 1)
        if band > tol / 2 and inside > len(weights) + 256:
            if crossed <= inside // 8:  # only the last band needs to be solved exactly
                band = max(band * _NARROWING, tol / 2)
        elif not crossed:  # the loss is one quadratic over this step, so the step was exact
            break
    return _balanced(limit * np.clip(shortfall / band, 0, 1), limit), steps


def _pieces(shortfall: Floats, band: float) -> Array:
    return (shortfall > 0).view(np.int8) + (shortfall >= band).view(np.int8)


def _newton(
    points: Floats, limit: Floats, weights: Floats, shortfall: Floats, band: float
) -> tuple[Floats, float]:
    beta = limit * np.clip(shortfall / band, 0, 1)
    descent = np.append(beta @ points - weights, beta.sum())
    inside = np.flatnonzero((shortfall > 0) & (shortfall < band))
    hessian = np.eye(len(descent))
    # With an empty band the loss is linear in b; any curvature will do for the line search.
    hessian[-1, -1] = 0 if len(inside) else np.abs(limit).max() / band
    for first, last in threads.spans(len(inside), 4096):
        threads.checkpoint()
        rows = inside[first:last]
        block = np.column_stack([points[rows], np.ones(len(rows))])
        block *= np.sqrt(np.abs(limit[rows, None]) / band)
        hessian += block.T @ block
    hessian[np.diag_indices_from(hessian)] *= 1 + 1e-13  # never singular, whatever the rounding
    move: Array = np.linalg.solve(hessian, descent)
    return move[:-1], move[-1]


def _line_search(
    slope: float, curvature: float, costs: Floats, shortfall: Floats, gains: Floats, band: float
) -> float:
    """The length at which the objective's slope, a rising broken line, crosses zero."""
    pulls, position, speed = costs * gains, shortfall / band, gains / band
    low, high, length = 0.0, np.inf, 1.0
    for _ in range(40):
        share = np.clip(position - length * speed, 0, 1)
        here = slope + length * curvature - pulls @ share
        low, high = (length, high) if here < 0 else (low, length)
        guess = float(length - here / (curvature + (pulls * ((share > 0) & (share < 1))) @ speed))
        if abs(guess - length) <= 1e-3 * length:
            return guess
        length = guess if low < guess < high else min((low + high) / 2, 4 * length)
    return length


def _balanced(beta: Floats, limit: Floats) -> Floats:
    """Make Σβ = 0 by lowering multipliers of the heavier class, those off their bound first."""
    excess = beta.sum()
    heavy = np.flatnonzero(np.sign(beta) == np.sign(excess))
    heavy = heavy[np.argsort(beta[heavy] == limit[heavy], kind="stable")]
    sizes = np.abs(beta[heavy])
    beta[heavy] -= np.sign(excess) * np.clip(abs(excess) - (np.cumsum(sizes) - sizes), 0, sizes)
    return beta
