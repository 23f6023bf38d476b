"""A race between our grid search and scikit-learn's."""

from collections.abc import Callable
from typing import Any

import numpy as np
from sklearn.model_selection import GridSearchCV

import workings as wk
from benchmarks.harness import Race


def grid_race(
    ours: Any, theirs: Any, grid: dict, X: np.ndarray, y: np.ndarray, tolerance: float = 1e-12
) -> Race:
    """Five folds, with the same number of processors on each side."""

    def scores(search: Any) -> Callable:
        return lambda: search.fit(X, y).cv_results_["mean_test_score"]

    peers = {
        "scikit-learn": scores(GridSearchCV(theirs, grid, cv=5)),
        "scikit-learn, n_jobs": scores(GridSearchCV(theirs, grid, cv=5, n_jobs=wk.threads.count())),
    }
    return Race(
        scores(wk.GridSearchCV(ours, grid, cv=5)),
        peers,
        lambda mine, others: all(np.abs(mine - s).max() <= tolerance for s in others.values()),
        {"fastest": 10.0},
    )
