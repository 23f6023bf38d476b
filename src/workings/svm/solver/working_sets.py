"""Solve one pair of classes whose kernel matrix is too large to build.

Each round takes a *working set* of rows: those on the margin, and others that are misplaced. It
solves for them in memory with the rest held still, and then updates every gradient from the
kernel rows of the multipliers that moved (Joachims, 1999). Only those rows are ever computed.
"""

import numpy as np

from workings import threads
from workings.arrays import Array, Bools, Floats, Ints
from workings.svm.solver import in_memory, primal_start
from workings.svm.solver.in_memory import Dual, Stopping
from workings.svm.solver.row_cache import KernelRows
from workings.svm.solver.smo import ON_BOUND

_NEWCOMERS = 400  # rows; fewer make more rounds, and more make each round dearer


def solve(rows: KernelRows, dual: Dual, costs: Floats, stopping: Stopping) -> Array:
    """Improve `dual` in place, and return its one `in_memory.OUTCOME`."""
    beta, gradient = dual.beta[0], dual.gradient[0]
    labels = np.where(np.arange(len(costs)) < dual.starts[1], 1.0, -1.0)
    limit, steps = labels * costs, 0
    if rows.gram.is_planar and primal_start.suits(rows.side.values):
        points = rows.side.values
        beta[:], steps = primal_start.start(points, limit, stopping.tol, stopping.steps)
        gradient[:] = labels - points @ (beta @ points)
    np.copyto(beta, limit, where=beta / limit >= 1 - ON_BOUND)
    lower, upper = np.minimum(limit, 0), np.maximum(limit, 0)
    joined, stuck = np.zeros(len(costs), np.int64), False
    while True:
        threads.checkpoint()
        if rows.single and (stuck or rows.noise_in_single(beta) > stopping.tol / 5):
            rows.use_double()
            gradient[:], stuck = labels, False
            rows.subtract(np.flatnonzero(beta), beta[beta != 0], gradient)
        rising = np.where(beta < upper, gradient, -np.inf)
        falling = np.where(beta > lower, gradient, np.inf)
        free = (beta < upper) & (beta > lower)
        high, low = rising.max(), falling.min()
        noise = rows.noise(beta, (rising >= min(low, high)) | (falling <= max(low, high)))
        tol = max(stopping.tol - noise, noise)
        if stuck or steps >= stopping.steps or not high - low >= tol:
            break
        chosen = _working_set(rising, falling, free, joined, rows.largest_block)
        # While other rows are far from their optimum, it is a waste to be exact about these.
        closeness = max(0.9 * tol, 0.03 * (high - low))
        inner = Stopping(closeness, stopping.steps - steps, stopping.convex)
        taken, stuck = _improve(rows, dual, costs, chosen, inner)
        # A round always counts for something, so that the limit on steps also limits rounds.
        steps = min(steps + max(taken, len(chosen) // 16), stopping.steps)

    if high - low < tol:
        status = in_memory.SOLVED if noise <= stopping.tol else in_memory.LOST_IN_ROUNDING
    else:
        status = in_memory.OUT_OF_STEPS if steps >= stopping.steps else in_memory.LOST_IN_ROUNDING
    outcome = np.zeros(1, in_memory.OUTCOME)
    outcome["status"], outcome["steps"] = status, steps
    outcome["intercept"] = gradient[free].mean() if free.any() else (high + low) / 2
    return outcome


def _improve(
    rows: KernelRows, dual: Dual, costs: Floats, chosen: Ints, stopping: Stopping
) -> tuple[int, bool]:
    """Solve for the chosen rows. Returns the steps taken, and whether nothing moved."""
    beta, gradient = dual.beta[0], dual.gradient[0]
    starts = np.array([0, np.searchsorted(chosen, dual.starts[1]), len(chosen)])
    part = Dual(starts, beta[chosen][None], gradient[chosen][None])
    outcome = in_memory.solve(rows.space(chosen), part, in_memory.ONE_PAIR, costs[chosen], stopping)
    change = part.beta[0] - beta[chosen]
    beta[chosen] = part.beta[0]
    rows.subtract(chosen[change != 0], change[change != 0], gradient)
    return int(outcome["steps"][0]), not change.any()


def _working_set(rising: Floats, falling: Floats, free: Bools, joined: Ints, largest: int) -> Ints:
    """The rows on the margin, and others that want to rise and to fall.

    If the margin does not fit, the rows that `joined` last stay: two sets with nothing in common
    undo each other's work.
    """
    kept = np.flatnonzero(free)
    each = min(_NEWCOMERS, largest // 4) // 2
    if len(kept) + 2 * each > largest:
        kept = kept[np.argsort(-joined[kept], kind="stable")[: largest - 2 * each]]
    if len(free) <= len(kept) + 2 * each:
        return np.arange(len(free))
    chosen = np.zeros(len(free), bool)
    chosen[kept] = True
    now = joined.max() + 1
    level = np.median(rising[kept]) if len(kept) else (rising.max() + falling.min()) / 2
    for urge in (rising - level, level - falling):
        newcomers = _newcomers(np.where(chosen, -np.inf, urge), each, len(kept) < _NEWCOMERS)
        chosen[newcomers], joined[newcomers] = True, now
    return np.flatnonzero(chosen)


def _newcomers(urge: Floats, count: int, smooth: bool) -> Ints:
    """The rows with the most urge to move, or an even sample of those that have any.

    A margin of few rows means a `smooth` decision function, whose worst rows lie together. A round
    on those alone would mend one place and spoil the others.
    """
    if smooth and len(misplaced := np.flatnonzero(urge > 0)) > count:
        ranks = np.arange(count) * len(misplaced) // count
        return misplaced[np.argsort(-urge[misplaced])[ranks]]
    able = np.flatnonzero(urge > -np.inf)
    return able if len(able) <= count else able[np.argpartition(-urge[able], count)[:count]]
