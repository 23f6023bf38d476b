import pickle

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn import model_selection, svm
from sklearn.base import clone
from sklearn.cluster import KMeans
from sklearn.datasets import load_iris, make_classification
from sklearn.exceptions import FitFailedWarning
from sklearn.pipeline import Pipeline
from sklearn.preprocessing import FunctionTransformer, MinMaxScaler, StandardScaler

import workings as wk
from workings.document import Strong, Table
from workings.tuning.engine.jobs import Refit

pytestmark = pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")

IRIS = load_iris(return_X_y=True)
WEIGHTS = [None, "balanced"]
GRIDS = {
    "DecisionTreeClassifier": {
        "max_depth": [1, 3, None],
        "ccp_alpha": [0, 0.02],
        "class_weight": WEIGHTS,
    },
    "KNeighborsClassifier": {
        "n_neighbors": [1, 2, 5],
        "weights": ["uniform", "distance"],
        "class_weight": WEIGHTS,
    },
    "NearestCentroid": {"metric": ["euclidean", "manhattan"]},
    "Perceptron": {"max_iter": [1, 2, 7], "average": [False, True]},
    "SVC": {"C": [0.3, 3], "kernel": ["rbf", "linear"], "gamma": ["scale", 0.3], "tol": [1e-8]},
}
WRAPPERS = {
    "bare": (lambda model: model, ""),
    "resampled": (wk.ResampledClassifier, "estimator__"),
    "scaled": (lambda model: Pipeline([("s", wk.Standardizer()), ("m", model)]), "m__"),
    "both": (
        lambda m: Pipeline([("s", wk.Standardizer()), ("m", wk.ResampledClassifier(m, "under"))]),
        "m__estimator__",
    ),
}


@pytest.fixture
def refits(monkeypatch):
    """The cells that were fitted one at a time."""
    cells, run = [], Refit.run
    monkeypatch.setattr(Refit, "run", lambda job, *rest: cells.append(job.cell) or run(job, *rest))
    return cells


def assert_same_as_sklearn(model, grid, X, y, fit=None, **options):
    ours = wk.GridSearchCV(model, grid, **options).fit(X, y, **fit or {})
    theirs = model_selection.GridSearchCV(model, grid, **options).fit(X, y, **fit or {})
    assert set(ours.cv_results_) == set(theirs.cv_results_)
    for key, expected in theirs.cv_results_.items():
        if key.startswith("param"):
            assert list(map(str, ours.cv_results_[key])) == list(map(str, expected))
        elif not key.endswith("_time"):
            np.testing.assert_allclose(ours.cv_results_[key], expected, atol=1e-12, err_msg=key)
    assert ours.best_index_ == theirs.best_index_
    return ours


