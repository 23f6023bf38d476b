"""One thread pool for all the kernels.

The number of threads is the first of: the innermost `limit`, ``WORKINGS_NUM_THREADS``,
``OMP_NUM_THREADS`` (which joblib sets in its workers), the processors this process may use.
Callers cut their work so that the answer does not depend on that number.
"""

import itertools
import os
import threading
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import CancelledError, ThreadPoolExecutor, wait
from contextlib import AbstractContextManager, ExitStack, contextmanager
from contextvars import ContextVar, copy_context
from functools import cache
from typing import Any, TypeVar

from workings.errors import SettingError

T = TypeVar("T")
R = TypeVar("R")

_limit: ContextVar[int | None] = ContextVar("limit", default=None)
# The failures of each `run` that encloses this code: any entry tells the work to stop.
_failures: ContextVar[tuple[list[Any], ...]] = ContextVar("failures", default=())


def count() -> int:
    """How many threads a fit or prediction may use."""
    return _limit.get() or _default_count()


@contextmanager
def limit(threads: int) -> Iterator[None]:
    """Use at most this many threads inside the block."""
    if threads < 1:
        raise SettingError(f"The number of threads must be at least 1, not {threads}.")
    token = _limit.set(threads)
    try:
        yield
    finally:
        _limit.reset(token)


def run(task: Callable[[T], R], items: Iterable[T]) -> list[R]:
    """``[task(item) for item in items]``, shared between this thread and the idle ones.

    Calls may nest: the caller works too, and never waits for a helper that has not started.
    """
    queue = list(items)
    helpers = min(count(), len(queue)) - 1
    results: list[Any] = [None] * len(queue)
    failures: list[tuple[int, BaseException]] = []
    tickets = itertools.count()

    def work() -> None:
        index = 0
        try:
            while (index := next(tickets)) < len(queue):
                checkpoint()
                results[index] = task(queue[index])
        except BaseException as error:
            failures.append((index, error))

    token = _failures.set((*_failures.get(), failures))
    try:
        futures = [_pool().submit(copy_context().run, work) for _ in range(helpers)]
        work()
        if started := [future for future in futures if not future.cancel()]:
            wait(started)
    except BaseException as error:  # Ctrl-C while waiting
        failures.append((-1, error))
    finally:
        _failures.reset(token)
    if failures:
        raise min(failures, key=lambda f: (isinstance(f[1], CancelledError), f[0]))[1]
    return results


def checkpoint() -> None:
    """Stop if another task failed or Ctrl-C was pressed. Long loops call it between kernels."""
    if any(_failures.get()):
        raise CancelledError


def spans(length: int, size: int) -> list[tuple[int, int]]:
    """Cut ``range(length)`` into (start, stop) pairs of at most `size`."""
    return [(start, min(start + size, length)) for start in range(0, length, size)]


class Overlapping:
    """A setting of the whole process, in force from the first thread in to the last one out."""

    def __init__(self, setting: Callable[[], AbstractContextManager[Any]]) -> None:
        self.setting = setting
        if hasattr(os, "register_at_fork"):
            os.register_at_fork(after_in_child=lambda: setattr(self, "lock", threading.Lock()))
        self.lock = threading.Lock()
        self.users = 0
        self.restore = ExitStack()

    def __enter__(self) -> None:
        with self.lock:
            if not self.users:
                self.restore.enter_context(self.setting())
            self.users += 1

    def __exit__(self, *_: object) -> None:
        with self.lock:
            self.users -= 1
            if not self.users:
                self.restore.close()


@cache
def _blas() -> Any:
    from threadpoolctl import ThreadpoolController

    return ThreadpoolController().select(user_api="blas")


@contextmanager
def _one_blas_thread() -> Iterator[None]:
    _disown_blas()
    limiter = _blas().limit(limits=1)
    try:
        yield
    finally:
        _disown_blas()
        limiter.restore_original_limits()
        _disown_blas()


def _disown_blas() -> None:
    """threadpoolctl 3.8 ignores every thread but the first to set a limit; ours may be any."""
    for library in _blas().lib_controllers:
        if hasattr(library, "clear_controlling_thread"):
            library.clear_controlling_thread(force=True)


# ``with serial_blas:`` keeps each matrix product on the thread that calls it. BLAS's own threads
# would fight the pool for processors, and change the rounding with their number.
serial_blas = Overlapping(_one_blas_thread)


@cache
def _default_count() -> int:
    for name in ("WORKINGS_NUM_THREADS", "OMP_NUM_THREADS"):
        if (text := os.environ.get(name, "")).isdecimal() and int(text) > 0:
            return int(text)
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


def _pool() -> ThreadPoolExecutor:
    return _pool_of(count() - 1)


@cache
def _pool_of(size: int) -> ThreadPoolExecutor:
    return ThreadPoolExecutor(size, thread_name_prefix="workings")


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_pool_of.cache_clear)  # the child has none of the threads
