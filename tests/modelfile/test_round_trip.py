import json
from datetime import date

import numpy as np
import pandas as pd
import pytest
from sklearn import model_selection
from sklearn.decomposition import PCA
from sklearn.impute import SimpleImputer
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.preprocessing import MinMaxScaler, StandardScaler
from sklearn.tree import DecisionTreeClassifier

import workings as wk
from tests.modelfile.models import FIXTURES, LABELS, MODELS, QUERY, TRAIN, answers, fitted
from workings.modelfile.kinds import ESTIMATORS

X = np.array([[0.0, 1], [1, 0], [2, 2], [8, 9], [9, 7], [7, 8]])
y = np.array([0, 0, 0, 1, 1, 1])


@pytest.fixture
def reload(tmp_path):
    def again(model):
        wk.save(model, tmp_path / "m.wk")
        return wk.load(tmp_path / "m.wk")

    return again


@pytest.mark.parametrize("name", MODELS)
def test_a_loaded_model_answers_alike_and_saves_to_the_same_bytes(name, tmp_path):
    model = fitted(name)
    wk.save(model, tmp_path / "a.wk")
    loaded = wk.load(tmp_path / "a.wk")
    assert (repr(loaded), answers(name, loaded)) == (repr(model), answers(name, model))
    wk.save(loaded, tmp_path / "b.wk")
    assert (tmp_path / "a.wk").read_bytes() == (tmp_path / "b.wk").read_bytes()


@pytest.mark.parametrize("name", MODELS)
def test_version_1_files_still_give_their_predictions(name):
    stored = json.loads((FIXTURES / f"{name}.json").read_text())
    found = answers(name, wk.load(FIXTURES / f"{name}.wk"))
    assert found["predictions"] == stored["predictions"]
    np.testing.assert_allclose(found["scores"], stored["scores"], atol=1e-4)


def test_every_public_estimator_has_a_name_in_the_format():
    public = {name for name in wk.__all__ if hasattr(getattr(wk, name), "get_params")}
    assert public <= {kind.load().__name__ for kind in ESTIMATORS.values()}


@pytest.mark.parametrize(
    "labels",
    [
        y == 1,
        y * 1.0,
        y.astype(np.int8),
        np.array(["é", "\ud800"])[y],
        [date(2024, 1, 1 + k) for k in y],
    ],
)
def test_labels_keep_their_type(reload, labels):
    model = wk.NearestCentroid().fit(X, labels)
    found, expected = reload(model).predict(X), model.predict(X)
    assert (found.tolist(), found.dtype) == (expected.tolist(), expected.dtype)


def test_a_deep_tree(reload):
    rows = np.arange(1500.0)[:, None]
    model = reload(wk.DecisionTreeClassifier().fit(rows, np.arange(1500) % 2))
    assert np.array_equal(model.predict(rows), np.arange(1500) % 2)


def test_a_criterion_function_is_kept_by_name_only(reload):
    def minority(counts):
        return 1 - max(counts) / sum(counts)

    model = wk.DecisionTreeClassifier(criterion=minority).fit(TRAIN, LABELS)
    loaded = reload(reload(model))
    assert np.array_equal(loaded.predict(QUERY), model.predict(QUERY))
    with pytest.raises(wk.SettingError, match=r"minority.*holds no code"):
        loaded.fit(TRAIN, LABELS)
    assert loaded.set_params(criterion=minority).fit(TRAIN, LABELS).get_n_leaves() > 1


@pytest.mark.parametrize("search", [wk.GridSearchCV, model_selection.GridSearchCV])
def test_a_search_keeps_its_results_without_its_splitter(reload, search):
    steps = Pipeline([("scale", StandardScaler()), ("model", wk.KNeighborsClassifier(1))])
    grid = {"model__n_neighbors": range(1, 3), "scale": ["passthrough", StandardScaler()]}
    model = search(steps, grid, cv=model_selection.StratifiedKFold(3)).fit(X, y)
    loaded = reload(model)
    assert loaded.score(X, y) == model.score(X, y)
    assert np.array_equal(
        loaded.cv_results_["mean_test_score"], model.cv_results_["mean_test_score"]
    )
    with pytest.raises(wk.SettingError, match="StratifiedKFold"):
        loaded.fit(X, y)


def test_scikit_learn_steps_with_words_and_frames_out(reload):
    frame = pd.DataFrame({"a": ["p", "p", np.nan, "q", "q", "q"]}, dtype=object)
    imputer = SimpleImputer(strategy="most_frequent").set_output(transform="pandas")
    model = make_pipeline(imputer, wk.DecisionTreeClassifier()).fit(frame, y)
    assert np.array_equal(reload(model).predict(frame), model.predict(frame))
    plain = make_pipeline(StandardScaler(with_mean=False, with_std=False), wk.NearestCentroid())
    assert np.array_equal(reload(plain.fit(X, y)).predict(X), y)


@pytest.mark.parametrize("step", [StandardScaler(), MinMaxScaler(), SimpleImputer()], ids=repr)
def test_a_scikit_learn_step_that_reads_our_table_as_one_hot(reload, step):
    frame = pd.DataFrame({"c": list("abcabc"), "n": X[:, 0]})
    model = make_pipeline(wk.Standardizer(), step, wk.NearestCentroid()).fit(frame, y)
    assert np.array_equal(reload(model).predict(frame), model.predict(frame))


def test_a_pipeline_as_a_step(reload):
    frame = pd.DataFrame({"c": list("abcabc"), "n": X[:, 0]})
    model = make_pipeline(make_pipeline(wk.Standardizer()), wk.NearestCentroid()).fit(frame, y)
    assert np.array_equal(reload(model).predict(frame), model.predict(frame))


class Subclass(wk.NearestCentroid):
    pass


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: DecisionTreeClassifier().fit(X, y), "DecisionTreeClassifier cannot be saved"),
        (lambda: make_pipeline(PCA(), wk.NearestCentroid()).fit(X, y), "PCA cannot be saved"),
        (lambda: Subclass().fit(X, y), "Subclass cannot be saved"),
        (lambda: wk.Standardizer().fit(X), "not a classifier"),
        (lambda: "model.wk", "not a classifier"),
        (wk.NearestCentroid, "not fitted"),
        (
            lambda: make_pipeline(StandardScaler().fit(X), wk.NearestCentroid().fit(X[:, :1], y)),
            "could not be loaded again",
        ),
        (lambda: wk.ResampledClassifier(wk.NearestCentroid()), "not fitted"),
    ],
)
def test_anything_else_is_refused_and_the_old_file_stays(tmp_path, make, message):
    (path := tmp_path / "m.wk").write_bytes(b"old")
    with pytest.raises(wk.SettingError, match=message):
        wk.save(make(), path)
    assert [found.read_bytes() for found in tmp_path.iterdir()] == [b"old"]