@pytest.mark.parametrize("wrapper", WRAPPERS)
@pytest.mark.parametrize("name", GRIDS)
@settings(max_examples=3)
@given(seed=st.integers(0, 10_000), classes=st.integers(2, 3), weighted=st.booleans())
def test_sharing_equals_plain_refitting(name, wrapper, seed, classes, weighted, refits):
    random = np.random.default_rng(seed)
    y = random.permutation(np.minimum(np.arange(60) // 14, classes - 1))
    X = pd.DataFrame({"a": random.normal(y), "b": random.integers(0, 3, 60) + y})
    X["c"] = random.choice(list("uvw"), 60)
    X.loc[0, "c"] = "rare"  # a level that one fold has never seen
    wrap, prefix = WRAPPERS[wrapper]
    grid = {prefix + setting: values for setting, values in GRIDS[name].items()}
    key = "m__sample_weight" if prefix.startswith("m__") else "sample_weight"
    fit = {key: random.integers(0, 4, 60)} if weighted else {}
    assert_same_as_sklearn(wrap(getattr(wk, name)()), grid, X, y, fit, cv=3)
    assert not refits


def test_several_scores_and_training_scores(refits):
    X, y = make_classification(120, 5, weights=[0.8], random_state=1)
    scoring = ["roc_auc", "balanced_accuracy", "f1", "neg_log_loss"]
    options = {"scoring": scoring, "refit": "f1", "return_train_score": True}
    search = assert_same_as_sklearn(
        wk.KNeighborsClassifier(), {"n_neighbors": [3, 9]}, X, y, **options
    )
    assert not refits
    assert 0.5 < search.score(X, y) <= 1


def test_steps_of_other_libraries_are_shared_and_told_apart(refits, require):
    try:
        from imblearn.over_sampling import SMOTE
        from imblearn.pipeline import Pipeline as SamplingPipeline
    except ImportError:
        require(False, "an imbalanced-learn that imports with this scikit-learn")
    X, y = make_classification(120, 5, weights=[0.8], random_state=2)
    steps = [
        ("s", StandardScaler()),
        ("o", SMOTE(random_state=0)),
        ("m", wk.KNeighborsClassifier()),
    ]
    functions = [FunctionTransformer(lambda X: X), FunctionTransformer(lambda X: X[:, :1])]
    grid = {"s": [MinMaxScaler(), "passthrough", *functions], "m__n_neighbors": [1, 5]}
    assert_same_as_sklearn(SamplingPipeline(steps), grid, X, y, cv=3)
    assert not refits


@pytest.mark.parametrize("model", [svm.SVC(kernel="precomputed"), wk.SVC(kernel="precomputed")])
def test_precomputed_kernels(model):
    X, y = make_classification(90, 5, random_state=3)
    assert_same_as_sklearn(model, {"C": [0.01, 1]}, X @ X.T, y)


def test_any_estimator_groups_and_scoring_functions():
    X, y = IRIS
    groups = {"groups": np.arange(150) % 7}
    assert_same_as_sklearn(
        svm.SVC(), {"C": [0.1, 1]}, X, y, groups, cv=model_selection.GroupKFold(3)
    )
    assert_same_as_sklearn(KMeans(random_state=0), {"n_clusters": [2, 3]}, X, None)
    leaves = lambda model, X, y: -model.get_n_leaves()  # noqa: E731
    assert_same_as_sklearn(wk.DecisionTreeClassifier(), {"max_depth": [3, 1]}, X, y, scoring=leaves)


def test_a_failing_cell_does_not_take_others_with_it():
    search = wk.GridSearchCV(wk.KNeighborsClassifier(), {"n_neighbors": [-1, 3]})
    with pytest.warns(FitFailedWarning, match="5 of 10 fits failed.*n_neighbors"):
        search.fit(*IRIS)
    assert search.best_params_ == {"n_neighbors": 3}
    assert search.cv_results_["rank_test_score"].tolist() == [2, 1]
    with pytest.raises(wk.SettingError, match="n_neighbors"):
        clone(search).set_params(error_score="raise").fit(*IRIS)


@pytest.mark.filterwarnings("ignore::UserWarning")
def test_no_winner_is_picked_on_nan():
    search = wk.GridSearchCV(
        wk.KNeighborsClassifier(), {"n_neighbors": [9, 1]}, cv=5, scoring="roc_auc"
    )
    with pytest.raises(wk.DataError, match="lacks a class"):
        search.fit(np.arange(12)[:, None], [0] * 10 + [1] * 2)


def test_the_simplest_cell_within_one_standard_error():
    grid = {"max_depth": [8, 4, 3, 2, 1]}
    search = wk.GridSearchCV(wk.DecisionTreeClassifier(), grid, choose="simplest").fit(*IRIS)
    results = search.cv_results_
    best = results["mean_test_score"].argmax()
    bar = results["mean_test_score"][best] - results["std_test_score"][best] / 2
    near = np.array(grid["max_depth"])[results["mean_test_score"] >= bar]
    assert len(near) > 1
    assert search.best_params_ == {"max_depth": near.min()}
    assert pickle.loads(pickle.dumps(search)).best_estimator_.get_depth() == near.min()


def test_one_table_for_each_kernel_with_its_best_cell_bold():
    grid = [{"kernel": ["linear"], "C": [0.001, 1]}]
    grid += [{"kernel": ["rbf", "poly"], "C": [0.001, 1], "gamma": [1e-4, 0.1]}]
    search = wk.GridSearchCV(wk.SVC(), grid).fit(*IRIS)
    tables = [block for block in search.report().blocks if isinstance(block, Table)]
    results = pd.DataFrame(search.cv_results_)
    for table, kernel in zip(tables, ["linear", "rbf", "poly"], strict=True):
        best = results["mean_test_score"][results["param_kernel"] == kernel].max()
        assert {c.text for row in table.rows for c in row if isinstance(c, Strong)} == {
            f"{best:.3f}"
        }
