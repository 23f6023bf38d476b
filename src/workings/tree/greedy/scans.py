"""The best threshold in one segment.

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
from workings.tree.greedy.costs import branch_cost, list_classes, split_cost, surprise
from workings.tree.greedy.state import ENTROPY, GAIN_RATIO, Level, Packing, Search, class_of, row_of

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
def _is_cut(listed: Ints, i: int, scan: Scan) -> bool:
    parted = i == scan.stop or (listed[i] ^ listed[i - 1]) >> scan.packing.rank_shift != 0
    return parted and i >= scan.first


@inline
def tied_with(cost: float, level: Level, node: int) -> float:
    """The highest cost that counts as equal to this one."""
    return cost + (cost * level.slack[node, 0] + level.slack[node, 1])


@inline
def _ones(listed: Ints, start: int) -> int:
    """How many of a block's rows are in the second of two classes."""
    count = 0
    for i in range(_BLOCK):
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
            ones, hopeless = _ones(listed, at), True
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
            if scaled <= limit * (n_high * n_low) and _is_cut(listed, i + 1, scan):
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
            ones, hopeless, after = _ones(listed, at), True, 0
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
            if scaled <= limit and _is_cut(listed, i + 1, scan):
                cost = scaled * logs.unit
                least, cut = cost if cost < least else least, i + 1
                limit = tied_with(least, level, scan.node) / logs.unit
        at = end
    return least, cut


@inline
def _both(f: Ints, part: int, whole: int) -> int:
    return f[uint64(part)] + f[uint64(whole - part)]


class Weighing(NamedTuple):
    """What the general scan needs."""

    search: Search
    row_units: Ints
    # Rows of class weights: the high and low branches, their total, each class's slot, the high
    # branch before the last stride, and the two branches at a corner.
    work: Ints


@inline
def scan_any(listed: Ints, scan: Scan, level: Level, weighing: Weighing) -> tuple[float, int]:
    """Any criterion, with weights.

    A branch's cost never falls as it gains rows. So no cut inside a stretch of entries costs less
    than the high branch before it plus the low branch after it. The scan strides over stretches
    that this or the corners rule out, and goes back for a shorter stride where they do not.
    """
    work, rule = weighing.work, weighing.search.criterion
    impurity = ENTROPY if rule == GAIN_RATIO else rule
    total = work[2, : level.n_present[scan.node]]
    whole = list_classes(level, scan.node, work[3], total)
    for c in range(len(total)):
        work[4, c] = 0
    lightest = weighing.search.min_weight / level.unit[scan.node]
    parent = branch_cost(ENTROPY, total, whole, total) if rule == GAIN_RATIO else 0.0
    least, cut, limit = np.inf, 0, scan.limit
    at, stride, size, high_before, before, spread_before = scan.start, 1, 0, 0.0, 0.0, 0.0
    while at < scan.last:
        end = min(at + stride, scan.last)
        while end < scan.last and not _is_cut(listed, end, scan):
            end += 1
        grown = size + _stride(listed, (at, end), scan.packing, weighing, total)
        high = branch_cost(impurity, work[0], grown, total)
        low = branch_cost(impurity, work[1], whole - grown, total)
        ceiling, spread = limit * (1 + 1e-9), 0.0
        if rule == GAIN_RATIO:  # the entropy cost that a ratio within the limit can have
            spread = surprise(grown, whole) + surprise(whole - grown, whole)
            ceiling = parent * (1 + 1e-9) - (1 - min(ceiling, 1.0)) * min(spread, spread_before)
        doubtful = stride > 1 and high_before + low <= ceiling
        if doubtful and len(total) == 2 and min(before, high + low) > ceiling:
            doubtful = _least_corner(impurity, work, total, whole) <= ceiling
        if doubtful:
            stride = (stride + 1) // 3
            continue
        heavy = lightest <= min(grown, whole - grown)
        if high + low <= ceiling and heavy and _is_cut(listed, end, scan):
            cost = split_cost(rule, work, grown, total, whole) if rule == GAIN_RATIO else high + low
            if cost <= limit:
                least, cut = min(cost, least), end
                limit = tied_with(least, level, scan.node)
        # At the low branch's mean cost for each row, this many rows use up most of the margin.
        room = 0.7 * (high + low - ceiling) * (level.n_rows[scan.node] - end + scan.start)
        bolder = stride + stride // 2 + 1 if len(total) == 2 else 1
        stride = max(int(min(room / (low + 1e-300), scan.last)), bolder) if room > 0 else 1
        stride = max(min(stride, scan.last - end), 1)
        at, size, high_before, before, spread_before = end, grown, high, high + low, spread
        for c in range(len(total)):
            work[4, c] = work[0, c]
    return least, cut


@inline
def _stride(
    listed: Ints, span: tuple[int, int], packing: Packing, on: Weighing, total: Ints
) -> int:
    """Work out both branches after a stretch of entries has moved, and return its weight."""
    work, moved, second = on.work, 0, 0
    for c in range(len(total)):
        work[0, c] = work[4, c]
    for i in range(span[0], span[1]):
        entry = listed[uint64(i)]
        weight = on.row_units[row_of(entry, packing)]
        moved += weight
        if packing.row_shift == 1:  # two sums fit in registers
            second += weight * (entry & 1)
        else:
            work[0, uint64(work[3, class_of(entry, packing)])] += weight
    if packing.row_shift == 1:
        work[0, 0], work[0, 1] = work[0, 0] + moved - second, work[0, 1] + second
    for c in range(len(total)):
        work[1, c] = total[c] - work[0, c]
    return moved


@inline
def _least_corner(impurity: int, work: Ints, total: Ints, whole: int) -> float:
    """The lower cost of moving the last stride's rows of just one of two classes."""
    least = np.inf
    for c in range(2):
        work[5, c], work[5, 1 - c] = work[0, c], work[4, 1 - c]
        work[6, 0], work[6, 1] = total[0] - work[5, 0], total[1] - work[5, 1]
        least = min(least, split_cost(impurity, work[5:], work[5, 0] + work[5, 1], total, whole))
    return least
