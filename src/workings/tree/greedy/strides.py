"""The best threshold in one segment, for any criterion and with weights.

This stands for the same loop as the scans in `scans`, but a cost here takes a pass over the
classes. So it *strides* over each stretch of entries in which no cut can win, and goes back for a
shorter stride where one might. Three things rule a stretch out:

- A branch's cost never falls as it gains rows. So no cut inside costs less than the high branch
  before the stretch plus the low branch after it.
- With two classes, the corners.
- Majority error is flat wherever one class leads in both branches. Such cuts all tie, so only the
  last of them matters.
"""

from typing import NamedTuple

import numpy as np
from numpy import uint64

from workings.arrays import Floats, Ints
from workings.jit import inline
from workings.tree.greedy.costs import (
    ROUGHNESS,
    branch_cost,
    list_classes,
    rough_cost,
    split_cost,
    surprise,
)
from workings.tree.greedy.scans import Scan, count_ones, is_cut, tied_with
from workings.tree.greedy.state import (
    ENTROPY,
    ERROR,
    GAIN_RATIO,
    Level,
    Search,
    class_of,
    in_units,
    row_of,
)

# The rows of `Weighing.work`, which hold class weights: the two branches after a stride, their
# total, each class's slot, the high branch before the stride, and the two branches at a corner.
_HIGH, _LOW, _TOTAL, _SLOT, _BEFORE, _CORNER_HIGH, _CORNER_LOW = range(7)
WORK_ROWS = 7


class Weighing(NamedTuple):
    """What the striding scan needs."""

    search: Search
    row_units: Ints
    pair: Floats  # the weight of each class's rows if there are two and that is all; or empty
    work: Ints


@inline
def scan_any(listed: Ints, scan: Scan, level: Level, weighing: Weighing) -> tuple[float, int]:
    """The least cost and its cut, as the other scans give them."""
    work, rule, unit = weighing.work, weighing.search.criterion, level.unit[scan.node]
    impurity = ENTROPY if rule == GAIN_RATIO else rule
    total = work[_TOTAL, : level.n_present[scan.node]]
    whole = list_classes(level, scan.node, work[_SLOT], total)
    for c in range(len(total)):
        work[_BEFORE, c] = 0
    pair = (0, 0)
    if len(weighing.pair):
        pair = in_units(weighing.pair[0], unit), in_units(weighing.pair[1], unit)
    lightest = weighing.search.min_weight / unit
    parent = branch_cost(ENTROPY, total, whole, total) if rule == GAIN_RATIO else 0.0
    least, cut, limit = np.inf, 0, scan.limit
    at, stride, size, high_before, before, spread_before = scan.start, 1, 0, 0.0, 0.0, 0.0
    while at < scan.last:
        end = min(at + stride, scan.last)
        while end < scan.last and not is_cut(listed, end, scan):
            end += 1
        grown = size + _move(listed[at:end], scan, weighing, pair, total)
        high = rough_cost(impurity, work[_HIGH], grown, total)
        low = rough_cost(impurity, work[_LOW], whole - grown, total)
        ceiling, spread = limit * (1 + 1e-9), 0.0
        if rule == GAIN_RATIO:  # the entropy cost that a ratio within the limit can have
            spread = surprise(grown, whole) + surprise(whole - grown, whole)
            ceiling = parent * (1 + 1e-9) - (1 - min(ceiling, 1.0)) * min(spread, spread_before)
        ceiling += ROUGHNESS * whole if impurity == ENTROPY else 0.0
        allowed = lightest <= min(grown, whole - grown) and is_cut(listed, end, scan)
        flat = rule == ERROR and allowed and _one_class_leads(work, total)
        doubtful = stride > 1 and high_before + low <= ceiling and not flat
        if doubtful and len(total) == 2 and min(before, high + low) > ceiling:
            doubtful = _least_corner(impurity, work, total, whole) <= ceiling
        if doubtful:
            stride = (stride + 1) // 3
            continue
        if high + low <= ceiling and allowed:
            cost = split_cost(rule, work, grown, total, whole)
            if cost <= limit:
                least, cut = min(cost, least), end
                limit = tied_with(least, level, scan.node)
        # At the low branch's mean cost for each row, this many rows use up most of the margin.
        room = 0.7 * (high + low - ceiling) * (level.n_rows[scan.node] - end + scan.start)
        bolder = stride + stride // 2 + 1 if len(total) == 2 or flat else 1
        stride = max(int(min(room / (low + 1e-300), scan.last)), bolder) if room > 0 or flat else 1
        stride = max(min(stride, scan.last - end), 1)
        at, size, high_before, before, spread_before = end, grown, high, high + low, spread
        for c in range(len(total)):
            work[_BEFORE, c] = work[_HIGH, c]
    return least, cut


@inline
def _move(stretch: Ints, scan: Scan, on: Weighing, pair: tuple[int, int], total: Ints) -> int:
    """Work out both branches after a stretch of entries has moved, and return its weight."""
    work, packing, moved, second = on.work, scan.packing, 0, 0
    for c in range(len(total)):
        work[_HIGH, c] = work[_BEFORE, c]
    if pair[0]:  # counting is much faster than looking weights up
        ones = count_ones(stretch, 0, len(stretch))
        moved, second = (len(stretch) - ones) * pair[0] + ones * pair[1], ones * pair[1]
    for i in range(0 if pair[0] else len(stretch)):
        entry = stretch[i]
        weight = on.row_units[row_of(entry, packing)]
        moved += weight
        if packing.row_shift == 1:  # two sums fit in registers
            second += weight * (entry & 1)
        else:
            work[_HIGH, uint64(work[_SLOT, class_of(entry, packing)])] += weight
    if packing.row_shift == 1:
        work[_HIGH, 0], work[_HIGH, 1] = work[_HIGH, 0] + moved - second, work[_HIGH, 1] + second
    for c in range(len(total)):
        work[_LOW, c] = total[c] - work[_HIGH, c]
    return moved


@inline
def _one_class_leads(work: Ints, total: Ints) -> bool:
    """Whether the node's heaviest class leads or ties in both branches, all along a stride."""
    top = 0
    for c in range(len(total)):
        top = c if total[c] > total[top] else top
    leads = True
    for c in range(len(total)):
        behind = work[_HIGH, c] <= work[_BEFORE, top]
        leads &= c == top or (behind and total[c] - work[_BEFORE, c] <= work[_LOW, top])
    return leads


@inline
def _least_corner(impurity: int, work: Ints, total: Ints, whole: int) -> float:
    """The lower cost of moving the last stride's rows of just one of two classes."""
    least, high, low = np.inf, work[_CORNER_HIGH], work[_CORNER_LOW]
    for c in range(2):
        high[c], high[1 - c] = work[_HIGH, c], work[_BEFORE, 1 - c]
        low[0], low[1] = total[0] - high[0], total[1] - high[1]
        size = high[0] + high[1]
        cost = rough_cost(impurity, high, size, total)
        least = min(least, cost + rough_cost(impurity, low, whole - size, total))
    return least
