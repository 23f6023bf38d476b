import numpy as np
import pandas as pd
import pytest

import workings as wk
from tests.worked.courses import GINI
from tests.worked.reading import check_arithmetic, number, prose, tables


def test_the_published_figures_of_one_split():
    X, y = [[0]] * 5 + [[1]] * 3, [0, 0, 0, 2, 2, 1, 1, 2]
    answer = wk.explain_split(X, y, 0, criterion="entropy", significance=0.1)
    for figure in ("≈ 1.561278", "≈ 0.610073", "≈ 5.155556", "(2 − 1) × (3 − 1) = 2", "4.60517"):
        assert figure in prose(answer)
    assert "The split is significant" in prose(answer)
    assert check_arithmetic(answer) > 15
    assert "7/15 ≈ 0.466667" in prose(wk.explain_split(X, y, 0))


def test_without_a_threshold_every_candidate_is_listed():
    (table,) = tables(wk.explain_split(np.arange(1, 9)[:, None], GINI[1], 0), "Expected")
    published = [0.42857, 0.33333, 0.2, 0, 0.2, 0.33333, 0.42857]
    assert [number(row["Expected"]) for row in table] == pytest.approx(published, abs=1e-5)


def test_equal_values_follow_the_convention():
    assert "P(a < 5) = 1/8" in prose(wk.explain_split(*GINI, "a", 5, equal_goes="right"))


def test_an_empty_side_adds_nothing():
    text = prose(wk.explain_split(*GINI, "a", 0, "gain_ratio"))
    assert "a ≤ 0 takes no rows" in text
    assert "Gain = 1 − 1 = 0" in text


def test_levels_dates_and_gaps():
    days = pd.to_datetime(["2024-01-01", "2024-01-05", None, "2024-02-01"])
    X, y = pd.DataFrame({"kind": list("abcc"), "day": days}), [0, 0, 1, 1]
    assert "P(kind = c) = 2/4" in prose(wk.explain_split(X, y, "kind", "c"))
    assert "P(kind ∈ {a, b}) = 2/4" in prose(wk.explain_split(X, y, "kind", ["a", "b"]))
    text = prose(wk.explain_split(X, y, "day", "2024-01-10"))
    assert "day > 2024-01-10 or missing takes 2 rows, all of class 1" in text


@pytest.mark.parametrize(
    ("column", "threshold", "words"),
    [
        ("absent", 1, "no column"),
        (3, 1, "no column 3"),
        ("n", "big", "big"),
        ("n", [1, 2], "one threshold"),
        ("n", np.nan, "not a value"),
        ("kind", "z", "not a value"),
        ("kind", ["a", "b"], "every level"),
        ("same", None, "only one value"),
    ],
)
def test_a_split_that_makes_no_sense_is_refused(column, threshold, words):
    X = pd.DataFrame({"n": [1, 2], "kind": ["a", "b"], "same": [0, 0]})
    with pytest.raises(wk.WorkingsError, match=words):
        wk.explain_split(X, [0, 1], column, threshold)
