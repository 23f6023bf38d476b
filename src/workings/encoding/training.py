"""A table, its labels and its weights, checked against each other and ready to fit."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from workings.arrays import Array, Floats, Ints
from workings.encoding.labels import encode_labels
from workings.encoding.schema import Table
from workings.encoding.tables import learn
from workings.errors import DataError, SettingError

ClassWeight = Mapping[Any, float] | str | None
MAX_LEVELS = 1_000_000


@dataclass(frozen=True, eq=False)
class Training:
    """What every fit starts from. Rows of zero weight are gone, with any class or level that
    only they had."""

    table: Table
    classes: Array
    labels: Ints  # int32 positions in `classes`
    sample_weight: Floats | None  # positive; None where none was given
    class_weight: Floats  # one positive factor for each class
    rows: Ints  # where each row stood in the user's table

    @property
    def weights(self) -> Floats:
        """Each row's sample weight times its class weight."""
        by_class = self.class_weight[self.labels]
        return by_class if self.sample_weight is None else by_class * self.sample_weight


def prepare(
    X: Any, y: Any, sample_weight: Any = None, class_weight: ClassWeight = None
) -> Training:
    """Encode and check the arguments of a fit. The table is not yet scanned for gaps."""
    table = learn(X)
    if table.schema.n_levels.max() > MAX_LEVELS:
        widest = table.schema.columns[int(table.schema.n_levels.argmax())]
        raise DataError(
            f"Column {widest.name!r} has {len(widest.levels):,} levels and the limit is "
            f"{MAX_LEVELS:,}. It is probably an identifier: leave it out."
        )
    classes, labels = encode_labels(y)
    if len(labels) != len(table):
        raise DataError(
            f"Found inconsistent numbers of samples: X has {len(table):,} rows and y has "
            f"{len(labels):,} labels."
        )
    weights = check_weights(sample_weight, len(table))
    factors = class_factors(class_weight, classes, labels, weights)
    rows = np.arange(len(table))
    if not factors.all() or (weights is not None and not weights.all()):
        rows = np.flatnonzero((factors[labels] > 0) & (weights is None or weights > 0))
        if not len(rows):
            raise DataError("Every row has a weight of zero: at least one must be non-zero.")
        kept, labels = np.unique(labels[rows], return_inverse=True)
        table, classes, factors = learn(table[rows]), classes[kept], factors[kept]
        weights = None if weights is None else weights[rows]
    return Training(table, classes, labels.astype(np.int32, copy=False), weights, factors, rows)


def check_weights(sample_weight: Any, rows: int) -> Floats | None:
    """One finite, non-negative float for each row, or None."""
    if sample_weight is None:
        return None
    try:
        weights = np.array(np.asarray(sample_weight), dtype=np.float64)
    except (TypeError, ValueError):
        raise DataError("sample_weight must hold numbers.") from None
    if weights.ndim == 0:
        weights = np.full(rows, weights)
    if weights.shape != (rows,):
        raise DataError(f"sample_weight has shape {weights.shape}, but there are {rows:,} rows.")
    if not (np.isfinite(weights) & (weights >= 0)).all():
        raise DataError("sample_weight must be finite and not negative.")
    return weights


def class_factors(
    class_weight: ClassWeight, classes: Array, labels: Ints, weights: Floats | None
) -> Floats:
    if class_weight is None:
        return np.ones(len(classes))
    if class_weight == "balanced":
        # Sorted sums do not depend on the order of the rows.
        order = slice(None) if weights is None else np.argsort(weights)
        totals = np.bincount(labels[order], None if weights is None else weights[order])
        shares = np.count_nonzero(totals) * totals
        return np.divide(totals.sum(), shares, out=np.zeros(len(classes)), where=totals > 0)
    if not isinstance(class_weight, Mapping):
        raise SettingError(
            f"class_weight must be None, 'balanced' or a dict of weights, not {class_weight!r}."
        )
    known = classes.tolist()
    # A fold may lack a class, so a spare key is a mistake only if some class has none.
    if (spare := set(class_weight) - set(known)) and set(known) - set(class_weight):
        raise SettingError(
            f"class_weight names {spare.pop()!r}, which is not among the classes {known[:20]}."
        )
    try:
        factors = np.array([class_weight.get(label, 1.0) for label in known], dtype=np.float64)
    except (TypeError, ValueError):
        raise SettingError("The values of class_weight must be numbers.") from None
    if not (np.isfinite(factors) & (factors >= 0)).all():
        raise SettingError("The values of class_weight must be finite and not negative.")
    return factors
