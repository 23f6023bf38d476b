"""Labels as sorted classes and a class number for each row."""

import warnings
from typing import Any

import narwhals.stable.v2 as nw
import numpy as np

from workings.arrays import Array, Ints
from workings.encoding.columns import is_gap
from workings.encoding.frames import distinct_text
from workings.errors import DataError

MAX_CLASSES = 10_000


def label_array(y: Any) -> Array:
    """The labels as a flat array of their own type."""
    if y is None:
        raise DataError("A classifier requires y to be passed, but the target y is None.")
    if hasattr(y, "to_pylist") and hasattr(y, "null_count") and y.null_count:
        y = y.to_pylist()  # Arrow would hand NumPy some other level for a dictionary's gap
    labels = np.asarray(y)
    if labels.dtype.kind == "U" and isinstance(y, list | tuple) and labels.ndim == 1:  # noqa: SIM102
        if not all(isinstance(label, str) for label in y):  # NumPy would spell NaN as "nan"
            labels = np.array(y, dtype=object)
    if labels.ndim == 2 and labels.shape[1] == 1:
        from sklearn.exceptions import DataConversionWarning

        message = "A column-vector y was passed when a 1d array was expected; it was flattened."
        warnings.warn(message, DataConversionWarning, stacklevel=2)
        labels = labels[:, 0]
    if labels.ndim != 1:
        raise DataError(f"y should be a 1d array, one label a row, but has shape {labels.shape}.")
    return labels


def factorize(values: Array) -> tuple[Array, Ints]:
    """The sorted distinct values, whether or not they are classes, and each row's position."""
    return _from_objects(values) if values.dtype == object else _from_typed(values)


def encode_labels(y: Any) -> tuple[Array, Ints]:
    """The sorted classes, and each row's position among them as int32."""
    classes, codes = _from_text_series(y) or factorize(label_array(y))
    if classes.dtype.kind == "f":
        if np.isnan(classes).any():
            raise _no_label(int(np.flatnonzero(np.isnan(classes[codes]))[0]))
        if (odd := classes[np.isinf(classes) | (classes != np.round(classes))]).size:
            raise DataError(
                f"Unknown label type: the target looks continuous (it holds {odd[0]}). These "
                "models predict classes: check that it is the right column, or bin it."
            )
    if len(classes) > MAX_CLASSES:
        raise DataError(
            f"The target has {len(classes):,} classes and the limit is {MAX_CLASSES:,}. It is "
            "probably an identifier or a measurement: check that it is the right column."
        )
    return classes, codes.astype(np.int32, copy=False)


def class_positions(labels: Array, classes: Array) -> Ints:
    """Where each label stands among `classes`; -1 for one that is not there."""
    distinct, codes = factorize(labels)
    known = {label: position for position, label in enumerate(classes.tolist())}
    return np.array([known.get(label, -1) for label in distinct.tolist()], np.int64)[codes]


def _from_text_series(y: Any) -> tuple[Array, Ints] | None:
    """Factorize a frame's text column without making a Python string of every row."""
    if isinstance(y, np.ndarray | list) or not nw.dependencies.is_into_series(y):
        return None
    distinct, codes = distinct_text(nw.from_native(y, series_only=True)) or (None, None)
    if distinct is None or distinct.null_count():  # the message for a gap needs its row
        return None
    classes, positions = factorize(label_array(distinct.to_native()))
    return classes, positions[codes]


def _from_typed(labels: Array) -> tuple[Array, Ints]:
    if labels.dtype.kind == "c":
        raise DataError("Complex data not supported as labels.")
    if labels.dtype.kind in "iu" and labels.size and 0 <= labels.min() <= labels.max() < 1 << 16:
        present = np.bincount(labels.astype(np.intp, copy=False)) > 0  # no sort is needed
        positions = np.cumsum(present, dtype=np.int32) - 1
        return np.flatnonzero(present).astype(labels.dtype), positions[labels]
    classes = np.unique(labels)
    return classes, np.searchsorted(classes, labels)


def _from_objects(labels: Array) -> tuple[Array, Ints]:
    values = labels.tolist()
    try:
        distinct = dict.fromkeys(values)
        if any(map(is_gap, distinct)):
            raise _no_label(next(i for i, value in enumerate(values) if is_gap(value)))
        ordered = sorted(distinct)
    except TypeError:
        types = " and ".join(sorted({type(value).__name__ for value in values}))
        raise DataError(f"Unknown label type: the labels are of type {types}.") from None
    positions = {value: code for code, value in enumerate(ordered)}
    codes = np.fromiter(map(positions.__getitem__, values), np.int32, len(values))
    classes = np.array(ordered)
    if classes.dtype.kind not in "biuf" or classes.ndim != 1:
        classes = np.fromiter(ordered, object, len(ordered))
    return classes, codes


def _no_label(row: int) -> DataError:
    return DataError(
        f"The target has a missing value (NaN), first in data row {row + 1}. Drop such rows."
    )
