import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.datasets import load_iris
from sklearn.model_selection import StratifiedGroupKFold, cross_val_score
from sklearn.naive_bayes import GaussianNB
from sklearn.pipeline import make_pipeline

import workings as wk

X, y = load_iris(return_X_y=True, as_frame=True)


@settings(max_examples=20)
@given(
    st.integers(0, 2**32),
    st.sampled_from(["euclidean", "manhattan"]),
    st.sampled_from([None, 3]),
    st.sampled_from([0.1, 1e200]),
)
def test_shared_work_equals_refitting(seed, metric, cv, unit):
    rng = np.random.default_rng(seed)
    frame = pd.DataFrame(rng.integers(0, 4, (330, 3)) * unit).assign(c=rng.choice([*"abc"], 330))
    labels, size = rng.choice([*"xyz"], 330), int(rng.integers(1, 4))
    frame.loc[[0, 320], "c"] = ["rare", "new"]
    test = {"X_test": frame.iloc[300:, ::-1], "y_test": labels[300:], "cv": cv}
    shared, plain = (
        wk.best_features(model, frame[:300], labels[:300], size, **test)
        for model in (wk.NearestCentroid(metric), make_pipeline(wk.NearestCentroid(metric)))
    )
    assert list(shared) == list(plain)


@pytest.mark.parametrize("groups", [None, np.arange(150) // 2])
def test_any_classifier_gets_its_cross_validated_error(groups):
    ranking = wk.best_features(GaussianNB(), X, y, cv=4, groups=groups)
    cv = 4 if groups is None else StratifiedGroupKFold(4)
    for subset in ranking:
        scores = cross_val_score(GaussianNB(), X[list(subset.names)], y, cv=cv, groups=groups)
        assert subset.error == pytest.approx(1 - scores.mean())
    assert (np.diff(ranking.errors) > -1e-12).all()


def test_test_rows_match_by_name_and_never_choose():
    alone = wk.best_features(GaussianNB(), X, y)
    same = wk.best_features(GaussianNB(), X, y, X_test=X.iloc[:, ::-1], y_test=y)
    wrong = wk.best_features(GaussianNB(), X, y, X_test=X, y_test=(y + 1) % 3)
    np.testing.assert_array_equal(same.test_errors, alone.errors)
    np.testing.assert_array_equal(wrong.subsets, alone.subsets)


def test_it_prints_and_saves(tmp_path):
    ranking = wk.best_features(wk.NearestCentroid(), X.rename(columns={X.columns[3]: "<b>"}), y)
    assert "petal length (cm), <b>" in str(ranking)
    assert "4.00%" in str(ranking)
    ranking.save(tmp_path / "pairs.html")
    assert "&lt;b&gt;" in (tmp_path / "pairs.html").read_text()


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"size": 100}, r"about 10\^59"),
        ({"size": 4}, "64,684,950"),
        ({"size": 201}, "only 200"),
        ({"size": 0}, "size"),
        ({"y_test": [0]}, "both"),
        ({"groups": [0, 1]}, "cv"),
        ({"X_test": np.ones((1, 200)), "y_test": ["0"]}, "No label"),
        ({"X_test": np.ones((1, 200)), "y_test": [0, 1]}, "labels"),
    ],
)
def test_refusals(options, message):
    with pytest.raises(wk.WorkingsError, match=message):
        wk.best_features(wk.NearestCentroid(), np.ones((2, 200)), [0, 1], **options)


def test_the_wine_study(shared_data):
    folder = shared_data / "courses/nearest-means"
    train, test = (np.loadtxt(folder / f"wine_{p}.csv", delimiter=",") for p in ("train", "test"))
    ranking = wk.best_features(
        wk.NearestCentroid(), train[:, :-1], train[:, -1], X_test=test[:, :-1], y_test=test[:, -1]
    )
    assert len(ranking) == 78
    assert ranking.best == ((0, 11), ("x0", "x11"), 7 / 89, 11 / 89)
    assert (round(100 * ranking.spread, 3), round(100 * ranking.test_spread, 3)) == (12.836, 9.572)
