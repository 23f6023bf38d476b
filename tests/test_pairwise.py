"""The exact sums against the loops that they stand for."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from workings import pairwise
from workings.lanes import DOUBLES

seeds = st.integers(0, 2**32)


@given(seeds, st.integers(0, 40), st.integers(1, 20), st.integers(1, 30))
def test_linear_scores_add_from_left_to_right(seed, rows, functions, width):
    rng = np.random.default_rng(seed)
    X, weights = rng.normal(size=(rows, width)), rng.normal(size=(functions, width))
    intercepts = rng.normal(size=functions)
    expected = sum(np.outer(X[:, j], weights[:, j]) for j in range(width)) + intercepts
    scores = pairwise.linear_scores(X, pairwise.planes(weights, intercepts))
    np.testing.assert_array_equal(scores, expected)


def padded(sums):
    return np.pad(sums, ((0, 0), (0, -sums.shape[1] % DOUBLES)), constant_values=np.nan)


@given(seeds, st.integers(1, 9), st.integers(1, 40))
def test_find_least_takes_the_first_of_equals(seed, rows, count):
    sums, places = np.random.default_rng(seed).integers(-4, 4, (rows, count)), np.empty(rows, int)
    assert pairwise.find_least(padded(sums * 1.0), count, places) == sums.min()
    np.testing.assert_array_equal(places, sums.argmin(axis=1))


@pytest.mark.parametrize("odd", [np.inf, -np.inf, np.nan])
def test_find_least_reports_any_sum_that_is_not_finite(odd):
    assert np.isnan(pairwise.find_least(padded(np.array([[0, 1, odd]])), 3, np.empty(1, int)))
