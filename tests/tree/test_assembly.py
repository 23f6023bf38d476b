"""What the small and the optimal tree share."""

import numpy as np
import pytest

import workings as wk

T, NAN = 1_700_000_000, np.nan
MODELS = pytest.mark.parametrize("model", [wk.SmallTreeClassifier, wk.OptimalTreeClassifier])


@MODELS
@pytest.mark.parametrize(
    ("values", "y"),
    [
        ([T + 1, T + 2, T + 3, T + 4], [0, 0, 1, 1]),
        ([1e308, 1.7e308], [0, 1]),
        ([1 + 2**-52, 1 + 2**-51], [0, 1]),
        ([1, 2, NAN, NAN], [0, 0, 1, 1]),
        ([1, 2, 8, 9, NAN], [0, 0, 1, 1, 0]),
        ([NAN, NAN], [1, 1]),
        ([5], [1]),
        (["a", "b", "c", None], [0, 1, 2, 3]),
    ],
)
def test_hard_columns_are_fitted_exactly(model, values, y):
    X = [[value] for value in values]
    fitted = model().fit(X, y)
    fitted._check_state()
    assert fitted.predict(X).tolist() == y


@MODELS
def test_ties_and_new_values(model):
    assert model().fit([[0, 0], [1, 1]], [0, 1]).predict([[0, 1]]).tolist() == [0]
    fitted = model().fit([["a"], ["a"], ["a"], ["b"]], [1, 1, 1, 0])
    assert fitted.predict([["z"], [None], ["b"]]).tolist() == [1, 1, 0]
    assert "is missing" in wk.to_text(model().fit([[1], [2], [NAN], [NAN]], [0, 0, 1, 1]))
