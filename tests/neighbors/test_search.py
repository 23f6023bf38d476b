"""Every search method against brute force."""

import tracemalloc

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.spatial.distance import cdist

import workings as wk
from tests.neighbors import brute
from workings.neighbors.search import index

T = 1_700_000_000
KINDS = {
    "normal": lambda rng, shape: rng.normal(size=shape),
    "grid": lambda rng, shape: rng.integers(0, 3, shape) * 1.0,
    "tenths": lambda rng, shape: rng.integers(0, 9, shape) / 10,
    "offset": lambda rng, shape: T + rng.normal(size=shape),
    "clusters": lambda rng, shape: rng.normal(size=shape) + 1e9 * rng.integers(0, 3, (shape[0], 1)),
    "near clusters": lambda rng, shape: rng.random(shape) + 1e3 * rng.integers(0, 2, (shape[0], 1)),
    "tails": lambda rng, shape: (
        rng.normal(size=shape) * 10.0 ** rng.integers(-60, 60, (shape[0], 1))
    ),
    "flat": lambda rng, shape: rng.normal(size=(shape[0], 2)) @ rng.normal(size=(2, shape[1])),
    "sparse": lambda rng, shape: rng.normal(size=shape) * (rng.random(shape) < 0.05),
    "equal": lambda rng, shape: np.ones(shape),
}
PAIRS = [
    (m, metric)
    for m in ("direct", "scan", "tree")
    for metric in ("euclidean", "manhattan", "chebyshev")
]
PAIRS += [("bounded", "euclidean"), ("projected", "euclidean")]


def fitted(X, method, **options):
    model = wk.KNeighborsClassifier(**options).fit(X, np.arange(len(X)) % 3)
    model._electorate.index.plan = lambda k: [method]
    return model


def assert_brute_force(model, X, queries, k):
    every = brute.distances(X, queries, model.effective_metric_)
    distances, rows = model.kneighbors(queries, k)
    np.testing.assert_array_equal(rows, every.argsort(kind="stable")[:, :k])
    np.testing.assert_array_equal(distances, np.sort(every)[:, :k])
    return every


@pytest.mark.parametrize(("method", "metric"), PAIRS)
@settings(max_examples=100)
@given(seed=st.integers(0, 2**32), kind=st.sampled_from(list(KINDS)))
def test_each_method_equals_brute_force(method, metric, seed, kind):
    rng = np.random.default_rng(seed)
    rows, width = int(rng.choice([1, 7, 70, 700])), int(rng.choice([1, 2, 3, 9, 33, 140]))
    k = int(min(rows, rng.choice([1, 5, 8, 9, 40, 64, 65, 300, 700])))
    table = KINDS[kind](rng, (rows + 10, width))
    X, queries = table[:rows], table[-13:]
    model = fitted(X, method, n_neighbors=k, metric=metric)
    every = assert_brute_force(model, X, queries, k)
    for row, ballot in zip(every, model.ballots(queries), strict=True):
        assert set(ballot.rows) == set(np.flatnonzero(row <= np.sort(row)[k - 1]))


@pytest.mark.parametrize(
    ("kind", "shape", "k", "methods"),
    [
        ("normal", (30_000, 3), 5, {"tree"}),
        ("sparse", (60_000, 2), 5, {"tree"}),
        ("offset", (3000, 20), 5, {"bounded"}),
        ("clusters", (3000, 20), 5, {"bounded", "scan"}),
        ("flat", (4000, 300), 5, {"projected"}),
        ("clusters", (4000, 200), 5, {"projected", "bounded", "scan"}),
        ("normal", (4000, 300), 5, {"bounded"}),
        ("tenths", (2000, 4), 300, {"scan"}),
        ("normal", (30_000, 3), 300, {"tree"}),
        ("normal", (3000, 20), 100, {"bounded"}),
        ("normal", (9000, 12), 2, {"bounded"}),
        ("tenths", (500, 4), 500, {"scan"}),
    ],
)
def test_the_chosen_method_equals_brute_force(kind, shape, k, methods):
    table = KINDS[kind](np.random.default_rng(0), (shape[0] + 400, shape[1]))
    X, queries = table[400:], table[:400]
    model = wk.KNeighborsClassifier(k).fit(X, np.arange(len(X)) % 3)
    distances, rows = model.kneighbors(queries)
    thinned = model._electorate.thinned
    assert set((thinned[2] if thinned else model._electorate.index).built) == methods
    every = brute.distances(X, queries[::20], "euclidean")
    np.testing.assert_array_equal(rows[::20], every.argsort(kind="stable")[:, :k])
    with wk.threads.limit(1):
        np.testing.assert_array_equal(model.kneighbors(queries)[0], distances)


