"""The figures of the trees-and-SVM study."""

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import confusion_matrix

from workings import SVC, GridSearchCV

COSTS = [0.01, 0.1, 1, 10, 100]


@pytest.fixture
def load(shared_data):
    def read(name, part="train"):
        folder = shared_data / "courses/hw3_data" / name
        X = np.load(folder / f"{part}_data.npy")
        return X.reshape(len(X), -1) / 256 if X.ndim == 3 else X, np.load(
            folder / f"{part}_labels.npy"
        )

    return read


def test_the_margin_narrows_as_c_grows(load):
    X, y = load("linsep")
    models = [SVC(kernel="linear", C=C).fit(X, y) for C in COSTS]
    assert [len(model.support_) for model in models] == [46, 14, 5, 3, 3]
    assert [(model.predict(X) == y).sum() for model in models] == [54, 54, 55, 55, 55]


def test_four_kernels(load):
    X, y = load("nonlinsep")
    models = [SVC(kernel=kernel).fit(X, y) for kernel in ("linear", "rbf", "poly", "sigmoid")]
    assert [len(model.support_) for model in models] == [85, 23, 83, 76]
    assert [round(model.score(X, y), 3) for model in models] == [0.527, 1.0, 0.774, 0.473]


def test_the_grid_agrees_with_libsvm(load, shared_data):
    gammas = [1e-5, 1e-4, 1e-3, 0.01, 0.1, 1]
    grid = [
        {"kernel": ["linear"], "C": COSTS},
        {"kernel": ["rbf", "poly", "sigmoid"], "C": COSTS, "gamma": gammas},
    ]
    search = GridSearchCV(SVC(), grid, cv=5).fit(*load("fashion_mnist"))
    assert search.best_params_ == {"kernel": "rbf", "C": 10, "gamma": 0.01}
    assert round(search.best_score_, 3) == 0.880
    assert round(search.score(*load("fashion_mnist", "test")), 3) == 0.886

    ours = pd.DataFrame(search.cv_results_["params"]).assign(
        ours=search.cv_results_["mean_test_score"]
    )
    cells = ours.merge(pd.read_csv(shared_data / "courses/hw3_data/fashion_mnist/libsvm_grid.csv"))
    convex = cells[cells.kernel != "sigmoid"]
    assert len(convex) == 65
    np.testing.assert_allclose(convex.ours, convex.mean_accuracy, atol=0.005, rtol=0)


@pytest.mark.parametrize(
    ("class_weight", "expected"),
    [(None, [[8, 71], [0, 1421]]), ("balanced", [[50, 29], [61, 1360]])],
)
def test_lopsided_classes(load, class_weight, expected):
    model = SVC(class_weight=class_weight).fit(*load("fashion_mnist_imba"))
    X, y = load("fashion_mnist_imba", "test")
    assert confusion_matrix(y, model.predict(X)).tolist() == expected
