"""Nearest neighbours: fit and predict."""

from collections.abc import Callable

import numpy as np
from scipy.spatial.distance import cdist
from sklearn.neighbors import KNeighborsClassifier

import workings as wk
from benchmarks import data
from benchmarks.harness import Race, race
from benchmarks.sweeps import grid_race


def _split(table: tuple, rows: int) -> tuple:
    X, y = table
    return X[:rows], y[:rows], X[rows:]


def _majority(labels: np.ndarray) -> np.ndarray:
    return (labels[:, :, None] == np.arange(labels.max() + 1)).sum(axis=1).argmax(axis=1)


def _scikit_learn(X: np.ndarray, y: np.ndarray, queries: np.ndarray, metric: str) -> Callable:
    model = KNeighborsClassifier(metric=metric, n_jobs=wk.threads.count())
    return lambda: model.fit(X, y).predict(queries)


def _race(
    X: np.ndarray, y: np.ndarray, queries: np.ndarray, metric: str, peers: dict, same: float = 1.0
) -> Race:
    """`same` is the share of predictions that must match, where a peer rounds or breaks ties."""
    return Race(
        lambda: wk.KNeighborsClassifier(metric=metric).fit(X, y).predict(queries),
        peers,
        lambda ours, others: all(np.mean(ours == theirs) >= same for theirs in others.values()),
    )


def _euclidean(X: np.ndarray, y: np.ndarray, queries: np.ndarray) -> Race:
    def onedal() -> np.ndarray:
        from sklearnex.neighbors import KNeighborsClassifier

        return KNeighborsClassifier().fit(X, y).predict(queries)

    def flat() -> np.ndarray:
        import faiss

        index = faiss.IndexFlatL2(X.shape[1])
        index.add(single)
        return _majority(y[index.search(single_queries, 5)[1]])

    single, single_queries = X.astype(np.float32), queries.astype(np.float32)
    peers = {"scikit-learn": _scikit_learn(X, y, queries, "euclidean"), "oneDAL": onedal}
    if X.shape[1] > 3:
        peers["faiss"] = flat
    return _race(X, y, queries, "euclidean", peers, same=0.999)


@race("5-NN, 200,000 × 3, 50,000 queries")
def narrow() -> Race:
    return _euclidean(*_split(data.synthetic(250_000, 3), 200_000))


@race("5-NN, 50,000 × 20, 10,000 queries")
def medium() -> Race:
    return _euclidean(*_split(data.synthetic(60_000), 50_000))


@race("5-NN, Fashion-MNIST 20,000, 2,000 queries")
def fashion() -> Race:
    X, y = data.fashion()
    return _euclidean(X[:20_000], y[:20_000], data.fashion("t10k")[0][:2000])


@race("300-NN, 200,000 × 3, 2,000 queries")
def large_k() -> Race:
    X, y, queries = _split(data.synthetic(202_000, 3), 200_000)
    peer = KNeighborsClassifier(300, n_jobs=wk.threads.count())
    return Race(
        lambda: wk.KNeighborsClassifier(300).fit(X, y).predict(queries),
        {"scikit-learn": lambda: peer.fit(X, y).predict(queries)},
        lambda ours, peers: all((ours == theirs).all() for theirs in peers.values()),
    )


@race("5-NN city-block, 20,000 × 20, 5,000 queries")
def city_block() -> Race:
    X, y, queries = _split(data.synthetic(25_000), 20_000)
    peers = {"scikit-learn": _scikit_learn(X, y, queries, "manhattan")}
    return _race(X, y, queries, "manhattan", peers)


@race("5-NN Hamming, 20,000 × 20, 5,000 queries")
def hamming() -> Race:
    X, y = data.synthetic(25_000)
    X, y, queries = _split((np.digitize(X, [-0.7, 0, 0.7]).astype(float), y), 20_000)
    peers = {"scikit-learn": _scikit_learn(X, y, queries, "hamming")}
    return _race(X, y, queries, "hamming", peers, same=0.85)  # most queries tie for last place


@race("5-NN Gower, 20,000 × 20 mixed, 5,000 queries")
def gower() -> Race:
    import polars as pl

    X, y = data.synthetic(25_000)
    X = np.hstack([X[:, :10], np.digitize(X[:, 10:], [-0.7, 0, 0.7])])
    frame = pl.DataFrame(X).with_columns(pl.nth(range(10, 20)).cast(pl.String))
    X, y, queries = _split((X, y), 20_000)

    def scipy() -> np.ndarray:
        ranges = np.ptp(X[:, :10], axis=0)
        numbers, levels = X[:, :10] / ranges, X[:, 10:].copy()

        def nearest(span: tuple[int, int]) -> np.ndarray:
            some = queries[slice(*span)]
            distances = cdist(some[:, :10] / ranges, numbers, "cityblock")
            distances += 10 * cdist(some[:, 10:], levels, "hamming")
            return np.argpartition(distances, 4)[:, :5]

        return _majority(y[np.vstack(wk.threads.run(nearest, wk.threads.spans(len(queries), 50)))])

    return _race(frame[:20_000], y, frame[20_000:], "gower", {"SciPy": scipy})


@race("Neighbours, grid over 20 values of k, 5,000 × 20")
def grid() -> Race:
    cells = {"n_neighbors": list(range(1, 41, 2))}
    return grid_race(
        wk.KNeighborsClassifier(), KNeighborsClassifier(), cells, *data.synthetic(5000)
    )
