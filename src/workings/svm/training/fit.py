"""Fit one model: solve every pair, and keep the support vectors."""

from typing import Any

import numpy as np

from workings.arrays import Ints
from workings.encoding import Training
from workings.pairwise import frozen
from workings.svm.gram import Cloud, Gram, positions
from workings.svm.prediction.predictor import Predictor
from workings.svm.solver.memory import reserve
from workings.svm.training.by_class import ByClass
from workings.svm.training.pairs import Run, Task, entries_wanted, train
from workings.svm.training.solutions import support_of, warn_if_unsolved


def fit_machines(model: Any, data: Training) -> tuple[Predictor, Ints]:
    """The machines that an `SVC`'s settings give, and the steps that each took."""
    rows = ByClass(data)
    kernel = rows.kernel(model)
    if kernel.name == "precomputed":
        columns = data.rows if data.rows[-1] >= len(data.rows) else slice(None)
        gram, side = Gram(kernel, frozen(rows.points[:, columns])), positions(rows.order)
    else:
        cloud = Cloud(rows.points[rows.order])
        gram = Gram.over(cloud, kernel)
        side = gram.side(cloud)
    runs = [Run(rows.cost(model), rows.weights)]
    task = Task(gram, side, rows.starts, runs, float(model.tol), int(model.max_iter))
    (solution,) = train(task, reserve(model.cache_size, entries_wanted(side.count, gram.is_planar)))
    warn_if_unsolved(solution, task)

    kept, starts, (beta,), (intercepts,) = support = support_of(task, [solution])
    vectors = planes = np.empty((0, 0))
    if kernel.name != "precomputed":
        vectors = cloud.points[kept]
    if kernel.name == "linear":
        planes = np.ascontiguousarray(support.expansion(task).planes()[0])
        intercepts -= planes @ cloud.centre
    numbers, counts = rows.rows[kept].astype(np.int32), np.diff(starts).astype(np.int32)
    fitted = Predictor(kernel, numbers, vectors, counts, beta, intercepts, planes)
    return fitted, solution.outcomes["steps"].copy()
