"""The handout's three functions, with its own rules for empty sides, repeats and ties."""

import operator
from collections.abc import Callable

import numpy as np
from numpy.typing import ArrayLike

from workings import impurity


def _counts(values: ArrayLike, threshold: float, labels: ArrayLike, side: Callable) -> np.ndarray:
    chosen = np.asarray(labels)[side(np.asarray(values), threshold)]
    return (chosen[:, None] == np.unique(labels)).sum(axis=0)


def estimate_gini_impurity(
    feature_values: ArrayLike, threshold: float, labels: ArrayLike, polarity: Callable
) -> float:
    """The Gini impurity of the rows where ``polarity(value, threshold)``; 1 if there are none."""
    counts = _counts(feature_values, threshold, labels, polarity)
    return impurity.gini(counts) if counts.any() else 1.0


def estimate_gini_impurity_expectation(
    feature_values: ArrayLike, threshold: float, labels: ArrayLike
) -> float:
    """The impurity of the two sides, each weighted by its share of the rows."""
    sides = [_counts(feature_values, threshold, labels, op) for op in (operator.gt, operator.le)]
    return impurity.weighted_impurity(sides, "gini")


def grid_search_split_midpoint(X: ArrayLike, y: ArrayLike) -> tuple[np.ndarray, int, float]:
    """The expectation at each midpoint of each column, and the first lowest, row by row.

    Repeated values keep their midpoints, so the grid has one row fewer than X.
    """
    X = np.asarray(X, dtype=float)
    ordered = np.sort(X, axis=0)
    thresholds = (ordered[:-1] + ordered[1:]) / 2
    grid = np.empty_like(thresholds)
    for (i, j), threshold in np.ndenumerate(thresholds):
        grid[i, j] = estimate_gini_impurity_expectation(X[:, j], threshold, y)
    row, feature = np.unravel_index(grid.round(12).argmin(), grid.shape)
    return grid, int(feature), float(thresholds[row, feature])