@pytest.mark.parametrize("method", ["scan", "tree", "bounded", "projected"])
def test_cosine_equals_scipy(method, monkeypatch):
    monkeypatch.setattr(index, "_AXES", 4)
    X = np.random.default_rng(1).normal(size=(400, 9))
    distances, rows = fitted(X[20:], method, metric="cosine").kneighbors(X[:20])
    every = cdist(X[:20], X[20:], "cosine")
    np.testing.assert_array_equal(rows, every.argsort()[:, :5])
    np.testing.assert_allclose(distances, np.sort(every)[:, :5])


def test_cosine_ties_multiples_and_puts_zeros_at_one():
    X = [[3, 21], [1, 7], [0, 0], [-1, -7], [7, -1]]
    model = wk.KNeighborsClassifier("all", metric="cosine").fit(X, range(5))
    distances, rows = model.kneighbors([[5, 35], [0, 0]])
    assert rows.tolist() == [[0, 1, 2, 4, 3], [0, 1, 2, 3, 4]]
    assert distances[0, :2].tolist() == [0, 0]
    np.testing.assert_allclose(distances, [[0, 0, 1, 1, 2], [1] * 5])


@pytest.mark.parametrize("method", ["scan", "tree", "bounded", "projected"])
@pytest.mark.parametrize("power", [-1000, -530, 510, 1000])
def test_squares_that_leave_the_range_of_floats(method, power):
    X = np.random.default_rng(2).integers(-99, 99, (150, 3)) * 1.0
    X[0] = 9000
    plain = fitted(X[10:], method).kneighbors(X[:10])
    scaled = fitted(X[10:] * 2.0**power, method).kneighbors(X[:10] * 2.0**power)
    np.testing.assert_array_equal(scaled[1], plain[1])
    np.testing.assert_allclose(scaled[0], plain[0] * 2.0**power)


@pytest.mark.parametrize("method", ["scan", "tree", "bounded", "projected"])
def test_huge_rows_do_not_blur_the_rest(method):
    X = np.random.default_rng(3).normal(size=(200, 4))
    X[:2] = [[1.7e308], [-1.7e308]]
    with np.errstate(over="ignore"):
        assert_brute_force(fitted(X, method), X, X[2:20], 5)
    assert fitted(X, method).kneighbors(X[:2], 1)[1].tolist() == [[0], [1]]


def test_cancellation():
    model = wk.KNeighborsClassifier(1).fit([[T], [T + 3]], [0, 1])
    assert model.predict([[T + 1], [T + 2]]).tolist() == [0, 1]
    assert model.kneighbors([[T + 1], [T + 2]])[0].tolist() == [[1], [1]]


def test_neighbours_of_the_training_rows_leave_out_the_row_itself():
    model = wk.KNeighborsClassifier(1).fit([[0], [0], [0], [5], [7]], [0, 0, 1, 1, 1])
    assert model.kneighbors(return_distance=False).tolist() == [[1], [0], [0], [4], [3]]
    assert model.kneighbors(n_neighbors="all")[1][3].tolist() == [4, 0, 1, 2]


@pytest.mark.parametrize("width", [2, 20])
@pytest.mark.parametrize("ties", ["share", "first"])
def test_memory_is_bounded_when_every_row_ties(ties, width):
    X, y = np.zeros((20_000, width)), np.arange(20_000) % 3 > 0
    model = wk.KNeighborsClassifier(3, ties=ties).fit(X, y)
    with wk.threads.limit(2):
        model.predict(X[:20])
        tracemalloc.start()
        shares = model.predict_proba(X[:600])
        peak = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
    np.testing.assert_allclose(shares[:, 1], 2 / 3, atol=1e-4)
    assert peak < 50e6  # a list of all ties would take 192 MB
