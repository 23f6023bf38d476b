"""Count the rows of each new node, and hand it its segments."""

import math
from typing import NamedTuple

import numpy as np

from workings.arrays import Bools, Floats, Ints
from workings.impurity.measures import rounding
from workings.jit import inline, int64, lean_kernel, uint64
from workings.lanes import prefetch
from workings.tree.greedy.state import Level, Lists, class_of, in_units, row_of

_rounding = inline(rounding)
_AHEAD = 256  # entries; a list that does not fit in the cache is fetched this far in advance


class Descent(NamedTuple):
    """How the rows of the open nodes pass to the next level."""

    bounds: Ints  # of the open nodes' segments
    n_children: Ints  # of each open node
    branch: Ints  # of each row
    # The same as one bit for each row, for splits in two. Those stay in the first-level cache.
    bits: Ints

    @classmethod
    def of(cls, bounds: Ints, n_children: Ints, branch: Ints) -> "Descent":
        bits = np.packbits(branch, bitorder="little").view("<i8").astype(np.int64, copy=False)
        return cls(bounds, n_children, branch, bits)


@lean_kernel
def tally(
    lists: Lists, descent: Descent, level: Level, row_units: Ints | None, fewest: int
) -> None:
    """Add each row to its child's class, and fill in the level. Without `row_units` each weighs 1.

    A child is open if it is impure and has the `fewest` rows that can be split.
    """
    everyone, bounds, first = lists.entries[-1], descent.bounds[-1], 0
    for f in range(len(descent.n_children)):
        if descent.n_children[f]:
            for i in range(int64(bounds[f]), bounds[f + 1]):
                entry = everyone[uint64(i)]
                row = row_of(entry, lists.packing)
                child = uint64(first + descent.branch[row])
                weight = 1 if row_units is None else row_units[row]
                level.units[child, class_of(entry, lists.packing)] += weight
            first += descent.n_children[f]
    for child in range(first):
        units, n_present, whole, most = level.units[child], 0, 0, 0
        for c in range(len(units)):
            level.present[child, n_present] = c
            n_present, whole = n_present + (units[c] > 0), whole + units[c]
            most = units[c] if units[c] > most else most
        if row_units is None:
            level.n_rows[child], level.unit[child] = whole, 1.0
        slack = _rounding(n_present, 0 if row_units is None else level.n_rows[child])
        level.n_present[child], level.slack[child, 0], level.slack[child, 1] = n_present, slack, 0.0
        level.is_open[child] = n_present > 1 and level.n_rows[child] >= fewest
        lead = most * level.unit[child]
        for c in range(
            len(units)
        ):  # classes that tie for the lead but for rounding are made to tie
            count = units[c] * level.unit[child]
            level.counts[child, c] = lead if count >= lead * (1 - slack) else count


@lean_kernel
def weigh(lists: Lists, descent: Descent, level: Level, weights: Floats, row_units: Ints) -> None:
    """Count each child's rows, choose its unit, and round the rows' weights to that unit.

    The unit is a power of two that makes the child weigh about 2^61. The first pass finds the
    heaviest row, which gives a safe unit; the second sums in that unit, which gives a fine one.
    """
    everyone, bounds, first = lists.entries[-1], descent.bounds[-1], 0
    unit, sums = level.unit, level.n_present
    for f in range(len(descent.n_children)):
        children = range(first, first + descent.n_children[f])
        for child in children:
            unit[child] = sums[child] = level.n_rows[child] = 0
        for stage in range(3 if descent.n_children[f] else 0):
            for i in range(int64(bounds[f]), bounds[f + 1]):
                row = row_of(everyone[uint64(i)], lists.packing)
                at = uint64(first + descent.branch[row])
                if stage == 0:
                    level.n_rows[at] += 1
                    if weights[row] > unit[at]:
                        unit[at] = weights[row]
                elif stage == 1:
                    sums[at] += int(weights[row] / unit[at]) + 1
                else:
                    row_units[row] = in_units(weights[row], unit[at])
            for child in children if stage < 2 else range(0):
                times = level.n_rows[child] if stage == 0 else sums[child]
                exponent = math.frexp(unit[child])[1] + math.frexp(float(times))[1] - 62
                unit[child] = math.ldexp(1.0, max(exponent, -1074))
        first += descent.n_children[f]


@lean_kernel
def split_in_two(
    lists: Lists, descent: Descent, is_open: Bools, columns: Ints, bounds: Ints, spare: Ints
) -> None:
    """Divide each segment between its node's open children, in order, and write their `bounds`.

    It stands for ``(left if branch[row] == 0 else right).append(entry)``. That test cannot be
    predicted, so each entry is written to both places and just one of them moves on.
    """
    for j in columns:
        listed = lists.entries[j]
        child = f_new = end = bounds[j, 0] = 0
        for f in range(len(descent.n_children)):
            if descent.n_children[f] == 0:
                continue
            keep_left, keep_right = int64(is_open[child]), int64(is_open[child + 1])
            child += 2
            if keep_left + keep_right == 0:
                continue
            n_spare = 0
            for i in range(int64(descent.bounds[j, f]), descent.bounds[j, f + 1]):
                prefetch(listed, i + _AHEAD)
                entry = listed[uint64(end)] = spare[uint64(n_spare)] = listed[uint64(i)]
                row = int64(row_of(entry, lists.packing))
                second = descent.bits[uint64(row >> 6)] >> (row & 63) & 1
                end += second ^ keep_left
                n_spare += second
            if keep_left + keep_right == 2:
                f_new += 1
                bounds[j, f_new] = end
                for i in range(n_spare):
                    listed[uint64(end + i)] = spare[i]
                end += n_spare
            f_new += 1
            bounds[j, f_new] = end


@lean_kernel
def split_in_many(
    lists: Lists, descent: Descent, is_open: Bools, columns: Ints, bounds: Ints, spare: Ints
) -> None:
    """`split_in_two` for any number of children, by counting sort. `spare` is twice as long."""
    places = spare[len(spare) // 2 :]
    for j in columns:
        listed = lists.entries[j]
        first = f_new = end = bounds[j, 0] = 0
        for f in range(len(descent.n_children)):
            if descent.n_children[f] == 0:
                continue
            for way in range(descent.n_children[f]):
                places[way] = 0
            n_spare = 0
            for i in range(int64(descent.bounds[j, f]), descent.bounds[j, f + 1]):
                entry = spare[uint64(n_spare)] = listed[uint64(i)]
                way = descent.branch[row_of(entry, lists.packing)]
                places[uint64(way)] += 1
                n_spare += is_open[uint64(first + way)]
            for way in range(descent.n_children[f]):
                if is_open[first + way]:
                    places[way], end, f_new = end, end + places[way], f_new + 1
                    bounds[j, f_new] = end
            for i in range(n_spare):
                way = descent.branch[row_of(spare[i], lists.packing)]
                listed[uint64(places[uint64(way)])] = spare[i]
                places[uint64(way)] += 1
            first += descent.n_children[f]
