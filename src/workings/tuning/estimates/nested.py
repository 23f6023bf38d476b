"""Tune a model, and predict each row with settings and a fit that never saw it."""

from collections import defaultdict
from collections.abc import Callable
from functools import partial
from itertools import combinations
from typing import Any, NamedTuple

import numpy as np

from workings.arrays import Floats, Ints
from workings.tuning.choice import complexities, simplest_cell
from workings.tuning.engine.jobs import Outcome, Split
from workings.tuning.engine.plan import evaluate
from workings.tuning.engine.workers import Workers
from workings.tuning.estimates.folds import sample
from workings.tuning.estimates.metrics import Metric, Predictions

# Takes the share of the whole work that has just been done.
Progress = Callable[[float], None]


class Folding(NamedTuple):
    """The training rows come first and have a fold each. Any rows after them are a test set."""

    folds: Ints
    n_test: int
    priority: Floats  # for `sample`

    @property
    def n_folds(self) -> int:
        return int(self.folds.max()) + 1


class Limits(NamedTuple):
    """The most rows to tune on, and to fit the chosen settings on."""

    tune: int
    fit: int


class Tuned(NamedTuple):
    held_out: Predictions
    # For the final model: the cell, and every cell's mean score (None if there was no choice).
    cell: int
    means: Floats | None


def tune_and_test(
    models: list[Any],
    folding: Folding,
    limits: Limits,
    metric: Metric,
    workers: Workers,
    advance: Progress,
) -> Tuned:
    """Choose among the unfitted models. The labels of `workers.data` are class positions."""
    rows, folds = np.arange(len(folding.folds)), folding.folds
    outer: dict[int | None, Split]
    if folding.n_test:
        outer = {None: Split(rows, (len(rows) + np.arange(folding.n_test),))}
    else:
        outer = {i: Split(rows[folds != i], (rows[folds == i],)) for i in range(folding.n_folds)}
    chosen, means, tuning_share = dict.fromkeys([None, *outer], 0), None, 0.0
    if len(models) > 1:
        keys, tuning_share = complexities(models), 0.7
        scores = _inner_scores(
            models, folding, limits.tune, metric, workers, lambda done: advance(tuning_share * done)
        )
        chosen = {i: simplest_cell(scores[i], keys, errors=0) for i in chosen}
        means = scores[None].mean(axis=1)
    splits_of: dict[int, list[Split]] = defaultdict(list)
    for i, (train, tests) in outer.items():
        splits_of[chosen[i]].append(Split(sample(train, folding.priority, limits.fit), tests))
    measure = partial(metric.predictions, np.arange(metric.n_classes))
    step = (1 - tuning_share) / len(outer)
    asked, answers = [], []
    for cell, splits in splits_of.items():
        (outcomes,) = evaluate(
            [models[cell]], splits, measure, workers, lambda n: advance(n * step)
        )
        asked += [split.tests[0] for split in splits]
        answers += [_values(outcome)[0] for outcome in outcomes]
    held_out = _in_row_order(answers, np.argsort(np.concatenate(asked)))
    return Tuned(held_out._replace(folds=None if folding.n_test else folds), chosen[None], means)


def _in_row_order(parts: list[Predictions], order: Ints) -> Predictions:
    truth, predicted, scores, _ = zip(*parts, strict=True)
    ranks = None if scores[0] is None else np.concatenate(scores)[order]
    return Predictions(np.concatenate(truth)[order], np.concatenate(predicted)[order], ranks)


def _inner_scores(
    models: list[Any],
    folding: Folding,
    most: int,
    metric: Metric,
    workers: Workers,
    advance: Progress,
) -> dict[int | None, Floats]:
    """For each outer fold, and for None, every cell's score on each of the other folds.

    The inner folds of an outer fold are the remaining outer folds. So the fit that leaves out i
    and j is scored on j to tune for i, and on i to tune for j, which halves the number of fits.
    """
    rows = sample(np.arange(len(folding.folds)), folding.priority, most)
    folds = folding.folds[rows]
    present = np.unique(folds).tolist()
    left_out = [(i,) for i in present] + ([] if folding.n_test else [*combinations(present, 2)])
    splits = [
        Split(rows[~np.isin(folds, out)], tuple(rows[folds == i] for i in out)) for out in left_out
    ]
    scorer, step = metric.scorer(np.arange(metric.n_classes)), 1 / (len(models) * len(splits))
    outcomes = evaluate(models, splits, scorer, workers, lambda n: advance(n * step))
    columns: dict[int | None, list[Floats]] = defaultdict(list)
    for out, by_cell in zip(left_out, zip(*outcomes, strict=True), strict=True):
        values = np.array([o.values or (np.nan,) * len(out) for o in by_cell])
        for part, tuned_for in enumerate([None] if len(out) == 1 else out[::-1]):
            if not np.isnan(values[:, part]).all():  # else the fit or the score lacks a class
                columns[tuned_for].append(values[:, part])
    tied = [np.zeros(len(models))]
    return {i: np.column_stack(columns[i] or tied) for i in [None, *range(folding.n_folds)]}


def _values(outcome: Outcome) -> tuple[Any, ...]:
    if outcome.error:
        raise outcome.error
    return outcome.values
