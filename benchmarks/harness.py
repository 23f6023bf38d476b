"""Time our code beside its peers: same data, same threads, warm, alternating, best of several."""

import ctypes
import gc
import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

Call = Callable[[], Any]


@dataclass(frozen=True)
class Race:
    """One job. `targets` gives the speed-up wanted over a named peer, or over the "fastest"."""

    ours: Call
    peers: Mapping[str, Call]
    # Takes our result and the peers' results by name, outside the timing.
    agree: Callable[[Any, Mapping[str, Any]], bool]
    targets: Mapping[str, float] = field(default_factory=lambda: {"fastest": 2.0})


# Each entry builds its data and its race only when it is run.
RACES: dict[str, Callable[[], Race]] = {}


def race(name: str) -> Callable[[Callable[[], Race]], Callable[[], Race]]:
    def register(build: Callable[[], Race]) -> Callable[[], Race]:
        RACES[name] = build
        return build

    return register


def measure(calls: Mapping[str, Call], budget: float) -> tuple[dict[str, float], dict[str, Any]]:
    """The best time and last result of each call. Each repeats until it has used `budget`."""
    best: dict[str, float] = {}
    spent = dict.fromkeys(calls, 0.0)
    results = {"ours": calls["ours"]()}  # compiles
    for _ in range(9):
        for name, call in calls.items():
            if spent[name] < budget:
                if best.get(name, 1.0) > 0.002:
                    time.sleep(0.15)  # lets the last library's spinning threads go to sleep
                repeats = max(1, int(0.02 / best.get(name, 1.0)))
                start = time.perf_counter()
                for _ in range(repeats):
                    results[name] = call()
                elapsed = time.perf_counter() - start
                spent[name] += elapsed + 0.15
                best[name] = min(best.get(name, float("inf")), elapsed / repeats)
    return best, results


def peak_megabytes(call: Call) -> float:
    """How far a call raises the resident memory. Linux only.

    A call that runs a process returns its peak as `child_megabytes`.
    """

    def status(field: str) -> float:
        text = Path("/proc/self/status").read_text()
        return int(text.partition(f"{field}:")[2].split()[0]) / 1024

    gc.collect()
    ctypes.CDLL(None).malloc_trim(0)  # or the call would reuse freed memory unseen
    Path("/proc/self/clear_refs").write_text("5")  # resets the high-water mark
    before = status("VmRSS")
    result = call()
    return getattr(result, "child_megabytes", max(0.0, status("VmHWM") - before))
