"""Nearest means, and the search for its best pair of columns."""

from itertools import combinations

import numpy as np
from sklearn.neighbors import NearestCentroid

import workings as wk
from benchmarks import data
from benchmarks.harness import Race, race


def _fit(metric: str, rows: int) -> Race:
    X, y = (part[:rows] for part in data.fashion())
    return Race(
        lambda: wk.NearestCentroid(metric).fit(X, y).centroids_,
        {"scikit-learn": lambda: NearestCentroid(metric).fit(X, y).centroids_},
        lambda ours, peers: all(np.allclose(ours, theirs, 1e-11, 0) for theirs in peers.values()),
        {"fastest": 3.0},
    )


def _pairs(X: np.ndarray, y: np.ndarray) -> Race:
    def loop() -> np.ndarray:
        parts = (X[:, pair] for pair in combinations(range(X.shape[1]), 2))
        return np.sort([np.mean(NearestCentroid().fit(x, y).predict(x) != y) for x in parts])

    return Race(
        lambda: wk.best_features(wk.NearestCentroid(), X, y).errors,
        {"scikit-learn": loop},
        lambda ours, peers: all(np.allclose(ours, theirs) for theirs in peers.values()),
        {"fastest": 50.0},
    )


@race("Nearest means, fit, Fashion-MNIST 60,000")
def means_fit() -> Race:
    return _fit("euclidean", 60_000)


@race("Nearest means, city-block fit, Fashion-MNIST 60,000")
def medians_fit() -> Race:
    return _fit("manhattan", 60_000)


@race("Nearest means, best pair, wine")
def wine_pairs() -> Race:
    table = np.loadtxt(data.SHARED / "courses/nearest-means/wine_train.csv", delimiter=",")
    return _pairs(table[:, :-1], table[:, -1].astype(int))


@race("Nearest means, best pair, 1,000 × 100")
def wide_pairs() -> Race:
    return _pairs(*data.synthetic(1000, 100, 3))
