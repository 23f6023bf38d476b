"""Every estimator keeps scikit-learn's contract and the conventions that all of them share."""

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from sklearn.datasets import load_iris
from sklearn.model_selection import cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import check_estimator

import workings as wk

pytestmark = pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")

CLASSIFIERS = {
    "DecisionTreeClassifier": {},
    "SmallTreeClassifier": {},
    "OptimalTreeClassifier": {"max_depth": 2},
    "KNeighborsClassifier": {},
    "NearestCentroid": {},
    "Perceptron": {},
    "SVC": {},
}
WEIGHT_EQUIVALENCE = {
    "Perceptron": "a weight scales the update, which is not the same as a second visit",
    "SVC": "the solution is exact only within tol",
}


@pytest.fixture(params=CLASSIFIERS)
def model(request):
    return getattr(wk, request.param)(**CLASSIFIERS[request.param])


@pytest.fixture(scope="module")
def penguins():
    table = wk.read_table("sample:penguins").drop_nulls()
    return table.drop("species"), table["species"]


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.SkipTestWarning")
def test_check_estimator(model):
    reason = WEIGHT_EQUIVALENCE.get(type(model).__name__)
    expected = {"check_sample_weight_equivalence_on_dense_data": reason} if reason else None
    check_estimator(model, expected_failed_checks=expected)


def test_pipeline_and_cross_val_score(model):
    scores = cross_val_score(make_pipeline(StandardScaler(), model), *load_iris(return_X_y=True))
    assert scores.mean() > 0.6  # guessing gets a third


def test_every_kind_of_frame_gives_one_model(model, penguins):
    X, y = penguins
    expected = model.fit(X, y).predict(X)
    columns = X.to_dict(as_series=False)
    for frame in (pd.DataFrame(columns), pa.table(columns), pl.DataFrame(columns)):
        assert (model.fit(frame, y.to_list()).predict(X[:, ::-1]) == expected).all()


def test_threads_change_nothing(model, penguins):
    X, y = penguins
    answers = []
    for threads in (1, 3):
        with wk.threads.limit(threads):
            answers.append(getattr(model.fit(X, y), model._scores_method)(X))
    np.testing.assert_array_equal(*answers)


def test_predict_is_the_argmax(model, penguins):
    X, y = penguins
    scores = getattr(model.fit(X, y), model._scores_method)(X)
    assert (model.classes_[scores.argmax(axis=1)] == model.predict(X)).all()


def test_a_weight_of_zero_drops_the_row(model, penguins):
    X, y = penguins
    kept = (X["island"] != "Dream").to_numpy()
    weighted = getattr(model.fit(X, y, sample_weight=kept * 1.0), model._scores_method)(X)
    dropped = getattr(model.fit(X.filter(kept), y.filter(kept)), model._scores_method)(X)
    np.testing.assert_allclose(weighted, dropped, atol=1e-2 if isinstance(model, wk.SVC) else 1e-12)


def test_no_rows_get_no_predictions(model, penguins):
    X, y = penguins
    assert model.fit(X, y).predict(X[:0]).shape == (0,)
