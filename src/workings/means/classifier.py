"""Give each row the class whose mean is nearest."""

from collections.abc import Callable
from functools import partial
from typing import Any, ClassVar, Self

import numpy as np

from workings.arrays import Array, Floats, Ints
from workings.encoding import Table, Training
from workings.encoding.labels import class_positions
from workings.errors import DataError
from workings.estimator import settings
from workings.estimator.base import Classifier
from workings.means.centres import Classes
from workings.means.nearest import measure
from workings.means.subsets import Trial, count_errors


class NearestCentroid(Classifier):
    """The nearest-means classifier.

    Categories are one-hot encoded, and nothing is scaled. A row equally near two centres takes
    the lower class.

    Parameters
    ----------
    metric : {"euclidean", "manhattan"}
        With the city-block distance a class's centre is the median of each column, which is the
        point nearest to its rows in that distance.

    Attributes
    ----------
    centroids_ : ndarray of shape (n_classes, n_one_hot_columns)
    spread_ : float
        How far an entry typically lies from its class's centre: the root mean square, or for
        "manhattan" the mean. It sets how sharp the probabilities are, never the prediction.

    Examples
    --------
    >>> import workings as wk
    >>> model = wk.NearestCentroid().fit([[0], [2], [8], [10]], ["a", "a", "b", "b"])
    >>> model.centroids_.tolist(), model.predict([[4]]).tolist(), model.distances([[4]]).tolist()
    ([[1.0], [9.0]], ['a'], [[3.0, 5.0]])
    """

    _light = True
    _state: ClassVar[tuple[str, ...]] = (*Classifier._state, "centroids_", "spread_")

    def __init__(self, metric: str = "euclidean") -> None:
        self.metric = metric

    @classmethod
    def from_centroids(cls, centroids: Any, classes: Any = None, metric: str = "euclidean") -> Self:
        """A fitted model with the given centres, one row for each of `classes` (0, 1, ...).

        Examples
        --------
        >>> import workings as wk
        >>> wk.NearestCentroid.from_centroids([[0, 0], [4, 4]], [1, 2]).predict([[3, 2]])
        array([2])
        """
        model = cls(metric).fit(centroids, range(len(centroids)) if classes is None else classes)
        if len(model.classes_) != len(centroids):
            raise DataError("Each centroid needs a class of its own, but a class is repeated.")
        return model

    def distances(self, X: Any) -> Floats:
        """The distance from each row to each class's centre."""
        return self._measure(self._encode(X))[0]

    def predict_proba(self, X: Any) -> Floats:
        """Class probabilities, if classes are equally likely and equally spread in all columns.

        They are proportional to ``exp(-(distance / spread_)**2 / 2)``, or for "manhattan" to
        ``exp(-distance / spread_)``. With no spread, the nearest centres share all of it.
        """
        return self._for_rows(self._scores, X)

    def _check_settings(self) -> None:
        settings.one_of("metric", self.metric, "euclidean", "manhattan")

    def _check_state(self) -> None:
        shape = (len(self.classes_), len(self.schema_.one_hot_columns))
        if self.centroids_.shape != shape or self.centroids_.dtype != np.float64:
            raise ValueError("the centres do not match the classes and columns")
        if not (np.isfinite(self.centroids_).all() and 0 <= self.spread_ < np.inf):
            raise ValueError("the centres are out of range")

    def _fit(self, data: Training) -> None:
        matrix = self.schema_.one_hot(data.table.values)
        classes = Classes(matrix, data.labels, len(data.classes), data.sample_weight)
        squared = self.metric == "euclidean"
        self.centroids_ = classes.means() if squared else classes.medians()
        self.spread_ = classes.spread(self.centroids_, squared)

    def _measure(self, table: Table, with_distances: bool = True) -> tuple[Floats, Ints]:
        matrix, squared = self.schema_.one_hot(table.values), self.metric == "euclidean"
        return measure(matrix, self.centroids_, squared, with_distances)

    def _winners(self, table: Table) -> Ints:
        return self._measure(table, with_distances=False)[1]

    def _scores(self, table: Table) -> Floats:
        distances, nearest = self._measure(table)
        each = np.arange(len(distances))
        least = distances[each, nearest][:, None]
        with np.errstate(all="ignore"):
            excess = (distances - least) / self.spread_
            if self.metric == "euclidean":
                excess *= (distances / 2 + least / 2) / self.spread_
            shares = np.exp(-np.where(distances == least, 0.0, excess))
        shares /= shares.sum(axis=1, keepdims=True)
        # Rounding may level two shares whose distances differ; the nearest must stay ahead.
        level = np.flatnonzero(shares.argmax(axis=1) != nearest)
        shares[level, nearest[level]] = np.nextafter(shares[level, nearest[level]], 1.0)
        return shares

    def _subset_counter(self, rows: Table, y: Array) -> Callable[[Ints], Ints] | None:
        """Let this one fit serve `best_features`; see `workings.tuning.subsets`."""
        columns = np.array(self.schema_.one_hot(self._encode(rows).values).T, order="C")
        for part in (np.abs(columns), np.abs(self.centroids_)):
            if ((part > 1e120) | ((part < 1e-120) & (part > 0))).any():
                return None  # squares could leave the range of floats
        widths = np.where(self.schema_.categorical, self.schema_.n_levels, 1)
        starts = np.concatenate([[0], np.cumsum(widths)])
        truth, squared = class_positions(y, self.classes_), self.metric == "euclidean"
        return partial(count_errors, Trial(columns, truth, self.centroids_, starts, squared))
