"""A run of the perceptron: what it has learnt so far, and how it goes on from there."""

from typing import NamedTuple

import numpy as np

from workings import threads
from workings.arrays import Floats, Ints
from workings.errors import DataError
from workings.lanes import aligned
from workings.perceptron.passes import Lesson, shuffle, visit_rows

# Multiplications in one call of the kernel: a few hundredths of a second.
_WORK = 2**27
OVERFLOW = "The perceptron's sums overflowed. Scale the columns down."


class Progress(NamedTuple):
    """`weights` and `lag` have a row for each unit, in which the constant feature comes last."""

    weights: Floats
    # The sum of each update times the steps before it, so that the mean of the weights after each
    # of T steps is ``weights - lag / T``. It has no columns when no mean is wanted.
    lag: Floats
    mistakes: Ints  # (pass, unit)
    steps: int  # T; the passes skipped after a clean one count too
    seed: int | None  # of the shuffle, if there is one

    @classmethod
    def zero(cls, units: int, columns: int, average: bool, seed: int | None) -> "Progress":
        lag = np.zeros((units, columns + 1 if average else 0))
        return cls(np.zeros((units, columns + 1)), lag, np.zeros((0, units), np.int64), 0, seed)

    def after(self, lesson: Lesson, passes: int) -> "Progress":
        """Make that many more passes. Units are independent, so threads share them out."""
        (units, _), rows = self.weights.shape, len(lesson.labels)
        passes = min(int(passes), 2**61 // rows)
        weights, lag = self.weights.copy(), self.lag.copy()

        def train(span: tuple[int, int]) -> Ints:
            some = slice(*span)
            own = self._replace(weights=weights[some], lag=lag[some])
            return make_passes(lesson.of_units(some), own, passes, np.empty((0, 0)))

        size = units if lesson.matrix.size * passes < 2**16 else -(-units // threads.count())
        spans, done = threads.spans(units, size), len(self.mistakes)
        parts = threads.run(train, spans)
        mistakes = np.zeros((done + max(map(len, parts)), units), np.int64)
        mistakes[:done] = self.mistakes
        for span, part in zip(spans, parts, strict=True):
            mistakes[done : done + len(part), slice(*span)] = part
        return Progress(weights, lag, mistakes, self.steps + passes * rows, self.seed)

    def times(self, rate: float) -> "Progress":
        """The same run from zero with a learning rate. That only scales the weights, and applied
        last its rounding cannot turn a score of exactly zero, a mistake, into a success."""
        if rate == 1:
            return self
        with np.errstate(over="ignore"):
            return self._replace(weights=finite(self.weights * rate), lag=finite(self.lag * rate))

    def plane(self, average: bool) -> tuple[Floats, Floats]:
        """The coefficients and intercepts to predict with."""
        used = self.weights - self.lag / max(self.steps, 1) if average else self.weights
        return used[:, :-1].copy(), used[:, -1].copy()


def finite(sums: Floats) -> Floats:
    if not np.isfinite(sums).all():
        raise DataError(OVERFLOW)
    return sums


def make_passes(lesson: Lesson, start: Progress, passes: int, log: Floats) -> Ints:
    """Change the weights and lag of `start` in place, and return the new mistakes.

    A unit stops after a clean pass, since no later pass could change it. All stop once a `log`
    that is not empty is full.
    """
    (rows, width), units = lesson.matrix.shape, len(lesson.positive)
    visits = max(1, _WORK // ((width + 64) * units))
    weights, lag = _on_own_lines(start.weights), _on_own_lines(start.lag)
    active, orders = np.ones(units, np.bool_), np.empty((0, rows), np.int64)
    history, done, logged = [], 0, 0
    while done < passes and active.any() and not 0 < len(log) <= logged:
        # Short passes go several to a call, and a long pass takes several calls.
        batch = min(passes - done, max(1, visits // rows), 16 + 4 * done)
        if start.seed is not None:
            orders = np.empty((batch, rows), np.int64)
            shuffle(start.seed, len(start.mistakes) + done, orders)
        mistakes = np.zeros((batch, units), np.int64)
        for span in threads.spans(rows, visits):
            threads.checkpoint()
            stretch, state = (*span, start.steps + done * rows), (weights, lag, active, mistakes)
            written = visit_rows(lesson, state, orders, stretch, log[logged:])
            if written < 0:
                raise DataError(OVERFLOW)
            logged += written
        active &= mistakes[-1] > 0
        history.append(mistakes)
        done += batch
    start.weights[:], start.lag[:] = finite(weights[:, : width + 1]), finite(lag[:, : width + 1])
    mistakes = np.concatenate(history)
    return mistakes[: np.count_nonzero(mistakes.any(axis=1)) + 1]


def _on_own_lines(weights: Floats) -> Floats:
    """A copy, padded so that no other thread writes to its cache lines."""
    padded = aligned((len(weights), -(-weights.shape[1] // 8) * 8))
    padded[:, : weights.shape[1]] = weights
    return padded
