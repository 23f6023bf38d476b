"""The worked solutions of the models that are not trees."""

import pickle

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.preprocessing import StandardScaler

import workings as wk
from tests.worked.reading import check_arithmetic, number, prose, tables

pytestmark = pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")

AND = [[0, 0], [0, 1], [1, 0], [1, 1]], [0, 0, 0, 1]
METRICS = ["euclidean", "manhattan", "chebyshev", "cosine", "hamming", "gower"]
MODELS = [
    wk.NearestCentroid(),
    wk.NearestCentroid("manhattan"),
    wk.Perceptron(max_iter=5),
    wk.Perceptron(max_iter=3, shuffle=True, random_state=None, average=True, eta0=0.5),
    wk.Perceptron(max_iter=3, fit_intercept=False, class_weight="balanced"),
    *(wk.SVC(kernel=kernel) for kernel in ("linear", "rbf", "poly", "sigmoid")),
    *(wk.KNeighborsClassifier(3, metric=metric, weights="distance") for metric in METRICS),
    wk.KNeighborsClassifier(2, ties="first"),
    wk.KNeighborsClassifier(2, class_weight="balanced"),
]


def sample(seed, rows=14, columns=2, classes=3):
    random = np.random.default_rng(seed)
    return random.integers(-3, 4, (rows, columns)) / 2, np.arange(rows) % classes


def test_the_weighted_neighbour_question():
    model = wk.KNeighborsClassifier("all", weights="distance")
    model.fit([[1, 1], [1, -1], [-1, -1], [2, -2]], ["A", "A", "B", "C"])
    text = prose(wk.explain_prediction(model, [4, 0]))
    for step in (
        "√((4 − 1)² + (0 − 1)²) = √10",
        "Score(A) = 1/√10 + 1/√10 ≈ 0.316228 + 0.316228 ≈ 0.632456",
        "Score(B) = 1/√26 ≈ 0.196116",
        "Score(C) = 1/√8 ≈ 0.353553",
        "so the prediction is A.",
        "The nearest row alone would say C.",
    ):
        assert step in text


@given(
    st.sampled_from(MODELS),
    st.integers(0, 999),
    st.integers(1, 6),
    st.integers(2, 4),
    st.booleans(),
)
def test_the_arithmetic_holds_and_ends_in_the_models_answer(model, seed, columns, classes, weigh):
    X, y = sample(seed, columns=columns, classes=classes)
    weights = np.arange(len(y)) % 5 / 2 if weigh else None
    model.fit(X, y, weights)
    check_arithmetic(wk.explain(model, X, y, weights))
    query = sample(seed + 1, 1, columns)[0]
    worked = wk.explain_prediction(model, query)
    check_arithmetic(worked)
    assert f"so the prediction is {model.predict(query)[0]}." in prose(worked)


def test_means_and_their_boundary():
    solution = wk.explain(wk.NearestCentroid().fit(*AND), *AND)
    assert "μ₀(x0) = (0 + 0 + 1)/3 = 1/3" in prose(solution)
    assert "−2/3 · x0 − 2/3 · x1 + 8/9 = 0" in prose(solution)
    assert check_arithmetic(solution) >= 6


def test_a_boundary_far_from_the_origin_keeps_its_digits():
    X, y = 1_700_000_000 + np.array([[0], [2], [4], [6]]), [0, 0, 1, 1]
    assert "−4 · x0 + 6800000012 = 0" in prose(wk.explain(wk.NearestCentroid().fit(X, y), X, y))


