"""Enter one model in a trial: tune it, and score it on held-out rows."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np
from sklearn.model_selection import ParameterGrid

from workings.arrays import Floats, Ints
from workings.report.budgets import row_limits, usual_grid
from workings.report.compare.convergence import convergence_warnings
from workings.report.findings import Finding
from workings.report.trial import Trial
from workings.tuning import recipes
from workings.tuning.engine.plan import candidate
from workings.tuning.engine.workers import Workers
from workings.tuning.estimates.folds import sample
from workings.tuning.estimates.metrics import Predictions, Score, confusion
from workings.tuning.estimates.nested import Limits, tune_and_test
from workings.tuning.wording import short_names

BALANCE_TITLES = {
    "none": "untreated",
    "over": "oversampled",
    "under": "undersampled",
    "weights": "class weights",
}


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
    recipe, limits = recipes.MODELS[name], row_limits(name, trial)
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
