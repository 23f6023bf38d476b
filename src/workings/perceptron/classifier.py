"""The perceptron as an estimator."""

import warnings
from collections.abc import Sequence
from copy import copy
from numbers import Integral
from typing import Any, ClassVar, Self

import numpy as np
from sklearn.base import clone
from sklearn.exceptions import ConvergenceWarning

from workings import pairwise, threads
from workings.arrays import Floats, Ints
from workings.encoding import Table, Training, encode_labels, learn, prepare
from workings.encoding.training import ClassWeight
from workings.errors import DataError, SettingError
from workings.estimator import settings
from workings.estimator.base import Classifier
from workings.estimator.sweep import Answer, Report, Sweep
from workings.perceptron.batches import prepare_batch, widen
from workings.perceptron.passes import OVERFLOW, Clock, Lesson, Units, Update, replay, scaled, train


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

    # `weights_` and `lag_` are those of `Units`; `n_steps_` is the number of weights averaged.
    _state: ClassVar[tuple[str, ...]] = (
        *Classifier._state,
        *("coef_", "intercept_", "unit_mistakes_", "separated_"),
        *("weights_", "lag_", "n_steps_", "seed_"),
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
        if (np.diff(order) != 1).any() or len(_positives(len(order))) != units:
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
        model._start()
        model.weights_[:, :-1], model.weights_[:, -1:] = table.values, biases.values
        model._publish(average=False)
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
        model = copy(self)  # so that a batch that fails changes nothing
        model.schema_, model.classes_ = data.table.schema, known
        if not fitted or (self.average and not self.lag_.size):
            model._start()
        if fitted:
            model.weights_ = widen(self.weights_, self.schema_, model.schema_)
            if self.lag_.size:
                model.lag_ = widen(self.lag_, self.schema_, model.schema_)
        if self.shuffle == (model.seed_ is None):
            model.seed_ = _seed(self.random_state) if self.shuffle else None
        if len(data.labels):
            model._learn(data, 1, rate=float(self.eta0))
        model._publish(self.average)
        self.__dict__.update(vars(model))
        return self

    def decision_function(self, X: Any) -> Floats:
        """``w @ x`` for each class, or for two classes one value that is positive for the last."""
        return self._scores(self._encode(X))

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
        # The pass of each update that the fit made, up to the limit.
        ends = self.unit_mistakes_[:, unit].cumsum()
        wanted = min(settings.whole("limit", limit, 0), int(ends.max(initial=0)))
        numbers = (np.searchsorted(ends, np.arange(wanted), side="right") + 1).tolist()
        if data.table.schema == self.schema_ and data.classes.tolist() == self.classes_.tolist():
            updates = replay(self._lesson(data), self._units(data), unit, self.seed_, numbers)
            if [update.pass_number for update in updates] == numbers:
                rate = float(self.eta0)
                return [u.times(rate)._replace(row=int(data.rows[u.row])) for u in updates]
        raise DataError("The model did not come from one call of fit on these rows and weights.")

    def _check_settings(self) -> None:
        settings.whole("max_iter", self.max_iter, 1)
        for name in ("shuffle", "average", "fit_intercept"):
            settings.flag(name, getattr(self, name))
        settings.number("eta0", self.eta0, 0, strict=True)
        if not isinstance(self.random_state, np.random.RandomState | None):
            settings.whole("random_state", self.random_state, 0)

    def _check_state(self) -> None:
        units, width = len(_positives(len(self.classes_))), len(self.schema_.one_hot_columns)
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
        # From zero, the learning rate only scales the weights. Applied last, its rounding cannot
        # turn a score of exactly zero, which is a mistake, into a success.
        self._start()
        self._learn(data, self.max_iter, scale=float(self.eta0))

    def _start(self) -> None:
        units, width = len(_positives(len(self.classes_))), len(self.schema_.one_hot_columns) + 1
        self.weights_ = np.zeros((units, width))
        self.lag_ = np.zeros((units, width if self.average else 0))
        self.unit_mistakes_ = np.zeros((0, units), np.int64)
        self.n_steps_, self.separated_ = 0, False
        self.seed_ = _seed(self.random_state) if self.shuffle else None

    def _lesson(self, data: Training, rate: float = 1.0) -> Lesson:
        matrix = pairwise.frozen(self.schema_.one_hot(data.table.values))
        weights = np.ones(len(matrix)) if data.sample_weight is None else data.sample_weight
        return Lesson(matrix, data.labels, weights * rate, float(self.fit_intercept))

    def _units(self, data: Training) -> Units:
        positive = _positives(len(data.classes))
        gains = np.ones((len(positive), 2))
        gains[:, 1] = data.class_weight[positive]
        if len(data.classes) <= 2:
            gains[:, 0] = data.class_weight[0]
        return Units(positive, gains, self.weights_, self.lag_)

    def _learn(self, data: Training, passes: int, rate: float = 1.0, scale: float = 1.0) -> None:
        lesson, units = self._lesson(data, rate), self._units(data)
        self._advance(lesson, units, passes)
        self.weights_, self.lag_ = scaled(self.weights_, scale), scaled(self.lag_, scale)
        self._publish(self.average)
        self.separated_ = self._separates(lesson, units.positive)

    def _advance(self, lesson: Lesson, units: Units, passes: int) -> None:
        passes = min(int(passes), 2**61 // len(lesson.labels))
        mistakes = train(lesson, units, Clock(self.n_iter_, self.n_steps_, self.seed_), passes)
        self.unit_mistakes_ = np.concatenate([self.unit_mistakes_, mistakes])
        self.n_steps_ += passes * len(lesson.labels)  # passes after a clean one count in the mean

    def _publish(self, average: bool, scale: float = 1.0) -> None:
        used = scaled(self.weights_, scale)
        if average:
            used = used - scaled(self.lag_, scale) / max(self.n_steps_, 1)
        self.coef_, self.intercept_ = used[:, :-1].copy(), used[:, -1].copy()

    def _separates(self, lesson: Lesson, positive: Ints) -> bool:
        if not (self.average or self.unit_mistakes_[-1].any()):
            return True
        start, size = 0, 64
        while start < len(lesson.labels):  # a mistake is usually among the first rows
            rows = slice(start, start + size)
            signs = np.where(lesson.labels[rows, None] == positive, 1.0, -1.0)
            if not (signs * self._unit_scores(lesson.matrix[rows]) > 0).all():
                return False
            start, size = start + size, min(size * 4, 4096)
        return True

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

    def _unit_scores(self, matrix: Floats) -> Floats:
        scores = np.empty((len(matrix), len(self.coef_)))

        def take(rows: slice, sums: Floats) -> None:
            np.add(sums[:, : len(self.coef_)], self.intercept_, out=scores[rows])

        pairwise.pair_sums(matrix, self.coef_, pairwise.PRODUCT, take)
        return scores

    def _scores(self, table: Table) -> Floats:
        scores = self._unit_scores(self.schema_.one_hot(table.values))
        if not np.isfinite(scores).all():
            raise DataError(OVERFLOW)
        return scores[:, 0] if len(self.classes_) == 2 else scores

    @classmethod
    def _sweep(cls, cells: Sequence[Self], sweep: Sweep, report: Report) -> None:
        """One run for each fold, read off as it reaches each cell's number of passes."""
        order = sorted(range(len(cells)), key=lambda cell: cells[cell].max_iter)

        def run_fold(number: int) -> None:
            model, fold = clone(cells[0]), sweep.folds[number]
            model.average = any(cell.average for cell in cells)
            data = sweep.training(fold, model.class_weight)
            model._check_values(data.table)
            model.schema_, model.classes_ = data.table.schema, data.classes
            model._start()
            model._publish(average=False)
            queries = model._encode(sweep.table[fold.query])
            lesson, units, done = model._lesson(data), model._units(data), 0
            for cell in order:
                if (wanted := cells[cell].max_iter) > done:
                    model._advance(lesson, units, wanted - done)
                    done = wanted
                model._publish(cells[cell].average, float(model.eta0))
                report(Answer(cell, number, model.classes_, model._scores(queries)))

        threads.run(run_fold, range(len(sweep.folds)))


def _positives(classes: int) -> Ints:
    return np.arange(classes == 2, classes, dtype=np.int32)


def _seed(random_state: Any) -> int:
    if isinstance(random_state, Integral):
        return int(random_state) % 2**62
    return int((random_state or np.random.RandomState()).randint(2**31 - 1))
