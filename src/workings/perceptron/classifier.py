"""The perceptron as an estimator."""

import warnings
from collections.abc import Sequence
from numbers import Integral
from typing import Any, ClassVar, Self

import numpy as np
from sklearn.exceptions import ConvergenceWarning

from workings.arrays import Array, Floats, Ints
from workings.encoding import Schema, Table, Training, encode, encode_labels, learn, prepare
from workings.encoding.training import ClassWeight
from workings.errors import DataError, SettingError
from workings.estimator import settings
from workings.estimator.base import Classifier
from workings.estimator.sweep import Report, Sweep
from workings.perceptron import scores
from workings.perceptron.batches import prepare_batch, widen
from workings.perceptron.learning import OVERFLOW, Progress
from workings.perceptron.passes import Lesson, positive_classes
from workings.perceptron.replay import Update, replay
from workings.perceptron.sweep import sweep_cells


class Perceptron(Classifier):
    """The textbook online perceptron.

    The weights start at zero, a constant feature of 1 carries the intercept, and the rows are
    taken in order. A row with ``y * (w @ x) <= 0`` is a mistake, and ``y * x`` is added to `w`.
    Several classes are learnt one against the rest. Categories are one-hot encoded. `fit` warns
    if the weights it ends with do not separate the training rows.

    Parameters
    ----------
    max_iter : int
        The number of passes. Fitting stops sooner only after a pass without a mistake.
    shuffle : bool
        Take the rows of each pass in a new random order.
    random_state : int, RandomState or None
        Seeds the shuffle.
    average : bool
        Predict with the mean of the weights after every row of all `max_iter` passes.
    class_weight : dict, "balanced" or None
        Scales the updates, as `sample_weight` does. With several classes, a class's weight counts
        only where that class is the positive one. A weight of zero drops the rows.
    fit_intercept : bool
        Whether to add the constant feature.
    eta0 : float
        The learning rate, which multiplies every update.

    Attributes
    ----------
    coef_ : ndarray of shape (n_units, n_one_hot_columns)
        Two classes have one unit, positive for the last class; more have one unit each.
    intercept_ : ndarray of shape (n_units,)
    mistakes_ : ndarray of shape (n_iter_,)
        The updates made in each pass, by all units. `unit_mistakes_` has a column for each.
    n_iter_ : int
        The passes made.
    separated_ : bool
        Whether every unit has each training row (of the last batch) strictly on its side.

    Examples
    --------
    >>> import workings as wk
    >>> model = wk.Perceptron().fit([[0, 0], [0, 1], [1, 0], [1, 1]], [0, 0, 0, 1])
    >>> model.coef_.tolist(), model.intercept_.tolist(), model.mistakes_.tolist()
    ([[3.0, 2.0]], [-4.0], [2, 3, 3, 2, 2, 3, 2, 1, 0])
    """

    _light = True
    _state: ClassVar[tuple[str, ...]] = (
        *Classifier._state,
        *("coef_", "intercept_", "unit_mistakes_", "separated_"),
        *("weights_", "lag_", "n_steps_", "seed_"),  # the rest of a `Progress`
    )
    _scores_method: ClassVar[str] = "decision_function"
    _swept: ClassVar[tuple[str, ...]] = ("max_iter", "average")

    def __init__(
        self,
        *,
        max_iter: int = 1000,
        shuffle: bool = False,
        random_state: Any = 0,
        average: bool = False,
        class_weight: ClassWeight = None,
        fit_intercept: bool = True,
        eta0: float = 1.0,
    ) -> None:
        self.max_iter = max_iter
        self.shuffle = shuffle
        self.random_state = random_state
        self.average = average
        self.class_weight = class_weight
        self.fit_intercept = fit_intercept
        self.eta0 = eta0

    @classmethod
    def from_weights(cls, coef: Any, intercept: Any = 0.0, classes: Any = None) -> Self:
        """A fitted model with the given weights; `partial_fit` goes on from them.

        One row of weights is positive for the last of two `classes` (0 and 1), and several rows
        are one for each class. The classes must be in ascending order.

        Examples
        --------
        >>> import workings as wk
        >>> wk.Perceptron.from_weights([3, 2], -4).predict([[1, 1], [1, 0]])
        array([1, 0])
        """
        table, model = learn(np.atleast_2d(coef) if np.ndim(coef) < 2 else coef), cls()
        model.schema_, units = table.schema, len(table)
        model.classes_, order = encode_labels(range(max(units, 2)) if classes is None else classes)
        if (np.diff(order) != 1).any() or len(positive_classes(len(order))) != units:
            raise DataError(
                "Give distinct classes in ascending order, with one row of weights for two "
                "classes, or one row each for three or more."
            )
        biases = learn(np.reshape(intercept, (-1, 1)))
        for part in (table, biases):
            if not (part.schema.all_numbers and np.isfinite(part.values).all()):
                raise DataError("The weights and intercepts must be finite numbers.")
        if len(biases) not in (1, units):
            raise DataError(f"There are {units} rows of weights but {len(biases)} intercepts.")
        given = model._zero(model.schema_, model.classes_)
        given.weights[:, :-1], given.weights[:, -1:] = table.values, biases.values
        model._keep(given, None)
        return model

    @property
    def mistakes_(self) -> Ints:
        return self.unit_mistakes_.sum(axis=1)

    @property
    def n_iter_(self) -> int:
        return len(self.unit_mistakes_)

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        """Fit to a table and its labels. A row's `sample_weight` scales its updates."""
        super().fit(X, y, sample_weight)
        if not self.separated_:
            warnings.warn(self._why_not_separated(), ConvergenceWarning, stacklevel=2)
        return self

    def partial_fit(self, X: Any, y: Any, classes: Any = None, sample_weight: Any = None) -> Self:
        """Make one pass over these rows, going on from the present weights.

        The first call needs all the `classes`. A new level of a category starts at weight zero.
        """
        self._check_settings()
        fitted = self.__sklearn_is_fitted__()
        if classes is None and not fitted:
            raise SettingError("classes must be passed on the first call to partial_fit.")
        known = self.classes_ if classes is None else encode_labels(list(classes))[0]
        if fitted and known.tolist() != self.classes_.tolist():
            raise SettingError(f"classes differs from the first call's {self.classes_.tolist()}.")
        if fitted and self.average and not self.lag_.size and self.n_steps_:
            raise SettingError("average was off for the earlier passes; refit to turn it on.")
        schema = self.schema_ if fitted else None
        data = prepare_batch(X, y, sample_weight, self.class_weight, known, schema)
        self._check_values(data.table)
        if fitted:
            progress = widen(self._progress, self.schema_, data.table.schema)
        else:
            progress = self._zero(data.table.schema, known)
        if self.average and not progress.lag.size:  # given weights, before any pass
            progress = progress._replace(lag=np.zeros(progress.weights.shape))
        if self.shuffle == (progress.seed is None):
            progress = progress._replace(seed=self._seed())
        lesson = Lesson.of(data, self.fit_intercept, float(self.eta0)) if len(data.rows) else None
        self._keep(progress if lesson is None else progress.after(lesson, 1), lesson)
        self.schema_, self.classes_ = data.table.schema, known
        return self

    def predict(self, X: Any) -> Array:
        """The class with the highest score for each row; a tie goes to the lowest class."""
        self._require_fit()
        table = encode(X, self.schema_, type(self).__name__)
        matrix = self.schema_.one_hot(table.values)
        winners = scores.highest(matrix, self.coef_, self.intercept_, len(self.classes_))
        # A gap or infinity among numbers shows in the scores, which spares a pass over the table.
        if winners is None or not self.schema_.all_numbers:
            self._check_values(table)
        if winners is None:
            raise DataError(OVERFLOW)
        return self.classes_.take(winners)

    def decision_function(self, X: Any) -> Floats:
        """``w @ x`` for each class, or for two classes one value that is positive for the last."""
        return self._for_rows(self._scores, X)

    def updates(
        self, X: Any, y: Any, sample_weight: Any = None, *, unit: int = 0, limit: int = 100
    ) -> list[Update]:
        """The first `limit` updates that `fit` made, replayed on the rows it was given.

        With more than two classes, `unit` is the position in `classes_` of the positive class.
        """
        self._require_fit()
        if settings.whole("unit", unit, 0) >= len(self.coef_):
            raise SettingError(f"unit must be below {len(self.coef_)}; got {unit}.")
        data = prepare(self._encode(X), y, sample_weight, self.class_weight)
        limit = settings.whole("limit", limit, 0)
        if data.table.schema == self.schema_ and data.classes.tolist() == self.classes_.tolist():
            lesson = Lesson.of(data, self.fit_intercept)
            updates = replay(lesson, self._progress, unit, limit, float(self.eta0))
            if updates is not None:
                return [update._replace(row=int(data.rows[update.row])) for update in updates]
        raise DataError("The model did not come from one call of fit on these rows and weights.")

    def _check_settings(self) -> None:
        settings.whole("max_iter", self.max_iter, 1)
        for name in ("shuffle", "average", "fit_intercept"):
            settings.flag(name, getattr(self, name))
        settings.number("eta0", self.eta0, 0, strict=True)
        if not isinstance(self.random_state, np.random.RandomState | None):
            settings.whole("random_state", self.random_state, 0)

    def _check_state(self) -> None:
        units, width = len(positive_classes(len(self.classes_))), len(self.schema_.one_hot_columns)
        shapes = [(units, width), (units,), (units, width + 1)]
        shapes.append((units, width + 1 if self.lag_.size else 0))
        parts = (self.coef_, self.intercept_, self.weights_, self.lag_)
        for part, shape in zip(parts, shapes, strict=True):
            if part.shape != shape or part.dtype != np.float64 or not np.isfinite(part).all():
                raise ValueError("the weights do not match the classes and columns")
        if self.unit_mistakes_.shape[1:] != (units,) or self.unit_mistakes_.dtype != np.int64:
            raise ValueError("the mistakes do not match the classes")
        if not all(type(n) is int and 0 <= n < 2**62 for n in (self.n_steps_, self.seed_ or 0)):
            raise ValueError("the count of steps or the seed is out of range")

    def _complexity(self) -> tuple[float, ...]:
        return (self.max_iter,)

    def _fit(self, data: Training) -> None:
        lesson = Lesson.of(data, self.fit_intercept)
        progress = self._zero(self.schema_, self.classes_).after(lesson, self.max_iter)
        self._keep(progress.times(float(self.eta0)), lesson)

    def _zero(self, schema: Schema, classes: Array) -> Progress:
        units = len(positive_classes(len(classes)))
        return Progress.zero(units, len(schema.one_hot_columns), self.average, self._seed())

    def _seed(self) -> int | None:
        if not self.shuffle:
            return None
        if isinstance(self.random_state, Integral):
            return int(self.random_state) % 2**62
        return int((self.random_state or np.random.RandomState()).randint(2**31 - 1))

    @property
    def _progress(self) -> Progress:
        return Progress(self.weights_, self.lag_, self.unit_mistakes_, self.n_steps_, self.seed_)

    def _keep(self, progress: Progress, last: Lesson | None) -> None:
        """Make this the fitted state. `last` is the lesson of its last pass, if that is new."""
        self.weights_, self.lag_, self.unit_mistakes_, self.n_steps_, self.seed_ = progress
        self.coef_, self.intercept_ = progress.plane(self.average)
        if last is None:
            self.separated_ = getattr(self, "separated_", False)
        else:
            clean = not (self.average or progress.mistakes[-1].any())
            self.separated_ = clean or scores.separates(last, self.coef_, self.intercept_)

    def _why_not_separated(self) -> str:
        if not (last := self.mistakes_[-1]):
            return (
                "The last weights separate the training rows, but their average does not. "
                "Raise max_iter, or set average=False."
            )
        return (
            f"The perceptron did not separate the training rows: pass {self.n_iter_:,}, the last, "
            f"made {last:,} mistake{'s' * int(last > 1)}. The classes may not be linearly "
            "separable; if they are, scale the columns or raise max_iter."
        )

    def _scores(self, table: Table) -> Floats:
        matrix = self.schema_.one_hot(table.values)
        return scores.class_scores(matrix, self.coef_, self.intercept_, len(self.classes_))

    @classmethod
    def _sweep(cls, cells: Sequence[Self], sweep: Sweep, report: Report) -> None:
        sweep_cells(cells, sweep, report)
