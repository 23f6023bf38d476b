"""Nearest neighbours as an estimator."""

from collections.abc import Sequence
from functools import cached_property
from typing import Any, ClassVar, Self

import numpy as np

from workings.arrays import Floats, Ints
from workings.encoding import Table, Training, encode
from workings.encoding.training import ClassWeight
from workings.errors import DataError, SettingError
from workings.estimator import settings
from workings.estimator.base import Classifier
from workings.estimator.sweep import Report, Sweep
from workings.neighbors.ballots import Ballot, collect_ballots
from workings.neighbors.electorate import Electorate
from workings.neighbors.metrics import MATCHING, METRICS, Space, extremes, resolve
from workings.neighbors.search.found import Found
from workings.neighbors.sweep import sweep_cells
from workings.neighbors.votes import Rule, Voters
from workings.pairwise import copy_rows

_GAPS = 'Use metric="gower", which takes gaps, or fill them (workings.Standardizer does).'


class KNeighborsClassifier(Classifier):
    """Let the nearest training rows vote.

    The search method is picked from the shape of the data, and always finds what a float64
    brute-force search would. A tied vote takes the lowest class. In `fit`, a row fills as many of
    the places as its `sample_weight`, and at least one, and votes with that weight.

    Parameters
    ----------
    n_neighbors : int or "all"
    weights : {"uniform", "distance"}
        With "distance" a vote is 1 / distance, and if any rows are at distance zero they alone
        vote.
    metric : {"auto", "euclidean", "manhattan", "chebyshev", "cosine", "hamming", "gower"}
        "auto" is Euclidean on numbers, Hamming on categories and Gower on a mixed table. Hamming
        and Gower are means over the columns that both rows have, so they take gaps. The other
        metrics one-hot encode categories.
    ties : {"share", "first"}
        Whether rows tied for the last place share its vote, or the earliest row takes it.
    class_weight : dict, "balanced" or None
        Multiplies the votes for a class. A weight of zero drops its rows.

    Attributes
    ----------
    effective_metric_ : str
        The metric in use, which is never "auto".
    points_, labels_, rows_ : ndarray
        The encoded training rows, their positions in `classes_`, and their positions in the table
        that was given to `fit`.
    sample_weight_ : ndarray or None
    class_weight_ : ndarray of shape (n_classes,)

    Examples
    --------
    >>> import workings as wk
    >>> model = wk.KNeighborsClassifier("all", weights="distance")
    >>> model = model.fit([[1, 1], [1, -1], [-1, -1], [2, -2]], ["A", "A", "B", "C"])
    >>> model.class_scores([[4, 0]]).round(3).tolist(), model.predict([[4, 0]]).tolist()
    ([[0.632, 0.196, 0.354]], ['A'])
    """

    _state: ClassVar[tuple[str, ...]] = (
        *Classifier._state,
        *("effective_metric_", "points_", "labels_", "rows_", "sample_weight_", "class_weight_"),
    )
    _swept: ClassVar[tuple[str, ...]] = ("n_neighbors", "weights", "class_weight")

    def __init__(
        self,
        n_neighbors: int | str = 5,
        *,
        weights: str = "uniform",
        metric: str = "auto",
        ties: str = "share",
        class_weight: ClassWeight = None,
    ) -> None:
        self.n_neighbors = n_neighbors
        self.weights = weights
        self.metric = metric
        self.ties = ties
        self.class_weight = class_weight

    @property
    def n_samples_fit_(self) -> int:
        return len(self.points_)

    @property
    def ranges_(self) -> Floats:
        """What Gower's distance divides each column by; NaN for a category."""
        low, high = extremes(self.points_)
        with np.errstate(over="ignore"):
            return np.where(self.schema_.categorical, np.nan, high - low)

    def predict_proba(self, X: Any) -> Floats:
        """Each class's share of the votes."""
        return self._scores(self._encode(X))

    def class_scores(self, X: Any) -> Floats:
        """Each class's votes, before they are turned into shares."""
        return self._vote(self._encode(X), [self._rule()._replace(raw=True)])[0]

    def ballots(self, X: Any) -> list[Ballot]:
        """For each row, who voted, from how far and with what weight."""
        queries = self._encode(X).values
        return collect_ballots(self._electorate, queries, self._rule(), self.rows_, self.classes_)

    def kneighbors(
        self, X: Any = None, n_neighbors: int | str | None = None, return_distance: bool = True
    ) -> Any:
        """The distances to the nearest training rows, and their positions, nearest first.

        Rows at the same distance come in their order in the table. Without `X`, these are the
        neighbours of each training row, other than itself.
        """
        self._require_fit()
        values, itself = (self.points_, 1) if X is None else (self._encode(X).values, 0)
        asked, others = self.n_neighbors if n_neighbors is None else n_neighbors, len(self.points_)
        k = others - itself if _is_all(asked) else settings.whole("n_neighbors", asked, 1)
        if k > others - itself:
            raise SettingError(f"n_neighbors is {k}, but there are only {others - itself} rows.")
        distances, rows = np.empty((len(values), k)), np.empty((len(values), k), np.intp)

        def take(at: Ints, found: Found) -> None:
            entries = found.starts[:-1, None] + np.arange(k)
            if itself:
                is_own = found.rows[entries] == at[:, None]
                entries += np.logical_or.accumulate(is_own, axis=1)
            distances[at], rows[at] = found.keys[entries], self.rows_[found.rows[entries]]

        self._electorate.first_come(values, k + itself, take)
        return (distances, rows) if return_distance else rows

    def _check_settings(self) -> None:
        if not _is_all(self.n_neighbors):
            settings.whole('n_neighbors, unless it is "all",', self.n_neighbors, 1)
        settings.one_of("weights", self.weights, "uniform", "distance")
        settings.one_of("metric", self.metric, "auto", *METRICS)
        settings.one_of("ties", self.ties, "share", "first")

    def _check_state(self) -> None:
        rows, classes, weights = len(self.points_), len(self.classes_), self.sample_weight_
        parts = [
            (self.points_, np.float64, (rows, len(self.schema_))),
            (self.labels_, np.int32, (rows,)),
            (self.rows_, np.int64, (rows,)),
            (self.class_weight_, np.float64, (classes,)),
            (np.ones(rows) if weights is None else weights, np.float64, (rows,)),
        ]
        if not rows or any((part.dtype, part.shape) != (*form,) for part, *form in parts):
            raise ValueError("the training rows do not match the classes and columns")
        codes = np.nan_to_num(self.points_[:, self.schema_.categorical], nan=-1)
        if not (
            self.effective_metric_ in METRICS
            and all(((part > 0) & (part < np.inf)).all() for part, *_ in parts[3:])
            and 0 <= self.labels_.min() <= self.labels_.max() < classes
            and ((codes >= -1) & (codes < self.schema_.n_levels[self.schema_.categorical])).all()
        ):
            raise ValueError("the metric, a weight, a label or a level is out of range")
        _check_values(Table(self.schema_, self.points_), self.effective_metric_)

    def _takes_gaps(self) -> bool:
        return self.metric in MATCHING

    def _check_values(self, table: Table) -> None:
        _check_values(table, resolve(self.metric, table.schema))

    def _encode(self, X: Any) -> Table:
        self._require_fit()
        table = encode(X, self.schema_, type(self).__name__)
        _check_values(table, self.effective_metric_)
        return table

    def _complexity(self) -> tuple[float, ...]:
        return (-np.inf if _is_all(self.n_neighbors) else -int(self.n_neighbors),)

    def _fit(self, data: Training) -> None:
        if not 1e-150 < (weights := data.weights).min() <= weights.max() < 1e150:
            raise DataError("Weights beyond 1e-150 or 1e150 would spoil the votes; rescale them.")
        self.effective_metric_ = resolve(self.metric, self.schema_)
        self.points_, self.labels_ = copy_rows(data.table.values), data.labels
        self.rows_ = data.rows.astype(np.int64, copy=False)
        self.sample_weight_, self.class_weight_ = data.sample_weight, data.class_weight
        self._electorate = self._enrol()

    def _enrol(self) -> Electorate:
        space = Space.of(self.effective_metric_, self.schema_, self.points_)
        weights = np.empty(0) if self.sample_weight_ is None else self.sample_weight_.copy()
        return Electorate(space, self.points_, Voters(self.labels_.copy(), weights))

    # A model that was loaded or unpickled makes it on first use.
    _electorate = cached_property(_enrol)

    def __getstate__(self) -> dict[str, Any]:
        return {k: v for k, v in super().__getstate__().items() if k != "_electorate"}

    def _rule(self, cell: Self | None = None) -> Rule:
        """How this model counts votes, or would with another cell's settings."""
        cell = self if cell is None else cell
        cell._check_settings()
        places = np.inf if _is_all(cell.n_neighbors) else int(cell.n_neighbors)
        if self._electorate.places + 1e-9 < places < np.inf:
            raise SettingError(
                f"n_neighbors is {cell.n_neighbors}, but there are only "
                f"{self._electorate.places:,.0f} training rows. Lower it, or use 'all'."
            )
        by_distance, first_come = cell.weights == "distance", cell.ties == "first"
        return Rule(float(places), by_distance, first_come, self.class_weight_.copy())

    def _vote(self, table: Table, rules: Sequence[Rule]) -> Floats:
        scores = np.empty((len(rules), len(table), len(self.classes_)))
        self._electorate.vote(table.values, rules, lambda n, at, x: scores.__setitem__((n, at), x))
        return scores

    def _scores(self, table: Table) -> Floats:
        return self._vote(table, [self._rule()])[0]

    def _winners(self, table: Table) -> Ints:
        winners = np.empty(len(table), np.intp)
        self._electorate.vote(
            table.values, [self._rule()], lambda _, at, scores: winners.put(at, scores.argmax(1))
        )
        return winners

    @classmethod
    def _sweep(cls, cells: Sequence[Self], sweep: Sweep, report: Report) -> None:
        sweep_cells(cells, sweep, report)


def _is_all(n_neighbors: Any) -> bool:
    return isinstance(n_neighbors, str) and n_neighbors == "all"


def _check_values(table: Table, metric: str) -> None:
    table.check_finite(None if metric in MATCHING else _GAPS)