def test_the_perceptrons_updates_are_the_textbook_ones():
    X, y = AND
    w, b, expected = np.zeros(2), 0, []
    for turn in range(9 * 4):
        x, sign = np.array(X[turn % 4]), 2 * y[turn % 4] - 1
        if sign * (w @ x + b) <= 0:
            w, b = w + sign * x, b + sign
            expected.append((turn // 4 + 1, turn % 4 + 1, f"({w[0]:.0f}, {w[1]:.0f})", b))
    solution = wk.explain(wk.Perceptron().fit(X, y), X, y)
    (updates,) = tables(solution, "New w")
    shown = [(int(u["Pass"]), int(u["Row"]), u["New w"], number(u["New b"])) for u in updates]
    assert shown == expected
    assert "Pass 9 makes no mistake" in prose(solution)


def test_the_svms_margin_and_slack():
    X, y = [[0], [1], [3], [4], [3.5]], [0, 0, 1, 1, 0]
    model = wk.SVC(kernel="linear", tol=1e-9).fit(X, y)
    solution = wk.explain(model, X, y)
    (vectors,) = tables(solution, "α")
    slack = np.maximum(0, 1 - np.where(y, 1, -1) * model.decision_function(X))
    assert {int(v["Row"]) - 1: number(v["Slack ξ"]) for v in vectors} == pytest.approx(
        {row: slack[row] for row in model.support_}, abs=1e-4
    )
    width = prose(solution).partition("margin width")[2].partition("∑")[0]
    assert number(width) == pytest.approx(2 / abs(model.coef_[0, 0]), abs=1e-6)
    assert "1 row lies on the wrong side" in prose(solution)


def test_an_svm_that_stopped_early_says_so():
    X, y = sample(0, 60, classes=2)
    model = wk.SVC(max_iter=1, C=100).fit(X, y)
    assert "stopped before it reached the optimum" in prose(wk.explain(model, X, y))


def test_a_precomputed_kernel():
    X, y = sample(0, classes=2)
    model = wk.SVC(kernel="precomputed").fit(X @ X.T, y)
    assert "precomputed" in prose(wk.explain(model, X @ X.T, y))
    assert check_arithmetic(wk.explain_prediction(model, X[:1] @ X.T))


@pytest.mark.parametrize("model", [MODELS[i] for i in (0, 2, 5, 6, 9)], ids=repr)
def test_other_rows_are_refused(model):
    X, y = sample(0)
    model.fit(X, y)
    for other in (
        sample(1),
        (X, np.roll(y, 1)),
        (X[:-2], y[:-2]),
        (X, y + 1),
        (X, y, y + 0.5 * X[:, 0] ** 2 + 1),
    ):
        with pytest.raises(wk.DataError, match="not the rows"):
            wk.explain(model, *other)


def test_a_pipeline_shows_its_filling_and_scaling():
    X = pd.DataFrame({"size": [1, 2, None, 9], "kind": ["a", "a", "b", None]})
    y = ["p", "p", "q", "q"]
    model = Pipeline([("prepare", wk.Standardizer("range")), ("model", wk.NearestCentroid())])
    (recipe,) = tables(wk.explain(model.fit(X, y), X, y), "Minimum")
    assert [list(row.values()) for row in recipe] == [
        ["size", "2", "1", "8"],
        ["kind", "a", "", ""],
    ]
    text = prose(wk.explain_prediction(model, {"size": None, "kind": "b"}))
    assert "size missing filled with 2; (2 − 1) / 8 0.125" in text


def test_a_search_a_resampler_and_a_foreign_step():
    X, y = sample(0, 12, classes=2)[0], [0] * 8 + [1] * 4
    inner = wk.ResampledClassifier(make_pipeline(StandardScaler(), wk.SVC(kernel="linear")))
    search = wk.GridSearchCV(inner, {"estimator__svc__C": [0.1, 1]}, cv=2).fit(X, y)
    solution = wk.explain(search, X, y, limit=99)
    for words in ("The search chose C=", "which gave 16", "StandardScaler"):
        assert words in prose(solution)
    assert all((v["y"] == "+1") == (int(v["Row"]) > 8) for v in tables(solution, "α")[0])


def test_one_row_may_come_in_any_form():
    X = pd.DataFrame({"n": [1, 2, 9], "kind": ["a", "b", "b"]})
    model = wk.KNeighborsClassifier(1).fit(X, [0, 0, 1])
    forms = [X[2:], X.iloc[2], {"kind": "b", "n": 9}, [{"n": 9, "kind": "b"}], [9, "b"], [[9, "b"]]]
    assert len({str(wk.explain_prediction(model, form)) for form in forms}) == 1


@pytest.mark.parametrize("model", [MODELS[i] for i in (0, 2, 5, 6, 9)], ids=repr)
def test_large_data_stays_short_and_says_so(model):
    X, y = sample(0, 600, 80, 30)
    model.fit(X, y)
    for document in (wk.explain(model, X, y), wk.explain_prediction(model, X[0])):
        assert len(str(document).splitlines()) < 260
        assert "Raise limit for more" in prose(document)


def test_what_cannot_be_explained_is_refused():
    from sklearn.svm import SVC

    with pytest.raises(wk.SettingError, match="sklearn SVC"):
        wk.explain(SVC().fit(*AND), *AND)
    with pytest.raises(ValueError, match="not fitted"):
        wk.explain(wk.SVC(), *AND)
    with pytest.raises(wk.SettingError, match="depth can only be given for a tree"):
        wk.explain(wk.SVC().fit(*AND), *AND, depth=2)
    with pytest.raises(wk.SettingError, match="limit"):
        wk.explain_prediction(wk.SVC().fit(*AND), [0, 0], limit=0)


@pytest.mark.parametrize("scaled", [False, True])
@pytest.mark.parametrize("model", [wk.DecisionTreeClassifier(), *MODELS[:3]], ids=repr)
def test_a_new_level_is_named(model, scaled):
    model = make_pipeline(wk.Standardizer(), model) if scaled else model
    model.fit(pd.DataFrame({"n": [1, 1, 1], "sky": ["sun", "rain", "sun"]}), [0, 1, 0])
    for rows in ({"Sky": ["sun", "snow"], "n": [1, 2]}, [[1, "sun"], [2, "snow"]]):
        first, second = prose(wk.explain_prediction(model, rows)).split("Row 2")
        assert "snow" not in first
        assert ("sky snow a new value" if scaled else "sky = snow (a new value)") in second


def test_nan_among_records_is_a_gap():
    model = wk.DecisionTreeClassifier().fit(pd.DataFrame({"sky": ["sun", "rain"]}), [0, 1])
    assert "sky = missing" in prose(wk.explain_prediction(model, [{"sky": "sun"}, {"sky": np.nan}]))


def test_names_go_by_position_whatever_their_index():
    names = pd.Series(["Ann", "Bo"], index=[1, 0])
    worked = wk.explain_prediction(wk.NearestCentroid().fit(*AND), AND[0][2:], names=names)
    assert [row["Row"] for row in tables(worked, "Prediction")[0]] == ["Ann", "Bo"]


@pytest.mark.parametrize("model", [wk.DecisionTreeClassifier(), *MODELS[:2], MODELS[10]], ids=repr)
def test_a_solution_can_come_back_from_a_worker_and_be_shown(model):
    solution = pickle.loads(pickle.dumps(wk.explain(model.fit(*AND), *AND)))
    assert "<svg" in solution._repr_html_()


def test_the_mean_of_one_row_repeats_no_step():
    X, y = [[1], [3], [7]], list("aab")
    assert "μ_b(x0) = 7/1 = 7\n" in str(wk.explain(wk.NearestCentroid().fit(X, y), X, y))


@pytest.mark.parametrize("max_iter", [-1, 1000])
def test_a_hard_margin_between_mixed_classes_shows_no_multipliers(max_iter):
    X, y = [[0], [1], [2]], [0, 1, 0]
    solution = wk.explain(wk.SVC(kernel="linear", C=np.inf, max_iter=max_iter).fit(X, y), X, y)
    assert "no hard margin to show" in prose(solution)
    assert not tables(solution)


def test_a_given_value_is_written_like_the_working():
    model = make_pipeline(wk.Standardizer(), wk.NearestCentroid()).fit([[1e-5], [4e-5]], [0, 1])
    assert "e-05" not in str(wk.explain_prediction(model, [[-4e-5]]))
