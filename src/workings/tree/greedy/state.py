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

from numpy import uint64

from workings.arrays import Floats, Ints
from workings.jit import inline

GINI, ENTROPY, ERROR, GAIN_RATIO = range(4)  # positions in impurity's CRITERIA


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


class Frontier(NamedTuple):
    """The open nodes of a level, and the best split that each column offers them."""

    nodes: Ints
    bounds: Ints  # (columns + 1, open nodes + 1): where the segments start
    cost: Floats  # (columns, open nodes); infinite if the column cannot win
    cut: Ints  # beside `cost`: the entries before it go second; negated if the gaps go first
    record: Floats  # for each open node, the lowest cost that any thread has met so far


class Splits(NamedTuple):
    """The test at each node of a level."""

    column: Ints
    n_children: Ints
    gap_branch: Ints  # NO_GAPS where none were seen
    between: Floats  # (nodes, 2): the values on either side of the threshold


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
def value_at(lists: Lists, row: int, column: int) -> float:
    return lists.cells[row * lists.steps[0] + column * lists.steps[1]]
