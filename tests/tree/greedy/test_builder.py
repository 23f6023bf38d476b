"""The builder against the slow tree, the table of candidates, and itself."""

import tracemalloc
from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.tree.reference import exact_cost, nodes_of, same_tree, slow_tree, tables
from workings import DecisionTreeClassifier, impurity, threads
from workings.encoding import prepare
from workings.impurity.candidates import column_candidates
from workings.impurity.measures import CRITERIA

SETTINGS = st.fixed_dictionaries(
    {
        "categorical_splits": st.sampled_from(["binary", "multiway"]),
        "thresholds": st.sampled_from(["midpoint", "observed"]),
        "equal_goes": st.sampled_from(["left", "right"]),
        "min_samples_leaf": st.sampled_from([1, 1, 3]),
        "min_weight_fraction_leaf": st.sampled_from([0, 0, 0.1]),
    }
)


def expected(X, y, weights, criterion, settings):
    multiway = settings["categorical_splits"] == "multiway"
    share = Fraction(str(settings["min_weight_fraction_leaf"]))
    return slow_tree(X, y, weights, criterion, multiway, settings["min_samples_leaf"], share)


@pytest.mark.parametrize("criterion", CRITERIA)
@given(tables(), SETTINGS, st.sampled_from([1, 1, 0.1, 1 / 3, 1e-200, 1e200]))
def test_same_tree_as_exact_arithmetic(criterion, table, settings, scale):
    X, y, weights = table
    model = DecisionTreeClassifier(criterion=criterion, **settings)
    model.fit(X, y, np.multiply(weights, scale))
    model._check_state()
    slow = expected(X, y, weights, criterion, settings)
    assert nodes_of(model, X) == slow
    classes = np.searchsorted(model.classes_, y)
    counts = [np.bincount(classes[r], np.take(weights, r), len(model.classes_)) for _, r in slow]
    np.testing.assert_allclose(model.tree_.counts, np.multiply(counts, scale), rtol=1e-14)
    assert model.tree_.majority.tolist() == np.argmax(counts, axis=1).tolist()


@given(tables(most_rows=25), SETTINGS)
def test_a_python_criterion_grows_the_same_tree(table, settings):
    def gini(counts):
        return 1 - sum((c / sum(counts)) ** 2 for c in counts)

    own, built_in = (DecisionTreeClassifier(criterion=c, **settings) for c in (gini, "gini"))
    assert same_tree(own.fit(*table).tree_, built_in.fit(*table).tree_)


@pytest.mark.parametrize("criterion", ["gini", "error"])
@given(tables())
def test_balanced_weights_tie_exactly(criterion, table):
    X, y, _ = table
    model = DecisionTreeClassifier(criterion=criterion, class_weight="balanced").fit(X, y)
    assert nodes_of(model, X) == slow_tree(X, y, [Fraction(1, y.count(c)) for c in y], criterion)
    assert model.tree_.majority[0] == 0


@given(tables(levels="abcdefghijklmnop"), SETTINGS, st.sampled_from(CRITERIA), st.integers(0, 99))
def test_row_order_changes_nothing(table, settings, criterion, seed):
    X, y, _ = table
    rng = np.random.default_rng(seed)
    weights, order = rng.lognormal(0, seed / 4, len(y)), rng.permutation(len(y))
    model = DecisionTreeClassifier(criterion=criterion, class_weight="balanced", **settings)
    first = model.fit(X, y, weights).tree_
    assert same_tree(first, model.fit(X[order], np.take(y, order), weights[order]).tree_)


@given(tables(), st.sampled_from(CRITERIA))
def test_a_whole_weight_is_a_repeated_row(table, criterion):
    X, y, weights = table
    weights = np.array([1, *(w - 1 for w in weights[1:])])
    model = DecisionTreeClassifier(criterion=criterion)
    query = X[weights > 0]
    weighted = model.fit(X, y, weights).predict_proba(query)
    repeated = model.fit(X.repeat(weights, axis=0), np.repeat(y, weights)).predict_proba(query)
    np.testing.assert_array_equal(weighted, repeated)


@pytest.mark.parametrize("criterion", CRITERIA)
@given(tables(most_rows=200, levels="abcdefghijklmn"), SETTINGS)
def test_each_split_is_the_first_best_candidate(criterion, table, settings):
    model = DecisionTreeClassifier(criterion=criterion, max_depth=2, **settings)
    assert_splits_are_first_best(model, table)


@pytest.mark.parametrize("criterion", CRITERIA)
@pytest.mark.parametrize("n_classes", [2, 5])
@pytest.mark.parametrize("weighted", [False, True])
def test_skipping_stretches_of_a_long_column_misses_nothing(criterion, n_classes, weighted):
    rng = np.random.default_rng(n_classes)
    X = rng.normal(size=(4000, 4))
    y = np.digitize(X[:, 0] * X[:, 1] + rng.normal(size=4000), np.arange(n_classes - 1))
    X[:, 1], X[rng.random(4000) < 0.1, 0] = X[:, 1].round(1), np.nan
    weights = rng.integers(1, 50, 4000) if weighted else None
    model = DecisionTreeClassifier(criterion=criterion, max_depth=6, min_samples_leaf=n_classes - 1)
    assert_splits_are_first_best(model, (X, y, weights))


