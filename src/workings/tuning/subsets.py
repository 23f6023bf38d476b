"""Rank every subset of the columns of a given size.

A model whose fit on all the columns holds its fit on every subset can say so with a method
``_subset_counter(rows, y)``. It returns a function from an array of subsets to the number of
those rows that each gets wrong, or None to be refitted like any other.
"""

import math
from collections.abc import Callable, Sequence
from itertools import chain, combinations
from numbers import Integral
from typing import Any, NamedTuple

import numpy as np
from sklearn.base import clone
from sklearn.utils import _safe_indexing

from workings import threads
from workings.arrays import Array, Floats, Ints
from workings.encoding import Table, encode, encode_labels, label_array, learn
from workings.encoding.labels import class_positions
from workings.encoding.schema import match_names
from workings.encoding.tables import column_names
from workings.errors import DataError, SettingError
from workings.estimator import settings
from workings.estimator.base import TableEstimator
from workings.tuning.subset_ranking import SubsetRanking


class _Rows(NamedTuple):
    X: Any
    y: Array

    def take(self, rows: Ints) -> "_Rows":
        return _Rows(_safe_indexing(self.X, rows), self.y[rows])

    def columns(self, subset: list[int]) -> Any:
        if isinstance(self.X, Table):
            return self.X.select(subset)
        return _safe_indexing(self.X, subset, axis=1)


def best_features(
    estimator: Any,
    X: Any,
    y: Any,
    size: int = 2,
    *,
    cv: Any = None,
    groups: Any = None,
    X_test: Any = None,
    y_test: Any = None,
    max_subsets: int = 1_000_000,
) -> SubsetRanking:
    """Fit a classifier on every subset of `size` columns, and rank the subsets by error.

    Parameters
    ----------
    estimator : classifier
        Any scikit-learn classifier or pipeline. It is copied, not changed.
    X, y : the training table and its labels
        A category counts as one column.
    size : int
    cv : int, splitter or iterable of splits, optional
        Rank by the mean error over these folds, in place of the training error.
    groups : array-like, optional
        Keeps related rows in one fold.
    X_test, y_test : optional
        Their error is shown alongside, and never used to choose.
    max_subsets : int
        More subsets than this are refused at once.

    Examples
    --------
    >>> import workings as wk
    >>> from sklearn.datasets import load_iris
    >>> ranking = wk.best_features(wk.NearestCentroid(), *load_iris(return_X_y=True))
    >>> len(ranking), ranking.best.columns, round(ranking.best.error, 3)
    (6, (2, 3), 0.04)
    """
    if (X_test is None) != (y_test is None):
        raise SettingError("Give both X_test and y_test, or neither.")
    subsets = _all_subsets(names := column_names(X), size, max_subsets)
    train, test = _read(estimator, X, y, X_test, y_test)
    others = [] if test is None else [test]
    if cv is None:
        if groups is not None:
            raise SettingError("groups only matters to folds: pass cv as well.")
        folds, (errors, *test_errors) = None, _errors(estimator, subsets, train, [train, *others])
    else:
        splits = _splits(cv, train.y, groups)
        each = [_errors(estimator, subsets, train.take(a), [train.take(b)])[0] for a, b in splits]
        folds, errors = len(splits), np.mean(each, axis=0)
        test_errors = _errors(estimator, subsets, train, others) if others else []
    order = np.argsort(errors.round(12), kind="stable")  # equal means may be rounded apart
    tested = test_errors[0][order] if test_errors else None
    return SubsetRanking(subsets[order], errors[order], tested, names, folds)


def _all_subsets(names: list[str], size: int, limit: int) -> Ints:
    width, limit = len(names), settings.whole("max_subsets", limit, 1)
    if (size := settings.whole("size", size, 1)) > width:
        raise SettingError(f"size is {size}, but the table has only {width} columns.")
    digits = math.lgamma(width + 1) - math.lgamma(size + 1) - math.lgamma(width - size + 1)
    digits /= math.log(10)
    if digits > 15 or (count := math.comb(width, size)) > limit:
        many = f"about 10^{digits:.0f}" if digits > 15 else f"{count:,}"
        raise SettingError(
            f"{width:,} columns have {many} subsets of size {size}, and max_subsets is {limit:,}. "
            "Choose a smaller size, drop some columns first, or raise the limit."
        )
    flat = chain.from_iterable(combinations(range(width), size))
    return np.fromiter(flat, np.int64, count * size).reshape(count, size)


