"""The confusion matrix."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes

from workings.arrays import Floats
from workings.encoding.labels import encode_labels
from workings.errors import DataError
from workings.plot import canvas
from workings.plot.heat import Heat
from workings.plot.lettering import shown

_MAX_WITH_SHARES, _MAX_WITH_ZEROS, _MAX_WITH_COUNTS = 6, 10, 40
_LINE, _SMALLEST_TYPE = 0.17, 4.5  # in inches, and in points


def plot_confusion(
    y_true: Any, y_pred: Any = None, *, labels: Sequence[Any] | None = None, ax: Axes | None = None
) -> Axes:
    """Draw a confusion matrix, with a row for each true class.

    A cell's shade is its share of its row, so that a rare class is as easy to read as a common one.

    Parameters
    ----------
    y_true, y_pred : array-like
        True and predicted labels. Or give a ready square matrix alone, whose rows are the truth.
    labels : sequence, optional
        The classes in the order to draw them; for a ready matrix, the names of its rows.
    ax : matplotlib.axes.Axes, optional
        By default, a new figure.

    Returns
    -------
    matplotlib.axes.Axes

    Examples
    --------
    >>> ax = plot_confusion(["cat", "cat", "dog"], ["cat", "dog", "dog"])
    >>> ax = plot_confusion([[8, 71], [0, 1421]], labels=["shirt", "trousers"])
    >>> ax.get_ylabel()
    'True class'
    """
    matrix, classes = _ready(y_true, labels) if y_pred is None else _count(y_true, y_pred, labels)
    n = len(classes)
    totals = matrix.sum(axis=1, keepdims=True)
    shares = matrix / np.where(totals > 0, totals, 1)
    names = [shown(name, 24, 2 if n <= _MAX_WITH_SHARES else 1) for name in classes]
    size = canvas.SIZE if n <= _MAX_WITH_ZEROS else canvas.SIZE - 2
    digits = (len(_amount(matrix.max())) + 1) * 0.62 * size / 72
    # The side of a cell, in inches.
    cell = max(digits, min(0.95, 3.6 / n), 0.23) if n <= _MAX_WITH_COUNTS else 8.5 / n
    if ax is not None:
        cell = 0.9 * min(ax.bbox.size) / ax.figure.dpi / n
        size *= min(1, cell / digits)
    ticks, margin = range(0, n, math.ceil(_LINE / cell)), canvas.inches(names)
    slanted = margin > 0.9 * cell * ticks.step
    below = 0.72 * margin + 0.65 if slanted else 0.75
    counted = n <= _MAX_WITH_COUNTS and size >= _SMALLEST_TYPE
    ax = canvas.axes(ax, n * cell + margin + (0.6 if counted else 1.6), n * cell + below)
    heat, names = Heat(ax, shares, 0, 1), names[:: ticks.step]
    if not counted:
        heat.add_key("Share of the true class")
    else:
        for row, column in np.argwhere((matrix > 0) | (n <= _MAX_WITH_ZEROS)):
            text = _amount(matrix[row, column])
            if n <= _MAX_WITH_SHARES and cell >= 0.45 and matrix[row, column]:
                text += f"\n{shares[row, column]:.1%}"
            heat.write(row, column, text, size)
    canvas.name_ticks(ax, "x", ticks, names, slanted)
    canvas.name_ticks(ax, "y", ticks, names)
    canvas.name_axes(ax, "Predicted class", "True class")
    return ax


def _amount(count: float) -> str:
    return f"{count:,.0f}" if count == round(count) or count >= 1000 else f"{count:.3g}"


def _ready(counts: Any, labels: Sequence[Any] | None) -> tuple[Floats, list[Any]]:
    matrix = np.asarray(counts)
    square = matrix.ndim == 2 and 0 < len(matrix) == matrix.shape[1] and matrix.dtype.kind in "fiu"
    if not square or not (np.isfinite(matrix) & (matrix >= 0)).all():
        raise DataError("Give true and predicted labels, or one square matrix of counts.")
    if labels is not None and len(labels) != len(matrix):
        raise DataError(f"The matrix has {len(matrix)} rows, but there are {len(labels)} labels.")
    return matrix.astype(float), list(range(len(matrix)) if labels is None else labels)


def _count(y_true: Any, y_pred: Any, labels: Sequence[Any] | None) -> tuple[Floats, list[Any]]:
    (truths, rows), (guesses, columns) = encode_labels(y_true), encode_labels(y_pred)
    if len(rows) != len(columns) or not len(rows):
        raise DataError(f"There are {len(rows):,} true labels and {len(columns):,} predictions.")
    present = truths.tolist() + guesses.tolist()
    classes = list(encode_labels(np.array(present, object))[0] if labels is None else labels)
    place = {label: k for k, label in enumerate(classes)}
    if absent := [label for label in present if label not in place]:
        raise DataError(f"The class {absent[0]!r} occurs, but is not among the labels.")
    places, n = np.array([place[label] for label in present]), len(classes)
    cells = places[rows] * n + places[len(truths) + columns]
    return np.bincount(cells, minlength=n * n).reshape(n, n).astype(float), classes
