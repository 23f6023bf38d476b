import numpy as np
import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.datasets import load_breast_cancer, load_iris

import workings as wk
from benchmarks.accuracy import cross_validated, summary
from workings.tree.small import lookahead


def messy(seed, rows):
    random = np.random.default_rng(seed)
    x, z, level = random.normal(size=rows), random.integers(0, 4, rows), random.integers(0, 7, rows)
    X = pl.DataFrame(
        {
            "x": np.where(random.random(rows) < 0.1, np.nan, x.round(1)),
            "z": z,
            "kind": [f"k{i}" if i != 3 else None for i in level],
        }
    )
    return X, ((x > 0) + (level % 2) * (z > 1) + (random.random(rows) < 0.15)) % 3


def same(first, second):
    return (
        np.array_equal(first.tree_.feature, second.tree_.feature)
        and np.array_equal(first.tree_.threshold, second.tree_.threshold, equal_nan=True)
        and np.array_equal(first.tree_.level_branch, second.tree_.level_branch)
        and all(map(np.array_equal, first.size_curve_, second.size_curve_))
    )


def test_the_twelve_tables(shared_data):
    results = [cross_validated(path) for path in sorted((shared_data / "tables").glob("*.csv"))]
    accuracy, leaves = summary(results)
    assert len(results) == 12
    assert accuracy >= 0.87
    assert leaves <= 12


@settings(max_examples=25)
@given(seed=st.integers(0, 10**6), rows=st.integers(20, 200))
def test_row_order_and_threads_change_nothing(seed, rows):
    (X, y), random = messy(seed, rows), np.random.default_rng(seed)
    weights, order = random.random(rows) * 3, random.permutation(rows)
    with wk.threads.limit(1):
        first = wk.SmallTreeClassifier().fit(X, y, weights)
    with wk.threads.limit(3):
        second = wk.SmallTreeClassifier().fit(X[order], y[order], weights[order])
    first._check_state()
    assert same(first, second)
    assert np.array_equal(first.tree_.counts, second.tree_.counts)


@settings(max_examples=25)
@given(seed=st.integers(0, 10**6), class_weight=st.sampled_from([None, "balanced"]))
def test_a_whole_weight_is_a_repeated_row(seed, class_weight):
    X, y = messy(seed, 80)
    weights = np.random.default_rng(seed).integers(0, 4, 80)
    rows = np.arange(80).repeat(weights)
    weighted = wk.SmallTreeClassifier(class_weight=class_weight).fit(X, y, weights)
    repeated = wk.SmallTreeClassifier(class_weight=class_weight).fit(X[rows], y[rows])
    assert np.array_equal(weighted.apply(X), repeated.apply(X))
    assert np.allclose(weighted.size_curve_.accuracy, repeated.size_curve_.accuracy)


def test_short_kernel_calls_change_nothing(monkeypatch):
    X, y = messy(0, 400)
    first = wk.SmallTreeClassifier().fit(X, y)
    monkeypatch.setattr(lookahead, "_WORK_PER_CALL", 1)
    assert same(first, wk.SmallTreeClassifier().fit(X, y))


def test_a_cap_picks_a_point_of_the_curve_and_no_split_is_idle():
    X, y = messy(1, 600)
    free = wk.SmallTreeClassifier().fit(X, y)
    sizes, scores = free.size_curve_.leaves, []
    assert sizes[0] == 1
    assert free.get_n_leaves() in sizes[2:]
    for cap in range(1, free.get_n_leaves() + 3):
        model = wk.SmallTreeClassifier(max_leaf_nodes=cap).fit(X, y)
        assert model.get_n_leaves() == min(sizes[sizes <= cap][-1], free.get_n_leaves())
        scores.append(model.score(X, y))
        tree = model.tree_
        for left in tree.first_child[tree.n_children > 0]:
            if not tree.n_children[left : left + 2].any():
                assert tree.majority[left] != tree.majority[left + 1]
    assert scores == sorted(scores)


