"""`cache_size` as one array, which jobs divide between them and use again and again.

So the limit holds however the jobs nest, and no job pays the system for fresh pages, which can
take longer than filling them. Pages that are never touched cost nothing.
"""

from collections.abc import Callable, Sequence
from queue import SimpleQueue
from typing import TypeVar

import numpy as np

from workings import threads
from workings.arrays import Array, Floats

T = TypeVar("T")

LEAST = 65_536  # entries: half a megabyte, for a hundred or two rows at a time
_MOST = 2**30  # asking for more address space than the machine has memory would fail


def entries_in(megabytes: float) -> int:
    return int(min(max(megabytes * 2**17, LEAST), _MOST))


def carve(memory: Array, rows: int, columns: int) -> tuple[Array, Array]:
    """A matrix from the front of the memory, and the rest."""
    return memory[: rows * columns].reshape(rows, columns), memory[rows * columns :]


def run_within(
    job: Callable[[T, Floats], None], items: Sequence[T], memory: Floats, wanted: int
) -> None:
    """Call ``job(item, share)`` for each item, as many at once as have `wanted` entries each.

    A job's share, and so its answer, does not depend on the number of threads.
    """
    size = min(len(memory), max(wanted, LEAST))
    waiting: SimpleQueue[int] = SimpleQueue()
    lanes = min(len(memory) // size, threads.count(), len(items))
    for index in [*range(len(items)), *[-1] * lanes]:
        waiting.put(index)

    def work(lane: int) -> None:
        for index in iter(waiting.get, -1):
            threads.checkpoint()
            job(items[index], memory[lane * size : (lane + 1) * size])

    threads.run(work, range(lanes))


def reserve(megabytes: float, wanted: int) -> Floats:
    return np.empty(min(entries_in(megabytes), max(wanted, LEAST)))
