"""Brute force: measure every row, then pick the nearest. It serves every metric."""

from typing import Any

import numpy as np

from workings import pairwise
from workings.arrays import Bools, Floats
from workings.jit import inline, lean_kernel
from workings.lanes import (
    DOUBLES,
    aligned,
    at_most,
    first_lane,
    larger,
    load,
    magnitude,
    splat,
    spread,
    store,
    tally,
)
from workings.neighbors.metrics import Space
from workings.neighbors.search.found import Collect, Found, close, forget, offer, reach


class Scan:
    """The rows, laid out so that a query meets a vector of them at once."""

    def __init__(self, space: Space, points: Floats) -> None:
        self.space, self.panels = space, pairwise.panels(points)
        self.block = max(8, 2**16 // len(points) // 4 * 4)
        self.gappy: Any = space.scales is not None and np.isnan(points).any(axis=0)

    def begin(self, queries: Floats, k: int) -> tuple[int, Collect]:
        queries, others = queries[: self.block], self.panels.values
        keys = aligned((len(queries), len(others) * DOUBLES))
        if self.space.scales is None:
            pairwise.fill_sums(queries, others, self.space.term, keys)
        else:
            gappy = self.gappy | np.isnan(queries).any(axis=0)
            _fill_mismatches(queries, others, self.space.scales, gappy, keys)
        keys[:, self.panels.rows :] = np.nan
        return len(queries), lambda first, found, best: _pick(keys[first:], found, best, k)


class Direct:
    """A scan with the sides swapped: for a few queries, it is they that are worth laying out."""

    def __init__(self, space: Space, points: Floats) -> None:
        self.term, self.points = space.term, points

    def begin(self, queries: Floats, k: int) -> tuple[int, Collect]:
        queries = queries[: 2 * DOUBLES]
        keys = np.full((len(queries), -(-len(self.points) // DOUBLES) * DOUBLES), np.nan)

        def take(rows: slice, sums: Floats) -> None:
            keys[:, rows] = sums[:, : len(queries)].T

        pairwise.pair_sums(self.points, pairwise.panels(queries), self.term, take)
        return len(queries), lambda first, found, best: _pick(keys[first:], found, best, k)


@lean_kernel
def _pick(measured: Floats, found: Found, best: Floats, k: int) -> int:
    """Offer the collector each row within its reach, passing over a vector of others at once."""
    starts, rows, keys = found
    for q in range(len(measured)):
        forget(best, k)
        end, limit = starts[q], np.inf
        for block in range(measured.shape[1] // DOUBLES):
            hits = at_most(load(measured, (q, block * DOUBLES)), splat(limit))
            if hits:
                if end + DOUBLES > len(rows):
                    return q
                while hits:
                    row = block * DOUBLES + first_lane(hits)
                    rows[end], keys[end] = row, measured[q, row]
                    offer(best, k, measured[q, row])
                    end, hits = end + 1, hits & (hits - 1)
                limit = reach(best, k)
        close(found, q, end, best, k)
    return len(measured)


@lean_kernel
def _fill_mismatches(
    queries: Floats, others: Floats, scales: Floats, gappy: Bools, keys: Floats
) -> None:
    """Gower's distance: over the columns that both rows have, the mean of ``|a - b| / range``
    for a number and of ``a != b`` for a category. Rows that share no column are at 1.

    Four queries meet a whole panel of rows at once. A gap is NaN, which fails every comparison.
    """
    last, zero, complete = len(queries) - 1, splat(0.0), 0.0
    for j in range(len(gappy)):
        complete += not gappy[j]
    for p in range(len(others)):
        for q0 in range(0, last + 1, 4):
            q1, q2, q3 = min(q0 + 1, last), min(q0 + 2, last), min(q0 + 3, last)
            a = b = c = d = (zero, splat(complete))
            for j in range(len(scales)):
                column, scale, count = load(others, (p, j, 0)), scales[j], gappy[j]
                a = _add_mismatch(a, spread(queries, (q0, j)) - column, scale, count)
                b = _add_mismatch(b, spread(queries, (q1, j)) - column, scale, count)
                c = _add_mismatch(c, spread(queries, (q2, j)) - column, scale, count)
                d = _add_mismatch(d, spread(queries, (q3, j)) - column, scale, count)
            for q, (sums, shared) in ((q0, a), (q1, b), (q2, c), (q3, d)):
                store(
                    keys, (q, p * DOUBLES), larger(sums / shared, tally(zero, splat(1.0), shared))
                )


@inline
def _add_mismatch(so_far: Any, difference: Any, scale: float, count: bool) -> Any:
    """Add one column to the sum and, if it has gaps to `count`, to the columns shared."""
    (sums, shared), gap, zero = so_far, magnitude(difference), splat(0.0)
    if count:
        shared = tally(shared, gap, splat(-1.0))
    if scale < 0:
        return tally(sums, gap, zero), shared
    return sums + larger(gap * splat(scale), zero), shared
