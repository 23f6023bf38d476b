"""The float32 products against NumPy's."""

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from workings.lanes import SINGLES
from workings.products import PANEL, empty_panels, fill_products, lay_out


@given(st.integers(0, 2**32), st.integers(1, 20), st.integers(1, 200), st.integers(1, 40))
def test_products_and_the_least_of_each_four(seed, count, length, width):
    rng = np.random.default_rng(seed)  # small whole numbers, so that float32 is exact
    queries, rows = (rng.integers(-9, 9, (n, width)).astype(np.float32) for n in (count, length))
    constants, panels = rng.integers(0, 99, length) * 1.0, empty_panels(length, width)
    lay_out(rows, constants, np.inf, panels)
    expected = np.full((count, len(panels) * PANEL), np.inf, np.float32)
    expected[:, :length] = queries @ rows.T + constants
    pooled = expected.reshape(count, -1, 4, SINGLES).min(axis=2).reshape(count, -1)
    for wanted in (expected, pooled):
        out = np.empty_like(wanted)
        fill_products(queries, panels, out)
        np.testing.assert_array_equal(out, wanted)
