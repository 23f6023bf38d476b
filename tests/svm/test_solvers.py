"""Every route to a solution meets the optimality conditions."""

import _thread
import threading
import tracemalloc

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn import svm
from sklearn.datasets import load_breast_cancer

from tests.svm.judge import assert_optimal, blobs, kernel_matrix, objective
from workings import SVC, threads
from workings.svm.gram import Cloud, Gram
from workings.svm.kernels import Kernel
from workings.svm.solver import working_sets

seeds = st.integers(0, 2**31)
models = st.builds(
    SVC,
    kernel=st.sampled_from(["linear", "rbf", "poly", "sigmoid"]),
    C=st.sampled_from([1e-3, 0.1, 1, 30, 1000]),
    gamma=st.sampled_from(["scale", "auto", 0.003, 0.3]),
    degree=st.integers(0, 4),
    coef0=st.sampled_from([0, 1]),
    tol=st.sampled_from([1e-3, 1e-5]),
)


@settings(max_examples=250)
@given(models, seeds, st.integers(4, 150), st.integers(1, 8), st.integers(2, 4), st.booleans())
def test_small_problems(model, seed, rows, columns, classes, repeats):
    X, y = blobs(seed, rows, columns, classes)
    X = X.round() if repeats else X
    weights = np.random.default_rng(seed).choice([0.01, 1, 2.5], rows)
    assert_optimal(model.fit(X, y, weights), X, y, weights)


@given(models, seeds, st.sampled_from([3, 60]), st.integers(2, 5), st.sampled_from([0.01, 2, 99]))
def test_any_cache_size(model, seed, columns, classes, cache_size):
    X, y = blobs(seed, 700, columns, classes, distance=1 + seed % 3)
    X = X / np.sqrt(columns)
    assert_optimal(model.set_params(cache_size=cache_size).fit(X, y), X, y)


@pytest.mark.parametrize("sizes", [[900, 850, 30, 20, 20], [60] * 55, [500, 500, 500, 500]])
def test_classes_of_any_sizes(sizes):
    y = np.repeat(np.arange(len(sizes)), sizes)
    X = np.random.default_rng(0).normal(size=(len(y), 3)) + y[:, None] % 7
    assert_optimal(SVC().fit(X, y), X, y)


@pytest.mark.parametrize(("columns", "C"), [(6, 1), (6, 300), (100, 1), (100, 300)])
def test_float32_rows_give_way_to_float64_in_time(columns, C):
    X, y = blobs(0, 2000, columns)
    assert_optimal(SVC(C=C, gamma=0.1 / columns).fit(X + 1e6, y), X + 1e6, y)


@given(models.filter(lambda model: model.kernel != "sigmoid" and model.C < 1000), seeds)
def test_the_objective_is_libsvms(model, seed):
    X, y = blobs(seed, 60, 3)
    theirs = svm.SVC(**model.get_params()).fit(X, y)
    ours = objective(model.fit(X, y), model.kernel_)
    assert ours >= objective(theirs, model.kernel_) * (1 - model.tol)


@pytest.mark.parametrize("kind", ["overlap", "apart", "repeats", "no signal"])
@pytest.mark.parametrize("C", [0.01, 100])
def test_a_linear_kernel_passes_over_many_rows_only_a_few_times(kind, C, monkeypatch):
    X, y = blobs(1, 40_000, 6, distance=8 if kind == "apart" else 1)
    X = np.sign(X) if kind == "repeats" else X
    y = np.arange(len(y)) % 20 == 0 if kind == "no signal" else y
    weights = np.random.default_rng(0).uniform(0.5, 2, len(y))
    rounds, improve = [], working_sets._improve
    monkeypatch.setattr(working_sets, "_improve", lambda *a: rounds.append(1) or improve(*a))
    assert_optimal(SVC(kernel="linear", C=C).fit(X, y, weights), X, y, weights)
    assert len(rounds) <= 10


@pytest.mark.parametrize("columns", [1, 2])
def test_a_smooth_boundary_takes_few_working_sets(columns, monkeypatch):
    X, y = blobs(5, 8000, columns)
    rounds, improve = [], working_sets._improve
    monkeypatch.setattr(working_sets, "_improve", lambda *a: rounds.append(1) or improve(*a))
    assert_optimal(SVC().fit(X, y), X, y)
    assert len(rounds) <= 100


@pytest.mark.parametrize("sizes", [[1000, 900], [600, 700, 800]])
def test_a_large_precomputed_kernel_equals_the_named_one(sizes):
    y = np.repeat(np.arange(len(sizes)), sizes)
    X = np.random.default_rng(0).normal(size=(len(y), 3)) + y[:, None]
    named = SVC(tol=1e-6).fit(X, y)
    matrix = kernel_matrix(named.kernel_, X, X)
    given = SVC(kernel="precomputed", tol=1e-6).fit(matrix, y)
    np.testing.assert_allclose(
        given.pairwise_decisions(matrix), named.pairwise_decisions(X), atol=1e-4
    )


@pytest.mark.parametrize("settings", [{"kernel": "linear", "C": 1000}, {"C": 1e8}])
def test_poor_conditioning_takes_few_steps(settings):
    X, y = load_breast_cancer(return_X_y=True)  # unscaled
    model = SVC(**settings).fit(X, y)
    assert_optimal(model, X, y)
    assert model.n_iter_[0] < 20_000


@pytest.mark.parametrize(("columns", "classes"), [(5, 2), (120, 2), (5, 7), (120, 4)])
def test_threads_change_nothing(columns, classes):
    X, y = blobs(2, 3200, columns, classes, distance=2)
    found = []
    for count in (1, 3):
        with threads.limit(count):
            model = SVC(cache_size=16).fit(X, y)
            found.append((model.dual_coef_, model.intercept_, model.decision_function(X[:600])))
    np.testing.assert_equal(*found)


def test_100_000_rows_stay_within_the_cache():
    X, y = blobs(3, 100_000, 4, distance=5)
    SVC().fit(X[:2000], y[:2000]).predict(X[:9])  # compiling takes memory too
    tracemalloc.start()
    with threads.limit(2):
        accuracy = SVC(cache_size=20).fit(X, y).score(X, y)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert accuracy > 0.95
    assert peak < 20 * 2**20 + 10 * X.nbytes


def test_ctrl_c_stops_a_fit_that_would_take_many_minutes():
    X, y = blobs(4, 200_000, 10, distance=0)
    model, timer = SVC(C=1000), threading.Timer(0.3, _thread.interrupt_main)
    timer.start()
    with pytest.raises(KeyboardInterrupt):
        model.fit(X, y)
    assert not model.__sklearn_is_fitted__()


@given(st.sampled_from(["rbf", "poly", "sigmoid"]), st.floats(0, 50), st.integers(0, 6), seeds)
def test_kernel_blocks(name, gamma, degree, seed):
    X = blobs(seed, 37, 5)[0] + 3
    kernel, cloud = Kernel(name, gamma, degree, -0.5), Cloud(X)
    gram = Gram.over(cloud, kernel)
    side, expected = gram.side(cloud), kernel_matrix(kernel, X, X)
    np.testing.assert_allclose(gram.block(side, side), expected, rtol=1e-11, atol=1e-11)
    if gram.has_single:
        single = gram.block(side.single(), side.single())
        np.testing.assert_allclose(single, expected, atol=1e-6 + 2e-5 * gamma)
