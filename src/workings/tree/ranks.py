"""Values as ranks, which is all that the small and the optimal tree see of them."""

import numpy as np

from workings import threads
from workings.arrays import Floats, Ints

GAP = 2**31 - 1  # the rank of a missing value
_CELLS_PER_TASK = 100_000


def column_ranks(values: Floats) -> Ints:
    """An int32 (columns, rows) array: each value's place among its column's distinct values."""
    ranks = np.empty(values.shape[::-1], np.int32)

    def rank(span: tuple[int, int]) -> None:
        block = np.ascontiguousarray(values.T[slice(*span)])
        order = block.argsort(axis=1)
        rising = np.take_along_axis(block, order, axis=1)
        places = np.zeros(block.shape, np.int32)
        np.cumsum(rising[:, 1:] != rising[:, :-1], axis=1, out=places[:, 1:])
        places[np.isnan(rising)] = GAP
        np.put_along_axis(ranks[slice(*span)], order, places, axis=1)

    threads.run(rank, _tasks(ranks))
    return ranks


def sorted_entries(ranks: Ints) -> Ints:
    """Each column of `column_ranks` as ascending *entries*: ``rank << 32 | row``."""
    entries, rows = np.empty(ranks.shape, np.int64), np.arange(ranks.shape[1])

    def sort(span: tuple[int, int]) -> None:
        block = np.left_shift(ranks[slice(*span)], 32, out=entries[slice(*span)], dtype=np.int64)
        block |= rows
        block.sort(axis=1)

    threads.run(sort, _tasks(ranks))
    return entries


def _tasks(ranks: Ints) -> list[tuple[int, int]]:
    return threads.spans(len(ranks), max(1, _CELLS_PER_TASK // ranks.shape[1]))
