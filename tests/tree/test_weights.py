import numpy as np
import pytest

import workings as wk
from workings.tree.weights import whole_weights


@pytest.mark.parametrize(
    ("weights", "whole"),
    [
        ([0.1, 0.2, 0.1 + 0.2, 0.3], [1, 2, 3, 3]),
        ([1 / 3, 1 / 7, 1e3], [7, 3, 21_000]),
        ([1e300, 1e300], [1, 1]),
        ([1e-300, 1e300], [1, 10**6]),
        ([1, np.pi], [241_453, 758_547]),
    ],
)
def test_whole_weights(weights, whole):
    assert whole_weights(np.array(weights), 10**6).tolist() == whole


@pytest.mark.parametrize(
    "model", [wk.DecisionTreeClassifier, wk.SmallTreeClassifier, wk.OptimalTreeClassifier]
)
def test_weights_whose_sum_overflows_are_refused(model):
    with pytest.raises(wk.DataError, match="Rescale"):
        model().fit([[0], [0], [1], [2]], [0, 0, 1, 1], [1e308] * 4)
