"""Loading the libraries is most of a short run, so a process of our own does it thriftily.

These change the whole process, which must be the command.
"""

import atexit
import gc
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from importlib import import_module
from types import ModuleType
from typing import Any


def collect_rarely() -> None:
    """The libraries' objects last until exit. Searching them for garbage, as they load and again
    at the end, would take a quarter of a short run."""
    gc.set_threshold(100_000)
    atexit.register(gc.freeze)


def load_libraries() -> None:
    """Import what every model needs."""
    # scikit-learn imports pandas in case it is handed a frame, and we hand it none. It imports
    # scipy.stats for functions that few commands call, and SciPy loads that itself on first use.
    with _standing_in("pandas", None), _standing_in("scipy.stats", _Postponed("scipy.stats")):
        import_module("sklearn")
    import_module("numba")
    gc.freeze()


class _Postponed(ModuleType):
    """Satisfies a bare `import`, and gives way to the real module when asked for anything."""

    def __getattr__(self, name: str) -> Any:
        if sys.modules.get(self.__name__) is self:
            del sys.modules[self.__name__]
        return getattr(import_module(self.__name__), name)


@contextmanager
def _standing_in(name: str, module: Any) -> Iterator[None]:
    """Inside the block, importing `name` gives `module`; None makes it look uninstalled."""
    sys.modules.setdefault(name, module)
    try:
        yield
    finally:
        if sys.modules.get(name) is module:
            sys.modules.pop(name, None)
