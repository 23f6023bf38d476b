"""The small tree, with its cross-validation, beside one full scikit-learn tree."""

from typing import Any

import numpy as np

import workings as wk
from benchmarks.data import synthetic
from benchmarks.harness import Race, race


def _against_a_full_tree(X: np.ndarray, y: np.ndarray) -> Race:
    from sklearn.tree import DecisionTreeClassifier

    train, test = slice(100_000), slice(100_000, None)

    def as_accurate(ours: Any, peers: dict) -> bool:
        accuracy = ours.score(X[test], y[test])
        return all(accuracy >= peer.score(X[test], y[test]) for peer in peers.values())

    return Race(
        ours=lambda: wk.SmallTreeClassifier().fit(X[train], y[train]),
        peers={"scikit-learn": lambda: DecisionTreeClassifier().fit(X[train], y[train])},
        agree=as_accurate,
        targets={"scikit-learn": 1.0},
    )


@race("Small tree, 100,000 × 20")
def two_classes() -> Race:
    return _against_a_full_tree(*synthetic(110_000))


@race("Small tree, 100,000 × 20, 10 classes")
def ten_classes() -> Race:
    return _against_a_full_tree(*synthetic(110_000, classes=10))


@race("Small tree, 100,000 × 20, four values a column")
def few_values() -> Race:
    X, y = synthetic(110_000)
    return _against_a_full_tree(np.digitize(X, [-0.7, 0, 0.7]).astype(float), y)
