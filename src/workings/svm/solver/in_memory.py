"""Solve every pair of classes within one kernel matrix that is held in memory.

The rows are sorted by class. Multipliers and gradients use LIBSVM's layout, one line fewer than
there are classes: in the pair (a, b), the rows of a are labelled +1 and use line b − 1, and the
rows of b are labelled −1 and use line a.

A pair is solved in *rounds*. Most rows soon settle on a bound, so a round copies the unsettled
ones into a small matrix, works there, and then brings the gradient of all rows up to date.
"""

import math
from typing import Any, NamedTuple

import numpy as np

from workings import threads
from workings.arrays import Array, Floats, Ints
from workings.jit import reordered_kernel, step
from workings.svm.solver.active_set import Basis, empty_basis, pivot
from workings.svm.solver.memory import carve
from workings.svm.solver.smo import (
    FALLS,
    MAX_ROWS,
    RISES,
    Problem,
    empty_problem,
    extremes,
    optimise,
    settle,
    signed,
    subtract_row,
)

RUNNING, SOLVED, OUT_OF_STEPS, LOST_IN_ROUNDING = range(4)
# What is known of a pair. Pivots are next tried at step `due`.
OUTCOME = np.dtype([("status", "i8"), ("steps", "i8"), ("intercept", "f8"), ("due", "i8")])
ONE_PAIR = np.array([[0, 1]])
EPSILON = float(np.finfo(np.float64).eps)
_SLICE = 200_000_000  # matrix entries to read between two chances for Ctrl-C


class Stopping(NamedTuple):
    tol: float
    steps: int  # for each pair
    convex: bool


class Dual(NamedTuple):
    """The multipliers of all pairs, and where each class's rows start."""

    starts: Ints
    beta: Floats
    gradient: Floats


class Space(NamedTuple):
    """Room for a kernel matrix, which the caller fills, and for the work on it."""

    whole: Problem
    small: Problem
    chosen: Ints  # the row of `whole` behind each row of `small`
    basis: Basis

    @classmethod
    def within(cls, memory: Floats, rows: int) -> "Space":
        half = rows // 2
        matrix, memory = carve(memory, rows, rows)
        small, memory = carve(memory, half, half)
        size = min(rows + 1, 128)
        factor = carve(memory, half, half)[0] if half >= size else np.empty((size, size))
        chosen, basis = np.empty(rows, np.int64), empty_basis(factor, rows)
        return cls(empty_problem(matrix), empty_problem(small), chosen, basis)


def entries_for(rows: int) -> int:
    """The memory that a `Space` takes."""
    return 3 * rows**2 // 2 + 1


