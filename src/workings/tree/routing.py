"""Send rows down a tree."""

from typing import NamedTuple
from weakref import WeakKeyDictionary

import numpy as np
from numpy import uint64

from workings import threads
from workings.arrays import Floats, Ints
from workings.jit import inline, lean_kernel
from workings.tree.structure import LEAF, STOP, Tree

_ABREAST = 128  # rows that walk together; their values stay in the first-level cache
_STEPS = 4
_SHORT_ROW = 32  # columns
_ROWS_PER_TASK = 1 << 14


class Routes(NamedTuple):
    """A tree as the routing kernel reads it. A leaf is a split that leads back to itself."""

    limit: Floats  # the first branch is x <= limit; NaN for a category
    feature: Ints
    first_child: Ints
    gap_branch: Ints
    unseen_branch: Ints
    level_start: Ints
    levels: Ints
    level_branch: Ints

    @classmethod
    def of(cls, tree: Tree) -> "Routes":
        leaf = tree.feature == LEAF
        with np.errstate(over="ignore"):
            below = np.nextafter(tree.threshold, -np.inf)
        limit = np.where(tree.strict & np.isfinite(tree.threshold), below, tree.threshold)
        return cls(
            np.where(leaf, np.inf, limit),
            np.where(leaf, 0, tree.feature),
            np.where(leaf, np.arange(tree.n_nodes, dtype=np.int32), tree.first_child),
            np.where(leaf, STOP, tree.gap_branch),
            tree.unseen_branch,
            tree.level_start,
            tree.levels,
            tree.level_branch,
        )


# Kept for as long as the tree lives, so that predicting one row costs little.
_routes: WeakKeyDictionary[Tree, Routes] = WeakKeyDictionary()


def route(tree: Tree, values: Floats) -> Ints:
    """The node at which each encoded row ends: a leaf, or a split with no branch for its value."""
    routes = _routes.get(tree) or _routes.setdefault(tree, Routes.of(tree))
    if tree.n_nodes == 1:
        return np.zeros(len(values), dtype=np.int64)
    ends = np.empty(len(values), dtype=np.int64)
    cells, steps = flatten(values)

    def walk(span: tuple[int, int]) -> None:
        _walk(routes, cells, steps, span, ends, np.empty((3, _ABREAST), np.int64))

    # Each step through a long row is likely to miss the cache, so fewer repay a thread.
    per_task = _ROWS_PER_TASK if values.shape[1] <= _SHORT_ROW else _ROWS_PER_TASK // 8
    if len(values) <= per_task:
        walk((0, len(values)))
    else:
        threads.run(walk, threads.spans(len(values), per_task))
    return ends


def paths(tree: Tree, ends: Ints) -> tuple[Ints, Ints]:
    """Where each path starts, and the nodes from the root to each of `ends`, path after path."""
    starts = np.append(0, np.cumsum(tree.depth[ends] + 1))
    passed = np.empty(starts[-1], np.int32)
    _climb(tree.parent, ends, starts, passed)
    return starts, passed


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


@lean_kernel
def _walk(
    routes: Routes,
    cells: Floats,
    steps: tuple[int, int],
    span: tuple[int, int],
    ends: Ints,
    walking: Ints,
) -> float:
    """For each row: ``while node is a split: node = the child that the row's value picks``.

    One row's steps each wait for the last, and its turns cannot be predicted. So a block of rows
    takes one step each in turn, with no jump on the outcome, and the processor overlaps them.
    Every few steps, the rows that have stopped moving leave the block. Unsigned indices spare the
    test for a negative one.

    Short rows are first read straight through, which brings them into the cache much faster than
    the walk would. The sum of what was read is returned only so that the reading is not skipped.
    """
    limit, feature, first_child = routes.limit, routes.feature, routes.first_child
    rows, offsets, nodes, read = walking[0], walking[1], walking[2], 0.0
    for start in range(span[0], span[1], _ABREAST):
        count = min(_ABREAST, span[1] - start)
        if steps[1] == 1 and steps[0] <= _SHORT_ROW:
            for cell in range(start * steps[0], (start + count) * steps[0], 8):
                read += cells[uint64(cell)]
        for i in range(count):
            rows[i], offsets[i] = start + i, (start + i) * steps[0]
            nodes[i] = ends[uint64(start + i)] = 0
        while count:
            for _ in range(_STEPS):
                for i in range(count):
                    node = uint64(nodes[i])
                    value = cells[uint64(offsets[i] + feature[node] * steps[1])]
                    if np.isnan(value) | np.isnan(limit[node]):
                        branch = _listed_branch(routes, nodes[i], value)
                        if branch != STOP:
                            nodes[i] = first_child[node] + branch
                    else:
                        nodes[i] = first_child[node] + (value > limit[node])
            kept = 0
            for i in range(count):
                row, at, to = rows[i], nodes[i], uint64(kept)
                kept += (at != ends[uint64(row)]) & (first_child[uint64(at)] != at)
                ends[uint64(row)] = nodes[to] = at
                rows[to], offsets[to] = row, offsets[i]
            count = kept
    return read


@inline
def _listed_branch(routes: Routes, node: int, value: float) -> int:
    """The branch for a gap or a level."""
    if np.isnan(value):
        return routes.gap_branch[node]
    low, high = routes.level_start[node], routes.level_start[node + 1]
    while low < high:
        middle = (low + high) >> 1
        if routes.levels[middle] == value:
            return routes.level_branch[middle]
        if routes.levels[middle] < value:
            low = middle + 1
        else:
            high = middle
    return routes.unseen_branch[node]


@lean_kernel
def _climb(parent: Ints, ends: Ints, starts: Ints, passed: Ints) -> None:
    for row, node in enumerate(ends):
        for place in range(starts[row + 1] - 1, starts[row] - 1, -1):
            passed[uint64(place)], node = node, parent[uint64(node)]
