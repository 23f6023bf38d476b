import math
from fractions import Fraction

import pytest
from hypothesis import given
from hypothesis import strategies as st

from workings.document.formulas import plain
from workings.worked import arithmetic as a


@pytest.mark.parametrize(
    ("value", "text"),
    [
        (-0.0, "0"),
        (-1200, "−1200"),
        (2 / 3, "0.666667"),
        (-7.066961e-8, "−0.0000000706696"),
        (2.5e-12, "2.5 × 10⁻¹²"),
        (3e20, "3 × 10²⁰"),
        (1e14 + 0.25, "100000000000000"),
        (-math.inf, "−∞"),
        (math.nan, "missing"),
    ],
)
def test_a_figure_is_the_same_in_prose_and_in_a_formula(value, text):
    assert a.figure(value) == plain(a.number(value)) == text


def test_a_column_of_small_figures_lines_up():
    assert a.figures([2e-5, -1.25e-6, 0]) == ["0.00002000", "−0.00000125", "0.00000000"]


@given(st.integers(-900, 900), st.integers(1, 1000), st.integers(-3, 3))
def test_a_convergent_is_the_fraction_that_a_value_was_rounded_from(top, bottom, ulps):
    value = top / bottom * (1 + ulps * 2.0**-52)
    assert a.convergent(value, 1000) == Fraction(value).limit_denominator(1000).as_integer_ratio()


def test_no_step_is_repeated_and_rounding_is_marked():
    assert plain(a.working("p", a.over(1, 3), value=1 / 3).term) == "p = 1/3 ≈ 0.333333"
    assert plain(a.working("r", a.number(2**0.5), value=2**0.5).term) == "r ≈ 1.414214"
