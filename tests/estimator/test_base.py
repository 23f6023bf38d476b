import numpy as np
import pytest

import workings as wk
from workings.estimator import base

LIGHT = [wk.DecisionTreeClassifier(), wk.NearestCentroid(), wk.Perceptron(max_iter=3)]
pytestmark = pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")


@pytest.fixture
def rows(monkeypatch):
    monkeypatch.setattr(base, "_BLOCK_CELLS", 100)
    random = np.random.default_rng(0)
    return random.uniform(0, 200, (301, 7)), random.integers(3, size=301)


@pytest.mark.parametrize("model", LIGHT, ids=repr)
@pytest.mark.parametrize("dtype", [np.float32, np.uint8, np.int64])
def test_an_array_converted_in_blocks_gets_the_same_answers(model, dtype, rows):
    X = rows[0].astype(dtype)
    for method in ("predict", model.fit(*rows)._scores_method):
        ask = getattr(model, method)
        np.testing.assert_array_equal(ask(X), ask(X.astype(float)))


@pytest.mark.parametrize("model", LIGHT, ids=repr)
def test_a_refusal_counts_rows_from_the_top(model, rows):
    X = rows[0].astype(np.float32)
    X[250, 2] = np.inf
    with pytest.raises(wk.DataError, match="data row 251"):
        model.fit(*rows).predict(X)
