"""The distances from rows to a few centres, and the nearest centre of each row."""

import numpy as np

from workings import pairwise
from workings.arrays import Floats, Ints
from workings.jit import lean_kernel
from workings.pairwise import TINY


def measure(
    matrix: Floats, centres: Floats, squared: bool, with_distances: bool
) -> tuple[Floats, Ints]:
    """Euclidean if `squared`, else city-block. A tie goes to the first centre."""
    count = len(centres)
    distances = np.empty((len(matrix) if with_distances else 0, count))
    nearest = np.empty(len(matrix), np.int64)

    def take(rows: slice, sums: Floats) -> None:
        chosen = nearest[rows]
        in_range = _find_least(sums, count, chosen)
        if not with_distances and (in_range or not squared):
            return
        sums = found = sums[:, :count]
        if squared:
            found = np.sqrt(sums)
            odd, centre = np.divmod(pairwise.out_of_range(sums), count)
            found[odd, centre] = pairwise.lengths(matrix[rows], odd, centres, centre)
            odd = odd[chosen[odd] == centre]
            chosen[odd] = found[odd].argmin(axis=1)
        if with_distances:
            distances[rows] = found

    pairwise.pair_sums(matrix, centres, pairwise.SQUARES if squared else pairwise.ABSOLUTE, take)
    return distances, nearest


@lean_kernel
def _find_least(sums: Floats, count: int, nearest: Ints) -> bool:
    """``sums[:, :count].argmin(axis=1)``. Returns whether no least sum overflowed or vanished."""
    in_range = True
    for i in range(len(sums)):
        least, where = sums[i, 0], 0
        for c in range(count):
            where = c if sums[i, c] < least else where
            least = sums[i, c] if sums[i, c] < least else least
        nearest[i] = where
        in_range &= (least >= TINY) & (least < np.inf)
    return in_range
