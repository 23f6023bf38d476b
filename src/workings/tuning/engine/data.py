"""The rows of a search, and the parameters that are cut along with them."""

from collections.abc import Mapping, Sized
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from sklearn.utils import _safe_indexing

from workings.arrays import Array, Ints
from workings.encoding import Table, label_array, learn


@dataclass(eq=False)
class Data:
    """What every job of a search reads. A cluster is sent it once."""

    X: Any
    y: Any
    fit_params: Mapping[str, Any]
    scoring_params: Mapping[str, Any] = field(default_factory=dict)

    @cached_property
    def table(self) -> Table:
        return learn(self.X)

    @cached_property
    def labels(self) -> Array:
        return label_array(self.y)

    def params(self, rows: Ints) -> dict[str, Any]:
        return self._cut(self.fit_params, rows)

    def score_params(self, rows: Ints) -> dict[str, Any]:
        return self._cut(self.scoring_params, rows)

    def _cut(self, params: Mapping[str, Any], rows: Ints) -> dict[str, Any]:
        """Those that have a value for each row are cut down to these rows."""
        length = _length(self.X)
        return {
            name: _safe_indexing(value, rows) if _length(value) == length else value
            for name, value in params.items()
        }


def _length(value: Any) -> int | None:
    if hasattr(value, "shape"):
        return next(iter(value.shape), None)
    if isinstance(value, str | Mapping):
        return None
    return len(value) if isinstance(value, Sized) else None
