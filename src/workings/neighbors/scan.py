"""Brute force: measure every row, then pick the nearest. It serves every metric."""

from collections.abc import Iterator

import numpy as np

from workings import pairwise, threads
from workings.arrays import Floats
from workings.jit import kernel
from workings.lanes import (
    DOUBLES,
    above,
    aligned,
    at_most,
    first_lane,
    larger,
    load,
    magnitude,
    splat,
    spread,
    store,
)
from workings.neighbors.found import SLACK, Collect, Found, close, forget, offer, reach
from workings.neighbors.metrics import Space


class Scan:
    def __init__(self, space: Space, points: Floats) -> None:
        self.space, self.panels = space, pairwise.panels(points)
        self.block = max(8, 2**16 // len(points) // 4 * 4)

    def keys(self, queries: Floats) -> Floats:
        """The key of every row for each query, followed by a few spare columns."""
        others = self.panels.values
        keys = aligned((len(queries), len(others) * DOUBLES))
        if self.space.scales is None:
            pairwise.fill_sums(queries, others, self.space.term, keys)
        else:
            _fill_mismatches(queries, others, self.space.scales, keys)
        keys[:, self.panels.rows :] = np.nan
        return keys

    def begin(self, queries: Floats) -> Collect:
        keys = self.keys(queries)
        return lambda first, found, best, k: _pick(keys[first:], found, best, k)

    def gather_many(self, queries: Floats, k: int) -> Iterator[Found]:
        """Like `gather`, for so large a k that NumPy's vector sort beats the collector."""
        for start, stop in threads.spans(len(queries), self.block):
            threads.checkpoint()
            keys = self.keys(queries[start:stop])[:, : self.panels.rows]
            if 2 * k < keys.shape[1]:
                with np.errstate(over="ignore"):
                    limits = np.partition(keys, k - 1)[:, k - 1 : k] * SLACK + pairwise.TINY
                width = np.count_nonzero(keys <= limits, axis=1).max()
                near = np.argpartition(keys, width - 1)[:, :width]
                rows = np.take_along_axis(near, np.take_along_axis(keys, near, 1).argsort(), 1)
            else:
                rows = keys.argsort()
            starts = np.arange(len(keys) + 1) * rows.shape[1]
            yield Found(starts, rows.ravel(), np.take_along_axis(keys, rows, 1).ravel())


@kernel
def _pick(measured: Floats, found: Found, best: Floats, k: int) -> int:
    """Offer the collector each row within its reach, passing over a vector of others at once."""
    starts, rows, keys = found
    for q in range(len(measured)):
        forget(best)
        end, limit = starts[q], np.inf
        for block in range(measured.shape[1] // DOUBLES):
            hits = at_most(load(measured, (q, block * DOUBLES)), splat(limit))
            if hits:
                if end + DOUBLES > len(rows):
                    return q
                while hits:
                    row = block * DOUBLES + first_lane(hits)
                    rows[end], keys[end] = row, measured[q, row]
                    offer(best, measured[q, row])
                    end, hits = end + 1, hits & (hits - 1)
                limit = reach(best, k)
        close(starts, rows, keys, q, end, limit)
    return len(measured)


@kernel
def _fill_mismatches(queries: Floats, others: Floats, scales: Floats, keys: Floats) -> None:
    """Gower's distance: over the columns that both rows have, the mean of ``|a - b| / range``
    for a number and of ``a != b`` for a category. Rows that share no column are at 1.

    Two queries meet a whole panel of rows at once. A gap is NaN, which fails every comparison.
    """
    last, zero = len(queries) - 1, splat(0.0)
    for p in range(len(others)):
        for q0 in range(0, last + 1, 2):
            q1 = min(q0 + 1, last)
            sum0 = sum1 = shared0 = shared1 = zero
            for j in range(len(scales)):
                column, scale = load(others, (p, j, 0)), scales[j]
                gap0 = magnitude(spread(queries, (q0, j)) - column)
                gap1 = magnitude(spread(queries, (q1, j)) - column)
                shared0 = shared0 + above(gap0, splat(-1.0))
                shared1 = shared1 + above(gap1, splat(-1.0))
                if scale < 0:
                    sum0, sum1 = sum0 + above(gap0, zero), sum1 + above(gap1, zero)
                else:
                    sum0 = sum0 + larger(gap0 * splat(scale), zero)
                    sum1 = sum1 + larger(gap1 * splat(scale), zero)
            store(keys, (q0, p * DOUBLES), larger(sum0 / shared0, above(splat(1.0), shared0)))
            store(keys, (q1, p * DOUBLES), larger(sum1 / shared1, above(splat(1.0), shared1)))
