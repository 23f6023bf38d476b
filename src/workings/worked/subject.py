"""What is being explained: a fitted model, and the rows as that model saw them."""

import copy
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property, partial, reduce
from typing import Any

import numpy as np

from workings.arrays import Floats, Ints
from workings.document import Block, Figure
from workings.encoding import Table, Training, label_array, prepare
from workings.encoding.training import check_weights
from workings.errors import DataError, SettingError
from workings.estimator.base import Classifier
from workings.estimator.standardizer import Standardizer
from workings.estimator.wrappers import Unwrapped, unwrap
from workings.worked.wording import Limit

_MOST_POINTS_DRAWN = 5000


def opened(model: Any) -> Unwrapped:
    """Look through the wrappers, and refuse what cannot be explained."""
    if hasattr(model, "param_grid") and not hasattr(model, "best_estimator_"):
        raise SettingError("This search has no best model to explain: fit it, with refit on.")
    parts = unwrap(model)
    if hasattr(parts.model, "_choose_rows"):
        raise SettingError("This ResampledClassifier is not fitted yet; call fit first.")
    if not isinstance(parts.model, Classifier):
        kind = type(parts.model)
        raise SettingError(
            f"Only the classifiers of workings can show their arithmetic, and this is a "
            f"{kind.__module__.partition('.')[0]} {kind.__name__}."
        )
    parts.model._require_fit()
    return parts


@dataclass(frozen=True)
class Subject:
    model: Any
    limit: Limit
    sample: Ints | None  # the user's rows that it was fitted on, if they were resampled

    def number(self, row: int) -> str:
        """What the user calls a row of the model's training table."""
        return str(1 + (row if self.sample is None else self.sample[row]))

    @cached_property
    def classes(self) -> list[str]:
        return [str(label) for label in self.model.classes_.tolist()]

    @cached_property
    def columns(self) -> list[str]:
        """The names of the one-hot columns."""
        return self.model.schema_.one_hot_names

    @cached_property
    def variables(self) -> list[str]:
        """The same for an equation, where a level's 0/1 column needs brackets."""
        pairs = zip(self.columns, self.model.schema_.one_hot_columns, strict=True)
        return [name if level is None else f"[{name}]" for name, (_, level) in pairs]


@dataclass(frozen=True)
class Query(Subject):
    """One row to predict."""

    row: Table
    winner: int  # the model's own answer, as a position in its classes
    unseen: Mapping[str, str]  # by column, the row's values that are none of the model's levels

    @cached_property
    def point(self) -> Floats:
        return self.model.schema_.one_hot(self.row.values)[0]


@dataclass(frozen=True)
class Fit(Subject):
    """A model with the rows that it is said to have been fitted on."""

    data: Training
    given: tuple[Table, Any, Floats | None]  # the arguments of its `fit`
    rounding: float  # a step such as PCA rounds `transform` differently from `fit_transform`

    @classmethod
    def of(cls, model: Any, X: Any, y: Any, sample_weight: Any, limit: Limit) -> "Fit":
        parts = opened(model)
        inner, y = parts.model, label_array(y)
        table = inner._encode(parts.transform(X))
        weights = check_weights(sample_weight, len(table))
        if len(y) != len(table):
            raise DataError(f"X has {len(table):,} rows and y has {len(y):,} labels.")
        if (sample := sample_of(model)) is not None:
            require_same(sample.max() < len(y), "there are too few of them")
            table, y = table[sample], y[sample]
            weights = None if weights is None else weights[sample]
        data = prepare(table, y, weights, getattr(inner, "class_weight", None))
        require_same(data.classes.tolist() == inner.classes_.tolist(), "their classes differ")
        require_same(data.table.schema == inner.schema_, "their categories differ")
        exact = all(isinstance(step, Standardizer) for step in parts.steps)
        return cls(inner, limit, sample, data, (table, y, weights), 0.0 if exact else 1e-9)

    def agrees(self, found: Floats, kept: Floats) -> bool:
        """Whether values from these rows are the ones that the model kept."""
        if found.shape != kept.shape or np.array_equal(found, kept):
            return found.shape == kept.shape
        room = self.rounding * np.abs(np.nan_to_num(kept)).max()
        return np.allclose(found, kept, rtol=0, atol=room, equal_nan=True)

    @cached_property
    def matrix(self) -> Floats:
        return self.model.schema_.one_hot(self.data.table.values)

    @cached_property
    def sizes(self) -> Floats:
        """How large the values of each one-hot column are, going by the first rows."""
        return np.abs(self.model.schema_.one_hot(self.data.table.values[:50])).mean(axis=0)

    def regions(self, caption: str) -> list[Block]:
        """A map of the model's regions, if its rows lie in a plane."""
        table, y, _ = self.given
        flat = len(table.schema) == 2 and not table.schema.categorical.any()
        if not flat or len(table) > _MOST_POINTS_DRAWN or np.isnan(table.values).any():
            return []
        # It is drawn later, when the user may have changed the arrays or refitted the model.
        model, points, labels = copy.copy(self.model), table[np.arange(len(table))], y.copy()
        return [Figure(partial(_draw_regions, model, points, labels), caption)]


def _draw_regions(model: Any, points: Table, labels: Any) -> Any:
    from workings.plot.regions import plot_regions

    return plot_regions(model, points, labels)


def require_same(holds: Any, otherwise: str) -> None:
    if not holds:
        raise DataError(
            f"These are not the rows that the model was fitted on: {otherwise}. Give the training "
            "rows, labels and any weights, with the model's settings unchanged. For other rows, "
            "ask for the workings of a prediction."
        )


def sample_of(model: Any) -> Ints | None:
    """The rows that reached the classifier, if any resampling stood in the way."""
    samples = _samples(model)
    return reduce(np.take, samples) if samples else None


def _samples(model: Any) -> list[Ints]:
    """The rows that each resampler on the way to the classifier chose, outermost first."""
    if hasattr(model, "best_estimator_"):
        return _samples(model.best_estimator_)
    if hasattr(model, "steps"):
        return [rows for _, step in model.steps for rows in _samples(step)]
    if hasattr(model, "sample_indices_"):
        return [model.sample_indices_, *_samples(getattr(model, "estimator_", None))]
    return []
