"""Start a two-class problem with its kernel matrix empty, and fill in rows as steps need them.

When the classes lie well apart, the solver reads only a few rows, and building the rest would be
most of the fit. With few columns, one row at a time is as cheap as a matrix product.
"""

import numpy as np

from workings.arrays import Array, Floats, Ints
from workings.jit import reordered_kernel, step
from workings.svm.gram import WIDE, Gram, Side
from workings.svm.kernels import exponentiate
from workings.svm.solver import in_memory
from workings.svm.solver.in_memory import Dual, Space, Stopping
from workings.svm.solver.smo import ABSENT, FALLS, RISES, Problem, optimise


def suits(gram: Gram, side: Side) -> bool:
    plain = gram.kernel.name in ("rbf", "linear") and gram.stored is None and not gram.direct
    return plain and side.count > 400 and gram.width(side) < WIDE


def solve(
    gram: Gram, side: Side, space: Space, dual: Dual, costs: Floats, stopping: Stopping
) -> Array:
    """Like `in_memory.solve` for one pair from a cold start, but `space` has no matrix yet."""
    labels, rbf = dual.gradient[0], gram.kernel.name == "rbf"
    problem = space.whole._replace(beta=dual.beta[0], gradient=dual.gradient[0])
    problem.spans[0, 1] = side.count
    problem.limit[:] = labels * costs
    problem.moves[:] = np.where(labels > 0, RISES | ABSENT, FALLS | ABSENT)
    problem.diagonal[:] = 1.0 if rbf else np.vecdot(side.values, side.values)
    np.fill_diagonal(problem.matrix, problem.diagonal)
    columns = np.zeros((-(-gram.width(side) // 4) * 4, side.count))
    columns[: gram.width(side)] = side.values.T
    source = (columns, side.offsets, gram.kernel.binary_scale if rbf else -1.0)

    steps = _advance(problem, source, stopping.tol, min(side.count, stopping.steps), np.arange(0))
    absent = np.flatnonzero(problem.moves & ABSENT)
    # With no steps allowed, this only judges the solution, and reads no row.
    outcome = in_memory.solve(space, dual, in_memory.ONE_PAIR, costs, stopping._replace(steps=0))
    if outcome["status"][0] == in_memory.OUT_OF_STEPS:
        _advance(problem, source, stopping.tol, 0, absent)
        rest = stopping._replace(steps=stopping.steps - steps)
        outcome = in_memory.solve(space, dual, in_memory.ONE_PAIR, costs, rest)
    outcome["steps"] += steps
    return outcome


@reordered_kernel
def _advance(
    problem: Problem, source: tuple[Floats, Floats, float], tol: float, allowance: int, rows: Ints
) -> int:
    """Fill in the given rows, then take steps; return how many."""
    for row in rows:
        _fill(problem.matrix, source, row)
    steps = 0
    while steps < allowance:
        taken, wanted = optimise(problem, tol, allowance - steps)
        steps += taken
        if wanted < 0:
            break
        _fill(problem.matrix, source, wanted)
        problem.moves[wanted] -= ABSENT
    return steps


@step
def _fill(matrix: Floats, source: tuple[Floats, Floats, float], row: int) -> None:
    """``matrix[row] = points @ points[row]``, four columns a pass; then rbf, if it has a scale."""
    columns, offsets, scale = source
    for k in range(len(offsets)):
        matrix[row, k] = 0.0
    for quad in range(len(columns) // 4):
        j = 4 * quad
        a, b, c, d = columns[j, row], columns[j + 1, row], columns[j + 2, row], columns[j + 3, row]
        for k in range(len(offsets)):
            matrix[row, k] += (
                a * columns[j, k]
                + b * columns[j + 1, k]
                + c * columns[j + 2, k]
                + d * columns[j + 3, k]
            )
    if scale >= 0:
        exponentiate(matrix[row : row + 1], offsets[row : row + 1], offsets, scale)
