import itertools
from fractions import Fraction

import numpy as np
import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.datasets import load_iris, load_wine, make_classification
from sklearn.exceptions import ConvergenceWarning

import workings as wk
from tests.tree.optimal.exhaustive import best_tree
from workings.encoding import prepare
from workings.tree.optimal import search
from workings.tree.optimal.orderings import _every_grouping


def random_table(random, rows, kinds):
    columns = {}
    for j, kind in enumerate(kinds):
        values = random.integers(0, random.integers(2, 6 if "category" in kind else 12), rows)
        cells = [f"v{value}" if "category" in kind else float(value) for value in values]
        if "gaps" in kind:
            cells[1:] = [None if random.random() < 0.2 else cell for cell in cells[1:]]
        columns[f"c{j}"] = cells
    return pl.DataFrame(columns)


KINDS = st.sampled_from(["number", "number", "number with gaps", "category", "category with gaps"])


@settings(max_examples=150)
@given(
    seed=st.integers(0, 10**6),
    kinds=st.lists(KINDS, min_size=1, max_size=3),
    depth=st.sampled_from([0, 1, 2, 2, 3, 3, 3, 4]),
    n_classes=st.integers(2, 5),
    unit=st.sampled_from([None, 1, Fraction(1, 10), Fraction(1, 3)]),
    share=st.sampled_from([0, 0, Fraction(1, 10), Fraction(1, 5)]),
)
def test_agrees_with_exhaustive_search(seed, kinds, depth, n_classes, unit, share):
    random = np.random.default_rng(seed)
    rows = int(random.integers(2, 12 if depth == 4 else 22))
    X, y = random_table(random, rows, kinds), random.integers(0, n_classes, rows).tolist()
    weights = [unit * int(w) for w in random.integers(1, 5, rows)] if unit else [1] * rows
    model = wk.OptimalTreeClassifier(max_depth=depth, min_weight_fraction_leaf=float(share))
    model.fit(X, y, np.array(weights, dtype=float))
    error, leaves, parts = best_tree(prepare(X, y).table, y, weights, depth, share)

    assert model.finished_
    assert sum(itertools.compress(weights, model.predict(X) != y)) == error
    assert model.training_error_ == pytest.approx(float(error))
    assert model.get_n_leaves() == leaves
    model._check_state()
    if not any("category" in kind for kind in kinds):
        ends = model.apply(X)
        assert {frozenset(np.flatnonzero(ends == end).tolist()) for end in ends} == parts


def test_missing_or_not_loses_a_tie_with_a_threshold():
    model = wk.OptimalTreeClassifier(max_depth=1).fit([[None], [1], [2], [2]], [0, 2, 1, 1])
    assert model.tree_.threshold[0] == 1.5


@pytest.mark.parametrize("seed", range(4))
def test_weights_that_are_not_fractions_and_more_cuts_than_one_pass_holds(seed):
    random = np.random.default_rng(seed)
    X, y, weights = random.normal(size=(24, 3)), random.integers(0, 3, 24), random.random(24)
    model = wk.OptimalTreeClassifier(max_depth=2).fit(X, y, weights)
    error, leaves, _ = best_tree(prepare(X, y).table, y.tolist(), [*map(Fraction, weights)], 2)
    assert (model.training_error_, model.get_n_leaves()) == (pytest.approx(float(error)), leaves)


@pytest.mark.parametrize(
    ("table", "errors"),
    [
        ("banknote", [100, 23]),
        ("raisin", [109, 94]),
        ("wilt", [138, 88]),
        ("page-blocks", [253, 168]),
        ("segment", [629, 185]),
    ],
)
def test_matches_the_errors_of_contree(shared_data, table, errors):
    frame = wk.read_table(shared_data / "tables" / f"{table}.csv")
    X, y = frame.drop("class"), frame["class"].to_numpy()
    models = [wk.OptimalTreeClassifier(max_depth=depth).fit(X, y) for depth in (2, 3)]
    assert [np.sum(model.predict(X) != y) for model in models] == errors
    assert all(model.proven_ for model in models)


