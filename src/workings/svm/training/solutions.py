"""What a fit and a sweep both make of the solver's answers: support vectors, and warnings."""

import warnings
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from sklearn.exceptions import ConvergenceWarning

from workings.arrays import Floats, Ints
from workings.svm.prediction.expansion import Expansion
from workings.svm.solver import in_memory
from workings.svm.training.by_class import HARD
from workings.svm.training.pairs import Solution, Task


class Support(NamedTuple):
    """The rows of a task that have a multiplier in any of some solutions."""

    rows: Ints
    starts: Ints  # of each class among them
    beta: Floats  # (solutions, classes − 1, rows)
    intercepts: Floats  # (solutions, pairs)

    def expansion(self, task: Task) -> Expansion:
        beta = np.ascontiguousarray(self.beta.transpose(2, 0, 1))
        return Expansion(task.gram, task.side.take(self.rows), self.starts, beta, self.intercepts)


def support_of(task: Task, solutions: Sequence[Solution]) -> Support:
    """The solver's values are positive for a pair's first class. For two classes they are turned
    round, as in scikit-learn."""
    sign = -1.0 if len(task.starts) == 3 else 1.0
    beta = np.array([solution.beta for solution in solutions])
    intercepts = np.array([solution.outcomes["intercept"] for solution in solutions])
    rows = np.flatnonzero(beta.any(axis=(0, 1)))
    beta, intercepts = sign * beta.take(rows, axis=2) + 0.0, sign * intercepts + 0.0  # never -0.0
    return Support(rows, np.searchsorted(rows, task.starts), beta, intercepts)


def warn_if_unsolved(solution: Solution, task: Task) -> None:
    status = solution.outcomes["status"]
    if (status == in_memory.SOLVED).all():
        return
    if (status == in_memory.LOST_IN_ROUNDING).any():
        cause = f"rounding errors in its sums of kernel values are larger than tol={task.tol:g}"
        remedy = "raise tol"
    elif task.max_iter >= 0:
        cause, remedy = f"it reached max_iter={task.max_iter}", "raise max_iter"
    else:
        cause = f"it had not converged after {solution.outcomes['steps'].max():,} steps"
        remedy = "set a larger max_iter"
    hard = " A hard margin has no solution if the classes overlap." * (task.runs[0].C >= HARD)
    warnings.warn(
        f"The SVM solver stopped short of the optimum: {cause}. The usual cause is poor scaling: "
        "scale the columns (workings.Standardizer does), lower C, gamma or degree, "
        f"or {remedy}.{hard}",
        ConvergenceWarning,
        stacklevel=2,
    )
