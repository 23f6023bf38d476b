"""A k-d tree, for many rows with few columns.

Each node knows the box around its rows. The distance to a box is summed in the same order as the
distance to a row, and rounding keeps order, so a row is never nearer than its box.
"""

from typing import Any, NamedTuple

import numpy as np

from workings import threads
from workings.arrays import Floats, Ints
from workings.jit import inline, lean_kernel
from workings.lanes import DOUBLES, at_most, first_lane, load, splat, spread, store
from workings.neighbors.search.found import Collect, Found, close, forget, offer, reach
from workings.pairwise import LARGEST, SQUARES, add_term

# Rows in a leaf.
_FEWEST, _MOST = 12, 48
_SAMPLE = 15
# A child has at least 1/32 of its parent's rows, which bounds the depth.
_DEEPEST = 1024
# The columns of `nodes`. The left child is the next node; a leaf has no right child.
_START, _STOP, _RIGHT, _AXIS = range(4)


class _Tree(NamedTuple):
    nodes: Ints
    # (node, 2): along its axis, where the left child ends and where the right child begins.
    edges: Floats
    boxes: Floats  # (node, column, low or high)
    order: Ints  # the rows, leaf by leaf
    columns: Floats  # (column, position in `order`)


class KdTree:
    def __init__(self, points: Floats, term: int) -> None:
        rows, width = points.shape
        count = 2 * (rows // _FEWEST) + 1
        self.term, self.block = term, int(np.clip(2**31 // points.size, 64, 4096))
        self.tree = tree = _Tree(
            np.empty((count, 4), np.int32),
            np.empty((count, 2)),
            np.empty((count, width, 2)),
            np.arange(rows, dtype=np.int32),
            np.empty((width, rows + DOUBLES)),
        )
        tree.nodes[0], tree.columns[:, rows:] = (0, rows, 0, 0), 0.0

        def grow(root: int, most: int) -> Ints:
            size = tree.nodes[root, _STOP] - tree.nodes[root, _START]
            queue = np.full(2 * (size // _FEWEST) + 1, root)
            scratch = np.empty(size, np.int32), np.empty(_SAMPLE)
            return queue[: _grow(points, tree.nodes, tree.order, queue, most, *scratch)]

        top = grow(0, max(rows // 6, 2**13))
        is_open = tree.nodes[top, _RIGHT] == 0
        threads.run(lambda root: _wrap(points, tree, grow(root, _MOST)), top[is_open])
        _wrap(points, tree, top[~is_open])

    def begin(self, queries: Floats, k: int) -> tuple[int, Collect]:
        queries = queries[: self.block]
        scratch = np.empty(_DEEPEST, np.int64), np.empty(_DEEPEST + DOUBLES)
        return len(queries), lambda first, found, best: _search(
            self.tree, self.term, queries[first:], found, best, k, *scratch
        )


@lean_kernel
def _grow(
    points: Floats, nodes: Ints, order: Ints, queue: Ints, most: int, spare: Ints, sample: Floats
) -> int:
    """Split the node ``queue[0]`` until none has more than `most` rows; list them in `queue`."""
    done, queued = 0, 1
    while done < queued:
        node, done = queue[done], done + 1
        start, stop = nodes[node, _START], nodes[node, _STOP]
        if stop - start <= most:
            continue
        axis, pivot = _choose_split(points, order, start, stop, sample)
        # A stable partition without branches: write the row to both sides, and advance one.
        middle, moved = np.uint64(start), np.uint64(0)
        for position in range(np.uint64(start), np.uint64(stop)):
            row = order[position]
            goes_left = points[np.uint64(row), np.uint64(axis)] <= pivot
            order[middle] = spare[moved] = row
            middle, moved = middle + np.uint64(goes_left), moved + np.uint64(not goes_left)
        for position in range(moved):
            order[middle + position] = spare[position]
        # Only the boxes decide what a search skips, so any cut is a correct one.
        fewest = max(_FEWEST, (stop - start) // 32)
        cut: Any = min(max(np.int64(middle), start + fewest), stop - fewest)
        cut = cut if moved else (start + stop) // 2
        right = node + 2 * ((cut - start) // _FEWEST)  # leaves room for all the left subtree
        nodes[node, _RIGHT], nodes[node, _AXIS] = right, axis
        nodes[node + 1, _START], nodes[node + 1, _STOP], nodes[node + 1, _RIGHT] = start, cut, 0
        nodes[right, _START], nodes[right, _STOP], nodes[right, _RIGHT] = cut, stop, 0
        queue[queued], queue[queued + 1] = node + 1, right
        queued += 2
    return queued


@inline
def _choose_split(
    points: Floats, order: Ints, start: int, stop: int, sample: Floats
) -> tuple[int, float]:
    """The widest column of a sample of the rows, and the value that best halves the sample."""
    stride, axis, widest = (stop - start) // _SAMPLE, 0, -1.0
    for j in range(points.shape[1]):
        low, high = np.inf, -np.inf
        for s in range(_SAMPLE):
            value = points[np.uint64(order[np.uint64(start + s * stride)]), j]
            low, high = min(low, value), max(high, value)
        if high - low > widest:
            axis, widest = j, high - low
    for s in range(_SAMPLE):
        sample[s] = points[order[start + s * stride], axis]
    pivot, least = 0.0, 2 * _SAMPLE
    for s in range(_SAMPLE):
        left = 0
        for t in range(_SAMPLE):
            left += sample[t] <= sample[s]
        if abs(2 * left - _SAMPLE - 1) < least:
            pivot, least = sample[s], abs(2 * left - _SAMPLE - 1)
    return axis, pivot


@lean_kernel
def _wrap(points: Floats, tree: _Tree, queue: Ints) -> None:
    """Give the listed nodes their boxes, children first, and copy the leaves' rows."""
    nodes, edges, boxes, order, columns = tree
    for position in range(len(queue) - 1, -1, -1):
        node = queue[position]
        right, axis = nodes[node, _RIGHT], nodes[node, _AXIS]
        for j in range(points.shape[1]):
            if right:
                low = min(boxes[node + 1, j, 0], boxes[right, j, 0])
                high = max(boxes[node + 1, j, 1], boxes[right, j, 1])
            else:
                low, high = np.inf, -np.inf
                for place in range(np.uint64(nodes[node, _START]), np.uint64(nodes[node, _STOP])):
                    value = columns[j, place] = points[np.uint64(order[place]), j]
                    low, high = min(low, value), max(high, value)
            boxes[node, j, 0], boxes[node, j, 1] = low, high
        if right:
            edges[node, 0], edges[node, 1] = boxes[node + 1, axis, 1], boxes[right, axis, 0]


@inline
def _add_gap(term: int, so_far: float, gap: float) -> float:
    gap = gap if gap > 0 else 0.0
    if term == LARGEST:
        return gap if gap > so_far else so_far
    return so_far + (gap * gap if term == SQUARES else gap)


@lean_kernel
def _search(
    tree: _Tree,
    term: int,
    queries: Floats,
    found: Found,
    best: Floats,
    k: int,
    waiting: Ints,
    bounds: Floats,
) -> int:
    """Go down to the nearer child first, and return to the other only if it is within reach."""
    nodes, edges, boxes, order, columns = tree
    starts, rows, keys = found
    for q in range(len(queries)):
        forget(best, k)
        end, limit, depth = starts[q], np.inf, 1
        waiting[0], bounds[0] = 0, 0.0
        while depth:
            depth -= 1
            if bounds[np.uint64(depth)] > limit:
                continue
            node, bound = np.uint64(waiting[np.uint64(depth)]), 0.0
            for j in range(len(columns)):
                low, high = boxes[node, j, 0] - queries[q, j], queries[q, j] - boxes[node, j, 1]
                bound = _add_gap(term, bound, low if low > high else high)
            if bound > limit:
                continue
            while nodes[node, _RIGHT]:
                left, right = np.int64(node) + 1, np.int64(nodes[node, _RIGHT])
                x = queries[q, np.uint64(nodes[node, _AXIS])]
                to_left, to_right = x - edges[node, 0], edges[node, 1] - x
                near = right + np.int64(to_left < to_right) * (left - right)
                far = to_left if to_left > to_right else to_right
                waiting[np.uint64(depth)] = left + right - near
                bounds[np.uint64(depth)] = _add_gap(term, 0.0, far)
                node, depth = np.uint64(near), depth + 1
            place, stop = np.int64(nodes[node, _START]), np.int64(nodes[node, _STOP])
            if end + _MOST > len(rows):
                return q
            while place < stop:
                sums = splat(0.0)
                for j in range(len(columns)):
                    sums = add_term(term, sums, spread(queries, (q, j)), load(columns, (j, place)))
                hits = at_most(sums, splat(limit)) & ((1 << (stop - place)) - 1)
                store(bounds, _DEEPEST, sums)
                while hits:
                    lane = first_lane(hits)
                    key = bounds[np.uint64(_DEEPEST + lane)]
                    rows[np.uint64(end)], keys[np.uint64(end)] = order[np.uint64(place + lane)], key
                    offer(best, k, key)
                    end, hits = end + 1, hits & (hits - 1)
                place, limit = place + DOUBLES, reach(best, k)
        close(found, q, end, best, k)
    return len(queries)
