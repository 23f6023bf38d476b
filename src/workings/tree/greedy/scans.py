"""The best threshold in one segment, by counting rows.

Each scan stands for this loop, which moves rows one at a time from the low branch to the high one:

    for each entry, from the highest value down:
        high[class] += weight;  low[class] -= weight
        if the next value differs and both branches are large enough:
            keep this cut if cost(high) + cost(low) is the least so far, or ties with it

So of tied cuts the last is kept, which has the lowest threshold. A scan returns the least cost and
that cut, or infinity if no cost is within its `limit`.

With two classes, most entries are only counted. The cuts inside a block of entries lie in a
rectangle of class counts. Cost is concave in those counts, so if it is over the limit at the four
*corners*, it is so throughout.
"""

from typing import NamedTuple

import numpy as np
from numpy import uint64

from workings.arrays import Ints
from workings.jit import inline
from workings.tree.greedy.state import Level, Packing, class_of

_BLOCK = 32
_LOG_BITS = 62  # of the largest entry in the table of n log n


class Scan(NamedTuple):
    """One pass over a segment. A cut at i sends the entries from `start` to i - 1 high."""

    node: int
    start: int
    first: int  # the first cut that leaves enough rows in each branch
    last: int  # and the last
    stop: int
    limit: float
    packing: Packing


class Logs(NamedTuple):
    """n log n for every count, in whole multiples of `unit`, so that running sums do not drift."""

    table: Ints
    unit: float

    @classmethod
    def up_to(cls, n: int) -> "Logs":
        counts = np.arange(n + 1.0)
        counts[1:] *= np.log(counts[1:])
        unit = 2.0 ** (int(counts[-1]).bit_length() - _LOG_BITS)
        return cls(np.rint(counts / unit).astype(np.int64), unit)


@inline
def is_cut(listed: Ints, i: int, scan: Scan) -> bool:
    parted = i == scan.stop or (listed[i] ^ listed[i - 1]) >> scan.packing.rank_shift != 0
    return parted and i >= scan.first


@inline
def tied_with(cost: float, level: Level, node: int) -> float:
    """The highest cost that counts as equal to this one."""
    return cost + (cost * level.slack[node, 0] + level.slack[node, 1])


@inline
def count_ones(listed: Ints, start: int, size: int) -> int:
    """How many of `size` entries are in the second of two classes."""
    count = 0
    for i in range(size):
        count += listed[uint64(start + i)] & 1
    return count


@inline
def scan_gini(listed: Ints, scan: Scan, level: Level, high: Ints) -> tuple[float, int]:
    """Gini impurity without weights.

    A branch's cost is twice its pairs of rows that differ in class, over its rows. Moving a row
    changes the pairs by a count at hand, and comparing with the limit needs no division.
    """
    total, n = level.units[scan.node], level.n_rows[scan.node]
    high_pairs = low_pairs = 0
    for k in range(level.n_present[scan.node]):
        c = uint64(level.present[scan.node, k])
        high[c] = 0
        low_pairs += total[c] * (n - total[c])
    low_pairs >>= 1
    least, cut, limit, moved, at = np.inf, 0, scan.limit / 2, 0, scan.start
    while at < scan.last:
        end = at + _BLOCK if len(total) == 2 and at + _BLOCK < scan.last else scan.last
        if end < scan.last:
            ones, hopeless = count_ones(listed, at, _BLOCK), True
            for corner in range(4):
                a = float(high[0] + (_BLOCK - ones) * (corner & 1))
                b = float(high[1] + ones * (corner >> 1))
                c, d = total[0] - a, total[1] - b
                hopeless &= a * b * (c + d) + c * d * (a + b) > limit * ((a + b) * (c + d))
            if hopeless:
                high[0], high[1], moved = high[0] + _BLOCK - ones, high[1] + ones, moved + _BLOCK
                high_pairs = high[0] * high[1]
                low_pairs, at = (total[0] - high[0]) * (total[1] - high[1]), end
        for i in range(at, end):
            label = class_of(listed[uint64(i)], scan.packing)
            unlike = moved - high[label]
            high[label] += 1
            high_pairs += unlike
            low_pairs -= n - total[label] - unlike
            moved += 1
            n_high, n_low = float(moved), float(n - moved)
            scaled = high_pairs * n_low + low_pairs * n_high
            if scaled <= limit * (n_high * n_low) and is_cut(listed, i + 1, scan):
                cost = 2 * scaled / (n_high * n_low)
                least, cut = cost if cost < least else least, i + 1
                limit = tied_with(least, level, scan.node) / 2
        at = end
    return least, cut


@inline
def scan_entropy(
    listed: Ints, scan: Scan, level: Level, high: Ints, logs: Logs
) -> tuple[float, int]:
    """Entropy without weights: a branch costs f(rows) - Σ f(class count), for f(n) = n log n.

    Moving a row changes one term of each sum, and f comes from a table.
    """
    total, n, f = level.units[scan.node], level.n_rows[scan.node], logs.table
    terms = 0
    for k in range(level.n_present[scan.node]):
        c = uint64(level.present[scan.node, k])
        high[c] = 0
        terms += f[total[c]]
    least, cut, limit, moved, at = np.inf, 0, scan.limit / logs.unit, 0, scan.start
    while at < scan.last:
        end = at + _BLOCK if len(total) == 2 and at + _BLOCK < scan.last else scan.last
        if end < scan.last:
            ones, hopeless, after = count_ones(listed, at, _BLOCK), True, 0
            for corner in range(4):
                a, b = high[0] + (_BLOCK - ones) * (corner & 1), high[1] + ones * (corner >> 1)
                after = _both(f, a, total[0]) + _both(f, b, total[1])
                hopeless &= _both(f, a + b, n) - after > limit
            if hopeless:
                high[0], high[1], moved = high[0] + _BLOCK - ones, high[1] + ones, moved + _BLOCK
                terms, at = after, end
        for i in range(at, end):
            c = class_of(listed[uint64(i)], scan.packing)
            terms += _both(f, high[c] + 1, total[c]) - _both(f, high[c], total[c])
            high[c] += 1
            moved += 1
            scaled = _both(f, moved, n) - terms
            if scaled <= limit and is_cut(listed, i + 1, scan):
                cost = scaled * logs.unit
                least, cut = cost if cost < least else least, i + 1
                limit = tied_with(least, level, scan.node) / logs.unit
        at = end
    return least, cut


@inline
def _both(f: Ints, part: int, whole: int) -> int:
    return f[uint64(part)] + f[uint64(whole - part)]