def rows_within(entries: int) -> int:
    return min(math.isqrt(2 * entries // 3), MAX_ROWS)


def cold_start(starts: Ints) -> Dual:
    """All multipliers zero, where the gradient is the labels."""
    classes = np.arange(len(starts) - 1)
    labels = np.where(classes[:-1, None] >= classes, 1.0, -1.0).repeat(np.diff(starts), axis=1)
    return Dual(starts, np.zeros(labels.shape), labels)


def solve(space: Space, dual: Dual, pairs: Ints, costs: Floats, stopping: Stopping) -> Array:
    """Improve `dual` in place, with each row's α at most its cost. Returns an OUTCOME a pair."""
    outcomes = np.zeros(len(pairs), OUTCOME)
    while not _advance(space, dual, pairs, costs, stopping, outcomes):
        threads.checkpoint()
    return outcomes


@reordered_kernel
def warm_start(dual: Dual, pairs: Ints, growth: float) -> None:
    """Carry each pair's solution over to costs that are `growth` times as large.

    The objective at tβ is tΣα − ½t²βᵀKβ, which is highest at t = Σα / βᵀKβ. Under a hard margin
    that is 1, and β stays. Where the classes overlap it is large, and β grows with its bounds.
    Nothing in between is tried, because it would take every multiplier off its bound.
    """
    starts, beta, gradient = dual
    for p in range(len(pairs)):
        linear = quadratic = 0.0
        for s in range(2):
            line, label = pairs[p, 1 - s] - 1 + s, 1.0 - 2 * s
            for k in range(starts[pairs[p, s]], starts[pairs[p, s] + 1]):
                linear += label * beta[line, k]
                quadratic += (label - gradient[line, k]) * beta[line, k]
        times = growth if linear > 0.2 * growth * quadratic else 1.0
        for s in range(2):
            line, label = pairs[p, 1 - s] - 1 + s, 1.0 - 2 * s
            for k in range(starts[pairs[p, s]], starts[pairs[p, s] + 1]):
                beta[line, k] *= times
                gradient[line, k] = label - times * (label - gradient[line, k])


@reordered_kernel
def _advance(
    space: Space, dual: Dual, pairs: Ints, costs: Floats, stopping: Stopping, outcomes: Array
) -> bool:
    """Do one slice of work on the unfinished pairs, and say whether all are finished."""
    whole, small, chosen, basis = space
    work = 0
    for p in range(len(pairs)):
        outcome = outcomes[p]
        if outcome.status != RUNNING:
            continue
        rows = _load(whole, dual, pairs[p], costs)
        while work < _SLICE:
            unsettled, tol = _judge(whole, chosen, stopping, outcome)
            if outcome.status != RUNNING:
                break
            shrunk = 2 * unsettled <= rows
            if shrunk:
                _shrink(whole, small, chosen, unsettled)
            problem, width = (small, unsettled) if shrunk else (whole, rows)
            allowance, steps = rows if shrunk else rows // 4 + 32, outcome.steps
            if stopping.convex and steps >= max(outcome.due, rows):
                # A basis costs about its size squared in steps, so it may grow as they add up.
                largest = min(signed(np.sqrt(steps)) + 8, len(basis.members) - 1)
                pivots = min(max(allowance, 4 * largest), 16 * _SLICE // (largest * width))
                pivots = min(pivots, stopping.steps - steps)
                taken, rows_read, promising = pivot(problem, basis, tol, pivots, largest)
                steps = min(steps + max(taken, rows_read // 16), stopping.steps)
                work += rows_read * width // 4
                outcome.due = 0 if promising else 2 * steps
            taken = optimise(problem, tol, min(allowance, stopping.steps - steps))[0]
            outcome.steps = min(steps + max(taken, 1), stopping.steps)
            work += taken * (width + 100) + 10 * rows
            for m in range(unsettled if shrunk else 0):
                row = chosen[m]
                if small.beta[m] != whole.beta[row]:
                    subtract_row(whole, row, small.beta[m] - whole.beta[row], whole.gradient)
                    whole.beta[row], whole.moves[row] = small.beta[m], small.moves[m]
        for s in range(2):
            line = pairs[p, 1 - s] - 1 + s
            for k in range(whole.spans[s, 0], whole.spans[s, 1]):
                dual.beta[line, k], dual.gradient[line, k] = whole.beta[k], whole.gradient[k]
        if outcome.status == RUNNING:
            return False
    return True


@step
def _load(problem: Problem, dual: Dual, pair: Ints, costs: Floats) -> int:
    """Set the problem to one pair of classes, and return its number of rows."""
    matrix, spans, diagonal, limit, beta, gradient, moves = problem
    rows = 0
    for s in range(2):
        line, label = pair[1 - s] - 1 + s, 1.0 - 2 * s
        spans[s, 0], spans[s, 1] = dual.starts[pair[s]], dual.starts[pair[s] + 1]
        for k in range(spans[s, 0], spans[s, 1]):
            diagonal[k], limit[k] = matrix[k, k], label * costs[k]
            beta[k], moves[k] = settle(dual.beta[line, k], 0.0, limit[k])
            gradient[k] = dual.gradient[line, k]
            rows += 1
    return rows


@step
def _judge(problem: Problem, chosen: Ints, stopping: Stopping, outcome: Any) -> tuple[int, float]:
    """Update the intercept and status, and list the unsettled rows in `chosen`.

    Returns their number, and the smallest gap that is worth aiming for.
    """
    _, spans, diagonal, _, beta, gradient, moves = problem
    top, bottom = extremes(problem)
    high, low = gradient[top], gradient[bottom]
    unsettled = free = 0
    level = mass = longest = 0.0
    for s in range(2):
        for k in range(spans[s, 0], spans[s, 1]):
            length, on_margin = np.sqrt(abs(diagonal[k])), moves[k] == RISES | FALLS
            could_move = gradient[k] >= low if moves[k] == RISES else gradient[k] <= high
            keep = on_margin | could_move | (k == top) | (k == bottom)
            chosen[unsettled] = k
            unsettled, free = unsettled + keep, free + on_margin
            level += gradient[k] if on_margin else 0.0
            mass, longest = mass + abs(beta[k]) * length, max(longest, length if keep else 0.0)
    outcome.intercept = level / free if free else (high + low) / 2

    # No gradient is known more closely than the rounding of its terms allows.
    noise = EPSILON * (mass * longest + 1)
    tol = max(stopping.tol, noise)
    if not high - low >= tol:
        outcome.status = SOLVED if noise <= stopping.tol and high - low < tol else LOST_IN_ROUNDING
    elif outcome.steps >= stopping.steps:
        outcome.status = OUT_OF_STEPS
    return unsettled, tol


@step
def _shrink(whole: Problem, small: Problem, chosen: Ints, count: int) -> None:
    small.spans[0, 1] = count
    for m in range(count):
        row = chosen[m]
        small.diagonal[m], small.limit[m] = whole.diagonal[row], whole.limit[row]
        small.beta[m], small.gradient[m] = whole.beta[row], whole.gradient[row]
        small.moves[m] = whole.moves[row]
        for k in range(count):
            small.matrix[m, k] = whole.matrix[row, np.uint64(chosen[k])]
