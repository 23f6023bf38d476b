"""Dot products in float32 with rows that are laid out once, where BLAS would do it on every call.

The rounding depends on the processor, so they are for filters with an error bound.
"""

from typing import Any

import numpy as np

from workings.arrays import Array, Floats
from workings.jit import inline, lean_kernel
from workings.lanes import SINGLES, aligned, load, multiply_add, smaller, splat, spread, store

PANEL = 2 * SINGLES  # rows that are multiplied together
TILE = 2 * PANEL  # rows are laid out in whole tiles


def empty_panels(rows: int, columns: int) -> Array:
    """Room for `lay_out`: (panel, column, row), where one more column holds a constant."""
    return aligned((-(-rows // TILE) * 2, columns + 1, PANEL), np.float32)


@lean_kernel
def lay_out(rows: Array, constants: Floats, spare: float, panels: Array) -> None:
    """Places beyond the last row hold zeros, and `spare` as their constant."""
    width = panels.shape[1] - 1
    for p in range(len(panels)):
        first = p * PANEL
        count = max(min(PANEL, len(rows) - first), 0)
        for j in range(width):
            for lane in range(count):
                panels[p, j, lane] = rows[np.uint64(first + lane), j]
            for lane in range(count, PANEL):
                panels[p, j, lane] = 0.0
        for lane in range(PANEL):
            panels[p, width, lane] = constants[first + lane] if lane < count else spare


@lean_kernel
def fill_products(queries: Array, panels: Array, out: Array) -> None:
    """Stands for ``out = queries @ rows.T + constants``. An `out` a quarter as wide gets the least
    of each four rows that share a lane of a tile.

    Six queries meet a panel at once, so that twelve running sums stay in registers.
    """
    last, width = len(queries) - 1, panels.shape[1] - 1
    pooled = out.shape[1] < len(panels) * PANEL
    for p in range(len(panels)):
        for q0 in range(0, last + 1, 6):
            q1, q2, q3 = min(q0 + 1, last), min(q0 + 2, last), min(q0 + 3, last)
            q4, q5 = min(q0 + 4, last), min(q0 + 5, last)
            s0 = s1 = s2 = s3 = s4 = s5 = _column(panels, p, width)
            for j in range(width):
                column = _column(panels, p, j)
                s0 = _add(s0, column, spread(queries, (q0, j)))
                s1 = _add(s1, column, spread(queries, (q1, j)))
                s2 = _add(s2, column, spread(queries, (q2, j)))
                s3 = _add(s3, column, spread(queries, (q3, j)))
                s4 = _add(s4, column, spread(queries, (q4, j)))
                s5 = _add(s5, column, spread(queries, (q5, j)))
            _put(out, q0, p, s0, pooled)
            _put(out, q1, p, s1, pooled)
            _put(out, q2, p, s2, pooled)
            _put(out, q3, p, s3, pooled)
            _put(out, q4, p, s4, pooled)
            _put(out, q5, p, s5, pooled)


@inline
def _column(panels: Array, p: int, j: int) -> Any:
    return load(panels, (p, j, 0)), load(panels, (p, j, SINGLES))


@inline
def _add(sums: Any, column: Any, value: Any) -> Any:
    return multiply_add(value, column[0], sums[0]), multiply_add(value, column[1], sums[1])


@inline
def _put(out: Array, q: int, p: int, sums: Any, pooled: bool) -> None:
    if pooled:
        place = (q, (p >> 1) * SINGLES)
        before = load(out, place) if p & 1 else splat(np.float32(np.inf))
        store(out, place, smaller(smaller(sums[0], sums[1]), before))
    else:
        store(out, (q, p * PANEL), sums[0])
        store(out, (q, p * PANEL + SINGLES), sums[1])
