"""Enter one model in a trial: its grid, the rows it can afford, and its held-out score."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np
from sklearn.model_selection import ParameterGrid

from workings.arrays import Floats, Ints
from workings.report.convergence import convergence_warnings
from workings.report.trial import Finding, Trial
from workings.tuning import recipes
from workings.tuning.folds import sample
from workings.tuning.metrics import Predictions, Score, confusion
from workings.tuning.nested import Limits, tune_and_test
from workings.tuning.plan import candidate
from workings.tuning.tables import short_names
from workings.tuning.workers import Workers

BALANCE_TITLES = {
    "none": "untreated",
    "over": "oversampled",
    "under": "undersampled",
    "weights": "class weights",
}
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


@dataclass(eq=False)
class Entry:
    """One row of the leaderboard.

    `score`, `low` and `high` estimate how the whole recipe, tuning included, does on new rows.
    `settings` are those it chooses given all the training rows, and `model` is fitted with them.
    """

    name: str
    balance: str
    title: str
    score: float
    low: float
    high: float
    settings: dict[str, Any]
    tied_with_best: bool
    trial: Trial = field(repr=False)
    held_out: Predictions = field(repr=False)
    detail: Score = field(repr=False)
    cells: list[dict[str, Any]] = field(repr=False)
    cell_means: Floats | None = field(repr=False)
    unfitted: Any = field(repr=False)
    limits: Limits = field(repr=False)

    @property
    def confusion(self) -> Ints:
        return confusion(self.held_out, len(self.trial.classes))

    @cached_property
    def model(self) -> Any:
        trial = self.trial
        rows = sample(np.arange(trial.n_train), trial.folding.priority, self.limits.fit)
        with convergence_warnings():  # the findings have told of it
            model = candidate(self.unfitted, {})
            return model.fit(trial.table[rows], trial.classes[trial.labels[rows]])


def enter(
    name: str,
    balance: str,
    scale: str,
    trial: Trial,
    workers: Workers,
    advance: Callable[[float], None],
) -> Entry:
    """Tune and score one model. `balance` may be "auto": class weights are tuned if lopsided."""
    recipe, limits = recipes.MODELS[name], _limits(name, trial)
    base = recipes.build(name, scale=scale, balance="none" if balance == "auto" else balance)
    grid = usual_grid(name, base, trial, balance)
    cells = list(ParameterGrid(recipes.aim(base, grid)))
    models = [candidate(base, cell) for cell in cells]
    with convergence_warnings() as caught:
        tuned = tune_and_test(models, trial.folding, limits, trial.metric, workers, advance)
    # A perceptron's passes are tuned here: it is meant to stop before it separates the rows.
    if caught and name != "perceptron":
        trial.findings.append(Finding(f"{recipe.title}, in some fits: {min(caught)}"))
    score = trial.metric.score(tuned.held_out)
    return Entry(
        name,
        balance,
        recipe.title,
        score.value,
        *trial.uncertainty.interval(score),
        settings=short_names(cells[tuned.cell]),
        tied_with_best=True,
        trial=trial,
        held_out=tuned.held_out,
        detail=score,
        cells=cells,
        cell_means=tuned.means,
        unfitted=models[tuned.cell],
        limits=limits,
    )


def usual_grid(name: str, model: Any, trial: Trial, balance: str) -> recipes.Grid:
    """The model's own grid, with class weights if they are left to us and may matter."""
    grid = recipes.MODELS[name].grid(trial.table[: min(trial.n_train, _limits(name, trial).tune)])
    if balance == "auto" and trial.lopsided and recipes.takes_class_weight(model):
        return [{"class_weight": [None, "balanced"], **part} for part in grid]
    return grid


def sampling_finding(entry: Entry) -> Finding | None:
    rows, (tune, fit) = entry.trial.n_train, entry.limits
    steps = [f"tuned on a sample of {tune:,}"] * (tune < rows and len(entry.cells) > 1)
    steps += [f"fitted on a sample of {fit:,}"] * (fit < rows)
    if not steps:
        return None
    title = recipes.MODELS[entry.name].title
    return Finding(f"{title}: too costly for all {rows:,} rows, so {' and '.join(steps)}.")


def _limits(name: str, trial: Trial) -> Limits:
    schema = trial.table.schema
    width = len(schema.one_hot_columns) if recipes.MODELS[name].scaled else len(schema)
    return Limits(
        *(
            int(max(_LEAST_SAMPLE, min(rows, cells / max(width, 1))))
            for rows, cells in _BUDGETS[name]
        )
    )
