"""Choose a search method from the shape of the data. The choice never changes the answer."""

import threading
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from workings import pairwise, threads
from workings.arrays import Floats
from workings.neighbors.bounded import Bounded
from workings.neighbors.found import Collect, Found, gather, put_in_order
from workings.neighbors.kdtree import KdTree
from workings.neighbors.metrics import Space
from workings.neighbors.scan import Scan

# From this k on, sorting beats the collector.
_MANY = 256
_AXES = 95
# A bounded search gives way to the next method once it measures more than this share of the rows.
_GIVE_UP = {"projected": 0.03, "bounded": 0.15}


class Index:
    """The training rows under one metric, with the search structures built so far."""

    def __init__(self, space: Space, values: Floats) -> None:
        self.space, self.points = space, space.embed(values, query=False)
        self.built: dict[str, Any] = {}
        self.lock = threading.Lock()
        self.asked = 0

    def search(
        self, values: Floats, k: int, take: Callable[[slice, Found], None], by_row: bool
    ) -> None:
        """Call `take`, from any thread, with some of the queries and their sorted distances.

        A list holds every row as near as the k-th nearest, and perhaps a few more. With
        `by_row`, rows at the same distance are in ascending order.
        """
        k = min(k, len(self.points))
        self.asked += len(values)
        names = self.plan(k)

        def run(span: tuple[int, int]) -> None:
            queries, done = self.space.embed(values[slice(*span)], query=True), 0
            for found in self._gather(names, queries, k):
                self._to_distances(found, queries[done:])
                put_in_order(found, self.space.rounding, by_row)
                count = len(found.starts) - 1
                take(slice(span[0] + done, span[0] + done + count), found)
                done += count

        block = self.method(names[0]).block if len(values) > 8 else 8
        most = max(block, min(4096, 2**17 // k, 2**19 // self.points.shape[1]))
        size = min(most, max(block, len(values) // (8 * threads.count()) // block * block))
        threads.run(run, threads.spans(len(values), size))

    def plan(self, k: int) -> list[str]:
        """The methods to try, the quickest first."""
        rows, width = self.points.shape
        if self.space.scales is not None or k >= _MANY or rows * (width + 4) < 2**15:
            return ["scan"]
        if width < 20 and rows >= 120 * 2**width:
            return ["tree"]
        if self.space.term != pairwise.SQUARES or rows < 100 * k or width > 2**15:
            return ["scan"]
        # Projecting the rows costs about as much as a few hundred queries.
        if width >= 3 * _AXES and rows >= 4000 and self.asked >= 300:
            return ["projected", "bounded", "scan"]
        return ["bounded", "scan"]

    def method(self, name: str) -> Any:
        with self.lock:
            if name not in self.built:
                if name == "scan":
                    self.built[name] = Scan(self.space, self.points)
                elif name == "tree":
                    self.built[name] = KdTree(self.points, self.space.term)
                else:
                    axes = min(_AXES, self.points.shape[1]) if name == "projected" else 0
                    self.built[name] = Bounded(self.points, axes)
            return self.built[name]

    def _gather(self, names: list[str], queries: Floats, k: int) -> Iterator[Found]:
        if k >= _MANY:
            return self.method("scan").gather_many(queries, k)
        return gather(_Ladder(self, names), queries, k)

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


class _Ladder:
    """Uses each method until its bounds prove too loose, as they do on noise or far clusters."""

    def __init__(self, index: Index, names: list[str]) -> None:
        self.index, self.names = index, names

    @property
    def block(self) -> int:
        return self._current().block

    def begin(self, queries: Floats) -> Collect:
        return self._current().begin(queries)

    def _current(self) -> Any:
        for name in self.names[:-1]:
            if (method := self.index.method(name)).share_measured <= _GIVE_UP[name]:
                return method
        return self.index.method(self.names[-1])
