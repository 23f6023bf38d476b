from itertools import product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import chi2_contingency
from sklearn import tree as peer
from sklearn.datasets import make_classification

from tests.sweeping import assert_sweep_equals_refits
from tests.tree.reference import same_tree, tables
from workings import DecisionTreeClassifier, SettingError
from workings.tree.stopping import Stop


@pytest.fixture(scope="module")
def tie_free():
    """Values that float32 holds exactly, and weights that leave the peer no tie to break."""
    X, y = make_classification(900, 6, n_informative=4, n_classes=3, flip_y=0.2, random_state=0)
    return X.astype(np.float32), y, np.random.default_rng(0).uniform(0.5, 2, 900)


@pytest.mark.parametrize("criterion", ["gini", "entropy"])
@pytest.mark.parametrize(
    "settings",
    [
        {"max_depth": 4, "min_samples_leaf": 8},
        {"max_leaf_nodes": 17},
        {"max_leaf_nodes": 12, "max_depth": 4},
        {"min_samples_split": 0.15},
        {"min_samples_leaf": 25},
        {"min_weight_fraction_leaf": 0.04},
        {"min_impurity_decrease": 0.012},
        {"ccp_alpha": 0.012},
        {"max_depth": 3, "class_weight": {0: 3, 2: 0.5}},
    ],
)
def test_settings_mean_what_they_do_in_scikit_learn(tie_free, criterion, settings):
    ours = DecisionTreeClassifier(criterion=criterion, **settings).fit(*tie_free)
    theirs = peer.DecisionTreeClassifier(criterion=criterion, random_state=0, **settings)
    theirs.fit(*tie_free)
    X = tie_free[0]
    assert (ours.get_n_leaves(), ours.get_depth()) == (theirs.get_n_leaves(), theirs.get_depth())
    np.testing.assert_allclose(ours.predict_proba(X), theirs.predict_proba(X), atol=1e-12)
    np.testing.assert_allclose(ours.feature_importances_, theirs.feature_importances_)


def test_the_pruning_path_is_scikit_learns(tie_free):
    ours, theirs = (
        model.set_params(min_samples_leaf=15, ccp_alpha=0.5).cost_complexity_pruning_path(*tie_free)
        for model in (DecisionTreeClassifier(), peer.DecisionTreeClassifier(random_state=0))
    )
    # Rounding sometimes makes the peer split a pure node, which adds an alpha of nearly 0.
    real = np.append(True, theirs.ccp_alphas[1:] > 1e-12)
    np.testing.assert_allclose(ours.ccp_alphas, theirs.ccp_alphas[real])
    np.testing.assert_allclose(ours.impurities, theirs.impurities[real])


@given(tables(), st.sampled_from(["binary", "multiway"]))
def test_each_alpha_of_the_path_gives_the_next_smaller_tree(table, splits):
    model = DecisionTreeClassifier(categorical_splits=splits)
    path, sizes = model.cost_complexity_pruning_path(*table), []
    for alpha, impurity in zip(path.ccp_alphas, path.impurities, strict=True):
        tree = model.set_params(ccp_alpha=max(alpha, 1e-300)).fit(*table).tree_
        model._check_state()
        risk = (tree.counts * (1 - tree.probabilities))[tree.feature < 0].sum() / sum(table[2])
        assert risk == pytest.approx(impurity)
        sizes.append(tree.n_leaves)
    assert sizes == sorted(set(sizes), reverse=True)
    assert sizes[-1] == 1


def test_significance_keeps_just_the_splits_that_pass(tie_free):
    full = DecisionTreeClassifier().fit(*tie_free[:2]).tree_
    fails = np.zeros(full.n_nodes, dtype=bool)
    for node in np.flatnonzero(full.feature >= 0):
        table = full.counts[full.children(node)][:, full.counts[node] > 0]
        fails[node] = chi2_contingency(table, correction=False).pvalue > 0.01
    pruned = DecisionTreeClassifier(significance=0.01).fit(*tie_free[:2]).tree_
    assert 1 < pruned.n_leaves < full.n_leaves
    assert same_tree(pruned, full.collapse(fails))


@pytest.mark.parametrize(
    ("settings", "reason"),
    [
        ({}, Stop.NO_SPLIT),
        ({"max_depth": 1}, Stop.MAX_DEPTH),
        ({"min_samples_split": 5}, Stop.MIN_SAMPLES_SPLIT),
        ({"min_impurity_decrease": 0.1}, Stop.MIN_IMPURITY_DECREASE),
        ({"significance": 0.1}, Stop.SIGNIFICANCE),
        ({"max_leaf_nodes": 2}, Stop.MAX_LEAF_NODES),
        ({"ccp_alpha": 0.1}, Stop.CCP_ALPHA),
    ],
)
def test_each_leaf_says_why_it_is_one(settings, reason):
    model = DecisionTreeClassifier(**settings).fit(
        [[0]] * 6 + [[1], [1], [2], [2]], list("aaaaaabbab")
    )
    assert model.stop_reasons_[[0, 1, -1]].tolist() == [Stop.SPLIT, Stop.PURE, reason]


@given(tables(), st.integers(1, 6))
def test_multiway_splits_stay_within_the_leaf_budget(table, budget):
    model = DecisionTreeClassifier(categorical_splits="multiway")
    most = model.fit(*table).get_n_leaves()
    found = model.set_params(max_leaf_nodes=budget).fit(*table).get_n_leaves()
    assert found == most if budget >= most else found <= budget


GRID = {
    "max_depth": [None, 0, 2, 4],
    "ccp_alpha": [0, 0.01, 0.05],
    "max_leaf_nodes": [2, 3, 7],
    "min_samples_split": [2, 7, 0.5],
    "min_impurity_decrease": [0.001, 0.03],
    "significance": [0.05, 0.4],
}


@given(
    tables(most_rows=60).filter(lambda table: len(table[1]) > 5),
    st.lists(st.sampled_from(list(GRID)), min_size=1, max_size=2, unique=True),
    st.sampled_from([{}, {"categorical_splits": "multiway"}, {"class_weight": "balanced"}]),
)
def test_a_sweep_equals_refitting(table, names, fixed):
    cells = [
        DecisionTreeClassifier(**fixed, **dict(zip(names, values, strict=True)))
        for values in product(*(GRID[name] for name in names))
    ]
    assert_sweep_equals_refits(cells, table[0], np.array(table[1]), np.array(table[2], float))


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("criterion", "mse"),
        ("criterion", lambda counts: float("nan")),
        ("criterion", lambda counts: counts),
        ("categorical_splits", None),
        ("thresholds", "mean"),
        ("equal_goes", "up"),
        ("significance", 90),
        ("max_depth", -1),
        ("max_leaf_nodes", 2.5),
        ("min_samples_split", 1),
        ("min_samples_leaf", 1.5),
        ("min_weight_fraction_leaf", 0.6),
        ("min_impurity_decrease", -1),
        ("ccp_alpha", np.nan),
    ],
)
def test_a_bad_setting_is_named(name, value):
    with pytest.raises(SettingError, match=name):
        DecisionTreeClassifier(**{name: value}).fit([[0], [1]], [0, 1])


@pytest.mark.parametrize("criterion", ["gini", "entropy", "error", "gain_ratio"])
def test_weights_of_any_size(criterion):
    X, y, model = [[0], [1], [2], [3]], [0, 1, 0, 1], DecisionTreeClassifier(criterion=criterion)
    assert model.fit(X, y, [1e300, 1, 1e-300, 5e-324]).score(X, y) == 1
    assert model.feature_importances_.tolist() == [1]
