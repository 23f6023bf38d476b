"""The rows that a search finds: all that are as near as a query's k-th nearest, ties included.

Every search method offers rows to the same collector. It ranks by *key*: the distance, or for
the Euclidean and cosine metrics a sum of squares. It keeps a little more than it must, so that
keys which differ only by rounding are still there when the distances are put in order.
"""

from collections.abc import Callable, Iterator
from typing import NamedTuple, Protocol

import numpy as np

from workings import threads
from workings.arrays import Floats, Ints
from workings.jit import inline, lean_kernel, step
from workings.lanes import DOUBLES, aligned, larger, load, shifted, smaller, splat, store
from workings.pairwise import TINY

# Keys this much beyond the k-th are kept. It covers the rounding of a million terms.
SLACK = 1 + 2.0**-32


class Found(NamedTuple):
    """A list for each query: those of query q are the entries ``starts[q]:starts[q + 1]``."""

    starts: Ints
    rows: Ints
    keys: Floats


# collect(first, found, best, k) fills the lists of a block's queries from `first` on, and returns
# how many it finished before `found` ran out of room. `best` is scratch space for `offer`.
Collect = Callable[[int, Found, Floats, int], int]


class Method(Protocol):
    """A way to search. It takes queries `block` at a time."""

    @property
    def block(self) -> int: ...

    def begin(self, queries: Floats) -> Collect: ...


def gather(method: Method, queries: Floats, k: int) -> Iterator[Found]:
    """The lists of all the queries in order, in as many batches as keep memory bounded."""
    best = aligned((-(-k // DOUBLES) * DOUBLES,))
    room, filled = len(queries) * (k + 3) + 16 * k + 1024, 0
    found = _empty(len(queries), room)
    stop = 0
    while stop < len(queries):
        start, stop = stop, min(stop + method.block, len(queries))
        collect, done = method.begin(queries[start:stop]), 0
        while True:
            threads.checkpoint()
            finished = collect(done, found._replace(starts=found.starts[filled:]), best, k)
            done, filled = done + finished, filled + finished
            if done == stop - start:
                break
            if filled:
                yield _cut(found, filled)
            if room < 2**17 or not filled:
                room *= 4
            found, filled = _empty(len(queries), room), 0
    yield _cut(found, filled)


def _empty(queries: int, room: int) -> Found:
    return Found(np.zeros(queries + 1, np.int64), np.empty(room, np.int64), np.empty(room))


def _cut(found: Found, queries: int) -> Found:
    end = found.starts[queries]
    return Found(found.starts[: queries + 1], found.rows[:end], found.keys[:end])


@inline
def forget(best: Floats) -> None:
    for block in range(len(best) // DOUBLES):
        store(best, block * DOUBLES, splat(np.inf))


@inline
def offer(best: Floats, key: float) -> None:
    """Insert a key among the sorted smallest so far, dropping the largest.

    Stands for a heap, whose branches the processor cannot predict: each place takes the key or
    its left neighbour, whichever is larger, if that is below what it holds.
    """
    before, new = splat(-np.inf), splat(key)
    for block in range(len(best) // DOUBLES):
        held = load(best, block * DOUBLES)
        store(best, block * DOUBLES, smaller(larger(shifted(before, held), new), held))
        before = held


@inline
def reach(best: Floats, k: int) -> float:
    """The largest key that may still matter."""
    return best[np.uint64(k - 1)] * SLACK + TINY


@inline
def close(starts: Ints, rows: Ints, keys: Floats, q: int, end: int, limit: float) -> None:
    """End the list of query q, without the entries that nearer ones have since displaced."""
    kept = np.uint64(starts[q])
    for entry in range(kept, np.uint64(end)):
        key = keys[entry]
        rows[kept], keys[kept] = rows[entry], key
        kept += np.uint64(key <= limit)
    starts[q + 1] = kept


@lean_kernel
def put_in_order(found: Found, rounding: float, by_row: bool) -> None:
    """Sort each list by key, and perhaps then by row. Level keys within a share `rounding`."""
    starts, rows, keys = found
    for q in range(len(starts) - 1):
        levelled = True
        while levelled:
            _sort(rows, keys, starts[q], starts[q + 1], by_row)
            levelled = False
            if rounding > 0:
                for entry in range(starts[q] + 1, starts[q + 1]):
                    if keys[entry - 1] < keys[entry] <= keys[entry - 1] * (1 + rounding):
                        keys[entry], levelled = keys[entry - 1], True


@step
def _sort(rows: Ints, keys: Floats, start: int, stop: int, by_row: bool) -> None:
    """Shell's sort, which on the usual few entries is an insertion sort."""
    gap, disorder = 1, by_row
    if stop - start > 12:
        for entry in range(np.uint64(start + 1), np.uint64(stop)):
            disorder |= keys[entry] < keys[entry - np.uint64(1)]
    while disorder and gap * 12 < stop - start:
        gap = gap * 9 // 4 + 2
    while gap:
        for entry in range(start + gap, stop):
            key, row, hole = keys[entry], rows[entry], entry
            while hole - gap >= start:
                left = np.uint64(hole - gap)
                if keys[left] < key or (keys[left] == key and (not by_row or rows[left] < row)):
                    break
                keys[np.uint64(hole)], rows[np.uint64(hole)] = keys[left], rows[left]
                hole -= gap
            keys[np.uint64(hole)], rows[np.uint64(hole)] = key, row
        gap = 0 if gap == 1 else max(1, (gap - 1) * 4 // 9)