def test_row_order_threads_and_short_kernel_calls_change_nothing(monkeypatch):
    random = np.random.default_rng(0)
    X = random_table(random, 300, ["number", "number with gaps", "category with gaps", "number"])
    y, weights = random.integers(0, 3, 300), random.random(300)
    with wk.threads.limit(1):
        first = wk.OptimalTreeClassifier().fit(X, y, weights)
    order = random.permutation(300)
    monkeypatch.setattr(search, "_STEPS_PER_CALL", 1)
    with wk.threads.limit(3):
        second = wk.OptimalTreeClassifier().fit(X[order], y[order], weights[order])
    assert wk.to_text(first) == wk.to_text(second)
    assert np.array_equal(first.tree_.counts, second.tree_.counts)


@pytest.mark.parametrize("n_levels", range(1, 7))
def test_the_orderings_of_a_small_category_cut_it_in_every_way(n_levels):
    sides = {
        tuple(places <= cut)
        for places in _every_grouping(n_levels)
        for cut in np.unique(places)[:-1]
    }
    assert len(sides) == 2 ** (n_levels - 1) - 1


@pytest.mark.parametrize("n_levels", [12, 2000])
def test_a_large_category_is_never_worse_than_greedy_and_is_named(n_levels):
    random = np.random.default_rng(0)
    level, x = random.integers(0, n_levels, 3000), random.integers(0, 5, 3000)
    X = pl.DataFrame({"x": x, "shop": [f"s{i}" if i else None for i in level]})
    y = (level % 3 + (x > 2) + (random.random(3000) < 0.2)) % 4
    model = wk.OptimalTreeClassifier(max_depth=2).fit(X, y)
    assert model.score(X, y) >= wk.DecisionTreeClassifier(max_depth=2).fit(X, y).score(X, y)
    assert model.restricted_columns_ == [1]
    assert "(shop)" in model._how_chosen()
    assert "proven optimal among" in model._how_chosen()


@pytest.mark.parametrize("time_limit", [0, 0.1])
def test_the_time_limit_keeps_the_best_tree_and_says_so(time_limit):
    X, y = make_classification(2000, 20, n_informative=10, flip_y=0.2, random_state=0)
    model = wk.OptimalTreeClassifier(max_depth=5, time_limit=time_limit)
    with pytest.warns(ConvergenceWarning, match="not proven optimal"):
        model.fit(X, y)
    assert not model.proven_
    assert "not proven" in model._how_chosen()
    assert model.get_depth() <= 5
    assert model.score(X, y) >= wk.DecisionTreeClassifier(max_depth=5).fit(X, y).score(X, y)


def test_a_deep_search_stops_at_a_shallow_perfect_tree():
    X = np.random.default_rng(0).normal(size=(500, 5))
    model = wk.OptimalTreeClassifier(max_depth=20).fit(X, (X[:, 1] > 0) ^ (X[:, 3] > 0))
    assert (model.get_n_leaves(), model.training_error_, model.finished_) == (4, 0, True)


def test_a_perfect_tree_is_proven_even_if_its_size_is_not(monkeypatch):
    monkeypatch.setattr(search, "_SIZE_ALLOWANCE", 100_000)
    model = wk.OptimalTreeClassifier(max_depth=8).fit(*load_wine(return_X_y=True))
    assert (model.training_error_, model.proven_, model.finished_) == (0, True, False)
    assert "no smaller tree" in model._how_chosen()


def test_a_model_file_keeps_the_proof(tmp_path):
    X, y = load_iris(return_X_y=True)
    model = wk.OptimalTreeClassifier(max_depth=2, class_weight="balanced").fit(X, y)
    wk.save(model, tmp_path / "model.wk")
    loaded = wk.load(tmp_path / "model.wk")
    assert (loaded.proven_, loaded.training_error_) == (True, 6)
    assert wk.to_text(loaded) == wk.to_text(model)


@pytest.mark.parametrize(
    "setting",
    [{"max_depth": None}, {"max_depth": 21}, {"time_limit": -1}, {"min_weight_fraction_leaf": 0.6}],
)
def test_bad_settings_are_named(setting):
    with pytest.raises(wk.SettingError, match=next(iter(setting))):
        wk.OptimalTreeClassifier(**setting).fit([[0], [1]], [0, 1])
