"""The one compile policy: no GIL, no fast-math, cached on disk where a folder is writable."""

import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import cache
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
from numba.core import event
from numba.extending import is_jitted

from workings.version import __version__

F = TypeVar("F", bound=Callable[..., Any])

# No Python-callable C wrapper is ever needed, and leaving it out shortens compiling.
_OPTIONS: dict[str, Any] = {"nogil": True, "error_model": "numpy", "no_cfunc_wrapper": True}
_INNER_OPTIONS: dict[str, Any] = _OPTIONS | {"no_cpython_wrapper": True}

# Casts inside kernels, where every whole number is annotated as an int.
int64: Callable[[Any], int] = cast(Any, numba.int64)
uint64: Callable[[Any], int] = cast(Any, numba.uint64)


def kernel(function: F) -> F:
    """Compile a function that Python calls."""
    return _cached(function)


def lean_kernel(function: F) -> F:
    """Compile a kernel that makes no arrays, so that it need not count references to them.

    Each count is an atomic instruction, which Numba cannot always lift out of a hot loop.
    """
    return _cached(function, _nrt=False)


def reordered_kernel(function: F) -> F:
    """Compile a kernel whose sums may be reordered into SIMD lanes.

    The rounding then depends on the processor, so this is for filters with an error bound and
    for sums that need only meet a tolerance. NaN and infinity keep their meaning.
    """
    return _cached(function, fastmath={"reassoc", "contract", "nsz"})


def step(function: F) -> F:
    """Compile a function that only kernels call; it is cached as part of them."""
    return cast(F, numba.njit(**_INNER_OPTIONS)(function))


def inline(function: F) -> F:
    """Like `step`, for a few lines in a hot loop that must be merged into the caller."""
    return cast(F, numba.njit(**_INNER_OPTIONS, forceinline=True)(function))


def _cached(function: F, **options: Any) -> F:
    # Numba renews a cached kernel only when its own file changes, and even then first unpickles
    # the old index, which fails if a type in it has moved. The cache file is named after the
    # function, so a checksum in that name leaves every stale one unread.
    function.__qualname__ += f"_{_source_checksum(function.__globals__):08x}"
    compiled = numba.njit(**_OPTIONS, **options)(function)
    if is_jitted(compiled):
        with suppress(RuntimeError):  # no writable folder: compile in each process
            compiled.enable_caching()
    return cast(F, compiled)


def _source_checksum(namespace: dict[str, Any]) -> int:
    """Sum up the release, a module, and each file whose compiled functions it can reach by name."""
    seen, waiting = {namespace["__file__"]}, [namespace]
    while waiting:
        for value in list(waiting.pop().values()):
            source = getattr(value, "py_func", None)
            if source and (home := source.__globals__)["__file__"] not in seen:
                seen.add(home["__file__"])
                waiting.append(home)
    return sum(map(_file_checksum, seen), zlib.crc32(__version__.encode())) & 0xFFFFFFFF


@cache
def _file_checksum(path: str) -> int:
    return zlib.crc32(Path(path).read_bytes())


@contextmanager
def on_first_compile(notify: Callable[[], None]) -> Iterator[None]:
    """Call `notify` once if a kernel has to be compiled inside the block."""
    once = cache(notify)

    class Listener(event.Listener):
        def on_start(self, _: event.Event) -> None:
            once()

        def on_end(self, _: event.Event) -> None:
            pass

    with event.install_listener("numba:compile", Listener()):
        yield
