"""Tables small enough for a pencil: the solution must be the one that the pencil gives."""

import re

import numpy as np
import pandas as pd
import pytest
from sklearn.decomposition import PCA
from sklearn.exceptions import ConvergenceWarning
from sklearn.pipeline import make_pipeline

import workings as wk
from tests.worked.reading import prose
from workings.cli.app import main

AND = [[0, 0], [0, 1], [1, 0], [1, 1]], [0, 0, 0, 1]


def test_a_small_svm_has_no_stray_support_vector():
    X, y = [[4, 2], [5, 7], [4, 0], [6, 0]], [1, 1, 0, 0]
    model = wk.SVC(kernel="linear", C=10).fit(X, y)
    assert model.support_.tolist() == [2, 0]
    assert "f(x) = x1 − 1" in prose(wk.explain(model, X, y))


def test_small_svms_meet_their_conditions_to_rounding():
    rng = np.random.default_rng(0)
    for _ in range(60):
        X, y = rng.integers(0, 8, (8, 2)), np.arange(8) % 2
        model = wk.SVC(kernel="linear", C=10).fit(X, y)
        alphas, values = abs(model.dual_coef_[0]), model.decision_function(X[model.support_])
        assert alphas.min() > 1e-9
        np.testing.assert_allclose(abs(values[alphas < 10 - 1e-9]), 1, atol=1e-9)


def test_an_svm_is_written_in_fractions():
    X, y = [[0, 5], [6, 5], [3, 2]], [0, 0, 1]
    solution = prose(wk.explain(wk.SVC(kernel="linear").fit(X, y), X, y))
    assert "f(x) = −2/3 · x1 + 7/3" in solution
    assert "objective = 1/2 × 4/9 + 1 × 0 = 2/9" in solution


def test_a_hard_margin_has_no_slack_in_its_objective():
    X, y = [[2, 3], [4, 4], [1, 1]], [0, 1, 0]
    solution = prose(wk.explain(wk.SVC(kernel="linear", C=np.inf).fit(X, y), X, y))
    assert "objective = 1/2 × 0.8 = 0.4" in solution


def test_a_hard_margin_on_overlapping_classes_has_no_figures():
    X, y = [[1], [2], [3], [4]], [0, 1, 0, 1]
    with pytest.warns(ConvergenceWarning, match="classes overlap"):
        model = wk.SVC(kernel="linear", C=np.inf).fit(X, y)
    assert prose(wk.explain(model, X, y)).endswith("Set a finite C, which allows slack.")


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
@pytest.mark.parametrize(
    "model",
    [
        wk.KNeighborsClassifier(),
        wk.NearestCentroid(),
        wk.Perceptron(max_iter=5),
        wk.SVC(),
        wk.DecisionTreeClassifier(),
        wk.SmallTreeClassifier(),
    ],
)
def test_a_step_whose_transform_rounds_differently_is_explained(model):
    X, y = np.random.default_rng(0).normal(70, 9, (14, 2)), np.arange(14) % 2
    pipeline = make_pipeline(PCA(2), model).fit(X, y)
    assert "Rows pass through PCA" in prose(wk.explain(pipeline, X, y))
    with pytest.raises(ValueError, match="not the rows"):
        wk.explain(pipeline, X, np.arange(14) % 3 % 2)


@pytest.mark.parametrize("rate", [0.1, 0.2, 0.7])
def test_the_learning_rate_only_scales_the_perceptron(rate):
    plain, model = wk.Perceptron().fit(*AND), wk.Perceptron(eta0=rate).fit(*AND)
    assert model.mistakes_.tolist() == plain.mistakes_.tolist()
    np.testing.assert_allclose([*model.coef_[0], *model.intercept_], np.array([3, 2, -4]) * rate)
    assert model.updates(*AND)[-1].coef.tolist() == model.coef_[0].tolist()
    assert "rounding" not in prose(wk.explain(model, *AND))


