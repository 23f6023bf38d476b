"""Sort the lists that a search has found."""

import numpy as np

from workings.arrays import Floats, Ints
from workings.jit import lean_kernel, step
from workings.neighbors.search.found import Found


def put_in_order(found: Found, rounding: float, by_row: bool) -> None:
    """Sort each list by key, and perhaps then by row. Level keys within a share `rounding`."""
    if len(found.rows) > 16 * len(found.starts):
        _sort_roughly(found)
    _sort_lists(found, rounding, by_row)


def _sort_roughly(found: Found) -> None:
    """Sort long lists by the leading bits of their keys, all in one call of NumPy's vector sort.

    Each entry becomes an integer: its list, then those bits, then its position.
    """
    starts, rows, keys = found
    high, low = len(starts).bit_length(), len(rows).bit_length()
    packed = keys.view(np.uint64) >> (high + low) << low
    packed |= np.arange(len(rows), dtype=np.uint64)
    packed |= (np.arange(len(starts) - 1, dtype=np.uint64) << (64 - high)).repeat(np.diff(starts))
    packed.sort()
    order = (packed & ((1 << low) - 1)).view(np.int64)
    rows[:], keys[:] = rows.take(order), keys.take(order)


@lean_kernel
def _sort_lists(found: Found, rounding: float, by_row: bool) -> None:
    starts, rows, keys = found
    for q in range(len(starts) - 1):
        levelled = True
        while levelled:
            _sort(rows, keys, starts[q], starts[q + 1], by_row)
            levelled = False
            if rounding > 0:
                for entry in range(starts[q] + 1, starts[q + 1]):
                    if keys[entry - 1] < keys[entry] <= keys[entry - 1] * (1 + rounding):
                        keys[entry], levelled = keys[entry - 1], True


@step
def _sort(rows: Ints, keys: Floats, start: int, stop: int, by_row: bool) -> None:
    """Shell's sort, which on the usual few entries is an insertion sort."""
    gap, disorder = 1, False
    if stop - start > 12:
        for entry in range(np.uint64(start + 1), np.uint64(stop)):
            left = entry - np.uint64(1)
            swapped = by_row & (keys[entry] == keys[left]) & (rows[entry] < rows[left])
            disorder |= (keys[entry] < keys[left]) | swapped
        if not disorder:
            return
    while gap * 12 < stop - start:
        gap = gap * 9 // 4 + 2
    while gap:
        for entry in range(start + gap, stop):
            key, row, hole = keys[entry], rows[entry], entry
            while hole - gap >= start:
                left = np.uint64(hole - gap)
                if keys[left] < key or (keys[left] == key and (not by_row or rows[left] < row)):
                    break
                keys[np.uint64(hole)], rows[np.uint64(hole)] = keys[left], rows[left]
                hole -= gap
            keys[np.uint64(hole)], rows[np.uint64(hole)] = key, row
        gap = 0 if gap == 1 else max(1, (gap - 1) * 4 // 9)
