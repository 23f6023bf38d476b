"""Thin out training rows that are the same, so that a query need not meet every copy."""

from functools import lru_cache
from typing import NamedTuple

import numpy as np

from workings.arrays import Floats, Ints
from workings.neighbors.votes import Voters

_SAMPLE = 1024


class Crowds(NamedTuple):
    """Rows with the same values and label: ``order[firsts[c]:firsts[c + 1]]``, ascending."""

    order: Ints
    firsts: Ints

    def merged(self, values: Floats, voters: Voters) -> tuple[Floats, Voters]:
        """One row for each crowd. A whole-number weight votes exactly as that many copies do."""
        weights = voters.weights[self.order] if len(voters.weights) else np.ones(len(values))
        leaders = self.order[self.firsts]
        return values[leaders], Voters(
            voters.labels[leaders], np.add.reduceat(weights, self.firsts)
        )

    def earliest(self, k: int) -> Ints:
        """The first k rows of each crowd: no later one can be among the first k neighbours."""
        sizes = np.diff(self.firsts, append=len(self.order))
        return np.sort(self.order[np.arange(len(self.order)) - self.firsts.repeat(sizes) < k])


def find_crowds(values: Floats, labels: Ints) -> Crowds | None:
    """Group the rows, unless a sample shows that few of them have many copies."""
    if len(values) < 2 * _SAMPLE:
        return None
    sample = slice(None, None, len(values) // _SAMPLE)
    for stride in (values.shape[1] // 32 + 1, 1):  # some columns are enough to tell most rows apart
        codes = _hashes(values[sample, ::stride], labels[sample])
        if len(np.unique(codes)) > 0.9 * len(codes):
            return None
    # With the row in its low bits, one quick sort of the hashes is a stable one.
    mask = np.uint64((1 << len(values).bit_length()) - 1)
    keys = _hashes(values, labels) & ~mask | np.arange(len(values), dtype=np.uint64)
    order = (np.sort(keys) & mask).astype(np.intp)
    bits, labels = values.view(np.uint64).take(order, axis=0), labels[order]
    fresh = np.ones(len(order), dtype=bool)
    fresh[1:] = (bits[1:] != bits[:-1]).any(axis=1) | (labels[1:] != labels[:-1])
    return Crowds(order, np.flatnonzero(fresh))


def _hashes(values: Floats, labels: Ints) -> Ints:
    """Equal for equal rows. A chance match only leaves some copies unmerged."""
    factors, bits = _factors(values.shape[1] + 1), values.view(np.uint64)
    return (bits ^ (bits >> 37)) @ factors[1:] + labels.astype(np.uint64) * factors[0]


@lru_cache(maxsize=8)
def _factors(count: int) -> Ints:
    return np.random.default_rng(0).integers(0, 2**63, count, np.uint64) * 2 + 1
