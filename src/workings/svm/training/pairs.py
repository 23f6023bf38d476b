"""One against one: train a two-class machine for each pair of classes, for several costs."""

import math
from collections.abc import Sequence
from itertools import combinations_with_replacement
from typing import NamedTuple

import numpy as np

from workings import threads
from workings.arrays import Array, Floats, Ints
from workings.svm.gram import Gram, Side
from workings.svm.solver import in_memory, on_demand, working_sets
from workings.svm.solver.in_memory import Stopping
from workings.svm.solver.memory import run_within
from workings.svm.solver.row_cache import LARGEST_BLOCK, KernelRows
from workings.svm.votes import class_pairs

_GROUP = 400  # rows of small classes that are handled together
_BY_HAND = 50  # a problem of up to this many rows is solved to rounding


class Run(NamedTuple):
    """One fit. With a `growth`, its C is that multiple of the last run's, and it starts
    from that run's solution."""

    C: float
    weights: Floats
    growth: float | None = None


class Solution(NamedTuple):
    """In LIBSVM's layout (see `in_memory`): a pair's decision is positive for its first class."""

    beta: Floats
    outcomes: Array  # a `in_memory.OUTCOME` for each pair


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


def entries_wanted(rows: int, linear: bool) -> int:
    """The most memory that a problem can use: a `Space`, and a cache of every kernel row."""
    whole = in_memory.entries_for(min(rows, 2 * LARGEST_BLOCK))
    if linear or rows <= LARGEST_BLOCK:
        return whole
    return max(whole, in_memory.entries_for(LARGEST_BLOCK) + rows**2)


def train(task: Task, memory: Floats) -> list[Solution]:
    """Solve every run, holding kernel values in this memory."""
    starts, classes = task.starts, len(task.starts) - 1
    sizes = np.diff(starts)
    largest_pair = int(np.sort(sizes)[-2:].sum())
    limit = min(_rows_in_memory(task, largest_pair), in_memory.rows_within(len(memory)))
    if task.side.count <= limit or classes == 2:
        return _solve(task, class_pairs(classes), memory, limit)

    # Small classes go in groups, so that one matrix serves many pairs.
    small: list[Ints] = []
    large: list[Ints] = []
    for first, second in combinations_with_replacement(_groups(starts, min(limit // 2, _GROUP)), 2):
        pairs = np.array([(a, b) for a in first for b in second if a < b], np.int64).reshape(-1, 2)
        if sizes[np.unique(pairs)].sum() > limit:
            large += list(pairs[:, None])
        elif len(pairs):
            small.append(pairs)
    shape, count = (classes - 1, task.side.count), math.comb(classes, 2)
    solutions = [Solution(np.zeros(shape), np.zeros(count, in_memory.OUTCOME)) for _ in task.runs]

    def solve(pairs: Ints, share: Floats) -> None:
        members, local = np.unique(pairs, return_inverse=True)
        part = _restrict(task, members)
        for whole, found in zip(solutions, _solve(part, local, share, limit), strict=True):
            a, b = pairs.T
            whole.outcomes[a * (2 * classes - a - 3) // 2 + b - 1] = found.outcomes
            for i, j in [*local.tolist(), *local[:, ::-1].tolist()]:
                own, other = members[i], members[j]
                line = found.beta[j - (j > i), part.starts[i] : part.starts[i + 1]]
                whole.beta[other - (j > i), starts[own] : starts[own + 1]] = line

    run_within(solve, small, memory, in_memory.entries_for(limit))
    run_within(solve, large, memory, entries_wanted(largest_pair, task.gram.is_planar))
    return solutions


def _rows_in_memory(task: Task, largest_pair: int) -> int:
    """Up to this many rows, a whole kernel matrix costs less than choosing which rows to skip."""
    gram, rows, classes = task.gram, task.side.count, len(task.starts) - 1
    # A linear kernel caches no rows, so its working sets would repeat their products.
    limit = LARGEST_BLOCK if gram.width(task.side) < 100 or gram.is_planar else LARGEST_BLOCK // 2
    limit *= min(len(task.runs), 2)
    small_classes = rows < _GROUP * classes and largest_pair <= limit
    scattered = gram.kernel.name == "precomputed" and classes > 2  # each pair would read it all
    if (small_classes or scattered) and rows <= 2 * LARGEST_BLOCK:
        return max(limit, rows)  # one matrix for all pairs takes no entry twice
    return limit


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
    runs = [run._replace(weights=run.weights[rows]) for run in task.runs]
    return task._replace(side=task.side.take(rows), starts=starts, runs=runs)


def _solve(task: Task, pairs: Ints, memory: Floats, limit: int) -> list[Solution]:
    """Every run for these pairs. With more rows than `limit`, there must be only one pair."""
    count, stopping = task.side.count, task.stopping(task.side.count)
    if count <= limit:
        space = in_memory.Space.within(memory, count)
        if len(task.starts) == 3 and len(task.runs) == 1 and on_demand.suits(task.gram, task.side):
            dual, costs = in_memory.cold_start(task.starts), task.runs[0].C * task.runs[0].weights
            outcomes = on_demand.solve(task.gram, task.side, space, dual, costs, stopping)
            return [Solution(dual.beta, outcomes)]
        task.gram.square(task.side, space.whole.matrix)
    else:
        rows = KernelRows(task.gram, task.side, memory)
    solutions = []
    for run in task.runs:
        threads.checkpoint()
        costs = run.C * run.weights
        if run.growth is None:
            dual = in_memory.cold_start(task.starts)
        else:
            in_memory.warm_start(dual, pairs, run.growth)
        if count <= min(limit, _BY_HAND) and task.max_iter < 0 and stopping.convex:
            outcomes = _solve_fully(space, dual, pairs, costs, stopping)
        elif count <= limit:
            outcomes = in_memory.solve(space, dual, pairs, costs, stopping)
        else:
            outcomes = working_sets.solve(rows, dual, costs, stopping)
        solutions.append(Solution(dual.beta.copy(), outcomes))
    return solutions


def _solve_fully(
    space: in_memory.Space, dual: in_memory.Dual, pairs: Ints, costs: Floats, stopping: Stopping
) -> Array:
    """Go on past `tol`, which leaves stray support vectors that a hand solution does not have."""
    strict = stopping._replace(tol=min(stopping.tol, 1e-14), steps=100 * _BY_HAND)
    outcomes = in_memory.solve(space, dual, pairs, costs, strict)
    if (outcomes["status"] != in_memory.SOLVED).any():  # only missing `tol` is a failure
        steps, outcomes = outcomes["steps"], in_memory.solve(space, dual, pairs, costs, stopping)
        outcomes["steps"] += steps
    # Rounding leaves specks where a multiplier should be 0. Drop those that move no decision.
    size, reach = np.abs(dual.beta), np.abs(space.whole.matrix.diagonal()).max()
    speck = size < 1e-11 * np.minimum(costs, size.max())
    dual.beta[speck & (size * reach < min(1e-10, stopping.tol / 1000))] = 0.0
    return outcomes
