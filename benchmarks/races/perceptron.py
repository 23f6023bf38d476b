"""The perceptron, beside scikit-learn's under the same textbook settings."""

import numpy as np
from sklearn.linear_model import Perceptron

import workings as wk
from benchmarks import data
from benchmarks.harness import Race, race
from benchmarks.sweeps import grid_race


def _fit(X: np.ndarray, y: np.ndarray, passes: int) -> Race:
    peer = Perceptron(max_iter=passes, tol=None, shuffle=False, n_jobs=wk.threads.count())
    return Race(
        lambda: wk.Perceptron(max_iter=passes).fit(X, y).coef_,
        {"scikit-learn": lambda: peer.fit(X, y).coef_},
        lambda ours, peers: all(np.allclose(ours, theirs) for theirs in peers.values()),
    )


@race("Perceptron, spam, 100 passes")
def spam() -> Race:
    return _fit(*data.spam(), 100)


@race("Perceptron, Fashion-MNIST 60,000, 5 passes")
def fashion() -> Race:
    return _fit(*data.fashion(), 5)


@race("Perceptron, predict, two classes, 200,000 × 20")
def predict() -> Race:
    X, y = data.synthetic(200_000)
    peer = Perceptron(max_iter=2, tol=None, shuffle=False).fit(X, y)
    ours = wk.Perceptron.from_weights(peer.coef_, peer.intercept_)
    return Race(
        lambda: ours.predict(X),
        {"scikit-learn": lambda: peer.predict(X)},
        lambda mine, peers: all((mine == theirs).all() for theirs in peers.values()),
    )


@race("Perceptron, grid over 20 numbers of passes, spam")
def grid() -> Race:
    peer = Perceptron(tol=None, shuffle=False)
    return grid_race(wk.Perceptron(), peer, {"max_iter": list(range(5, 101, 5))}, *data.spam())
