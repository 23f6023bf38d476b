"""How a fitted model does on labelled rows."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import filterfalse
from typing import Any

import numpy as np

from workings.arrays import Array, Ints
from workings.document import Block, Document, Figure, KeyFigures, Note, Strong, Table
from workings.encoding import encode_labels, label_array
from workings.errors import DataError
from workings.phrases import quoted
from workings.tuning.estimates.intervals import Uncertainty
from workings.tuning.estimates.metrics import Metric, Predictions, confusion

MOST_TABULATED = 12


def percent(share: float) -> str:
    if np.isnan(share):
        return "n/a"
    # A score that is not perfect must not be rounded to look it.
    return ">99.9%" if 0.9995 <= share < 1 - 1e-12 else f"{share:.1%}"


@dataclass(frozen=True, eq=False)
class Scorecard:
    """Predictions beside the truth. Print it, or ask for its `document`."""

    classes: Array
    predictions: Predictions
    unknown: Sequence[Any] = ()

    @cached_property
    def confusion(self) -> Ints:
        """Rows are the true classes and columns the predicted, in the order of `classes`."""
        return confusion(self.predictions, len(self.classes))

    @property
    def rows(self) -> int:
        return len(self.predictions.truth)

    @property
    def errors(self) -> int:
        return int(np.count_nonzero(self.predictions.truth != self.predictions.predicted))

    @property
    def error_rate(self) -> float:
        return self.errors / self.rows

    @property
    def accuracy(self) -> float:
        return (self.rows - self.errors) / self.rows

    @property
    def balanced_accuracy(self) -> float:
        return Metric("balanced_accuracy", len(self.classes)).score(self.predictions).value

    @property
    def interval(self) -> tuple[float, float]:
        """Wilson's 95% interval for the accuracy, if the model has not seen these rows."""
        score = Metric("accuracy", len(self.classes)).score(self.predictions)
        return Uncertainty(np.arange(self.rows), None).interval(score)

    @property
    def per_class(self) -> list[dict[str, Any]]:
        """Each class's rows, precision, recall and F1; NaN where nothing can be divided by."""
        hits, actual = np.diag(self.confusion), self.confusion.sum(axis=1)
        called = self.confusion.sum(axis=0)
        with np.errstate(invalid="ignore"):
            columns = (actual, hits / called, hits / actual, 2 * hits / (actual + called))
        names = ("class", "rows", "precision", "recall", "f1")
        lines = zip(self.classes.tolist(), *(column.tolist() for column in columns), strict=True)
        return [dict(zip(names, line, strict=True)) for line in lines]

    def to_dict(self) -> dict[str, Any]:
        figures = ("rows", "errors", "error_rate", "accuracy", "interval", "balanced_accuracy")
        return {name: getattr(self, name) for name in figures} | {
            "classes": self.classes.tolist(),
            "confusion": self.confusion.tolist(),
            "per_class": self.per_class,
        }

    def document(self) -> Document:
        low, high = map(percent, self.interval)
        figures = [
            ("Error rate", percent(self.error_rate), f"{self.errors:,} of {self.rows:,} rows"),
            ("Accuracy", percent(self.accuracy), f"95% interval {low} to {high}, for unseen rows"),
            (
                "Balanced accuracy",
                percent(self.balanced_accuracy),
                "the mean recall of the classes",
            ),
        ]
        blocks: list[Block] = [KeyFigures(figures)]
        if self.unknown:
            names = quoted(self.unknown)
            blocks.append(Note(f"The model was not trained on the classes {names}.", "warning"))
        return Document("Score", [*blocks, self.confusion_table(), self.class_table()])

    def confusion_table(self, title: str = "Confusion matrix") -> Table:
        """The whole matrix, or for many classes the commonest mistakes."""
        names, matrix = [str(label) for label in self.classes.tolist()], self.confusion
        if len(names) > MOST_TABULATED:
            wrong = np.where(np.eye(len(names), dtype=bool), 0, matrix)
            worst = np.argsort(-wrong, axis=None, kind="stable")[: min(10, np.count_nonzero(wrong))]
            pairs = zip(*np.unravel_index(worst, wrong.shape), strict=True)
            mistakes = [[names[i], names[j], f"{wrong[i, j]:,}"] for i, j in pairs]
            header = ["True class", "Predicted", "Rows"]
            return Table(header, mistakes, f"{title}: the commonest mistakes.", "llr")
        rows: list[list[str | Strong]] = [
            [name, *(Strong(f"{n:,}") if i == j else f"{n:,}" for j, n in enumerate(matrix[i]))]
            for i, name in enumerate(names)
        ]
        caption = f"{title}: rows are the true classes, columns the predicted."
        return Table(["True class", *names], rows, caption, "l" + "r" * len(names))

    def confusion_figure(self, caption: str) -> Figure:
        def draw() -> Any:
            from workings.plot.confusion import plot_confusion

            truth, predicted = self.predictions[:2]
            return plot_confusion(self.classes[truth], self.classes[predicted]).figure

        return Figure(draw, caption)

    def class_table(self, caption: str = "Each class.") -> Table:
        rows = [
            [
                str(c["class"]),
                f"{c['rows']:,}",
                *(percent(c[k]) for k in ("precision", "recall", "f1")),
            ]
            for c in self.per_class
        ]
        return Table(["Class", "Rows", "Precision", "Recall", "F1"], rows, caption, "lrrrr")

    def __repr__(self) -> str:
        return str(self.document())


def score(model: Any, X: Any, y: Any) -> Scorecard:
    """The error rate, confusion matrix and per-class figures of a fitted model on these rows.

    Examples
    --------
    >>> import workings as wk
    >>> model = wk.NearestCentroid().fit([[0], [10]], ["a", "b"])
    >>> wk.score(model, [[1], [2], [9]], ["a", "b", "b"]).errors
    1
    """
    predicted, truth = np.asarray(model.predict(X)), label_array(y)
    if len(truth) != len(predicted) or not len(truth):
        raise DataError(f"There are {len(predicted):,} rows and {len(truth):,} labels to score.")
    known, present = np.asarray(model.classes_).tolist(), encode_labels(truth)[0].tolist()
    unknown = list(filterfalse(set(known).__contains__, present))
    if len(unknown) == len(present):
        raise DataError(
            f"None of these labels, such as {present[0]!r}, is one of the model's classes, such "
            f"as {known[0]!r}. Check that the target is the right column."
        )
    parts = [np.asarray(model.classes_), truth, predicted]
    alike = len({part.dtype.kind for part in parts}) == 1
    classes, codes = encode_labels(np.concatenate(parts, dtype=None if alike else object))
    actual, guessed = np.split(codes[len(known) :], 2)
    return Scorecard(classes, Predictions(actual, guessed), unknown)