def test_the_true_size_is_found_through_noise():
    random = np.random.default_rng(0)
    X = random.random((3000, 8))
    y = np.where(X[:, 2] > 0.5, 1 + (X[:, 5] > 0.3), 0)
    model = wk.SmallTreeClassifier().fit(X, np.where(random.random(3000) < 0.15, (y + 1) % 3, y))
    assert model.tree_.feature.tolist() == [2, -1, 5, -1, -1]
    assert model.size_curve_.accuracy[2] == pytest.approx(0.85, abs=0.02)
    assert model.size_curve_.standard_error[2] == pytest.approx(0.0065, abs=0.0005)


def test_lookahead_sees_past_a_decoy():
    random = np.random.default_rng(0)
    a, b = np.indices((2, 2)).reshape(2, -1).repeat(100, axis=1)
    X = np.column_stack([(a ^ b) ^ (random.random(400) < 0.45), a, b])
    assert wk.DecisionTreeClassifier().fit(X, a ^ b).get_n_leaves() == 8
    assert wk.SmallTreeClassifier().fit(X, a ^ b).get_n_leaves() == 4


@pytest.mark.parametrize("n_levels", [30, 500, 4000])
@pytest.mark.parametrize("copies", [1, 10])
def test_a_noise_column_does_not_win_by_its_levels(n_levels, copies):
    random = np.random.default_rng(0)
    x = random.normal(size=4000)
    X = pl.DataFrame({"id": [f"i{i}" for i in random.integers(0, n_levels, 4000)], "x": x})
    model = wk.SmallTreeClassifier().fit(X, x + 2 * random.normal(size=4000) > 0, copies)
    assert model.feature_importances_.tolist() == [0, 1]


def test_a_column_of_many_levels_wins_by_its_signal():
    random = np.random.default_rng(0)
    level = random.integers(0, 1000, 20_000)
    X = pl.DataFrame({"x": random.normal(size=20_000), "shop": [f"s{i}" for i in level]})
    model = wk.SmallTreeClassifier().fit(X, (level % 2 == 0) ^ (random.random(20_000) < 0.1))
    assert model.tree_.feature.tolist() == [1, -1, -1]


@pytest.mark.parametrize("weight", [1e-200, 0.01, 50, 1e200])
def test_copies_and_the_scale_of_the_weights_do_not_leak_into_the_folds(weight):
    X, y = load_breast_cancer(return_X_y=True)
    assert same(wk.SmallTreeClassifier().fit(X, y), wk.SmallTreeClassifier().fit(X, y, weight))


@pytest.mark.parametrize("n_levels", [3, 200])
def test_rows_that_coincide_by_chance_are_separate_evidence(n_levels):
    random = np.random.default_rng(0)
    level = random.integers(0, n_levels, 6000)
    X = pl.DataFrame({"code": [f"c{i}" for i in level]})
    assert wk.SmallTreeClassifier().fit(X, level % 3).size_curve_.accuracy[-1] == 1
    noise = wk.SmallTreeClassifier().fit(X, random.integers(0, 2, 6000))
    assert noise.size_curve_.accuracy.max() < 0.53


def test_a_rare_class_is_kept_and_class_weight_weighs_the_curve():
    X = np.random.default_rng(0).normal(size=(20_000, 3))
    y = (X[:, 0] > 1.7) & (X[:, 1] > 1.7)
    assert wk.SmallTreeClassifier().fit(X, y).score(X, y) == 1
    curve = wk.SmallTreeClassifier(class_weight="balanced").fit(X, y).size_curve_
    assert curve.accuracy[0] < 0.55 < 0.9 < curve.accuracy[-1]


def test_a_model_file_keeps_the_curve(tmp_path):
    model = wk.SmallTreeClassifier().fit(*load_iris(return_X_y=True))
    wk.save(model, tmp_path / "model.wk")
    loaded = wk.load(tmp_path / "model.wk")
    assert same(model, loaded)
    assert "cross-validation" in loaded._how_chosen()
    loaded.size_curve_ = loaded.size_curve_._replace(accuracy=np.zeros(1))
    with pytest.raises(ValueError, match="size_curve_"):
        loaded._check_state()


@pytest.mark.parametrize("cap", [0, 2.5, "3"])
def test_a_bad_cap_is_named(cap):
    with pytest.raises(wk.SettingError, match="max_leaf_nodes"):
        wk.SmallTreeClassifier(max_leaf_nodes=cap).fit([[0], [1]], [0, 1])