def _read(estimator: Any, X: Any, y: Any, X_test: Any, y_test: Any) -> tuple[_Rows, _Rows | None]:
    """Our models get encoded tables, which are quick to cut; others get the user's own."""
    first = estimator
    while hasattr(first, "steps"):
        first = first.steps[0][1]
    if isinstance(first, TableEstimator) or isinstance(X, Table):
        X = learn(X)
        X_test = None if X_test is None else encode(X_test, X.schema, "best_features")
    else:
        X, X_test = (np.asarray(x) if isinstance(x, list | tuple) else x for x in (X, X_test))
        if X_test is not None:
            X_test = _safe_indexing(X_test, _places(X_test, X), axis=1)
    parts = [
        _Rows(x, label_array(labels)) for x, labels in ((X, y), (X_test, y_test)) if x is not None
    ]
    for rows in parts:
        if rows.X.shape[0] != len(rows.y) or not len(rows.y):
            raise DataError(f"There are {rows.X.shape[0]:,} rows and {len(rows.y):,} labels.")
    if X_test is None:
        return parts[0], None
    if (class_positions(parts[1].y, encode_labels(parts[0].y)[0]) < 0).all():
        raise DataError("No label in y_test occurs in y; check that they are of the same type.")
    return parts[0], parts[1]


def _places(X_test: Any, X: Any) -> Sequence[int]:
    """Where the training columns are among the test columns."""
    wanted, present = column_names(X), column_names(X_test)
    if hasattr(X, "columns") and hasattr(X_test, "columns"):
        return match_names(wanted, present)
    if len(wanted) != len(present):
        raise DataError(f"X_test has {len(present)} columns, but X has {len(wanted)}.")
    return list(range(len(wanted)))


def _splits(cv: Any, y: Array, groups: Any) -> list[tuple[Ints, Ints]]:
    from sklearn.model_selection import StratifiedGroupKFold, check_cv

    if groups is not None and isinstance(cv, Integral):
        cv = StratifiedGroupKFold(cv)
    splits = list(check_cv(cv, y, classifier=True).split(np.empty((len(y), 0)), y, groups))
    if not splits or not all(len(part) for split in splits for part in split):
        raise SettingError("cv must give at least one split, with rows on both sides.")
    return splits


def _errors(estimator: Any, subsets: Ints, train: _Rows, judges: Sequence[_Rows]) -> list[Floats]:
    """Fit each subset on `train`, and return its error on each set of `judges`."""
    counters: list[Callable[[Ints], Ints] | None] = [None]
    # A user's subclass may override anything, which its parent's shortcut would ignore.
    if "_subset_counter" in vars(type(estimator)):
        model = clone(estimator).fit(*train)
        counters = [model._subset_counter(*rows) for rows in judges]
    if shared := [counter for counter in counters if counter and None not in counters]:
        block = max(1, 2**19 // (sum(len(rows.y) for rows in judges) * subsets.shape[1]))
        blocks = [subsets[start:stop] for start, stop in threads.spans(len(subsets), block)]
        wrong = np.hstack(threads.run(lambda some: [count(some) for count in shared], blocks))
    else:
        wrong = np.array([_refit(estimator, s.tolist(), train, judges) for s in subsets]).T
    return [counts / len(rows.y) for counts, rows in zip(wrong, judges, strict=True)]


def _refit(estimator: Any, subset: list[int], train: _Rows, judges: Sequence[_Rows]) -> list[int]:
    model = clone(estimator).fit(train.columns(subset), train.y)
    return [int((model.predict(rows.columns(subset)) != rows.y).sum()) for rows in judges]
