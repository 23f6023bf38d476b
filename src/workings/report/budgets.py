"""How many rows each model can afford in a trial, and the grid that goes with them."""

from typing import Any

import numpy as np

from workings.arrays import Ints
from workings.report.findings import Finding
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
    return _limits(name, int(_widths(name, trial).sum()))


def sampling_findings(name: str, trial: Trial, tuned: bool) -> list[Finding]:
    """Say that a model saw only a sample, and name the column if one alone is the cause."""
    rows, widths = trial.n_train, _widths(name, trial)
    tune, fit = _limits(name, int(widths.sum()))
    steps = [f"tuned on a sample of {tune:,}"] * (tuned and tune < rows)
    steps += [f"fitted on a sample of {fit:,}"] * (fit < rows)
    if not steps:
        return []
    title = recipes.MODELS[name].title
    findings = [Finding(f"{title}: too costly for all {rows:,} rows, so {' and '.join(steps)}.")]
    if min(rows, _limits(name, int(widths.sum() - widths.max())).fit) >= 2 * fit:
        widest = trial.table.schema.columns[int(widths.argmax())]
        findings.append(
            Finding(
                f"{widest.name!r} has {len(widest.levels):,} values, and the distance and margin "
                "models need a column for each. Without it (--drop) they could use more rows."
            )
        )
    return findings


def usual_grid(name: str, model: Any, trial: Trial, balance: str) -> recipes.Grid:
    """The model's own grid, with class weights if they are left to us and may matter."""
    grid = recipes.MODELS[name].grid(
        trial.table[: min(trial.n_train, row_limits(name, trial).tune)]
    )
    if balance == "auto" and trial.lopsided and recipes.takes_class_weight(model):
        return [{"class_weight": [None, "balanced"], **part} for part in grid]
    return grid


def _widths(name: str, trial: Trial) -> Ints:
    """How many of the model's inputs each column makes."""
    levels = trial.table.schema.n_levels
    return np.maximum(levels, 1) if recipes.MODELS[name].scaled else np.ones_like(levels)


def _limits(name: str, width: int) -> Limits:
    rows = (min(most, cells / max(width, 1)) for most, cells in _BUDGETS[name])
    return Limits(*(int(max(_LEAST_SAMPLE, count)) for count in rows))
