from fractions import Fraction

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial.distance import cdist
from sklearn import neighbors
from sklearn.datasets import load_digits

import workings as wk

T = 1_700_000_000
SEEDS = st.integers(0, 2**32)
METRICS = st.sampled_from(["euclidean", "manhattan"])


def sample(seed):
    rng = np.random.default_rng(seed)
    rows, width = rng.integers(3, 60), rng.integers(1, 20)
    X = rng.normal(size=(rows, width)) * 10.0 ** rng.integers(-8, 8, width) + rng.choice([0, T])
    return rng, X, np.arange(rows) % 3


@given(SEEDS)
def test_means_are_the_exact_ones_rounded(seed):
    _, X, y = sample(seed)
    exact = [[float(sum(map(Fraction, c)) / len(c)) for c in X[y == k].T] for k in range(3)]
    np.testing.assert_array_max_ulp(wk.NearestCentroid().fit(X, y).centroids_, np.array(exact), 1)


@given(SEEDS, METRICS, st.booleans())
def test_order_of_rows_and_of_memory_changes_no_bit(seed, metric, weighted):
    rng, X, y = sample(seed)
    order, weights = rng.permutation(len(y)), rng.random(len(y)) if weighted else np.ones(len(y))
    one = wk.NearestCentroid(metric).fit(X, y, weights)
    other = wk.NearestCentroid(metric).fit(np.asfortranarray(X[order]), y[order], weights[order])
    np.testing.assert_array_equal(one.centroids_, other.centroids_)
    assert one.spread_ == other.spread_


@given(SEEDS, METRICS)
def test_a_whole_weight_is_a_repeated_row(seed, metric):
    rng, X, y = sample(seed)
    times = rng.integers(0, 5, len(y)) + (np.arange(len(y)) < 3)
    weighted = wk.NearestCentroid(metric).fit(X, y, times)
    repeated = wk.NearestCentroid(metric).fit(X.repeat(times, 0), y.repeat(times))
    np.testing.assert_array_equal(weighted.centroids_, repeated.centroids_)
    assert weighted.spread_ == repeated.spread_
    scaled = wk.NearestCentroid(metric).fit(X, y, times / 10)
    np.testing.assert_allclose(scaled.centroids_, repeated.centroids_, 1e-10)


@pytest.mark.filterwarnings("ignore:self.within_class_std_dev_")
@pytest.mark.parametrize(("metric", "power"), [("euclidean", 2), ("manhattan", 1)])
@pytest.mark.parametrize("order", ["C", "F"])
def test_equals_scikit_learn(metric, power, order):
    X, y = load_digits(return_X_y=True)
    X = np.array(np.hstack([X, X / 7]), order=order)
    ours, theirs = (home.NearestCentroid(metric).fit(X, y) for home in (wk, neighbors))
    np.testing.assert_allclose(ours.centroids_, theirs.centroids_)
    distances = cdist(X, ours.centroids_, "minkowski", p=power)
    np.testing.assert_allclose(ours.distances(X), distances)
    assert (ours.predict(X) == theirs.predict(X)).mean() > 0.995  # city-block distances tie
    variance = (np.abs(X - ours.centroids_[y]) ** power).mean()
    logits = -(distances**power) / variance / power
    odds = np.exp(logits - logits.max(axis=1, keepdims=True))
    np.testing.assert_allclose(ours.predict_proba(X), odds / odds.sum(axis=1, keepdims=True))


@pytest.mark.parametrize("metric", ["euclidean", "manhattan"])
@pytest.mark.parametrize(("offset", "unit"), [(T, 1), (0, 1e-310), (0, 1e-200), (0, 2.9e307)])
def test_offsets_and_extreme_scales(metric, offset, unit):
    X = offset + unit * np.array([[0], [2], [4], [6]])
    model = wk.NearestCentroid(metric).fit(X, [0, 0, 1, 1])
    assert model.predict(X).tolist() == model.predict_proba(X).argmax(1).tolist() == [0, 0, 1, 1]


def test_the_mean_of_equal_values_is_that_value():
    assert wk.NearestCentroid().fit([[0.1]] * 3, [0] * 3).centroids_.tolist() == [[0.1]]


def test_one_row_a_class_gives_finite_probabilities():
    model = wk.NearestCentroid().fit([[0], [10]], [0, 1])
    assert model.predict_proba([[1], [5]]).tolist() == [[1, 0], [0.5, 0.5]]
    assert model.predict([[1], [5]]).tolist() == [0, 0]


def test_probabilities_agree_with_predict_when_they_round_to_a_tie():
    model = wk.NearestCentroid().fit([[-1e12], [1e12], [1 - 1e12], [1 + 1e12]], [0, 0, 1, 1])
    assert model.predict([[0.9]]).tolist() == model.predict_proba([[0.9]]).argmax(1).tolist() == [1]


def test_categories_are_one_hot():
    model = wk.NearestCentroid().fit(pd.DataFrame({"x": list("aabc")}), [1, 1, 1, 0])
    np.testing.assert_allclose(model.centroids_, [[0, 0, 1], [2 / 3, 1 / 3, 0]])
    assert model.predict(pd.DataFrame({"x": ["z", "c"]})).tolist() == [1, 0]


@pytest.mark.parametrize("metric", ["euclidean", "manhattan"])
@pytest.mark.parametrize(("value", "word"), [(np.nan, "missing"), (np.inf, "infinite")])
def test_a_refused_fit_names_the_column_and_keeps_the_last_one(metric, value, word):
    model = wk.NearestCentroid(metric).fit([[0], [4]], [0, 1])
    with pytest.raises(wk.DataError, match=f"'x1'.*{word}"):
        model.fit([[0, value], [1, 1], [2, 2]], [0, 0, 1])
    assert model.predict([[3]]).tolist() == [1]


def test_given_means():
    model = wk.NearestCentroid.from_centroids([[0.3, 0], [0.1, 4]], ["b", "a"])
    assert model.centroids_.tolist() == [[0.1, 4], [0.3, 0]]
    model._check_state()
    with pytest.raises(wk.DataError, match="repeated"):
        wk.NearestCentroid.from_centroids([[0], [1]], ["a", "a"])


@pytest.mark.parametrize(
    ("name", "wrong"), [("synthetic1", [21, 24]), ("synthetic2", [3, 4]), ("wine", [18, 20])]
)
def test_the_study(shared_data, name, wrong):
    folder = shared_data / "courses/nearest-means"
    parts = [np.loadtxt(folder / f"{name}_{p}.csv", delimiter=",") for p in ("train", "test")]
    model = wk.NearestCentroid().fit(parts[0][:, :2], parts[0][:, -1])
    assert [(model.predict(part[:, :2]) != part[:, -1]).sum() for part in parts] == wrong
