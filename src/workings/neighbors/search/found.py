"""The rows that a search finds: all that are as near as a query's k-th nearest, ties included.

Every search method offers rows to the same collector. It ranks by *key*: the distance, or for
the Euclidean and cosine metrics a sum of squares. It keeps a little more than it must, so that
keys which differ only by rounding are still there when the distances are put in order.
"""

from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np

from workings import threads
from workings.arrays import Floats, Ints
from workings.jit import inline, int64, step
from workings.lanes import DOUBLES, aligned, larger, load, shifted, smaller, splat, store
from workings.pairwise import TINY

# Keys this much beyond the k-th are kept. It covers the rounding of a million terms.
_SLACK = 1 + 2.0**-32
# Up to this k, the best keys are kept in order.
_FEW = 64


class Found(NamedTuple):
    """A list for each query: those of query q are the entries ``starts[q]:starts[q + 1]``."""

    starts: Ints
    rows: Ints
    keys: Floats


# collect(first, found, best) fills the lists of a block's queries from `first` on, and returns how
# many it finished before `found` ran out of room. `best` is scratch space for `offer`.
Collect = Callable[[int, Found, Floats], int]
# A way to search: begin(queries, k) starts on the first few queries, and says how many.
Begin = Callable[[Floats, int], tuple[int, Collect]]


def gather(begin: Begin, queries: Floats, k: int) -> Iterator[Found]:
    """The lists of all the queries in order, in as many batches as keep memory bounded."""
    best = aligned((-(-k // DOUBLES) * DOUBLES if k <= _FEW else 2 * k + 1,))
    room, filled = len(queries) * (k + 3) + 16 * k + 1024, 0
    found = _empty(len(queries), room)
    start = 0
    while start < len(queries):
        (block, collect), done = begin(queries[start:], k), 0
        while True:
            threads.checkpoint()
            finished = collect(done, found._replace(starts=found.starts[filled:]), best)
            done, filled = done + finished, filled + finished
            if done == block:
                break
            if filled:
                yield _cut(found, filled)
            if room < 2**17 or not filled:
                room *= 4
            found, filled = _empty(len(queries), room), 0
        start += block
    yield _cut(found, filled)


def _empty(queries: int, room: int) -> Found:
    return Found(np.zeros(queries + 1, np.int64), np.empty(room, np.int64), np.empty(room))


def _cut(found: Found, queries: int) -> Found:
    end = found.starts[queries]
    return Found(found.starts[: queries + 1], found.rows[:end], found.keys[:end])


@inline
def forget(best: Floats, k: int) -> None:
    for block in range((k + DOUBLES - 1) // DOUBLES):
        store(best, block * DOUBLES, splat(np.inf))
    if k > _FEW:
        best[-1] = k


@inline
def offer(best: Floats, k: int, key: float) -> None:
    """Stands for a heap of the k smallest keys, whose branches the processor cannot predict.

    A few keys stay sorted: each place takes the key or its left neighbour, whichever is larger,
    if that is below what it holds. Many pile up, counted in the last place, and are cut back to
    k whenever they have doubled.
    """
    if k > _FEW:
        count = int64(best[-1])
        best[count], best[-1] = key, count + 1
        if count + 1 == 2 * k:
            _select(best, k)
        return
    before, new = splat(-np.inf), splat(key)
    for block in range(len(best) // DOUBLES):
        held = load(best, block * DOUBLES)
        store(best, block * DOUBLES, smaller(larger(shifted(before, held), new), held))
        before = held


@inline
def reach(best: Floats, k: int) -> float:
    """No larger key can matter."""
    return best[np.uint64(k - 1)] * _SLACK + TINY


@inline
def settle(best: Floats, k: int) -> None:
    """Make ``best[k - 1]`` the k-th smallest of all the keys offered."""
    if k > _FEW:
        _select(best, k)


@step
def _select(best: Floats, k: int) -> None:
    """Quickselect, with a partition that always swaps so that it need not branch."""
    low, high = 0, int64(best[-1])
    while high - low > 1:
        quarter = (high - low) // 4
        a, b, c = best[low + quarter], best[low + 2 * quarter], best[high - 1 - quarter]
        pivot = max(min(a, b), min(max(a, b), c))
        middle, equal = np.uint64(low), False
        while middle == np.uint64(low):  # if no key is below the pivot, part those equal to it
            for place in range(np.uint64(low), np.uint64(high)):
                key = best[place]
                best[place], best[middle] = best[middle], key
                middle += np.uint64((key < pivot) | (equal & (key == pivot)))
            if equal and int64(middle) >= k:
                high = low
            equal = True
        if int64(middle) < k:
            low = int64(middle)
        else:
            high = min(high, int64(middle))
    best[-1] = k


@inline
def close(found: Found, q: int, end: int, best: Floats, k: int) -> None:
    """End the list of query q, without the entries that nearer ones have since displaced."""
    starts, rows, keys = found
    settle(best, k)
    kept, limit = np.uint64(starts[q]), reach(best, k)
    for entry in range(kept, np.uint64(end)):
        key = keys[entry]
        rows[kept], keys[kept] = rows[entry], key
        kept += np.uint64(key <= limit)
    starts[q + 1] = kept
