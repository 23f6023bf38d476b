"""What the builder's kernels work on.

An *entry* is one cell of the table as an integer: its rank in its column, its row and the row's
class, from the high bits down. Gaps have rank 0, and ranks rise as values fall. A column's *list*
holds its entries in that order, but leaves out the lowest value of an ordered column: those rows
are whatever is not listed, so the zeros of sparse data cost nothing. Each open node owns one
*segment* of every list.

Weights are whole numbers of a small *unit*, chosen for each node, so their sums are exact and the
order of the rows cannot matter. The *cost* of a split is the sum, over its branches, of weight
times impurity. The lowest cost wins.
"""

from typing import NamedTuple

import numpy as np
from numpy import uint64

from workings.arrays import Bools, Floats, Ints
from workings.impurity.rules import NO_GAPS
from workings.jit import inline
from workings.tree.structure import LEAF

GINI, ENTROPY, ERROR, GAIN_RATIO = range(4)  # positions in impurity's CRITERIA
_NO_TEST, _NO_VALUES = np.array([[LEAF], [0], [NO_GAPS]], np.int32), np.full((1, 2), np.nan)


class Packing(NamedTuple):
    """Where an entry keeps its parts."""

    row_shift: int
    rank_shift: int


class Lists(NamedTuple):
    """The sorted columns, and the table that they came from."""

    entries: Ints  # (columns + 1, rows); the last list has every row, and no ranks
    packing: Packing
    lowest_row: Ints  # for each column, a row with its lowest value
    cells: Floats  # with `steps`, as `routing.flatten` gives them
    steps: tuple[int, int]


class Level(NamedTuple):
    """The nodes at one depth."""

    n_rows: Ints
    units: Ints  # (nodes, classes)
    unit: Floats
    counts: Floats  # units × unit
    n_present: Ints
    present: Ints  # (nodes, classes): the classes that occur, first
    slack: Floats  # (nodes, 2): costs tie within cost × slack[0] + slack[1]
    is_open: Bools  # whether a split is to be looked for

    @classmethod
    def empty(cls, size: int, n_classes: int) -> "Level":
        shape = (size, n_classes)
        return cls(
            np.empty(size, np.int64),
            np.zeros(shape, np.int64),
            np.empty(size),
            np.empty(shape),
            np.empty(size, np.int64),
            np.empty(shape, np.int16),
            np.empty((size, 2)),
            np.empty(size, bool),
        )


class Frontier(NamedTuple):
    """The open nodes of a level, and the best split that each column offers them."""

    nodes: Ints
    bounds: Ints  # (columns + 1, open nodes + 1): where the segments start
    cost: Floats  # (columns, open nodes); infinite if the column cannot win
    cut: Ints  # beside `cost`: the entries before it go second; negated if the gaps go first
    record: Floats  # for each open node, the lowest cost that any thread has met so far

    @classmethod
    def empty(cls, nodes: Ints, bounds: Ints) -> "Frontier":
        shape, record = (len(bounds) - 1, len(nodes)), np.empty(len(nodes))
        record.fill(np.inf)
        return cls(nodes, bounds, np.empty(shape), np.empty(shape, np.int32), record)


class Splits(NamedTuple):
    """The test at each node of a level."""

    column: Ints
    n_children: Ints
    gap_branch: Ints  # NO_GAPS where none were seen
    between: Floats  # (nodes, 2): the values on either side of the threshold

    @classmethod
    def none(cls, size: int) -> "Splits":
        tests = _NO_TEST.repeat(size, axis=1)
        return cls(tests[0], tests[1], tests[2], _NO_VALUES.repeat(size, axis=0))


class Search(NamedTuple):
    """`SplitRules` for the kernels."""

    criterion: int
    multiway: bool
    min_rows: int
    min_weight: float


@inline
def class_of(entry: int, packing: Packing) -> uint64:
    # Indices are unsigned to spare the test for a negative one.
    return uint64(entry & ((1 << packing.row_shift) - 1))


@inline
def row_of(entry: int, packing: Packing) -> uint64:
    return uint64((entry & ((1 << packing.rank_shift) - 1)) >> packing.row_shift)


@inline
def in_units(weight: float, unit: float) -> int:
    return max(int(np.rint(weight / unit)), 1)


@inline
def value_at(lists: Lists, row: int, column: int) -> float:
    return lists.cells[row * lists.steps[0] + column * lists.steps[1]]