@pytest.mark.parametrize("n_classes", [2, 4])
@pytest.mark.parametrize("class_weight", [None, {1: 2}])
@pytest.mark.parametrize("share", [0, 0.03])
def test_skipping_splits_without_gain_misses_nothing(n_classes, class_weight, share):
    rng = np.random.default_rng(n_classes)
    X = rng.normal(size=(400, 3)).round(2)
    X[rng.random(400) < 0.1, 0] = np.nan
    y = np.where(rng.random(400) < 0.2, rng.integers(n_classes, size=400), 0)
    model = DecisionTreeClassifier(
        criterion="error", class_weight=class_weight, min_weight_fraction_leaf=share
    )
    assert_splits_are_first_best(model, (X, y, None, class_weight))


def assert_splits_are_first_best(model, table):
    model.fit(*table[:3])
    data, tree = prepare(*table), model.tree_
    for node, (feature, rows) in enumerate(nodes_of(model, table[0])):
        if feature < 0:
            continue
        labels, weights, k = data.labels[rows], data.weights[rows], len(data.classes)
        found = [
            column_candidates(column, x, labels, weights, k, model._rules(data))
            for column, x in zip(data.table.schema.columns, data.table.values[rows].T, strict=True)
        ]
        j, split = impurity.best_candidates(found)[0]
        assert j == feature
        np.testing.assert_equal(found[j].threshold[split], tree.threshold[node])
        np.testing.assert_array_equal(found[j].counts[split], tree.counts[tree.children(node)])


@pytest.mark.parametrize("criterion", CRITERIA)
@pytest.mark.parametrize(("n_levels", "n_classes"), [(11, 2), (9, 4)])
def test_the_best_subset_of_levels_is_found(criterion, n_levels, n_classes):
    rng = np.random.default_rng(n_levels)
    X, y = rng.choice(list("abcdefghijk")[:n_levels], (70, 1)), rng.integers(n_classes, size=70)
    tree = DecisionTreeClassifier(criterion=criterion, max_depth=1).fit(X, y).tree_
    slow = slow_tree(X.tolist(), y.tolist(), [1] * 70, criterion)
    best = [np.bincount(y[rows], minlength=n_classes).tolist() for _, rows in slow[1:3]]
    ours = tree.counts[1:].astype(int).tolist()
    assert exact_cost(criterion, ours) == exact_cost(criterion, best)


@pytest.mark.parametrize("settings", [{}, {"criterion": "entropy"}, {"class_weight": "balanced"}])
def test_the_number_of_threads_changes_nothing(settings):
    rng = np.random.default_rng(0)
    X = np.tile(rng.integers(12, size=(9000, 10)), 4).astype(float)  # every best split ties
    X[rng.random(9000) < 0.1, ::5] = np.nan
    y = (np.nansum(X[:, :3], axis=1) + rng.integers(9, size=9000)) // 12
    trees = []
    for count in (1, 2, 7):
        with threads.limit(count):
            trees.append(DecisionTreeClassifier(**settings).fit(X, y).tree_)
    assert same_tree(trees[0], trees[1])
    assert same_tree(trees[0], trees[2])
    assert trees[0].feature.max() < 10


@pytest.mark.parametrize("cluster", [3, 400])
def test_values_that_differ_in_their_last_bits_are_sorted(cluster):
    rng = np.random.default_rng(cluster)
    steps = rng.integers(cluster, size=2000)
    x = rng.integers(1, 1200 // cluster, size=2000) * (1 + steps * 2.0**-52)
    X = np.append(x, [-1e300, 1e300, np.nan, np.nan])[:, None]
    ranks = np.where(np.isnan(X[:, 0]), np.nan, np.unique(X[:, 0], return_inverse=True)[1])[:, None]
    y = rng.integers(2, size=len(X))
    close, apart = (DecisionTreeClassifier().fit(values, y) for values in (X, ranks))
    np.testing.assert_array_equal(close.apply(X), apart.apply(ranks))


@pytest.mark.parametrize("criterion", ["gini", "entropy"])
@pytest.mark.parametrize("weight", [1, 3])
def test_a_tiny_advantage_is_not_a_tie(criterion, weight):
    # Column 1 shuts the one odd row in with a single row fewer than column 0 does.
    n = 200_000
    X = np.column_stack([np.arange(n) <= n // 2, np.arange(n) < n // 2]).astype(float)
    model = DecisionTreeClassifier(criterion=criterion, max_depth=1)
    assert model.fit(X, np.arange(n) == 0, np.full(n, weight)).tree_.feature[0] == 1


def test_a_fit_needs_less_than_twice_its_input_again():
    rng = np.random.default_rng(0)
    X = rng.normal(size=(100_000, 20))
    y = X[:, 0] + rng.normal(size=len(X)) > 0
    model = DecisionTreeClassifier().fit(X[:99], y[:99])
    with threads.limit(2):
        tracemalloc.start()
        model.fit(X, y)
        peak = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
    assert peak < 2 * X.nbytes
