"""The support vector machine, beside LIBSVM (in scikit-learn) and oneDAL."""

from collections.abc import Callable
from typing import Any

import numpy as np
from sklearn.model_selection import GridSearchCV

import workings as wk
from benchmarks import data
from benchmarks.harness import Race, race

COSTS = [0.01, 0.1, 1, 10, 100]


def _peers() -> dict:
    from sklearn.svm import SVC
    from sklearnex.svm import SVC as OneDal

    return {"scikit-learn": SVC(cache_size=1024), "oneDAL": OneDal(cache_size=1024)}


def _shirts(part: str, rows: int) -> tuple[np.ndarray, np.ndarray]:
    X, y = data.fashion(part)
    kept = np.flatnonzero((y == 0) | (y == 6))[:rows]
    return X[kept], y[kept]


def _same_vectors(ours: Any, peers: dict) -> bool:
    """Solvers that stop within `tol` differ in a few rows that lie almost on the margin."""
    odd = (len(np.setxor1d(ours.support_, peer.support_)) for peer in peers.values())
    return all(count <= 0.01 * len(ours.support_) for count in odd)


def _fit(X: np.ndarray, y: np.ndarray) -> Race:
    peers = {name: lambda peer=peer: peer.fit(X, y) for name, peer in _peers().items()}
    return Race(lambda: wk.SVC().fit(X, y), peers, _same_vectors)


def _grid(grid: dict, X: np.ndarray, y: np.ndarray) -> Race:
    def scores(search: Any) -> Callable:
        return lambda: search.fit(X, y).cv_results_

    def agree(ours: Any, peers: dict) -> bool:
        convex = [cell.get("kernel") != "sigmoid" for cell in ours["params"]]
        gaps = (ours["mean_test_score"] - peer["mean_test_score"] for peer in peers.values())
        return all(np.abs(gap[convex]).max() <= 0.005 for gap in gaps)

    # oneDAL has threads of its own; LIBSVM gets its processors from the search.
    jobs = {"scikit-learn": wk.threads.count(), "oneDAL": None}
    peers = {
        name: scores(GridSearchCV(peer, grid, cv=5, n_jobs=jobs[name]))
        for name, peer in _peers().items()
    }
    return Race(scores(wk.GridSearchCV(wk.SVC(), grid, cv=5)), peers, agree, {"fastest": 25.0})


@race("SVM rbf, fit, Fashion-MNIST classes 0 and 6, 8,000")
def fashion() -> Race:
    return _fit(*_shirts("train", 8000))


@race("SVM rbf, fit, 20,000 × 20")
def narrow() -> Race:
    return _fit(*data.synthetic(20_000))


@race("SVM rbf, fit, 10,000 × 2")
def plane() -> Race:
    X, y = data.synthetic(10_000)
    return _fit(X[:, :2].copy(), y)


@race("SVM rbf, fit, 26 classes, 20,000 × 16")
def many_classes() -> Race:
    return _fit(*data.synthetic(20_000, 16, 26))


@race("SVM, predict 2,000 rows of Fashion-MNIST")
def predict() -> Race:
    X, y = _shirts("train", 8000)
    queries, ours = _shirts("t10k", 2000)[0], wk.SVC().fit(X, y)
    fitted = {name: peer.fit(X, y) for name, peer in _peers().items()}
    return Race(
        lambda: ours.predict(queries),
        {name: lambda peer=peer: peer.predict(queries) for name, peer in fitted.items()},
        lambda mine, peers: all((mine != theirs).mean() <= 0.002 for theirs in peers.values()),
    )


@race("SVM grid, 20 rbf cells, 1,500 × 784")
def rbf_grid() -> Race:
    return _grid({"C": COSTS, "gamma": [1e-4, 1e-3, 0.01, 0.1]}, *_shirts("train", 1500))


@race("SVM grid, the study's 95 cells, 1,500 × 1,600")
def study_grid() -> Race:
    folder = data.SHARED / "courses/hw3_data/fashion_mnist"
    X, y = np.load(folder / "train_data.npy"), np.load(folder / "train_labels.npy")
    gammas = [1e-5, 1e-4, 1e-3, 0.01, 0.1, 1]
    grid = [
        {"kernel": ["linear"], "C": COSTS},
        {"kernel": ["rbf", "poly", "sigmoid"], "C": COSTS, "gamma": gammas},
    ]
    return _grid(grid, X.reshape(len(X), -1) / 256, y)
