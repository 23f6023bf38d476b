import pickle
from itertools import product

import numpy as np
import pandas as pd
import pytest
from sklearn import neighbors
from sklearn.datasets import load_wine

import workings as wk
from tests.sweeping import assert_sweep_equals_refits

X, y = load_wine(return_X_y=True)
MIXED = pd.DataFrame({"size": [1.0, 3.0, np.nan, 9.0], "colour": ["red", "red", "blue", None]})


@pytest.mark.parametrize("metric", ["euclidean", "cosine"])
@pytest.mark.parametrize("weights", ["uniform", "distance"])
def test_equals_scikit_learn_without_ties(metric, weights):
    ours, theirs = (
        home.KNeighborsClassifier(metric=metric, weights=weights).fit(X[::2], y[::2])
        for home in (wk, neighbors)
    )
    np.testing.assert_allclose(ours.predict_proba(X[1::2]), theirs.predict_proba(X[1::2]), 1e-7)


def test_auto_looks_at_the_column_types():
    def fit(frame):
        return wk.KNeighborsClassifier(1).fit(frame, [0, 0, 1, 1])

    assert fit(MIXED[["size"]].fillna(0)).effective_metric_ == "euclidean"
    assert fit(MIXED[["colour"]]).effective_metric_ == "hamming"
    assert fit(MIXED).effective_metric_ == "gower"
    np.testing.assert_array_equal(fit(MIXED).ranges_, [8, np.nan])
    assert fit(MIXED).kneighbors(MIXED[:1], 4)[0].tolist() == [[0, 0.125, 1, 1]]
    with pytest.raises(wk.DataError, match=r"'size'.*gower"):
        fit(MIXED[["size"]])


@pytest.mark.parametrize("metric", ["auto", "euclidean", "cosine"])
def test_categories_match_by_value(metric):
    model = wk.KNeighborsClassifier(1, metric=metric)
    assert model.fit([["a"], ["a"], ["a"], ["b"]], [1, 1, 1, 0]).predict([["z"]]).tolist() == [1]
    model.fit(pd.DataFrame({"x": pd.Categorical(list("abc"))}), [0, 1, 2])
    assert model.predict(pd.DataFrame({"x": pd.Categorical(["c"])})).tolist() == [2]


def test_editing_the_arrays_after_a_fit_changes_nothing():
    mine, labels, weights = X.copy(), y.copy(), np.ones(len(y))
    model = wk.KNeighborsClassifier().fit(mine, labels, weights)
    mine[:], labels[:], weights[:] = 0, 0, 9
    assert (model.predict(X) == wk.KNeighborsClassifier().fit(X, y).predict(X)).all()


def test_a_refit_renews_the_search_and_a_pickle_leaves_it_out():
    model = wk.KNeighborsClassifier(1).fit([[0], [9]], [0, 1])
    size = len(pickle.dumps(model))
    assert model.predict([[1]]).tolist() == [0]
    assert len(pickle.dumps(model)) == size
    for copy in (model, pickle.loads(pickle.dumps(model))):
        assert copy.predict([[1]]).tolist() == [0]
        assert copy.fit([[9], [0]], [0, 1]).predict([[1]]).tolist() == [1]


def test_positions_count_the_rows_of_zero_weight():
    model = wk.KNeighborsClassifier(1).fit([[0], [1], [5]], [0, 1, 2], [0, 1, 1])
    assert model.kneighbors([[0]])[1].tolist() == [[1]]
    assert model.ballots([[0]])[0].rows.tolist() == [1]


def test_no_queries():
    model = wk.KNeighborsClassifier().fit(X, y)
    assert model.predict_proba(X[:0]).shape == (0, 3)


@pytest.mark.parametrize(
    "setting",
    [{"n_neighbors": k} for k in (0, 2.5, "every", 179, 10**400)]
    + [{"weights": None}, {"metric": "minkowski"}, {"ties": "last"}],
)
def test_bad_settings_are_named(setting):
    with pytest.raises(wk.SettingError, match=next(iter(setting))):
        wk.KNeighborsClassifier(**setting).fit(X, y).predict(X)


@pytest.mark.parametrize(
    ("name", "value"),
    [("labels_", np.full(178, 3, np.int32)), ("points_", X[:, :2]), ("points_", X * np.nan)],
)
def test_a_damaged_state_is_refused(name, value):
    model = wk.KNeighborsClassifier().fit(X, y)
    model._check_state()
    setattr(model, name, value)
    with pytest.raises(ValueError, match=r"match|range|missing"):
        model._check_state()


@pytest.mark.parametrize("ties", ["share", "first"])
@pytest.mark.parametrize("metric", ["euclidean", "gower"])
@pytest.mark.parametrize("weighted", [False, True])
def test_the_sweep_equals_refitting(ties, metric, weighted):
    grid = product([1, 4, 9, "all"], ["uniform", "distance"], [None, "balanced", {0: 0}])
    cells = [
        wk.KNeighborsClassifier(k, weights=w, class_weight=c, ties=ties, metric=metric)
        for k, w, c in grid
    ]
    weights = np.arange(len(y)) % 7 / 3 if weighted else None
    assert_sweep_equals_refits(cells, X[:, :3].round(), y, weights)
