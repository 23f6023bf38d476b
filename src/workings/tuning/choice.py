"""Choose a cell from the scores of a search: the best, or the simplest near it."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from workings.arrays import Floats
from workings.errors import DataError
from workings.tuning.engine.plan import peel


def best_cell(scores: Floats) -> int:
    """The first cell with the highest mean score. One that lacks a score never wins."""
    means = scores.mean(axis=1)
    if not np.isfinite(means).any():
        raise DataError(
            "No cell has a score on every fold, so none can be chosen. A score such as AUC is "
            "undefined on a fold that lacks a class: use no more folds than the rarest class has "
            "rows, or another score."
        )
    return int(np.where(np.isfinite(means), means, -np.inf).argmax())


def simplest_cell(scores: Floats, keys: Sequence[Any], errors: float = 1.0) -> int:
    """The simplest cell whose mean is within this many standard errors of the best.

    `keys` are from `complexities`.
    """
    means, best = scores.mean(axis=1), best_cell(scores)
    folds = scores.shape[1]
    error = scores[best].std(ddof=1) / np.sqrt(folds) if folds > 1 else 0.0
    # The slack lets means tie that differ only in the order of their sums.
    near = np.flatnonzero(np.isfinite(means) & (means >= means[best] - errors * error - 1e-12))
    return int(min(near.tolist(), key=lambda cell: (keys[cell], -means[cell])))


def complexities(models: Sequence[Any]) -> list[Any]:
    """A sort key for each model: its own measure where the grid has one kind, else its place."""
    cores = [peel(model).core for model in models]
    if len({type(core) for core in cores}) == 1 and hasattr(cores[0], "_complexity"):
        return [_complexity(core) for core in cores]
    return list(range(len(models)))


def _complexity(core: Any) -> tuple[float, ...]:
    try:
        core._check_settings()
    except ValueError:  # it has no scores, so it will not be chosen
        return (np.inf,)
    return core._complexity()
