"""Loading the libraries is most of a short run, so a process of our own does it thriftily."""

import atexit
import gc
import sys
from importlib import import_module


def load_libraries() -> None:
    """Import what every model needs. This changes the whole process, which must be the command."""
    # The libraries' objects last until exit. Searching them for garbage, as they load and again
    # at the end, would take a quarter of a short run.
    gc.disable()
    # scikit-learn imports pandas if it can, in case it is handed a frame. We hand it none.
    if hidden := "pandas" not in sys.modules:
        sys.modules["pandas"] = None  # type: ignore[assignment]
    try:
        import_module("sklearn")
    finally:
        if hidden:
            del sys.modules["pandas"]
    import_module("numba")
    gc.freeze()
    gc.set_threshold(100_000)
    gc.enable()
    atexit.register(gc.freeze)
