"""Votes against exact fractions."""

import numpy as np
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

import workings as wk
from tests.neighbors import brute

SEEDS = st.integers(0, 2**32)
RULES = st.fixed_dictionaries(
    {
        "n_neighbors": st.sampled_from([1, 2, 3, 7, "all"]),
        "weights": st.sampled_from(["uniform", "distance"]),
        "ties": st.sampled_from(["share", "first"]),
        "class_weight": st.sampled_from([None, {0: 3, 1: 2}]),
    }
)


def assert_votes(model, queries, distances, y, rule):
    exact = [brute.scores(row, y.tolist(), *rule_values(rule)) for row in distances]
    np.testing.assert_allclose(model.class_scores(queries), np.array(exact, float), 1e-12)
    assert model.predict(queries).tolist() == [row.index(max(row)) for row in exact]
    assert (model.predict_proba(queries).argmax(axis=1) == model.predict(queries)).all()
    for ballot in model.ballots(queries):
        np.testing.assert_allclose(np.bincount(ballot.labels, ballot.votes, 3), ballot.scores)


def rule_values(rule):
    return [rule[name] for name in ("n_neighbors", "weights", "ties", "class_weight")]


@given(SEEDS, RULES)
def test_votes_equal_exact_fractions(seed, rule):
    rng = np.random.default_rng(seed)
    X, y, queries = rng.integers(0, 5, (15, 2)), np.arange(15) % 3, rng.integers(0, 5, (12, 2))
    model = wk.KNeighborsClassifier(metric="manhattan", **rule).fit(X, y)
    assert_votes(model, queries, brute.distances(X, queries, "manhattan"), y, rule)


@given(SEEDS, RULES, st.sampled_from(["gower", "hamming"]))
def test_matching_metrics_equal_exact_fractions(seed, rule, metric):
    rng = np.random.default_rng(seed)
    cells = (rng.integers(0, 7, (30, 5)) % [7, 4, 1, 3, 7]).astype(object)
    cells[1:][rng.random((29, 5)) < 0.25] = None
    frame = pl.DataFrame(cells.tolist(), orient="row").with_columns(pl.nth(3, 4).cast(pl.String))
    ranges = [None] * 5
    if metric == "gower":
        ranges[:3] = [int(np.ptp([v for v in c if v is not None])) for c in cells[:20, :3].T]
    distances = [[brute.mismatch(q, row, ranges) for row in cells[:20]] for q in cells[20:]]
    y = np.arange(20) % 3
    model = wk.KNeighborsClassifier(metric=metric, **rule).fit(frame[:20], y)
    assert_votes(model, frame[20:], distances, y, rule)


@given(SEEDS, RULES, st.sampled_from(["euclidean", "cosine", "gower"]))
def test_row_order_changes_no_bit(seed, rule, metric):
    rng = np.random.default_rng(seed)
    rows = int(rng.choice([40, 300]))
    X, y, order = rng.integers(0, 4, (rows, 2)) / 10, np.arange(rows) % 3, rng.permutation(rows)
    weights = rng.random(rows) * 3
    rule |= {"ties": "share", "class_weight": "balanced", "metric": metric}
    one = wk.KNeighborsClassifier(**rule).fit(X, y, weights)
    other = wk.KNeighborsClassifier(**rule).fit(X[order], y[order], weights[order])
    queries = X[:9] + np.array([0.05, 0])
    np.testing.assert_array_equal(one.class_scores(queries), other.class_scores(queries))


@given(SEEDS, RULES)
def test_a_whole_weight_is_a_repeated_row(seed, rule):
    rng = np.random.default_rng(seed)
    X, y, times = rng.integers(0, 4, (24, 2)) / 10, np.arange(24) % 3, rng.integers(0, 5, 24)
    times[:3] = 3
    weighted = wk.KNeighborsClassifier(**rule).fit(X, y, times)
    repeated = wk.KNeighborsClassifier(**rule).fit(X.repeat(times, 0), y.repeat(times))
    np.testing.assert_array_equal(weighted.class_scores(X), repeated.class_scores(X))


@pytest.mark.parametrize("weights", ["uniform", "distance"])
def test_merging_repeated_rows_changes_no_bit(weights):
    rng = np.random.default_rng(0)
    X, y, queries = rng.integers(0, 9, (3000, 2)), rng.integers(0, 3, 3000), rng.random((50, 2)) * 9
    model = wk.KNeighborsClassifier(70, weights=weights).fit(X, y, rng.integers(1, 4, 3000))
    unmerged = [ballot.scores for ballot in model.ballots(queries)]
    np.testing.assert_array_equal(model.class_scores(queries), unmerged)
    assert len(model._electorate.merged.values) <= 9 * 9 * 3


def test_a_light_row_fills_one_place():
    model = wk.KNeighborsClassifier(2).fit([[0], [1], [2]], [0, 1, 0], [0.1, 0.3, 0.6])
    assert model.class_scores([[0]]).tolist() == [[0.1, 0.3]]


@pytest.mark.parametrize("y", [[0, 1, 1, 1], [1, 0, 0, 0]])
def test_a_half_a_third_and_a_sixth_tie_with_one(y):
    model = wk.KNeighborsClassifier(4, weights="distance").fit([[1], [2], [3], [6]], y)
    assert model.predict_proba([[0]]).tolist() == [[0.5, 0.5]]
    assert model.predict([[0]]).tolist() == [0]


@pytest.mark.parametrize("direction", [1, -1])
def test_equal_rows_share_the_places(direction):
    y = ([0] * 3 + [1] * 7)[::direction]
    assert wk.KNeighborsClassifier(3).fit(np.zeros((10, 1)), y).predict([[0]]).tolist() == [1]


def test_rows_at_distance_zero_alone_vote():
    model = wk.KNeighborsClassifier(3, weights="distance").fit([[0], [0], [0.001]], [0, 1, 1])
    assert model.predict_proba([[0]]).tolist() == [[0.5, 0.5]]


def test_inverse_distances_beyond_the_range_of_floats():
    model = wk.KNeighborsClassifier(2, weights="distance").fit([[3e-320], [1e-320]], [0, 1])
    np.testing.assert_allclose(model.predict_proba([[0]]), [[0.25, 0.75]])
    model.fit([[1.7e308], [1.6e308]], [0, 1])
    assert np.isfinite(model.predict_proba([[-1.7e308]])).all()


def test_the_weighted_neighbours_of_the_study():
    X, y = [[1, 1], [1, -1], [-1, -1], [2, -2]], ["A", "A", "B", "C"]
    model = wk.KNeighborsClassifier("all", weights="distance").fit(X, y)
    assert model.class_scores([[4, 0]]).round(6).tolist() == [[0.632456, 0.196116, 0.353553]]
    assert model.predict([[4, 0]]).tolist() == ["A"]
    assert wk.KNeighborsClassifier(1).fit(X, y).predict([[4, 0]]).tolist() == ["C"]
