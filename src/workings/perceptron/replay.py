"""The updates of a fit one by one, found by training again with a log."""

from typing import NamedTuple

import numpy as np

from workings.arrays import Floats
from workings.perceptron.learning import Progress, make_passes
from workings.perceptron.passes import Lesson


class Update(NamedTuple):
    """One mistake, and the weights after ``w += step * x``. Passes count from 1, rows from 0."""

    pass_number: int
    row: int
    sign: int  # the row's y, +1 or -1
    score: float  # w·x before the update
    step: float  # the sign times the learning rate and the row's weight
    coef: Floats
    intercept: float


def replay(
    lesson: Lesson, fit: Progress, unit: int, limit: int, rate: float
) -> list[Update] | None:
    """A unit's first updates, or None if this lesson does not make the fit's mistakes."""
    ends = fit.mistakes[:, unit].cumsum()
    wanted = min(limit, int(ends.max(initial=0)))
    if not wanted:
        return []
    numbers = np.searchsorted(ends, np.arange(wanted), side="right") + 1
    width, lesson = lesson.matrix.shape[1], lesson.of_units(slice(unit, unit + 1))
    start = Progress.zero(1, width, average=False, seed=fit.seed)
    log = np.empty((wanted, width + 4))
    made = make_passes(lesson, start, int(numbers[-1]), log).sum()
    if made < wanted or (log[:, 0] // len(lesson.labels) + 1 != numbers).any():
        return None
    updates = []
    for number, entry in zip(numbers.tolist(), log, strict=True):
        row, score, weights = int(entry[1]), float(entry[2] * rate), entry[3:] * rate
        sign = 1 if lesson.labels[row] == lesson.positive[0] else -1
        step = float(sign * lesson.gains[0, max(sign, 0)] * lesson.rates[row] * rate)
        updates.append(Update(number, row, sign, score, step, weights[:-1], float(weights[-1])))
    return updates
