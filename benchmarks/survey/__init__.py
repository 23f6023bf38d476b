"""Every public function and command at three sizes, on data that nothing was tuned to."""

from collections.abc import Callable
from typing import Any

from benchmarks.harness import Race

# For each job: its numbers of rows (tiny, usual, ten times that), and a race for any of them.
JOBS: dict[str, tuple[tuple[int, int, int], Callable[[int], Race]]] = {}
USUAL = (100, 10_000, 100_000)
COSTLY = (100, 2_000, 20_000)


def job(name: str, sizes: tuple[int, int, int] = USUAL) -> Any:
    return lambda build: JOBS.setdefault(name, (sizes, build))[1]
