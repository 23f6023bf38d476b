"""Figures from course assignments, and small inputs that other libraries get wrong."""

import pickle
from itertools import product

import numpy as np
import pandas as pd
import pytest
from scipy.io import loadmat

from workings import DataError, DecisionTreeClassifier, from_text, impurity, to_text

BALLOONS = pd.DataFrame(
    [
        (color, size, *rest)
        for color, size in product(["YELLOW", "PURPLE"], ["SMALL", "LARGE"])
        for rest in [*product(["STRETCH", "DIP"], ["ADULT", "CHILD"]), ("DIP", "CHILD")]
    ],
    columns=["Color", "Size", "Action", "Age"],
)
INFLATED = np.array(list("TTTFF" * 4))


@pytest.fixture(scope="module")
def iris(shared_data):
    names = ("train_data", "train_labels", "test_data", "test_labels")
    return [np.load(shared_data / f"courses/hw3_data/iris/{name}.npy") for name in names]


@pytest.mark.parametrize(
    ("criterion", "significance", "side", "right"),
    [
        ("entropy", None, "right", 28),
        ("entropy", 0.1, "right", 29),
        ("gini", None, "right", 27),
        ("gini", 0.1, "right", 27),
        ("gini", None, "left", 28),
        ("gini", 0.1, "left", 28),
    ],
)
def test_iris_accuracy(iris, criterion, significance, side, right):
    model = DecisionTreeClassifier(criterion=criterion, significance=significance, equal_goes=side)
    assert (model.fit(*iris[:2]).predict(iris[2]) == iris[3]).sum() == right


def test_iris_gain_tree(iris):
    def splits(**settings):
        model = DecisionTreeClassifier(criterion="entropy", equal_goes="right", **settings)
        tree = model.fit(*iris[:2]).tree_
        nodes = zip(tree.feature, tree.threshold, tree.counts.tolist(), strict=True)
        return [(j, round(t, 6), counts) for j, t, counts in nodes if j >= 0]

    kept = [
        (2, 2.45, [40, 43, 37]),
        (3, 1.75, [0, 43, 37]),
        (2, 4.95, [0, 42, 4]),
        (2, 4.85, [0, 1, 33]),
        (3, 1.65, [0, 40, 1]),
    ]
    assert splits(significance=0.1) == kept
    assert splits() == [*kept, (1, 2.65, [0, 2, 3]), (0, 6.05, [0, 1, 1]), (0, 6.95, [0, 2, 1])]


@pytest.mark.parametrize(("criterion", "gain"), [("entropy", 0.419973), ("error", 0.2)])
def test_balloons(criterion, gain):
    tables = [impurity.candidate_splits(BALLOONS, INFLATED, c, criterion) for c in BALLOONS]
    assert tables[2].gain[0] == pytest.approx(gain, abs=5e-7)
    assert impurity.best_candidates(tables) == [(2, 0), (3, 0)]
    model = DecisionTreeClassifier(criterion=criterion, categorical_splits="multiway")
    assert to_text(model.fit(BALLOONS, INFLATED), notes=False).splitlines() == [
        "if Action = DIP:",
        "    if Age = ADULT:",
        "        class = T",
        "    if Age = CHILD:",
        "        class = F",
        "if Action = STRETCH:",
        "    class = T",
    ]
    assert model.fit(BALLOONS[:12], INFLATED[:12]).score(BALLOONS[12:], INFLATED[12:]) == 1


@pytest.mark.parametrize(
    ("criterion", "errors"),
    [
        ("error", [(729, 217), (360, 124), (250, 104)]),
        ("gini", [(730, 219), (367, 126), (227, 102)]),
        ("entropy", [(730, 219), (455, 138), (231, 83)]),
        (lambda counts: counts.min() / counts.sum(), [(729, 217), (360, 124)]),
    ],
)
def test_spam(shared_data, criterion, errors):
    file = loadmat(shared_data / "courses/spam/spam.mat")
    parts = [(file[name][:, :-1], file[name][:, -1]) for name in ("train_spam", "test_spam")]
    for depth, expected in zip((1, 3, 6), errors, strict=False):
        model = DecisionTreeClassifier(criterion=criterion, max_depth=depth, thresholds="observed")
        model.fit(*parts[0])
        assert tuple((model.predict(X) != y).sum() for X, y in parts) == expected


def column(values):
    return np.array(values)[:, None]


@pytest.mark.parametrize("side", ["left", "right"])
@pytest.mark.parametrize(
    "pair",
    [
        (1_700_000_002, 1_700_000_003),
        (1e308, 1.7e308),
        (-1.7e308, 1.7e308),
        (1 + 2**-52, 1 + 2**-51),
        (0, 5e-324),
        (0.001, 0.003),
        (0.1, 0.2),
    ],
)
def test_a_threshold_parts_its_two_values(pair, side):
    model = DecisionTreeClassifier(equal_goes=side).fit(column(pair), [0, 1])
    threshold = model.tree_.threshold[0]
    beside = np.nextafter(threshold, np.inf if side == "left" else -np.inf)
    query = column([*pair, *sorted([threshold, beside])])
    assert model.predict(query).tolist() == [0, 1, 0, 1]
    assert from_text(to_text(model)).predict(query).tolist() == [0, 1, 0, 1]


def test_integers_that_float64_would_round_are_refused():
    with pytest.raises(DataError, match="x0"):
        DecisionTreeClassifier().fit(column([2**53, 2**53 + 1]), [0, 1])


def test_gaps_go_where_they_were_learnt_or_with_the_larger_branch():
    model = DecisionTreeClassifier()
    assert "x0 is missing" in to_text(model.fit(column([1, 2, np.nan, np.nan]), [0, 0, 1, 1]))
    assert model.fit(column([1, 7, 8, 9, np.nan]), [0, 1, 1, 1, 0]).predict([[np.nan]]) == [0]
    assert model.fit(column([1, 8, 9]), [0, 1, 1]).predict([[np.nan]]) == [1]
    assert model.fit(column([1, 8, 9]), [0, 1, 1], [3, 1, 1]).predict([[np.nan]]) == [0]


def test_ties_go_to_the_lowest_column_and_xor_is_learnt():
    assert DecisionTreeClassifier().fit([[0, 0], [1, 1]], [0, 1]).predict([[0, 1]]) == [0]
    X = list(product([False, True], repeat=2))
    assert DecisionTreeClassifier().fit(X, [0, 1, 1, 0]).score(X, [0, 1, 1, 0]) == 1


def test_levels_are_matched_by_value():
    model = DecisionTreeClassifier()
    assert model.fit(column(list("aaab")), [1, 1, 1, 0]).predict([["z"]]) == [1]
    model.fit(pd.DataFrame({"c": pd.Categorical(list("abc"))}), [0, 1, 2])
    assert model.predict(pd.DataFrame({"c": pd.Categorical(["c"])})) == [2]
    model.set_params(categorical_splits="multiway").fit(column(list("aaabbcc")), list("xxxyyyy"))
    assert model.predict([["z"], [None]]).tolist() == ["y", "y"]


def test_nothing_recurses_on_depth():
    X, y = column(range(1500)), np.arange(1500) % 2
    model = pickle.loads(pickle.dumps(DecisionTreeClassifier(ccp_alpha=1e-9).fit(X, y)))
    assert model.get_depth() == 1499
    assert not model.tree_.threshold.flags.writeable
    assert from_text(to_text(model)).score(X, y) == 1
    assert model.decision_path(X).sum(axis=1).max() == 1500
    assert model.cost_complexity_pruning_path(X, y).impurities[-1] == pytest.approx(0.5)
