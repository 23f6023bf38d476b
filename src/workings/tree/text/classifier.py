"""The model that if-then text is read into."""

from typing import Any, ClassVar, Self

import numpy as np

from workings.encoding import Table
from workings.encoding.columns import conform
from workings.encoding.schema import match_names
from workings.encoding.tables import column_names, select
from workings.errors import DataError, SettingError
from workings.tree.base import TreeClassifier

NOWHERE = -1  # in `places_`


class TextTreeClassifier(TreeClassifier):
    """A tree read by `from_text`. It knows only the columns that it tests.

    Having no training rows, it counts each leaf as one row of that leaf's class.
    """

    _state: ClassVar[tuple[str, ...]] = (*TreeClassifier._state, "places_")

    places_: list[int]  # where each column of the schema stands in an array

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        """Refused: the tree is fixed by its text."""
        raise SettingError("A tree read from text cannot be fitted; use DecisionTreeClassifier.")

    def _check_state(self) -> None:
        super()._check_state()
        valid = [type(place) is int and place >= NOWHERE for place in self.places_]
        if valid != [True] * len(self.schema_):
            raise ValueError("places_ does not match the columns.")

    def _encode(self, X: Any) -> Table:
        self._require_fit()
        positions = self._positions(X)
        distinct = sorted(set(positions)) or [0]
        found, tree = select(X, distinct), self.tree_
        values = np.empty((len(found), len(positions)), order="F")
        compared = set(tree.feature[~np.isinf(tree.threshold)].tolist())
        for j, at in enumerate(np.searchsorted(distinct, positions).tolist()):
            x = found.values[:, at]
            if j in compared:
                values[:, j] = conform(found.schema.columns[at], x, self.schema_.columns[j])
            else:  # only asked whether it is missing, so it may be of any kind
                values[:, j] = np.where(np.isnan(x), np.nan, 0.0)
        self._check_values(table := Table(self.schema_, values))
        return table

    def _positions(self, X: Any) -> list[int]:
        """Find each column by name in a frame; in an array, or if it has a number, by place."""
        present, wanted = column_names(X), self.schema_.names
        named = X.schema.named if isinstance(X, Table) else hasattr(X, "columns")
        if named and (self.schema_.named or set(wanted) <= set(present)):
            distinct = list(dict.fromkeys(wanted))
            found = dict(zip(distinct, match_names(distinct, present), strict=True))
            return [found[name] for name in wanted]
        for name, place in zip(wanted, self.places_, strict=True):
            if place == NOWHERE:
                raise DataError(
                    f"The tree tests {name!r}, but an array's columns have no names. Pass a data "
                    "frame, or give from_text the names as columns=[...]."
                )
            if place >= len(present):
                raise DataError(
                    f"The tree tests {name!r}, column {place} counted from 0, but X has only "
                    f"{len(present)} features."
                )
        return self.places_
