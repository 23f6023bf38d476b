"""Hear of the fits that stopped short, without mixing up those of other threads."""

import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any

from sklearn.exceptions import ConvergenceWarning

from workings.threads import Overlapping

_heard: ContextVar[list[str] | None] = ContextVar("heard", default=None)


@contextmanager
def convergence_warnings() -> Iterator[list[str]]:
    """Collect the messages from this block and the pool's work for it, instead of showing them."""
    heard: list[str] = []
    token = _heard.set(heard)
    try:
        with _diversion:
            yield heard
    finally:
        _heard.reset(token)


@contextmanager
def _divert() -> Iterator[None]:
    show = warnings.showwarning

    def route(message: Warning | str, category: type[Warning], *where: Any, **more: Any) -> None:
        if (heard := _heard.get()) is not None and issubclass(category, ConvergenceWarning):
            heard.append(str(message))
        else:
            show(message, category, *where, **more)

    with warnings.catch_warnings(action="always", category=ConvergenceWarning):
        warnings.showwarning = route
        yield


_diversion = Overlapping(_divert)
