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
    smaller,
    splat,
    spread,
    store,
    total,
)
from workings.neighbors.coarse import Coarse, blur, is_beyond, round_rows
from workings.neighbors.found import Collect, Found, close, forget, offer, reach
from workings.neighbors.sketch import Sketcher

# Rows whose bounds are worked out together.
_TILE = 4 * SINGLES


class _Rows(NamedTuple):
    points: Floats
    scale: float
    coarse: Coarse  # empty where the first bounds are tight enough
    # Rows that share one bound, the least of theirs: 1, or the 4 in the same lane of a tile.
    group: int
    measured: Array  # counts the rows that had to be measured


class Bounded:
    def __init__(self, points: Floats, sketcher: Sketcher) -> None:
        self.sketcher, projected = sketcher, sketcher.axes is not None
        count, width = len(points) * projected, -(-points.shape[1] // SINGLES) * SINGLES
        coarse = Coarse(aligned((count, width), np.int8), np.empty(count, "f4"), np.empty(count))
        # (tile, column, row): -2 times the sketch, then the squared length.
        self.tiles = tiles = aligned((-(-len(points) // _TILE), sketcher.width + 1, _TILE), "f4")

        def fill(span: tuple[int, int]) -> None:
            some = slice(span[0] * _TILE, span[1] * _TILE)
            sketches, squares, centred = sketcher.sketch(points[some])
            if projected:
                round_rows(centred, squares, Coarse(*(part[some] for part in coarse)))
            rows = np.zeros(((span[1] - span[0]) * _TILE, sketcher.width + 1), np.float32)
            np.multiply(sketches, -2, out=rows[: len(squares), :-1])
            rows[: len(squares), -1], rows[len(squares) :, -1] = squares, np.inf
            tiles[slice(*span)] = rows.reshape(-1, _TILE, rows.shape[1]).transpose(0, 2, 1)

        threads.run(fill, threads.spans(len(tiles), max(4, 2**18 // (_TILE * points.shape[1]))))
        self.rows = _Rows(
            points, sketcher.scale, coarse, 1 if projected else 4, np.zeros(1, np.int64)
        )
        self.most = int(np.clip(2**20 * self.rows.group // len(points), 6, 96))
        self.asked = 0

    @property
    def block(self) -> int:
        """Small at first, in case the bounds prove too loose."""
        return min(self.most, 6 + 4 * self.asked) // 3 * 3

    @property
    def share_measured(self) -> float:
        """The share of the rows that the queries so far could not rule out."""
        return self.rows.measured[0] / (max(self.asked, 6) * len(self.rows.points))

    def begin(self, queries: Floats) -> Collect:
        sketches, squares, centred = self.sketcher.sketch(queries)
        bounds = aligned((len(queries), len(self.tiles) * _TILE // self.rows.group), "f4")
        _fill_bounds(np.ascontiguousarray(sketches), self.tiles, bounds)
        self.asked += len(queries)
        return lambda first, found, best, k: _confirm(
            self.rows,
            (queries[first:], squares[first:], centred[first:]),
            bounds[first:],
            found,
            best,
            k,
        )


@lean_kernel
def _fill_bounds(sketches: Array, tiles: Array, bounds: Array) -> None:
    """Stands for ``bounds[q, r] = |r|² - 2 sketch(q)·sketch(r)``, or the least of four such.

    It is a matrix product that keeps three queries by four vectors of rows in registers. With so
    few columns, BLAS spends more time writing the result than multiplying.
    """
    last, width, S = len(sketches) - 1, sketches.shape[1], SINGLES
    for t in range(len(tiles)):
        for qa in range(0, last + 1, 3):
            qb, qc = min(qa + 1, last), min(qa + 2, last)
            a = b = c = _column(tiles, t, width)
            for j in range(width):
                column = _column(tiles, t, j)
                a = _accumulate(a, column, spread(sketches, (qa, j)))
                b = _accumulate(b, column, spread(sketches, (qb, j)))
                c = _accumulate(c, column, spread(sketches, (qc, j)))
            for q, sums in ((qa, a), (qb, b), (qc, c)):
                if bounds.shape[1] == len(tiles) * S:
                    least = smaller(smaller(sums[0], sums[1]), smaller(sums[2], sums[3]))
                    store(bounds, (q, t * S), least)
                else:
                    store(bounds, (q, t * _TILE), sums[0])
                    store(bounds, (q, t * _TILE + S), sums[1])
                    store(bounds, (q, t * _TILE + 2 * S), sums[2])
                    store(bounds, (q, t * _TILE + 3 * S), sums[3])


@inline
def _column(tiles: Array, t: int, j: int) -> tuple[Array, ...]:
    first, second = load(tiles, (t, j, 0)), load(tiles, (t, j, SINGLES))
    return first, second, load(tiles, (t, j, 2 * SINGLES)), load(tiles, (t, j, 3 * SINGLES))


@inline
def _accumulate(sums: tuple[Array, ...], rows: tuple[Array, ...], x: Array) -> tuple[Array, ...]:
    first, second = multiply_add(x, rows[0], sums[0]), multiply_add(x, rows[1], sums[1])
    return first, second, multiply_add(x, rows[2], sums[2]), multiply_add(x, rows[3], sums[3])


@lean_kernel
def _confirm(
    train: _Rows,
    asked: tuple[Floats, Floats, Array],
    bounds: Array,
    found: Found,
    best: Floats,
    k: int,
) -> int:
    """Measure the rows with the k lowest bounds, which makes the collector's reach nearly final,
    and then every other row whose bound is within that reach."""
    points, scale, coarse, group, measured = train
    queries, squares, centred = asked
    starts, rows, keys = found
    for q in range(len(queries)):
        lowest = _kth_bound(bounds, q, best, k)
        forget(best)
        end, limit, radius, count = starts[q], np.inf, np.inf, 0
        for later in range(2):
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
                        if group == 1 and is_beyond(coarse, row, centred, q, radius):
                            continue
                        key = _rough_key(queries, q, points, row, limit)
                        if key <= limit:
                            rows[end], keys[end] = row, key
                            offer(best, key)
                            end, limit = end + 1, reach(best, k)
                            radius = np.sqrt(limit) * scale + blur(squares[q])
                            cut = _highest_bound(limit, scale, squares[q]) if later else cut
        close(starts, rows, keys, q, end, limit)
        for entry in range(starts[q], starts[q + 1]):
            key, row = 0.0, rows[entry]
            for j in range(points.shape[1]):
                gap = queries[q, j] - points[row, j]
                key += gap * gap
            keys[entry] = key
        measured[0] += count
    return len(queries)


@inline
def _kth_bound(bounds: Array, q: int, best: Floats, k: int) -> np.float32:
    forget(best)
    cut = np.float32(np.inf)
    for block in range(bounds.shape[1] // SINGLES):
        hits = at_most(load(bounds, (q, block * SINGLES)), splat(cut))
        while hits:
            offer(best, np.float64(bounds[q, block * SINGLES + first_lane(hits)]))
            cut, hits = np.float32(best[k - 1]), hits & (hits - 1)
    return cut


@inline
def _highest_bound(limit: float, scale: float, square: float) -> np.float32:
    """The collector's reach in the terms of `_fill_bounds`, rounded up."""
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
