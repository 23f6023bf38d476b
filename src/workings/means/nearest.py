"""The distances from rows to a few centres, and the nearest centre of each row."""

import numpy as np

from workings import pairwise
from workings.arrays import Floats, Ints


def measure(
    matrix: Floats, centres: Floats, squared: bool, with_distances: bool
) -> tuple[Floats, Ints]:
    """Euclidean if `squared`, else city-block. A tie goes to the first centre."""
    count = len(centres)
    distances = np.empty((len(matrix) if with_distances else 0, count))
    nearest = np.empty(len(matrix), np.int64)

    def take(rows: slice, sums: Floats) -> None:
        chosen = nearest[rows]
        in_range = pairwise.find_least(sums, count, chosen) >= pairwise.TINY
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

    term = pairwise.SQUARES if squared else pairwise.ABSOLUTE
    pairwise.pair_sums(matrix, pairwise.panels(centres), term, take)
    return distances, nearest
