import numpy as np
import pytest
from sklearn.model_selection import cross_val_score

import workings as wk

Y = np.array([0] * 100 + [1] * 10)
X = np.arange(110.0)[:, None]


@pytest.mark.parametrize(
    ("method", "ratio", "sizes"),
    [
        ("over", 0.57, [100, 57]),
        ("over", 0.05, [100, 10]),
        ("under", 1, [10, 10]),
        ("under", 0.4, [25, 10]),
    ],
)
def test_class_sizes(method, ratio, sizes):
    rows = wk.ResampledClassifier(wk.NearestCentroid(), method, ratio).fit(X, Y).sample_indices_
    assert np.bincount(Y[rows]).tolist() == sizes
    assert np.ptp(np.bincount(rows)[100:]) <= 1


def test_rows_of_zero_weight_are_neither_counted_nor_copied():
    weights = (np.arange(110) % 2).astype(float)
    rows = wk.ResampledClassifier(wk.NearestCentroid()).fit(X, Y, weights).sample_indices_
    assert (rows % 2 == 1).all()
    assert np.bincount(Y[rows]).tolist() == [50, 50]


def test_oversampling_does_not_leak():
    noise, y = np.random.default_rng(0).normal(size=(200, 5)), [0] * 180 + [1] * 20
    model = wk.ResampledClassifier(wk.KNeighborsClassifier(1))
    assert cross_val_score(model, noise, y, scoring="balanced_accuracy").mean() < 0.62
    search = wk.GridSearchCV(model, {"ratio": [0.5, 1]}, scoring="balanced_accuracy")
    assert search.fit(noise, y).best_score_ < 0.62


@pytest.mark.parametrize("setting", [{"method": "smote"}, {"ratio": 0}, {"ratio": 2}])
def test_bad_settings(setting):
    with pytest.raises(wk.SettingError, match=next(iter(setting))):
        wk.ResampledClassifier(wk.NearestCentroid(), **setting).fit(X, Y)


@pytest.mark.parametrize("make", [np.random.RandomState, np.random.default_rng])
def test_each_fold_of_a_search_starts_from_the_given_generator(make):
    noise, y = np.random.default_rng(0).normal(size=(200, 5)), [0] * 150 + [1] * 50
    model = wk.ResampledClassifier(wk.NearestCentroid(), "under", random_state=make(3))
    results = wk.GridSearchCV(model, {"ratio": [1.0]}, refit=False).fit(noise, y).cv_results_
    scores = [results[f"split{i}_test_score"][0] for i in range(5)]
    assert scores == cross_val_score(model, noise, y).tolist()
