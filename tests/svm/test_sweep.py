"""The shared work of a grid gives the answers of plain refits."""

import tracemalloc

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.exceptions import ConvergenceWarning
from sklearn.model_selection import ParameterGrid

from tests.svm.judge import blobs
from workings import SVC
from workings.encoding import learn
from workings.estimator.base import Classifier
from workings.estimator.sweep import Fold, Sweep
from workings.svm.gram import Gram

GRID = {
    "kernel": ["linear", "rbf", "poly", "sigmoid"],
    "C": [10, 0.1, 1],
    "gamma": ["scale", "auto", 0.05],
    "class_weight": [None, "balanced"],
}


def cells_of(grid, **common):
    return [SVC(**{"tol": 1e-8} | common | cell) for cell in ParameterGrid(grid)]


def thirds(rows):
    each = np.arange(rows)
    return [Fold(each[each % 3 != k], each[each % 3 == k]) for k in range(3)]


def answers(owner, cells, sweep):
    found = []
    owner._sweep(cells, sweep, found.append)
    assert len(found) == len(cells) * len(sweep.folds)
    return sorted(found, key=lambda answer: answer[:2])


def assert_equals_refits(cells, X, y, folds, weights=None, atol=1e-5):
    sweep = Sweep(learn(X), y, weights, folds)
    for ours, plain in zip(*(answers(c, cells, sweep) for c in (SVC, Classifier)), strict=True):
        assert ours[:2] == plain[:2]
        np.testing.assert_array_equal(ours.classes, plain.classes)
        np.testing.assert_allclose(ours.scores, plain.scores, atol=atol, rtol=atol, strict=True)


@settings(max_examples=20)
@given(st.integers(0, 2**31), st.sampled_from([2, 60]), st.integers(2, 4), st.booleans())
def test_any_grid(seed, columns, classes, oversampled):
    X, y = blobs(seed, 60, columns, classes)
    rng, folds = np.random.default_rng(seed), thirds(60)
    if oversampled:
        folds = [Fold(np.append(train, rng.choice(train, 15)), query) for train, query in folds]
    weights = rng.choice([0, 0.5, 1, 2], 60) if seed % 2 else None
    assert_equals_refits(cells_of(GRID), X + 0.5, y, folds, weights)


@pytest.mark.parametrize("columns", [2, 60])
def test_levels_and_classes_absent_from_a_fold(columns):
    X, y = blobs(0, 45, columns, 3)
    frame = pd.DataFrame(X).assign(kind=["rare", "rarer", *"ab" * 21, "c"])
    y[0] = 7
    weighted = {**GRID, "class_weight": [None, {0: 0, 1: 2, 2: 1, 7: 1}]}
    assert_equals_refits(cells_of(weighted), frame, y, thirds(45))


@pytest.mark.parametrize(("cache_size", "classes"), [(0.1, 2), (0.1, 4), (4, 2), (99, 2)])
@pytest.mark.parametrize("columns", [4, 60])
def test_any_cache_size(cache_size, classes, columns):
    X, y = blobs(1, 600, columns, classes)
    grid = {"kernel": ["linear", "rbf", "poly"], "C": [0.1, 1, 5]}
    cells = cells_of(grid, cache_size=cache_size)
    assert_equals_refits(cells, X, y, thirds(600)[:2])


def test_a_warm_start_in_float32():
    X, y = blobs(2, 600, 60)
    cells = cells_of({"C": [0.1, 1, 10, 100]}, tol=1e-3, cache_size=1)
    assert_equals_refits(cells, X, y, thirds(600), atol=5e-3)


def test_a_very_long_chain_gathers_no_error():
    X, y = blobs(3, 90, 2)
    cells = cells_of({"C": list(10.0 ** np.arange(-14, 3))}, tol=1e-5)
    assert_equals_refits(cells, X, y, thirds(90), atol=1e-3)


@pytest.mark.parametrize("convex", [True, False])
def test_a_precomputed_kernel(convex):
    X, y = blobs(4, 60, 3, 3)
    K, folds = X @ X.T if convex else np.tanh(X @ X.T), thirds(60)
    cells = cells_of({"C": [0.1, 1, 10]}, kernel="precomputed")
    for answer in answers(SVC, cells, Sweep(learn(K), y, None, folds)):
        train, query = folds[answer.fold]
        model = cells[answer.cell].fit(K[np.ix_(train, train)], y[train])
        np.testing.assert_allclose(answer.scores, model.decision_function(K[np.ix_(query, train)]))
    assert cells[0]._sweep_key() != SVC(tol=1e-8)._sweep_key()


def test_fits_cut_short_start_cold_and_warn():
    X, y = blobs(5, 90, 3)
    with pytest.warns(ConvergenceWarning, match="max_iter"):
        assert_equals_refits(cells_of({"C": [1, 10]}, max_iter=9), X, y, thirds(90))


def test_the_products_are_computed_once(monkeypatch):
    X, y = blobs(6, 90, 60)
    computed, block = [], Gram.block

    def counting(self, left, right, out=None):
        computed.append(left.count * right.count * (self.stored is None))
        return block(self, left, right, out)

    monkeypatch.setattr(Gram, "block", counting)
    answers(SVC, cells_of(GRID), Sweep(learn(X), y, None, thirds(90)))
    assert sum(computed) == 90 * 90


def test_a_gram_matrix_that_does_not_fit_is_not_built():
    X, y = blobs(7, 4000, 50, distance=3)
    cells = cells_of({"C": [1, 10], "gamma": [0.001, 0.01]}, tol=1e-3, cache_size=10)
    sweep = Sweep(learn(X), y, None, thirds(4000))
    answers(SVC, cells, sweep)  # compiling takes memory too
    tracemalloc.start()
    answers(SVC, cells, sweep)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 40 * 2**20 < 8 * 4000**2 / 3
