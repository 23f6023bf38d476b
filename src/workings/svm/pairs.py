"""One against one: train a two-class machine for each pair of classes, for several costs."""

import math
import warnings
from collections.abc import Callable, Sequence
from itertools import combinations_with_replacement
from typing import NamedTuple, TypeVar

import numpy as np
from sklearn.exceptions import ConvergenceWarning

from workings import threads
from workings.arrays import Array, Floats, Ints
from workings.svm import decomposition, dense
from workings.svm.dense import Stopping
from workings.svm.gram import Gram, Side
from workings.svm.rows import KernelRows

T = TypeVar("T")


class Run(NamedTuple):
    """One fit. With a `growth`, its costs are that multiple of the last run's, and it starts
    from that run's solution."""

    costs: Floats  # C times each row's weight
    growth: float | None = None


class Solution(NamedTuple):
    """In LIBSVM's layout (see `dense`): a pair's decision is positive for its first class."""

    beta: Floats
    outcomes: Array  # a `dense.OUTCOME` for each pair


class Task(NamedTuple):
    """Rows sorted by class, and the fits that are wanted of them."""

    gram: Gram
    side: Side
    starts: Ints  # of each class, and the end of the last
    runs: Sequence[Run]
    tol: float
    max_iter: int

    def stopping(self, rows: int) -> Stopping:
        steps = self.max_iter if self.max_iter >= 0 else max(10_000_000, 100 * rows)
        return Stopping(self.tol, min(steps, 2**60), self.gram.kernel.is_convex)


def class_pairs(classes: int) -> Ints:
    """(0, 1), (0, 2), ..., (1, 2), ...: the order of `intercept_`."""
    each = np.arange(classes)
    return np.ascontiguousarray(np.argwhere(each[:, None] < each))


def train(task: Task, budget: int) -> list[Solution]:
    """Solve every run, holding at most `budget` bytes of kernel values at a time."""
    starts, classes = task.starts, len(task.starts) - 1
    limit = _rows_in_memory(task, budget)
    if task.side.count <= limit:
        return _solve_in_memory(task, class_pairs(classes))
    solutions = [
        Solution(
            np.zeros((classes - 1, starts[-1])), np.zeros(math.comb(classes, 2), dense.OUTCOME)
        )
        for _ in task.runs
    ]
    small, large = [], []
    for first, second in combinations_with_replacement(_groups(starts, limit // 2), 2):
        members = sorted({*first, *second})
        pairs = [(a, b) for a in first for b in second if a < b]
        if sum(starts[c + 1] - starts[c] for c in members) > limit:
            large += [[pair] for pair in pairs]
        elif pairs:
            small.append(pairs)

    def solve(pairs: list[tuple[int, int]], share: int) -> None:
        members, local = np.unique(pairs, return_inverse=True)
        part = _restrict(task, members)
        if part.side.count <= limit:
            found = _solve_in_memory(part, local.reshape(-1, 2))
        else:
            found = _solve_by_parts(part, share)
        for into, result in zip(solutions, found, strict=True):
            for p, ((a, b), (i, j)) in enumerate(zip(pairs, local.reshape(-1, 2), strict=True)):
                into.outcomes[a * (2 * classes - a - 3) // 2 + b - 1] = result.outcomes[p]
                into.beta[b - 1, starts[a] : starts[a + 1]] = result.beta[
                    j - 1, part.starts[i] : part.starts[i + 1]
                ]
                into.beta[a, starts[b] : starts[b + 1]] = result.beta[
                    i, part.starts[j] : part.starts[j + 1]
                ]

    run_within(solve, small, budget, limit)
    run_within(solve, large, budget, int(np.sort(np.diff(starts))[-2:].sum()))
    return solutions


def run_within(job: Callable[[T, int], None], items: Sequence[T], budget: int, rows: int) -> None:
    """Call ``job(item, share)`` for problems of this many rows, as many at once as fit."""
    share = min(budget, 2 * dense.BYTES_PER_ENTRY * max(rows, 16) ** 2)
    lanes = budget // max(share, 1)
    if lanes >= threads.count():
        threads.run(lambda item: job(item, share), items)
        return

    def lane(first: int) -> None:
        for item in items[first :: max(lanes, 1)]:
            threads.checkpoint()
            job(item, share)

    threads.run(lane, range(max(lanes, 1)))


def warn_if_unsolved(solution: Solution, task: Task) -> None:
    status = solution.outcomes["status"]
    if (status == dense.SOLVED).all():
        return
    if (status == dense.LOST_IN_ROUNDING).any():
        cause = f"rounding errors in its sums of kernel values are larger than tol={task.tol:g}"
        remedy = "raise tol"
    elif task.max_iter >= 0:
        cause, remedy = f"it reached max_iter={task.max_iter}", "raise max_iter"
    else:
        cause = f"it had not converged after {solution.outcomes['steps'].max():,} steps"
        remedy = "set a larger max_iter"
    warnings.warn(
        f"The SVM solver stopped short of the optimum: {cause}. The usual cause is poor scaling: "
        f"scale the columns (workings.Standardizer does), lower C, gamma or degree, or {remedy}.",
        ConvergenceWarning,
        stacklevel=2,
    )


def _rows_in_memory(task: Task, budget: int) -> int:
    """Up to this many rows, the whole kernel matrix costs less than choosing which rows to skip."""
    worthwhile = 1600 if task.gram.width(task.side) < 100 else 800
    if len(task.runs) > 1:
        worthwhile *= 2
    return max(min(worthwhile, math.isqrt(budget // dense.BYTES_PER_ENTRY)), 16)


def _groups(starts: Ints, rows: int) -> list[range]:
    """Consecutive classes with at most this many rows between them; a larger class is alone."""
    groups, first = [], 0
    for c in range(1, len(starts)):
        if c == len(starts) - 1 or starts[c + 1] - starts[first] > rows:
            groups.append(range(first, c))
            first = c
    return groups


def _restrict(task: Task, classes: Ints) -> Task:
    if len(classes) == len(task.starts) - 1:
        return task
    rows = np.concatenate([np.arange(task.starts[c], task.starts[c + 1]) for c in classes])
    starts = np.concatenate([[0], np.cumsum(np.diff(task.starts)[classes])])
    runs = [Run(run.costs[rows], run.growth) for run in task.runs]
    return task._replace(side=task.side.take(rows), starts=starts, runs=runs)


def _solve_in_memory(task: Task, pairs: Ints) -> list[Solution]:
    matrix, stopping = task.gram.square(task.side), task.stopping(task.side.count)
    solutions = []
    for run in task.runs:
        if run.growth is None:
            dual = dense.cold_start(task.starts)
        else:
            dense.warm_start(dual, pairs, run.growth)
        outcomes = dense.solve(matrix, dual, pairs, run.costs, stopping)
        solutions.append(Solution(dual.beta.copy(), outcomes))
    return solutions


def _solve_by_parts(task: Task, budget: int) -> list[Solution]:
    rows, stopping = KernelRows(task.gram, task.side, budget), task.stopping(task.side.count)
    solutions = []
    for run in task.runs:
        if run.growth is None:
            dual = dense.cold_start(task.starts)
        else:
            dense.warm_start(dual, decomposition.ONE_PAIR, run.growth)
        outcomes = decomposition.solve(rows, dual, run.costs, stopping)
        solutions.append(Solution(dual.beta.copy(), outcomes))
    return solutions
