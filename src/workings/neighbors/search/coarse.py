"""Rows rounded to one byte a value: a second, tighter bound that reads an eighth of the memory.

By the triangle inequality, a row is no nearer than its rounded copy less the length of the
rounding. All is in the centred float32 terms of `sketch`.
"""

from typing import NamedTuple

import numpy as np

from workings.arrays import Array
from workings.jit import inline, reordered_kernel
from workings.lanes import SINGLES, load, load_bytes, multiply_add, splat, total

# Generously, how far float32 arithmetic can move a point, as a share of its length.
_BLUR = 2.0**-20


class Coarse(NamedTuple):
    codes: Array  # int8
    # For each row: the value of one step of its codes, and how far from the row they lead.
    steps: Array
    errors: Array


@reordered_kernel
def round_rows(centred: Array, squares: Array, coarse: Coarse) -> None:
    codes, steps, errors = coarse
    bits = centred.view(np.int32)  # the sizes of floats are in the order of their bits
    for i in range(len(centred)):
        top = np.int32(0x20000000)
        for j in range(centred.shape[1]):
            top = max(top, np.int32(bits[i, j] & 0x7FFFFFFF))
        step = np.float32(np.int32(top).view(np.float32) / 126)
        per_step, lost = np.float32(1 / step), np.float32(0)
        for j in range(centred.shape[1]):
            code = np.rint(centred[i, j] * per_step)
            codes[i, j] = np.int32(code)
            lost += (centred[i, j] - code * step) * (centred[i, j] - code * step)
        steps[i] = step
        errors[i] = 1.01 * np.sqrt(lost) + blur(squares[i])


@inline
def blur(square: float) -> float:
    """An allowance for rounding; infinite for a point that `sketch` found too far out."""
    return _BLUR * np.sqrt(abs(square)) + 1e-15


@inline
def is_beyond(coarse: Coarse, row: int, centred: Array, q: int, radius: float) -> bool:
    """Whether the row is certainly further than `radius` from query q."""
    codes, steps, errors = coarse
    back, even = splat(-steps[row]), splat(np.float32(0))
    odd, width = even, centred.shape[1]
    for block in range(width // SINGLES):
        j = block * SINGLES
        gap = multiply_add(back, load_bytes(codes, (row, j)), load(centred, (q, j)))
        even, odd = odd, multiply_add(gap, gap, even)  # two sums, so that additions overlap
    reach = radius + errors[row]
    return total(even + odd) * (1 - (width + 16) * 2.0**-23) > reach * reach
