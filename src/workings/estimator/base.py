"""The base of every classifier: one way in for data, and `predict` as the argmax of the scores."""

from collections.abc import Callable, Hashable, Sequence
from contextlib import suppress
from typing import Any, ClassVar, Self

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin, clone
from sklearn.exceptions import NotFittedError

from workings import threads
from workings.arrays import Array, Floats, Ints
from workings.encoding import Schema, Table, Training, encode, prepare
from workings.errors import DataError
from workings.estimator.sweep import Answer, Report, Sweep

NO_GAPS = "Fill the gaps (workings.Standardizer does), or use a model that takes them, like a tree."
_BLOCK_CELLS = 1 << 18


def winners(scores: Floats) -> Ints:
    """The class position that each row of scores picks; a tie goes to the lowest class."""
    return (scores > 0).astype(np.intp) if scores.ndim == 1 else scores.argmax(axis=1)


def _needs_large_copy(X: Any) -> bool:
    is_matrix = type(X) is np.ndarray and X.ndim == 2 and X.dtype.kind in "fiu"
    return is_matrix and X.size > _BLOCK_CELLS and X.dtype != np.float64


class TableEstimator(BaseEstimator):
    """An estimator that learns a schema. Its fitted state is what a model file holds."""

    # The fitted attributes that a model file holds: arrays, JSON values, or frozen dataclasses
    # and named tuples of those. Anything else is derived from them.
    _state: ClassVar[tuple[str, ...]] = ("schema_",)

    schema_: Schema

    @property
    def n_features_in_(self) -> int:
        return len(self.schema_)

    @property
    def feature_names_in_(self) -> Array:
        if not self.schema_.named:
            raise AttributeError("feature_names_in_ exists only after a fit on named columns")
        return np.array(self.schema_.names, dtype=object)

    def __sklearn_is_fitted__(self) -> bool:
        return all(name in vars(self) for name in self._state)

    def _require_fit(self) -> None:
        if not self.__sklearn_is_fitted__():
            raise NotFittedError(f"This {type(self).__name__} is not fitted yet; call fit first.")

    def _check_settings(self) -> None:
        """Raise `SettingError` for a parameter that is out of range."""

    def _check_state(self) -> None:
        """Raise `ValueError` unless a loaded state hangs together: kernels check no bounds."""

    def _check_values(self, table: Table) -> None:
        """Refuse the values that this model cannot take."""
        table.check_finite(None if self._takes_gaps() else NO_GAPS)

    def _takes_gaps(self) -> bool:
        return False

    def _encode(self, X: Any) -> Table:
        self._require_fit()
        table = encode(X, self.schema_, type(self).__name__)
        self._check_values(table)
        return table

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = self._takes_gaps()
        return tags


class Classifier(ClassifierMixin, TableEstimator):
    """A family supplies `_fit` and `_scores`, and may share work in a grid through `_sweep`."""

    _state: ClassVar[tuple[str, ...]] = ("schema_", "classes_")
    # The public method that returns `_scores`.
    _scores_method: ClassVar[str] = "predict_proba"
    # The parameters that may differ between cells fitted together.
    _swept: ClassVar[tuple[str, ...]] = ()
    # Whether a row takes less time to classify than to copy.
    _light: ClassVar[bool] = False

    classes_: Array

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        """Fit to a table (NumPy, pandas, polars or Arrow) and its labels.

        A `sample_weight` of zero drops a row, and a whole number repeats it.
        """
        self._check_settings()
        return self._fit_prepared(prepare(X, y, sample_weight, getattr(self, "class_weight", None)))

    def predict(self, X: Any) -> Array:
        """The class with the highest score for each row; a tie goes to the lowest class."""
        positions = self._for_rows(self._winners, X)
        return self.classes_[positions]

    def _for_rows(self, answer: Callable[[Table], Array], X: Any) -> Array:
        """``answer(self._encode(X))``. For a light model, a float64 copy of a large array would
        be most of the work, so it is made in blocks that stay in the cache."""
        if self._light and _needs_large_copy(X):
            blocks = [X[a:b] for a, b in threads.spans(len(X), 1 + _BLOCK_CELLS // X.shape[1])]
            with suppress(DataError):  # the whole table gives the message its row number
                return np.concatenate(threads.run(lambda part: answer(self._encode(part)), blocks))
        return answer(self._encode(X))

    def _fit_prepared(self, data: Training) -> Self:
        self._check_values(data.table)
        for name in self._state:  # a fit that fails must not leave half of the last one
            self.__dict__.pop(name, None)
        self.schema_, self.classes_ = data.table.schema, data.classes
        self._fit(data)
        return self

    def _fit(self, data: Training) -> None:
        raise NotImplementedError

    def _scores(self, table: Table) -> Floats:
        """One column for each class, or for two classes one value that is positive for the last."""
        raise NotImplementedError

    def _winners(self, table: Table) -> Ints:
        """Override only to reach the same answer without building the scores."""
        return winners(self._scores(table))

    def _complexity(self) -> tuple[float, ...]:
        """Orders the cells of a grid from the simplest model up, by their settings."""
        return ()

    def _sweep_key(self) -> Hashable:
        """Equal for the cells that `_sweep` can fit together."""
        settings = self.get_params(deep=False)
        return repr([(name, settings[name]) for name in settings if name not in self._swept])

    @classmethod
    def _sweep(cls, cells: Sequence[Self], sweep: Sweep, report: Report) -> None:
        """Report an answer for every cell and fold. This plain version shares nothing.

        The settings have been checked. If a sweep raises, the search fits the cells that it did
        not report one at a time, so that one bad cell cannot take the others with it.
        """

        def answer(job: tuple[int, int]) -> None:
            model, fold = clone(cells[job[0]]), sweep.folds[job[1]]
            model._fit_prepared(sweep.training(fold, getattr(model, "class_weight", None)))
            scores = model._scores(model._encode(sweep.table[fold.query]))
            report(Answer(*job, model.classes_, scores))

        threads.run(answer, np.ndindex(len(cells), len(sweep.folds)))
