"""The search and the wrappers, where scikit-learn's own tools use them."""

import numpy as np
import pytest
from sklearn import config_context, model_selection
from sklearn.compose import make_column_transformer
from sklearn.datasets import load_iris
from sklearn.exceptions import FitFailedWarning, NotFittedError
from sklearn.metrics import get_scorer
from sklearn.utils.estimator_checks import check_estimator

import workings as wk

X, y = load_iris(return_X_y=True)
GRID = {"max_depth": [1, 2]}


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.SkipTestWarning")
def test_the_standardizer_is_a_transformer():
    check_estimator(wk.Standardizer())
    columns = make_column_transformer((wk.Standardizer(), [0, 1]), remainder="passthrough")
    np.testing.assert_allclose(columns.fit_transform(X).std(axis=0), [1, 1, *X[:, 2:].std(axis=0)])


@pytest.mark.parametrize("several", [False, True])
@pytest.mark.parametrize("scored_by", [False, "importance"])
def test_metadata_routing(several, scored_by):
    weights = np.random.default_rng(0).integers(1, 9, (2, 150))
    params = {"sample_weight": weights[0], "groups": np.arange(150) % 7}
    params |= {scored_by: weights[1]} if scored_by else {}
    with config_context(enable_metadata_routing=True):
        model = wk.DecisionTreeClassifier().set_fit_request(sample_weight=True)
        scorer = get_scorer("accuracy").set_score_request(sample_weight=scored_by)
        options = {"scoring": {"score": scorer} if several else scorer, "refit": "score"}
        ours, theirs = (
            search(model, GRID, cv=model_selection.GroupKFold(3), **options).fit(X, y, **params)
            for search in (wk.GridSearchCV, model_selection.GridSearchCV)
        )
    np.testing.assert_allclose(*(s.cv_results_["mean_test_score"] for s in (ours, theirs)))


@pytest.mark.parametrize("name", ["n_jobs", "verbose", "return_train_score"])
def test_a_bad_setting_is_named(name):
    with pytest.raises(ValueError, match=name):
        wk.GridSearchCV(wk.DecisionTreeClassifier(), GRID, **{name: "x"}).fit(X, y)


def test_nothing_is_left_of_an_earlier_search():
    search = wk.GridSearchCV(wk.DecisionTreeClassifier(), GRID)
    with pytest.raises(NotFittedError):
        search.report()
    assert not hasattr(search.fit(X, y).set_params(refit=False).fit(X, y), "best_estimator_")


def test_the_simplest_cell_is_never_one_that_failed():
    search = wk.GridSearchCV(
        wk.DecisionTreeClassifier(), {"max_depth": ["x", 2]}, choose="simplest"
    )
    with pytest.warns(FitFailedWarning):
        assert search.fit(X, y).best_params_ == {"max_depth": 2}
