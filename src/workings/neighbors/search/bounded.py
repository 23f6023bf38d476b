"""Euclidean search in many columns: bound every distance in float32, and measure only the rows
that the bounds cannot rule out. `sketch` says why a bound is never too high."""

from typing import NamedTuple

import numpy as np

from workings import threads
from workings.arrays import Array, Floats
from workings.jit import inline, lean_kernel
from workings.lanes import (
    DOUBLES,
    SINGLES,
    aligned,
    at_most,
    first_lane,
    load,
    multiply_add,
    splat,
    total,
)
from workings.neighbors.search.coarse import Coarse, blur, is_beyond, round_rows
from workings.neighbors.search.found import Collect, Found, close, forget, offer, reach, settle
from workings.neighbors.search.sketch import Sketcher
from workings.products import PANEL, empty_panels, fill_products, lay_out


class _Rows(NamedTuple):
    points: Floats
    scale: float
    coarse: Coarse  # empty where the first bounds are tight enough
    measured: Array  # counts the rows that had to be measured


class Bounded:
    """A row's *bound* is ``|r|² - 2 sketch(q)·sketch(r)``, to which the query adds its ``|q|²``."""

    def __init__(self, points: Floats, sketcher: Sketcher) -> None:
        self.sketcher, self.projected = sketcher, sketcher.axes is not None
        count, width = len(points) * self.projected, -(-points.shape[1] // SINGLES) * SINGLES
        coarse = Coarse(aligned((count, width), np.int8), np.empty(count, "f4"), np.empty(count))
        self.panels = empty_panels(len(points), sketcher.width)

        def fill(span: tuple[int, int]) -> None:
            some = slice(span[0] * PANEL, span[1] * PANEL)
            sketches, squares, centred = sketcher.sketch(points[some])
            if self.projected:
                round_rows(centred, squares, Coarse(*(part[some] for part in coarse)))
            lay_out(sketches, squares, np.inf, self.panels[slice(*span)])

        size = max(1 + 7 * self.projected, 2**17 // (PANEL * points.shape[1]))
        threads.run(fill, threads.spans(len(self.panels), size))
        self.rows = _Rows(points, sketcher.scale, coarse, np.zeros(1, np.int64))
        self.asked = 0

    @property
    def share_measured(self) -> float:
        """The share of the rows that the queries so far could not rule out."""
        return self.rows.measured[0] / (max(self.asked, 6) * len(self.rows.points))

    def begin(self, queries: Floats, k: int) -> tuple[int, Collect]:
        rows, width = self.rows.points.shape
        # Four rows share the least of their bounds, where reading those costs more than measuring.
        group = 1 if self.projected or rows < 6 * k * (width + 50) else 4
        # Few queries at first, in case the bounds prove too loose.
        block = min(max(2**20 * group // rows, 6), 96, 6 + 15 * self.asked) // 6 * 6
        queries = queries[:block]
        sketches, squares, centred = self.sketcher.sketch(queries)
        bounds = aligned((len(queries), len(self.panels) * PANEL // group), "f4")
        fill_products(-2 * sketches, self.panels, bounds)
        self.asked += len(queries)

        def collect(first: int, found: Found, best: Floats) -> int:
            asked = queries[first:], squares[first:], centred[first:]
            return _confirm(self.rows, asked, bounds[first:], group, found, best, k)

        return len(queries), collect


@lean_kernel
def _confirm(
    train: _Rows,
    asked: tuple[Floats, Floats, Array],
    bounds: Array,
    group: int,
    found: Found,
    best: Floats,
    k: int,
) -> int:
    """Measure the rows with the k lowest bounds, which makes the collector's reach nearly final,
    and then every other row whose bound is within that reach."""
    points, scale, coarse, measured = train
    queries, squares, centred = asked
    starts, rows, keys = found
    for q in range(len(queries)):
        lowest = _kth_bound(bounds, q, best, k)
        forget(best, k)
        end, limit, radius, count = starts[q], np.inf, np.inf, 0
        for later in range(2):
            settle(best, k)
            limit = reach(best, k)
            cut = _highest_bound(limit, scale, squares[q]) if later else lowest
            for block in range(bounds.shape[1] // SINGLES):
                some = load(bounds, (q, block * SINGLES))
                hits = at_most(some, splat(cut))
                if hits and later:
                    hits &= ~at_most(some, splat(lowest))
                while hits:
                    first, hits = block * SINGLES * group + first_lane(hits), hits & (hits - 1)
                    if end + group > len(rows):
                        return q
                    for row in range(first, min(first + group * SINGLES, len(points)), SINGLES):
                        count += 1
                        if len(coarse.steps) and is_beyond(coarse, row, centred, q, radius):
                            continue
                        key = _rough_key(queries, q, points, row, limit)
                        if key <= limit:
                            rows[end], keys[end] = row, key
                            offer(best, k, key)
                            end, limit = end + 1, reach(best, k)
                            radius = np.sqrt(limit) * scale + blur(squares[q])
                            cut = _highest_bound(limit, scale, squares[q]) if later else cut
        close(found, q, end, best, k)
        _measure_exactly(queries, q, points, found)
        measured[0] += count
    return len(queries)


@inline
def _kth_bound(bounds: Array, q: int, best: Floats, k: int) -> np.float32:
    forget(best, k)
    cut = np.float32(np.inf)
    for block in range(bounds.shape[1] // SINGLES):
        hits = at_most(load(bounds, (q, block * SINGLES)), splat(cut))
        while hits:
            offer(best, k, np.float64(bounds[q, block * SINGLES + first_lane(hits)]))
            cut, hits = np.float32(best[k - 1]), hits & (hits - 1)
    settle(best, k)
    return np.float32(best[k - 1])


@inline
def _highest_bound(limit: float, scale: float, square: float) -> np.float32:
    """The collector's reach as a bound, rounded up."""
    cut = limit * scale * scale - square
    return np.float32(cut + abs(cut) * 2.0**-22 + 1e-30)


@inline
def _rough_key(queries: Floats, q: int, points: Floats, row: int, limit: float) -> float:
    """The sum of squares in vector lanes, given up once it passes `limit`."""
    width = points.shape[1]
    sums = splat(0.0)
    for block in range(width // DOUBLES):
        gap = load(queries, (q, block * DOUBLES)) - load(points, (row, block * DOUBLES))
        sums = multiply_add(gap, gap, sums)
        if block & 15 == 15 and total(sums) > limit:
            return np.inf
    key = total(sums)
    for j in range(width & -DOUBLES, width):
        rest = queries[q, j] - points[row, j]
        key += rest * rest
    return key


@inline
def _measure_exactly(queries: Floats, q: int, points: Floats, found: Found) -> None:
    """Sum each listed row's squares from left to right, four rows at once so that sums overlap."""
    starts, rows, keys = found
    last = starts[q + 1] - 1
    for e0 in range(starts[q], last + 1, 4):
        e1, e2, e3 = min(e0 + 1, last), min(e0 + 2, last), min(e0 + 3, last)
        r0, r1, r2, r3 = rows[e0], rows[e1], rows[e2], rows[e3]
        s0 = s1 = s2 = s3 = 0.0
        for j in range(points.shape[1]):
            x = queries[q, j]
            g0, g1 = x - points[r0, j], x - points[r1, j]
            g2, g3 = x - points[r2, j], x - points[r3, j]
            s0, s1, s2, s3 = s0 + g0 * g0, s1 + g1 * g1, s2 + g2 * g2, s3 + g3 * g3
        keys[e0], keys[e1], keys[e2], keys[e3] = s0, s1, s2, s3
