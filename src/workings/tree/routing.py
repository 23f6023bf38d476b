"""Send rows down a tree."""

from typing import NamedTuple
from weakref import WeakKeyDictionary

import numpy as np
from numpy import uint64

from workings import threads
from workings.arrays import Floats, Ints
from workings.jit import inline, kernel
from workings.tree.structure import LEAF, STOP, Tree

_ABREAST = 128  # rows that walk together; their values stay in the first-level cache
_ROWS_PER_TASK = 1 << 14


class Routes(NamedTuple):
    """A tree as the routing kernel reads it."""

    limit: Floats  # the first branch is x <= limit
    links: Ints  # (nodes, 4): feature, first child, gap branch, unseen branch
    level_start: Ints
    levels: Ints
    level_branch: Ints

    @classmethod
    def of(cls, tree: Tree) -> "Routes":
        with np.errstate(over="ignore"):
            below = np.nextafter(tree.threshold, -np.inf)
        limit = np.where(tree.strict & np.isfinite(tree.threshold), below, tree.threshold)
        links = np.stack([tree.feature, tree.first_child, tree.gap_branch, tree.unseen_branch], 1)
        return cls(limit, links, tree.level_start, tree.levels, tree.level_branch)


# Kept for as long as the tree lives, so that predicting one row costs little.
_routes: WeakKeyDictionary[Tree, Routes] = WeakKeyDictionary()


def route(tree: Tree, values: Floats) -> Ints:
    """The node at which each encoded row ends: a leaf, or a split with no branch for its value."""
    routes = _routes.get(tree) or _routes.setdefault(tree, Routes.of(tree))
    ends = np.zeros(len(values), dtype=np.int64)
    if routes.links[0, 0] == LEAF:
        return ends
    cells, steps = flatten(values)
    if len(values) <= _ROWS_PER_TASK:
        _walk(routes, cells, steps, (0, len(values)), ends)
    else:
        spans = threads.spans(len(values), _ROWS_PER_TASK)
        threads.run(lambda span: _walk(routes, cells, steps, span, ends), spans)
    return ends


def flatten(values: Floats) -> tuple[Floats, tuple[int, int]]:
    """A matrix in either memory order as read-only cells, and the steps between rows and columns.

    One compiled kernel then serves both orders, without a copy.
    """
    by_column = values.flags.f_contiguous
    cells = values.ravel("F" if by_column else "C")
    if not cells.flags.aligned:
        cells = cells.copy()
    cells.flags.writeable = False
    return cells, (1, len(values)) if by_column else (values.shape[1], 1)


@kernel
def _walk(
    routes: Routes, cells: Floats, steps: tuple[int, int], span: tuple[int, int], ends: Ints
) -> None:
    """For each row: ``while node is a split: node = the child that the row's value picks``.

    One row's steps each wait for the last, and its turns cannot be predicted. So a block of rows
    takes one step each in turn, with no jump on the outcome, and the processor overlaps them.
    Unsigned indices spare the test for a negative one.
    """
    limit, links = routes.limit, routes.links
    walking = np.empty(_ABREAST, np.int64)
    for start in range(span[0], span[1], _ABREAST):
        count = min(_ABREAST, span[1] - start)
        for i in range(count):
            walking[i] = start + i
        while count:
            kept = 0
            for i in range(count):
                row = walking[uint64(i)]
                node = uint64(ends[uint64(row)])
                value = cells[uint64(row * steps[0] + links[node, 0] * steps[1])]
                branch = int(value > limit[node])
                if np.isnan(value) or np.isnan(limit[node]):
                    branch = _listed_branch(routes, np.int64(node), value)
                    if branch == STOP:
                        continue
                child = links[node, 1] + branch
                ends[uint64(row)] = child
                walking[uint64(kept)] = row
                kept += links[uint64(child), 0] != LEAF
            count = kept


@inline
def _listed_branch(routes: Routes, node: int, value: float) -> int:
    """The branch for a gap or a level."""
    if np.isnan(value):
        return routes.links[node, 2]
    low, high = routes.level_start[node], routes.level_start[node + 1]
    while low < high:
        middle = (low + high) >> 1
        if routes.levels[middle] == value:
            return routes.level_branch[middle]
        if routes.levels[middle] < value:
            low = middle + 1
        else:
            high = middle
    return routes.links[node, 3]
