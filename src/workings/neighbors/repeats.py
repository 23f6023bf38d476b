"""Merge training rows that are the same, so that a query meets each crowd of copies only once.

A whole-number weight votes exactly as that many copies do, so no score changes.
"""

import numpy as np

from workings.arrays import Floats, Ints
from workings.neighbors.votes import Voters

_SAMPLE = 1024


def merge_repeats(values: Floats, voters: Voters) -> tuple[Floats, Voters] | None:
    """Each distinct (row, label) with its total weight, or None if that would gain little."""
    if len(values) < 2 * _SAMPLE:
        return None
    # If few of a sample's rows have a twin, then few rows have very many.
    sample = slice(None, None, len(values) // _SAMPLE)
    codes = _hashes(values[sample, :64], voters.labels[sample])
    if len(np.unique(codes)) > 0.9 * len(codes):
        return None
    order = np.argsort(_hashes(values, voters.labels))
    bits, labels = values.view(np.uint64)[order], voters.labels[order]
    fresh = np.ones(len(order), dtype=bool)
    fresh[1:] = (bits[1:] != bits[:-1]).any(axis=1) | (labels[1:] != labels[:-1])
    weights = voters.weights[order] if len(voters.weights) else np.ones(len(order))
    firsts = np.flatnonzero(fresh)
    return values[order[firsts]], Voters(labels[firsts], np.add.reduceat(weights, firsts))


def _hashes(values: Floats, labels: Ints) -> Ints:
    """Equal for equal rows. A chance match only leaves some copies unmerged."""
    factors = np.random.default_rng(0).integers(0, 2**63, values.shape[1], np.uint64) * 2 + 1
    bits = values.view(np.uint64)
    return (bits ^ (bits >> 37)) @ factors + labels.astype(np.uint64)
