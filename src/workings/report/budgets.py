"""How many rows each model can afford in a trial, and the grid that goes with them."""

from typing import Any

import numpy as np

from workings.report.trial import Trial
from workings.tuning import recipes
from workings.tuning.estimates.nested import Limits

# The most (rows, cells) to tune on, and to fit on. They depend on the table's shape alone, not on
# a clock, so that the report is the same on every machine.
_BUDGETS = {
    "tree": ((50_000, 2e6), (np.inf, 1e8)),
    "small-tree": ((20_000, 5e5), (200_000, 4e6)),
    "optimal-tree": ((1_000, 1e4), (5_000, 5e4)),
    "knn": ((8_000, 2e6), (50_000, 2e7)),
    "means": ((50_000, 2e6), (np.inf, 5e7)),
    "perceptron": ((30_000, 1e6), (np.inf, 5e7)),
    "svm": ((3_000, 2e6), (15_000, 1e7)),
}
_LEAST_SAMPLE = 1000


def row_limits(name: str, trial: Trial) -> Limits:
    schema = trial.table.schema
    width = len(schema.one_hot_columns) if recipes.MODELS[name].scaled else len(schema)
    return Limits(
        *(
            int(max(_LEAST_SAMPLE, min(rows, cells / max(width, 1))))
            for rows, cells in _BUDGETS[name]
        )
    )


def usual_grid(name: str, model: Any, trial: Trial, balance: str) -> recipes.Grid:
    """The model's own grid, with class weights if they are left to us and may matter."""
    grid = recipes.MODELS[name].grid(
        trial.table[: min(trial.n_train, row_limits(name, trial).tune)]
    )
    if balance == "auto" and trial.lopsided and recipes.takes_class_weight(model):
        return [{"class_weight": [None, "balanced"], **part} for part in grid]
    return grid
