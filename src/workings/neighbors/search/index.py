"""Choose a search method from the shape of the data. The choice never changes the answer."""

import threading
from collections.abc import Callable
from functools import cached_property, partial
from typing import Any

import numpy as np

from workings import pairwise, threads
from workings.arrays import Floats, Ints
from workings.neighbors.metrics import Space
from workings.neighbors.search.bounded import Bounded
from workings.neighbors.search.found import Collect, Found, gather
from workings.neighbors.search.kdtree import KdTree
from workings.neighbors.search.ordering import put_in_order
from workings.neighbors.search.scan import Direct, Scan
from workings.neighbors.search.sketch import Sketcher

_AXES = 63
# A bounded search gives way to the next method once it measures more than this share of the rows.
_GIVE_UP = 0.15


class Index:
    """The training rows under one metric, with the search structures built so far."""

    def __init__(self, space: Space, values: Floats) -> None:
        self.space, self.points = space, space.embed(values, query=False)
        self.built: dict[str, Any] = {}
        self.lock = threading.Lock()
        self.asked = 0

    def search(
        self, values: Floats, k: int, take: Callable[[Ints, Found], None], by_row: bool
    ) -> None:
        """Call `take`, from any thread, with some queries' positions and their sorted distances.

        A list holds every row as near as the k-th nearest, and perhaps a few more. With
        `by_row`, rows at the same distance are in ascending order.
        """
        k = min(k, len(self.points))
        self.asked += len(values)
        names = self.plan(k)

        self.method(names[0])  # built here, with every thread free to help
        # Queries that are near each other find the same part of a tree in the cache.
        order = _route(values) if names[0] == "tree" and len(values) > 2000 else None

        def run(span: tuple[int, int]) -> None:
            at = np.arange(*span) if order is None else order[slice(*span)]
            chosen = values[slice(*span)] if order is None else values.take(at, axis=0)
            queries = self.space.embed(chosen, query=True)
            for found in gather(partial(self._begin, names), queries, k):
                self._to_distances(found, queries)
                put_in_order(found, self.space.rounding, by_row)
                count = len(found.starts) - 1
                take(at[:count], found)
                at, queries = at[count:], queries[count:]

        # Enough tasks to share out evenly, each worth its overhead, and none large in memory.
        share = -(-len(values) // (6 * threads.count())) * 6
        least = max(24, min(share, 96), 2**21 // self.points.size * 12)
        most = max(1, min(4096, 2**17 // k, 2**19 // self.points.shape[1]))
        size = min(most, max(least, len(values) // (96 * threads.count()) * 12))
        threads.run(run, threads.spans(len(values), size))

    def plan(self, k: int) -> list[str]:
        """The methods to try, the quickest first."""
        rows, width = self.points.shape
        small, work = rows * (width + 4) < 2**15, self.asked * self.points.size
        # A small table needs no tree, and so no more kernels compiled, until it is much used.
        if self.space.scales is not None or (small and work < 2**25):
            return ["scan"]
        if self.asked <= 32 and width >= 16:
            return ["direct"]
        if width < 20 and rows >= max(120 * 2**width, 8 * k):
            return ["tree"]
        repaid = not small and work >= 2**23 and rows >= max(200, 12 * k)
        if self.space.term != pairwise.SQUARES or width > 2**15 or not repaid:
            return ["scan"]
        # Projecting the rows costs about as much as a few hundred queries.
        worth_it = width >= 3 * _AXES and rows >= 4000 and self.asked >= 300
        if worth_it and self.projector.share_kept(self.points) > 0.5:
            return ["projected", "bounded", "scan"]
        return ["bounded", "scan"]

    @cached_property
    def projector(self) -> Sketcher:
        return Sketcher(self.points, min(_AXES, self.points.shape[1]))

    def method(self, name: str) -> Any:
        makers = {
            "direct": lambda: Direct(self.space, self.points),
            "scan": lambda: Scan(self.space, self.points),
            "tree": lambda: KdTree(self.points, self.space.term),
            "bounded": lambda: Bounded(self.points, Sketcher(self.points, 0)),
            "projected": lambda: Bounded(self.points, self.projector),
        }
        with self.lock:
            if name not in self.built:
                self.built[name] = makers[name]()
            return self.built[name]

    def _begin(self, names: list[str], queries: Floats, k: int) -> tuple[int, Collect]:
        """Use each method until its bounds prove too loose, as they do on noise or far clusters."""
        good = (name for name in names[:-1] if self.method(name).share_measured <= _GIVE_UP)
        return self.method(next(good, names[-1])).begin(queries, k)

    def _to_distances(self, found: Found, queries: Floats) -> None:
        """Turn the keys into distances."""
        starts, rows, keys = found
        if self.space.metric == "euclidean":
            odd = pairwise.out_of_range(keys)
            np.sqrt(keys, out=keys)
            if len(odd):
                owners = np.searchsorted(starts, odd, side="right") - 1
                keys[odd] = pairwise.lengths(queries, owners, self.points, rows[odd])
        elif self.space.metric == "cosine":
            keys /= 2


def _route(values: Floats) -> Ints:
    """Order the rows by the cell of a coarse grid that they fall in."""
    columns = values[:, :6].T
    bins = 2 ** (12 // len(columns))
    cells = np.zeros(len(values), np.uint16)
    for column in columns:
        sample = np.sort(column[:: len(column) // 100])
        low, high = sample[2], sample[-3]
        with np.errstate(all="ignore"):
            places = ((column - low) * (bins / (high - low))).clip(0, bins - 1)
            cells = cells * np.uint16(bins) + places.astype(np.uint16)
    return np.argsort(cells, kind="stable")
