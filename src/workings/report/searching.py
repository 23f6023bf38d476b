"""Search one model's grid under the safeguards of `compare`."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from workings.document import Document, Figure, Paragraph
from workings.errors import SettingError
from workings.report.budgets import usual_grid
from workings.report.findings import finding_blocks
from workings.report.trial import Trial
from workings.tuning import recipes
from workings.tuning.search import GridSearchCV
from workings.tuning.wording import short_names

_KERNEL_USES = {
    "linear": (),
    "rbf": ("gamma",),
    "sigmoid": ("gamma", "coef0"),
    "poly": ("gamma", "coef0", "degree"),
}


def search_model(
    trial: Trial,
    name: str,
    grid: Mapping[str, list[Any]],
    fixed: Mapping[str, Any],
    scale: str,
    balance: str,
    **options: Any,
) -> GridSearchCV:
    """Run the grid, or the model's usual one if it is empty. `options` go to the search."""
    model = recipes.build(name, fixed, scale, "none" if balance == "auto" else balance)
    parts = [dict(grid)]
    if not grid:
        usual = usual_grid(name, model, trial, balance)
        parts = [{k: values for k, values in part.items() if k not in fixed} for part in usual]
    elif balance == "weights" and "class_weight" in grid:
        raise SettingError("Give either balance=weights or a class_weight, not both.")
    parts = _without_idle_settings(parts, fixed.get("kernel"))
    rows, folds = np.arange(trial.n_train), trial.folding.folds
    search = GridSearchCV(
        model,
        recipes.aim(model, parts),
        scoring=trial.metric.scorer(trial.classes),
        cv=[(rows[folds != i], rows[folds == i]) for i in range(trial.folding.n_folds)],
        **options,
    )
    for cell in search._candidates():  # a mistyped value is a mistake, not a cell with no score
        recipes.classifier_of(cell)._check_settings()
    return search.fit(trial.table, trial.classes[trial.labels])


def search_report(search: GridSearchCV, trial: Trial, name: str, picture: bool) -> Document:
    def draw() -> Any:
        from workings.plot.grid import plot_grid

        return plot_grid(search).figure

    blocks = [*search.report().blocks, *finding_blocks(trial.findings)]
    if preparation := recipes.describe(search.estimator):
        blocks.append(Paragraph(f"Inside each fold: {preparation}"))
    if picture and len(search.cv_results_["params"]) > 1:
        blocks.append(Figure(draw, "The mean score of each cell."))
    subtitle = f"Predicting {trial.target} from {trial.n_train:,} rows"
    return Document(f"{recipes.MODELS[name].title}: grid search", blocks, subtitle)


def search_record(search: GridSearchCV, trial: Trial) -> dict[str, Any]:
    """The search as plain values, for scripts."""
    columns = (search.cv_results_[key] for key in ("params", "mean_test_score", "std_test_score"))
    return {
        "target": trial.target,
        "metric": trial.metric.name,
        "best_params": short_names(search.best_params_),
        "best_score": search.best_score_,
        "cells": [
            {"settings": short_names(cell), "score": mean, "std": std}
            for cell, mean, std in zip(*columns, strict=True)
        ],
        "notes": [finding.text for finding in trial.findings],
    }


def _without_idle_settings(parts: recipes.Grid, fixed_kernel: str | None) -> recipes.Grid:
    """One part for each kernel, less the settings that it ignores: linear has no gamma."""
    result = []
    for part in parts:
        for kernel in part.get("kernel", [fixed_kernel]):
            idle = set(_KERNEL_USES["poly"]) - set(_KERNEL_USES.get(kernel, _KERNEL_USES["poly"]))
            own = {"kernel": [kernel]} if "kernel" in part else {}
            if (kept := {k: v for k, v in part.items() if k not in idle} | own) not in result:
                result.append(kept)
    return result
