"""Solve one pair of classes whose kernel matrix is too large to build.

Each round takes a *working set* of rows: those on the margin and the worst of the others. It
solves for them in memory with the rest held still, and then updates every gradient from the
kernel rows of the multipliers that moved (Joachims, 1999). Only those rows are ever computed.
"""

import numpy as np

from workings import threads
from workings.arrays import Array, Bools, Floats, Ints
from workings.svm import dense, primal
from workings.svm.dense import Dual, Stopping
from workings.svm.rows import KernelRows
from workings.svm.smo import ON_BOUND

ONE_PAIR = np.array([[0, 1]])
NEWCOMERS = 512
INNER = 0.1


def solve(rows: KernelRows, dual: Dual, costs: Floats, stopping: Stopping) -> Array:
    """Improve `dual` in place, and return its one `dense.OUTCOME`."""
    beta, gradient = dual.beta[0], dual.gradient[0]
    labels = np.where(np.arange(len(costs)) < dual.starts[1], 1.0, -1.0)
    limit = labels * costs
    np.copyto(beta, limit, where=beta / limit >= 1 - ON_BOUND)
    lower, upper = np.minimum(limit, 0), np.maximum(limit, 0)
    outcome = np.zeros(1, dense.OUTCOME)
    status, steps = dense.RUNNING, 0
    if rows.gram.is_planar and primal.suits(rows.side.values):
        with np.errstate(all="ignore"):
            beta[:], steps = primal.start(
                rows.side.values, limit, stopping.tol, min(stopping.steps, 400)
            )
        gradient[:] = labels - rows.side.values @ (beta @ rows.side.values)
    while True:
        threads.checkpoint()
        if rows.single and rows.noise(beta) > stopping.tol / 10:
            rows.use_double()
            gradient[:] = labels
            rows.subtract(np.flatnonzero(beta), beta[beta != 0], gradient)
        rising = np.where(beta < upper, gradient, -np.inf)
        falling = np.where(beta > lower, gradient, np.inf)
        free = (beta < upper) & (beta > lower)
        high, low, noise = rising.max(), falling.min(), rows.noise(beta)
        tol = max(stopping.tol - noise, stopping.tol / 2, noise)
        if not high - low >= tol:
            solved = noise <= stopping.tol and high - low < tol
            status = dense.SOLVED if solved else dense.LOST_IN_ROUNDING
        elif steps >= stopping.steps:
            status = dense.OUT_OF_STEPS
        if status != dense.RUNNING:
            break
        chosen = _working_set(rising, falling, free, rows.largest_block)
        starts = np.array([0, np.searchsorted(chosen, dual.starts[1]), len(chosen)])
        part = Dual(starts, beta[None, chosen], gradient[None, chosen])
        inner = Stopping(
            max(0.9 * tol, INNER * (high - low)), stopping.steps - steps, stopping.convex
        )
        steps += int(
            dense.solve(rows.space(chosen), part, ONE_PAIR, costs[chosen], inner)["steps"][0]
        )
        change = part.beta[0] - beta[chosen]
        if not change.any():
            status = dense.LOST_IN_ROUNDING
        beta[chosen] = part.beta[0]
        rows.subtract(chosen[change != 0], change[change != 0], gradient)
    outcome["status"], outcome["steps"] = status, steps
    outcome["intercept"] = gradient[free].mean() if free.any() else (high + low) / 2
    return outcome


def _working_set(rising: Floats, falling: Floats, free: Bools, largest: int) -> Ints:
    """The rows on the margin, if they fit, and the others that most want to rise and fall."""
    kept = np.flatnonzero(free)
    each = min(max(NEWCOMERS, len(kept) // 2), largest // 2) // 2
    if len(kept) + 2 * each > largest:
        kept, each = kept[:0], largest // 2
    if len(rising) <= len(kept) + 2 * each:
        return np.arange(len(rising))
    chosen = np.zeros(len(free), bool)
    chosen[kept] = True
    for keys in (-rising, falling):
        candidates = np.flatnonzero((keys < np.inf) & ~chosen)
        if len(candidates) > each:
            candidates = candidates[np.argpartition(keys[candidates], each)[:each]]
        chosen[candidates] = True
    return np.flatnonzero(chosen)
