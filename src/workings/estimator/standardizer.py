"""The step that the command line puts before the distance and margin models."""

from typing import Any, ClassVar, Self

import numpy as np
from sklearn.base import TransformerMixin

from workings.arrays import Array, Floats
from workings.encoding import Schema, Table, learn
from workings.estimator import settings
from workings.estimator.base import TableEstimator

SCALES = ("standard", "range", "none")


class Standardizer(TransformerMixin, TableEstimator, auto_wrap_output_keys=None):  # type: ignore[call-arg]
    """Fill gaps and scale the ordered columns, keeping names and categories.

    A gap becomes the column's median, or its most frequent level. An ordered value then becomes
    ``(x - centre_) / spread_``. The result goes into any estimator of this package as it is, and
    reads as a one-hot array to any other.

    Parameters
    ----------
    scale : {"standard", "range", "none"}
        Mean 0 and standard deviation 1, the range 0 to 1, or as given.

    Attributes
    ----------
    fill_, centre_, spread_ : ndarray of shape (n_features,)
        For a category, `fill_` is the position of a level (-1 if it had none), and the others
        are 0 and 1.
    """

    _state: ClassVar[tuple[str, ...]] = ("schema_", "fill_", "centre_", "spread_")

    def __init__(self, scale: str = "standard") -> None:
        self.scale = scale

    def fit(self, X: Any, y: Any = None) -> Self:
        self._check_settings()
        table = learn(X)
        self._check_values(table)
        self.schema_ = table.schema
        # Sorted columns give the medians, and sums that do not depend on the order of the rows.
        columns = np.array(table.values.T, order="C")
        columns.sort(axis=1)
        self.fill_ = _typical(columns, table.schema)
        np.copyto(columns, self.fill_[:, None], where=np.isnan(columns))
        self.centre_, self.spread_ = np.zeros(len(columns)), np.ones(len(columns))
        if self.scale != "none":
            low, high = columns.min(axis=1), columns.max(axis=1)
            centre, spread = (low, high - low) if self.scale == "range" else _moments(columns)
            ordered, varies = ~table.schema.categorical, low < high
            self.centre_[ordered] = np.where(varies, centre, low)[ordered]
            self.spread_[ordered & varies] = spread[ordered & varies]
        return self

    def transform(self, X: Any) -> Table:
        values = self._encode(X).values
        scaled = np.where(np.isnan(values), self.fill_, values)
        scaled -= self.centre_
        scaled /= self.spread_
        if self.scale == "none" or self.schema_.all_numbers:
            return Table(self.schema_, scaled)
        columns = tuple(  # a scaled date is a plain number
            column if column.kind == "category" else column._replace(kind="number")
            for column in self.schema_.columns
        )
        return Table(Schema(columns, self.schema_.named), scaled)

    def get_feature_names_out(self, input_features: Any = None) -> Array:
        """The names of the columns of the one-hot array."""
        self._require_fit()
        return np.array(self.schema_.one_hot_names, dtype=object)

    def _takes_gaps(self) -> bool:
        return True

    def _check_settings(self) -> None:
        settings.one_of("scale", self.scale, *SCALES)

    def _check_state(self) -> None:
        for part in (self.fill_, self.centre_, self.spread_):
            if part.shape != (len(self.schema_),) or not np.isfinite(part).all():
                raise ValueError("the scaling does not match the columns")
        codes, levels = self.fill_, self.schema_.n_levels
        kept = (codes >= -1) & (codes < levels) & (self.centre_ == 0) & (self.spread_ == 1)
        if not kept[self.schema_.categorical].all() or not (self.spread_ > 0).all():
            raise ValueError("the scaling is out of range")


def _typical(columns: Floats, schema: Schema) -> Floats:
    """The median or commonest level of each sorted row of `columns`, whose gaps come last."""
    present = np.count_nonzero(~np.isnan(columns), axis=1)
    each = np.arange(len(columns))
    typical = np.nan_to_num(columns[each, (present - 1) // 2] / 2 + columns[each, present // 2] / 2)
    for j in np.flatnonzero(schema.categorical):
        codes = columns[j][columns[j] >= 0].astype(np.intp)
        typical[j] = np.bincount(codes).argmax() if len(codes) else -1
    return typical


def _moments(columns: Floats) -> tuple[Floats, Floats]:
    """Means and standard deviations, in units of a power of two so that no square overflows."""
    unit = np.ldexp(0.5, np.frexp(np.abs(columns).max(axis=1))[1])
    columns = columns / unit[:, None]
    return columns.mean(axis=1) * unit, columns.std(axis=1) * unit
