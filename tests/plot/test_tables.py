"""The confusion matrix and the picture of a search."""

from types import SimpleNamespace

import numpy as np
import pytest
from sklearn import model_selection
from sklearn.datasets import load_iris
from sklearn.metrics import confusion_matrix
from sklearn.pipeline import make_pipeline

import workings as wk
from tests.plot.reading import texts
from workings.plot.ranking import plot_ranking

IRIS = load_iris(return_X_y=True)


def cells(ax):
    return {text.get_position()[::-1]: text.get_text().split("\n")[0] for text in ax.texts}


def searched(grid):
    params = list(model_selection.ParameterGrid(grid))
    means = np.random.default_rng(0).random(len(params))
    results = {"params": params, "mean_test_score": means, "std_test_score": means / 10}
    return SimpleNamespace(cv_results_=results)


def test_rows_are_the_truth():
    truth, guess = np.random.default_rng(0).choice(["b", "a", "c"], (2, 100))
    guess[0] = "d"
    matrix = confusion_matrix(truth, guess)
    expected = {place: str(count) for place, count in np.ndenumerate(matrix)}
    assert cells(wk.plot_confusion(truth, guess)) == expected
    assert cells(wk.plot_confusion(matrix, labels=list("abcd"))) == expected
    assert cells(wk.plot_confusion(truth, guess, labels=list("dcba")))[3, 2] == expected[0, 1]


def test_hundreds_of_classes_get_a_key_in_place_of_numbers():
    ax = wk.plot_confusion(range(300), range(300))
    assert not ax.texts
    assert "Share of the true class" in texts(ax)


@pytest.mark.parametrize(
    ("arguments", "labels"),
    [(([0, 1], [0]), None), (([[1, 2, 3]],), None), (([0, 1], [0, 1]), [0]), (([0], ["0"]), None)],
)
def test_bad_confusion_input(arguments, labels):
    with pytest.raises(wk.DataError):
        wk.plot_confusion(*arguments, labels=labels)


@pytest.mark.parametrize("make", [wk.GridSearchCV, model_selection.GridSearchCV])
def test_several_kernels_share_one_heat_map(make):
    grid = [
        {"svc__kernel": ["linear"], "svc__C": [10, 0.1]},
        {"svc__kernel": ["rbf", "poly"], "svc__C": [10, 0.1], "svc__gamma": [0.01, 0.1, 1]},
    ]
    search = make(make_pipeline(wk.Standardizer(), wk.SVC()), grid, cv=3).fit(*IRIS)
    ax, results = wk.plot_grid(search), search.cv_results_
    first = {"linear": 1, "rbf": 3, "poly": 7}
    places = [
        (first[p["svc__kernel"]] + [0.01, 0.1, 1].index(p.get("svc__gamma", 0.01)), p["svc__C"] > 1)
        for p in results["params"]
    ]
    assert [cells(ax)[place] for place in places] == [
        f"{m:.3f}" for m in results["mean_test_score"]
    ]
    assert tuple(np.add(ax.patches[0].get_xy(), 0.5))[::-1] == places[search.best_index_]
    assert {"kernel = linear", "C", "gamma"} <= set(texts(ax))


def test_one_setting_is_a_curve_of_the_scorer_that_chose():
    scoring = ["accuracy", "f1_macro"]
    search = model_selection.GridSearchCV(
        wk.SVC(), {"C": [100, 0.01, 1]}, scoring=scoring, refit="f1_macro"
    )
    ax = wk.plot_grid(search.fit(*IRIS))
    assert (
        ax.lines[0].get_ydata().tolist()
        == search.cv_results_["mean_test_f1_macro"][[1, 2, 0]].tolist()
    )
    assert (ax.get_xscale(), ax.get_ylabel()) == ("log", "Cross-validated f1 macro")


@pytest.mark.parametrize(
    ("grid", "expected"),
    [
        ({"k": [3]}, "the only cell"),
        ({"depth": [1, 2, None]}, "depth = None"),
        ({"k": range(30), "weights": ["uniform", "distance"]}, "weights = distance"),
        ({"alpha": [0, 1e-4, 1e-3, 0.1]}, "alpha"),
        ({"a": range(25), "b": range(25)}, "Cross-validated accuracy"),
        ({"C": [1.0000001, 1.0000002], "on": [True, False]}, "1.0000002"),
        ([{"a": [k], "b": [-k]} for k in range(50)], "The best 20 of 50 cells"),
    ],
)
def test_any_shape_of_search(grid, expected):
    assert expected in texts(wk.plot_grid(searched(grid)))


@pytest.mark.parametrize(
    ("baseline", "label"), [(0.8, "baseline 80.0%"), (0.1, "← baseline 10.0%")]
)
def test_a_ranking_keeps_its_scores_apart_whatever_the_baseline(baseline, label):
    ax = plot_ranking("ab", [0.9999, 0.9], [0.95, 0.85], [1, 0.95], baseline=baseline, metric="f1")
    assert {label, ">99.9%", "90.0%"} <= set(texts(ax))
    assert ax.get_xlim()[0] > 0.7


def test_a_failed_cell_says_so():
    search = searched({"a": [1, 2], "b": [1, 2]})
    search.cv_results_["mean_test_score"][0] = np.nan
    assert cells(wk.plot_grid(search))[0, 0] == "failed"
    with pytest.raises(wk.SettingError, match="fitted search"):
        wk.plot_grid(wk.GridSearchCV(wk.SVC(), {"C": [1]}))
