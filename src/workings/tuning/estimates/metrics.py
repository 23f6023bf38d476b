"""Scores of held-out predictions, each with the share that every row has in its error.

To first order, a score's error is the sum of its rows' `influence`. That one idea gives an interval
for any of the scores, for grouped rows, and for the difference between two models.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from workings.arrays import Array, Bools, Floats, Ints

TITLES = {
    "accuracy": "accuracy",
    "balanced_accuracy": "balanced accuracy",
    "precision": "precision",
    "recall": "recall",
    "f1": "F1",
    "f1_macro": "macro F1",
    "roc_auc": "AUC",
}
# All but accuracy and AUC are a mean over classes of hits / (a * actual + (1 - a) * predicted).
_ACTUAL_SHARE = {"balanced_accuracy": 1, "recall": 1, "precision": 0, "f1": 0.5, "f1_macro": 0.5}


class Predictions(NamedTuple):
    """Class positions for held-out rows. AUC also needs a column of scores for each class, and
    the fold of each row, because the scores of different fits cannot be compared."""

    truth: Ints
    predicted: Ints
    scores: Floats | None = None
    folds: Ints | None = None


class Score(NamedTuple):
    value: float
    influence: Floats
    # A share of this many independent rows would be as uncertain, were all classes equally hard.
    trials: float
    # The value, spread evenly over the rows that it rests on: a rare class's rows hold more each.
    stakes: Floats


class Metric(NamedTuple):
    """With two classes, precision, recall and F1 are those of the `positive` one."""

    name: str
    n_classes: int
    positive: int | None = None

    @property
    def title(self) -> str:
        return TITLES[self.name]

    @property
    def of_one_class(self) -> bool:
        return self.positive is not None and self.name in ("precision", "recall", "f1")

    @property
    def rewards_guessing(self) -> bool:
        """Whether random guesses can outscore always guessing the commonest class."""
        return self.name in ("precision", "recall", "f1", "f1_macro")

    def scorer(self, classes: Array) -> Callable[[Any, Any, Any], float]:
        """This score as a search's `scoring`, for labels among these sorted classes."""
        return _Scorer(self, classes)

    def predictions(self, classes: Array, model: Any, X: Any, y: Any) -> Predictions:
        """Ask a fitted model for what this score needs."""
        truth, predicted = (np.searchsorted(classes, part) for part in (y, model.predict(X)))
        if self.name != "roc_auc":
            return Predictions(truth, predicted)
        given = (getattr(model, "decision_function", None) or model.predict_proba)(X)
        scores = np.full((len(truth), self.n_classes), -np.inf)
        known = np.searchsorted(classes, model.classes_)
        scores[:, known] = np.column_stack([-given, given]) if given.ndim == 1 else given
        return Predictions(truth, predicted, scores)

    def score(self, held_out: Predictions) -> Score:
        """NaN where the rows lack the classes that the score needs."""
        if self.name == "accuracy":
            hits = held_out.truth == held_out.predicted
            stakes = np.full(len(hits), hits.mean() / len(hits))
            return Score(float(hits.mean()), hits / len(hits) - stakes, len(hits), stakes)
        counted = np.bincount(held_out.truth, minlength=self.n_classes) > 0
        if self.of_one_class:
            counted &= np.arange(self.n_classes) == self.positive
        if self.name == "roc_auc":
            return _area_under_curve(held_out, counted)
        return _mean_ratio(held_out, counted, _ACTUAL_SHARE[self.name])


@dataclass(eq=False)
class _Scorer:
    metric: Metric
    classes: Array
    needs_only_predictions = True

    def __call__(self, model: Any, X: Any, y: Any) -> float:
        return self.metric.score(self.metric.predictions(self.classes, model, X, y)).value

    def __repr__(self) -> str:
        return self.metric.title


def _undefined(rows: int) -> Score:
    return Score(np.nan, np.zeros(rows), 0.0, np.zeros(rows))


def _mean_ratio(held_out: Predictions, counted: Bools, share: float) -> Score:
    truth, predicted, k = held_out.truth, held_out.predicted, len(counted)
    if not (m := int(counted.sum())):
        return _undefined(len(truth))
    hits = truth == predicted
    totals = share * np.bincount(truth, None, k) + (1 - share) * np.bincount(predicted, None, k)
    inverse = np.divide(counted, m * totals, out=np.zeros(k), where=totals > 0)
    parts = np.bincount(truth, hits, k) * inverse
    pull = parts * inverse * m
    stakes = share * pull[truth] + (1 - share) * pull[predicted]
    trials = m * m / np.sum(1 / np.maximum(totals[counted], 1))
    return Score(
        min(float(parts.sum()), 1.0), hits * inverse[truth] - stakes, float(trials), stakes
    )


def _area_under_curve(held_out: Predictions, counted: Bools) -> Score:
    """Each class against the rest, by DeLong's placements within each fold."""
    assert held_out.scores is not None
    rows = len(held_out.truth)
    folds = np.zeros(rows, dtype=np.intp) if held_out.folds is None else held_out.folds
    areas, influences, sizes, stakes = [], [], [], []
    for label in np.flatnonzero(counted):
        inside, scores = held_out.truth == label, held_out.scores[:, label]
        placement = np.full(rows, np.nan)
        for fold in np.unique(folds):
            ours, rest = (folds == fold) & inside, (folds == fold) & ~inside
            if ours.any() and rest.any():
                placement[ours] = _share_below(scores[ours], scores[rest])
                placement[rest] = 1 - _share_below(scores[rest], scores[ours])
        if (placed := ~np.isnan(placement)).any():
            areas.append(placement[placed & inside].mean())
            n_ours, n_rest = np.sum(placed & inside), np.sum(placed & ~inside)
            weights = placed / np.where(inside, n_ours, n_rest)
            influences.append(np.nan_to_num(placement - areas[-1]) * weights)
            stakes.append(areas[-1] * weights / 2)
            sizes.append(3 * n_ours * n_rest / (n_ours + n_rest))  # the variance at chance
    if not areas:
        return _undefined(rows)
    trials = len(sizes) ** 2 / np.sum(1 / np.array(sizes))
    return Score(
        float(np.mean(areas)), np.mean(influences, axis=0), float(trials), np.mean(stakes, axis=0)
    )


def _share_below(values: Floats, others: Floats) -> Floats:
    others = np.sort(others)
    below = np.searchsorted(others, values, "left") + np.searchsorted(others, values, "right")
    return below / (2 * len(others))


def confusion(held_out: Predictions, n_classes: int) -> Ints:
    """Rows are the truth and columns the predictions."""
    cells = held_out.truth.astype(np.int64) * n_classes + held_out.predicted
    return np.bincount(cells, minlength=n_classes**2).reshape(n_classes, n_classes)
