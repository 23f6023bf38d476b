"""The handout's four functions. The label, 0 or 1, is the last column of the data."""

import warnings
from collections.abc import Callable

import numpy as np
from sklearn.exceptions import ConvergenceWarning

import workings as wk


def hw2_train_DT(
    train_data: np.ndarray, depth: int, uncertainty: str | Callable = "gini"
) -> wk.DecisionTreeClassifier:
    """`uncertainty` is "error", "gini", "entropy" or any function of the class counts."""
    tree = wk.DecisionTreeClassifier(criterion=uncertainty, max_depth=depth, thresholds="observed")
    return tree.fit(train_data[:, :-1], train_data[:, -1])


def hw2_test_DT(tree: wk.DecisionTreeClassifier, test_data: np.ndarray) -> float:
    return wk.score(tree, test_data[:, :-1], test_data[:, -1]).error_rate


def hw2_train_perceptron(train_data: np.ndarray, passes: int) -> np.ndarray:
    """The weights of the features, and last that of the constant 1."""
    # The passes are fixed in advance, so stopping before the classes separate is expected.
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        model = wk.Perceptron(max_iter=passes).fit(train_data[:, :-1], train_data[:, -1])
    return np.append(model.coef_, model.intercept_)


def hw2_test_perceptron(weights: np.ndarray, test_data: np.ndarray) -> float:
    model = wk.Perceptron.from_weights(weights[:-1], intercept=weights[-1], classes=[0, 1])
    return wk.score(model, test_data[:, :-1], test_data[:, -1]).error_rate
