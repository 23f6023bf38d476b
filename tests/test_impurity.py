import math
from decimal import Decimal

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from workings import DataError, SettingError, impurity
from workings.impurity.thresholds import place


def test_the_handout_figures():
    split = [[3, 0, 2], [0, 2, 1]]
    found = [
        impurity.entropy([3, 2, 3]),
        impurity.gain(split),
        impurity.gini([3, 2, 3]),
        impurity.weighted_impurity(split),
        *impurity.chi_squared(split)[:2],
        *impurity.chi_squared([[0, 3, 2], [0, 1, 4]])[:2],
    ]
    expected = [1.561278, 0.610073, 0.65625, 0.466667, 5.155556, 2, 1.666667, 1]
    assert found == pytest.approx(expected, abs=5e-7)


@given(st.lists(st.lists(st.integers(0, 50), min_size=3, max_size=3).filter(any), min_size=2))
def test_the_textbook_formulas(branches):
    def bits(counts):
        return -sum(c / sum(counts) * math.log2(c / sum(counts)) for c in counts if c)

    sizes, parent = np.sum(branches, axis=1), np.sum(branches, axis=0)
    shares = parent / parent.sum()
    gain = bits(parent) - np.average([bits(b) for b in branches], weights=sizes)
    assert impurity.gini(parent) == pytest.approx(1 - (shares**2).sum())
    assert impurity.majority_error(parent) == pytest.approx(1 - shares.max())
    assert impurity.gain(branches) == pytest.approx(gain)
    assert impurity.gain(branches, bits) == pytest.approx(gain)
    assert impurity.gain_ratio(branches) == pytest.approx(gain / bits(sizes))


def test_empty_and_nearly_pure_nodes():
    assert impurity.entropy([[0, 0], [4, 0]]).tolist() == [0, 0]
    assert impurity.gain([[1, 2], [2, 4], [0, 0]]) == 0
    assert impurity.gini([1e20, 1]) == pytest.approx(2e-20, abs=0)
    assert impurity.chi_squared([[3, 0], [2, 0]]) == (0, 0, 1)


@pytest.mark.parametrize("counts", [[], 3, [1, -1], [1, np.nan], ["a"], [[1], [1, 2]]])
def test_bad_counts_are_refused(counts):
    with pytest.raises(DataError):
        impurity.gini(counts)


def test_the_table_of_a_column_with_gaps():
    X = pd.DataFrame({"c": list("aabb"), "x": [1, 2, 2, None]})
    table = impurity.candidate_splits(X, [0, 1, 1, 0], "x", "error", sample_weight=[1, 1, 2, 1])
    assert list(table) == [(1.5, pytest.approx(0.4)), (1.5, 0.2), (np.inf, 0.2)]
    assert table.gap_branch.tolist() == [0, 1, 1]
    assert table.counts[0].tolist() == [[2, 0], [0, 3]]
    assert list(impurity.candidate_splits(X, [0, 0, 1, 1], 0)) == [((("a",), ("b",)), 0.5)]
    with pytest.raises(DataError, match="no column 2"):
        impurity.candidate_splits(X, [0, 0, 1, 1], 2)
    with pytest.raises(SettingError, match="criterion"):
        impurity.candidate_splits(X, [0, 0, 1, 1], 0, "variance")


@given(st.integers(-(10**9), 10**9), st.integers(1, 10**6), st.integers(0, 12))
def test_the_midpoint_of_short_decimals_is_the_one_found_by_hand(start, width, places):
    low, high = Decimal(start).scaleb(-places), Decimal(start + width).scaleb(-places)
    assert place(np.array([float(low)]), np.array([float(high)]))[0] == float((low + high) / 2)
