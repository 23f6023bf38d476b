import numba
import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from workings.tree.greedy.costs import ROUGHNESS, branch_cost, rough_cost
from workings.tree.greedy.state import ENTROPY


@numba.njit
def error_of_the_rough_entropy(weights, size):
    exact = branch_cost(ENTROPY, weights, size, weights)
    return rough_cost(ENTROPY, weights, size, weights) - exact


@given(st.lists(st.integers(0, 2**58) | st.integers(0, 999), min_size=1, max_size=8))
def test_the_rough_entropy_keeps_within_its_bound(weights):
    error = error_of_the_rough_entropy(np.array(weights), sum(weights))
    assert abs(error) <= ROUGHNESS * sum(weights)