def test_a_tie_that_rounding_breaks_is_pointed_out():
    X, y = [[0.1], [0.3]], ["a", "b"]
    near, means = wk.KNeighborsClassifier(1).fit(X, y), wk.NearestCentroid().fit(X, y)
    assert "Row 1 ties for the last place but for" in prose(wk.explain_prediction(near, [0.2]))
    assert "Class a would tie by hand" in prose(wk.explain_prediction(means, [0.2]))
    plane = wk.Perceptron.from_weights([0.1, 0.2], -0.3)
    assert "The score is 0 but for rounding" in prose(wk.explain_prediction(plane, [1, 1]))
    for model, row in ((near, [0.21]), (means, [0.21]), (plane, [1, 2])):
        assert "by hand" not in prose(wk.explain_prediction(model, row))
    X, y = [[0.1, 0.2], [-12, 1]], [1, 0]  # −1.2 + 0.2 + 1 = 0
    assert "row 2 scores 0 but for" in prose(wk.explain(wk.Perceptron().fit(X, y), X, y))


def test_a_shared_place_is_a_fraction():
    model = wk.KNeighborsClassifier(1).fit([[1, 0], [0, 1], [-1, 0]], [0, 0, 1])
    assert "3 rows, at 1/3 each" in prose(wk.explain_prediction(model, [0, 0]))


def test_levels_and_dates_are_explained_as_numbers():
    X = pd.DataFrame({"c": ["u", "v"], "d": pd.to_datetime(["2020-01-01", "2020-01-02"])})
    solution = prose(wk.explain(wk.NearestCentroid().fit(X, [0, 1]), X, [0, 1]))
    assert "the columns are c=u, c=v and d" in solution
    assert "[c=u] − [c=v]" in solution
    assert "seconds since" in solution


def test_rows_may_be_a_mapping_of_columns():
    model = wk.NearestCentroid().fit(pd.DataFrame({"a": [1, 3], "b": [2, 4]}), [0, 1])
    columns = {"a": [1, 2], "b": [0, 7]}
    assert str(wk.explain_prediction(model, columns)) == str(
        wk.explain_prediction(model, pd.DataFrame(columns))
    )


def test_an_integer_names_a_column_before_it_counts_one():
    X = pd.DataFrame({1: [1, 2], 0: [10, 20], 7: [4, 6]})
    assert wk.explain_split(X, [0, 1], 0).title == "Splitting on 0 ≤ 15"
    for column in (7, 2):
        assert wk.impurity.candidate_splits(X, [0, 1], column).threshold.tolist() == [5]


@pytest.mark.parametrize("words", [("T", "F"), ("yes", "no"), ("1", "0")])
def test_truth_values_may_be_spelt_any_way(words):
    X, answer = (
        pd.DataFrame({"p": ["true", "false"]}),
        "if p = {}: class = a\nif p = {}: class = b",
    )
    assert wk.check(X, ["a", "b"], answer.format(*words))
    assert not wk.check(X, ["b", "a"], answer.format(*words))


def test_a_misspelt_level_is_named():
    answer = "if sky = rain: class = a\nif sky = sunny: class = b"
    verdict = wk.check(pd.DataFrame({"sky": ["rainy", "sunny"]}), ["a", "b"], answer)
    assert verdict.problem.endswith("is rainy. The column never holds rain.")


def test_check_leaves_out_the_identifiers_that_fit_does(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    table = {"day": [f"D{i}" for i in range(12)], "x": [0, 1] * 6, "y": [*"ab" * 5, *"ba"]}
    pd.DataFrame(table).to_csv("days.csv", index=False)
    main(["fit", "days.csv", "-o", "tree.wk"])
    main(["export", "tree.wk", "-o", "key.txt"])
    assert main(["check", "days.csv", "key.txt"]) == 0
    assert main(["check", "days.csv", "key.txt", "--keep", "day"]) == 3


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
@pytest.mark.parametrize("kernel", ["linear", "rbf", "poly"])
def test_an_svm_on_large_values_keeps_to_decimals(kernel):
    X, y = [[100, 200], [300, 500], [400, 100], [900, 800], [800, 400]], [0, 0, 0, 1, 1]
    model = wk.SVC(kernel=kernel).fit(X, y)
    for document in (wk.explain(model, X, y), wk.explain_prediction(model, [500, 500])):
        assert not re.search(r"\de[−+]|10⁻", prose(document))


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
def test_what_cancels_on_paper_is_zero_but_a_tiny_column_is_not():
    X, y = np.array([[0.1], [0.2], [-0.3], [5.0]]), [0, 0, 0, 1]
    assert "10⁻" not in prose(wk.explain(wk.NearestCentroid().fit(X, y), X, y))
    X = np.c_[X, [1e-19, 2e-19, 3e-19, 4e-19]]
    assert "2 × 10⁻¹⁹" in prose(wk.explain(wk.NearestCentroid().fit(X, y), X, y))
