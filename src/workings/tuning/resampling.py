"""Over- and undersampling inside the fit, where it cannot leak into a score."""

import math
from fractions import Fraction
from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin, MetaEstimatorMixin, clone
from sklearn.utils import _safe_indexing, get_tags, indexable
from sklearn.utils.metaestimators import available_if
from sklearn.utils.validation import check_is_fitted

from workings.arrays import Array, Ints
from workings.encoding import encode_labels, label_array
from workings.encoding.training import check_weights
from workings.errors import DataError, SettingError
from workings.estimator import settings


def _inner_has(method: str) -> Any:
    return available_if(lambda self: hasattr(getattr(self, "estimator_", self.estimator), method))


class ResampledClassifier(ClassifierMixin, MetaEstimatorMixin, BaseEstimator):
    """Fit a classifier on rows whose classes have been evened out. Predictions use all rows.

    Parameters
    ----------
    estimator : classifier
    method : {"over", "under"}
        Copy rows of the smaller classes, each as evenly often as can be, or drop rows of the
        larger ones.
    ratio : float in (0, 1]
        The least size of any class, as a share of the largest, after resampling.
    random_state : int, RandomState, Generator or None
        Seeds the choice of rows.

    Attributes
    ----------
    estimator_ : the fitted clone
    sample_indices_ : ndarray
        The rows it was fitted on: kept rows in their order, then any copies.

    Examples
    --------
    >>> import workings as wk
    >>> model = wk.ResampledClassifier(wk.NearestCentroid(), "over")
    >>> model.fit([[0], [1], [2], [9]], ["a", "a", "a", "b"]).sample_indices_
    array([0, 1, 2, 3, 3, 3])
    """

    def __init__(
        self,
        estimator: Any,
        method: str = "over",
        ratio: float = 1.0,
        random_state: Any = 0,
    ) -> None:
        self.estimator = estimator
        self.method = method
        self.ratio = ratio
        self.random_state = random_state

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        """Resample, then fit. Rows of zero weight are dropped first; the rest keep theirs."""
        y = label_array(y)
        try:
            X, y = indexable(X, y)
        except ValueError as error:
            raise DataError(str(error)) from None
        weights = check_weights(sample_weight, len(y))
        rows = self._choose_rows(y, weights)
        X = _safe_indexing(X, rows)
        if get_tags(self).input_tags.pairwise:
            X = _safe_indexing(X, rows, axis=1)
        extra = {} if weights is None else {"sample_weight": weights[rows]}
        self.estimator_ = clone(self.estimator).fit(X, y[rows], **extra)
        self.sample_indices_ = rows
        return self

    def predict(self, X: Any) -> Array:
        return self._ask("predict", X)

    @_inner_has("predict_proba")
    def predict_proba(self, X: Any) -> Array:
        return self._ask("predict_proba", X)

    @_inner_has("decision_function")
    def decision_function(self, X: Any) -> Array:
        return self._ask("decision_function", X)

    @property
    def classes_(self) -> Array:
        return self.estimator_.classes_

    @property
    def n_features_in_(self) -> int:
        return self.estimator_.n_features_in_

    @property
    def feature_names_in_(self) -> Array:
        return self.estimator_.feature_names_in_

    def _ask(self, method: str, X: Any) -> Array:
        check_is_fitted(self, "estimator_")
        if get_tags(self).input_tags.pairwise:
            X = _safe_indexing(X, self.sample_indices_, axis=1)
        return getattr(self.estimator_, method)(X)

    def _choose_rows(self, y: Array, weights: Array | None = None) -> Ints:
        settings.one_of("method", self.method, "over", "under")
        if settings.number("ratio", self.ratio, 0, 1) == 0:
            raise SettingError("ratio must be above 0.")
        if not isinstance(self.random_state, np.random.RandomState | np.random.Generator | None):
            settings.whole("random_state", self.random_state, 0)
        usable = np.arange(len(y)) if weights is None else np.flatnonzero(weights)
        if not len(usable):
            raise DataError("There are no rows of non-zero weight to resample (0 samples).")
        labels = encode_labels(y[usable])[1]
        sizes = np.bincount(labels)
        members = np.split(usable[np.argsort(labels, kind="stable")], np.cumsum(sizes)[:-1])
        # The ratio as it was written: 100 * 0.57 is 56.99... in floats.
        ratio = Fraction(str(float(self.ratio)))
        random = np.random.default_rng(self.random_state)
        if self.method == "under":
            most = math.floor(int(sizes.min()) / ratio + Fraction(1, 2))
            return np.sort(np.concatenate([random.permutation(rows)[:most] for rows in members]))
        least = math.floor(int(sizes.max()) * ratio + Fraction(1, 2))
        copies = [np.resize(random.permutation(r), max(0, least - len(r))) for r in members]
        # Mixed, so that a model that learns in row order does not end on one class.
        return np.concatenate([usable, random.permutation(np.concatenate(copies))])

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags = get_tags(self.estimator).input_tags
        return tags
