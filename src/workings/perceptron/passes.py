"""The online perceptron: pass over the rows, and add each mistaken one to the weights.

Several classes are several *units*, each learning one class against the rest.
"""

from typing import NamedTuple

import numpy as np

from workings import threads
from workings.arrays import Bools, Floats, Ints
from workings.errors import DataError
from workings.jit import inline, lean_kernel
from workings.lanes import DOUBLES, aligned, load, magnitude, prefetch, splat, store, total

# Multiplications in one call of the kernel: a few hundredths of a second.
_WORK = 2**27
OVERFLOW = "The perceptron's sums overflowed. Scale the columns down."


class Lesson(NamedTuple):
    """The rows, and the size of an update on each."""

    matrix: Floats
    labels: Ints
    rates: Floats  # the learning rate times the sample weight
    constant: float  # the extra feature: 1, or 0 for no intercept


class Units(NamedTuple):
    """What is learnt. In `weights` and `lag`, the constant feature follows the others."""

    positive: Ints  # the class that each unit answers +1 for
    gains: Floats  # (unit, 2): the factor of an update on a negative row and on a positive one
    weights: Floats
    # The sum of each update times the steps before it, so that the mean of the weights after each
    # of T steps is ``weights - lag / T``. It has no columns when no mean is wanted.
    lag: Floats


class Clock(NamedTuple):
    """How many passes and steps came before, and the seed of the shuffle if there is one."""

    passes: int
    steps: int
    seed: int | None


class Update(NamedTuple):
    """One mistake, and the weights after ``w += step * x``. Passes count from 1, rows from 0."""

    pass_number: int
    row: int
    sign: int  # the row's y, +1 or -1
    score: float  # w·x before the update
    step: float  # the sign times the learning rate and the row's weight
    coef: Floats
    intercept: float

    def times(self, rate: float) -> "Update":
        """The same update in a run from zero whose learning rate is `rate` times as large."""
        names = ("score", "step", "coef", "intercept")
        return self._replace(**{name: getattr(self, name) * rate for name in names})


def scaled(weights: Floats, factor: float) -> Floats:
    if factor == 1:
        return weights
    if not np.isfinite(float(np.abs(weights).max(initial=0)) * factor):
        raise DataError(OVERFLOW)
    return weights * factor


def train(lesson: Lesson, units: Units, clock: Clock, passes: int) -> Ints:
    """Make up to `passes` passes, and return the mistakes as (pass, unit).

    A unit stops after a clean pass, since no later pass could change it.
    """

    def train_some(span: tuple[int, int]) -> Ints:
        some = Units._make(field[slice(*span)] for field in units)
        return _train(lesson, some, clock, passes, np.empty((0, 0)))

    count = len(units.positive)
    size = count if lesson.matrix.size * passes < 2**16 else -(-count // threads.count())
    spans = threads.spans(count, size)
    parts = threads.run(train_some, spans)
    mistakes = np.zeros((max(map(len, parts)), count), np.int64)
    for (start, stop), part in zip(spans, parts, strict=True):
        mistakes[: len(part), start:stop] = part
    return mistakes


def replay(
    lesson: Lesson, units: Units, unit: int, seed: int | None, passes: list[int]
) -> list[Update]:
    """Train one unit again from zero, for as many updates as `passes` gives the pass of."""
    if not passes:
        return []
    width, positive, gains = lesson.matrix.shape[1], units.positive[unit], units.gains[unit]
    fresh = Units(
        np.array([positive]), np.array([gains]), np.zeros((1, width + 1)), np.zeros((1, 0))
    )
    log = np.empty((len(passes), width + 4))  # step, row, score, weights
    made, updates = _train(lesson, fresh, Clock(0, 0, seed), passes[-1], log).sum(), []
    for entry in log[:made]:
        number, row = int(entry[0]) // len(lesson.labels) + 1, int(entry[1])
        sign = 1 if lesson.labels[row] == positive else -1
        step = float(sign * gains[max(sign, 0)] * lesson.rates[row])
        updates.append(
            Update(number, row, sign, float(entry[2]), step, entry[3:-1], float(entry[-1]))
        )
    return updates


def _train(lesson: Lesson, units: Units, clock: Clock, passes: int, log: Floats) -> Ints:
    (rows, width), count = lesson.matrix.shape, len(units.positive)
    visits = max(1, _WORK // ((width + 64) * count))
    # Each thread works on its own cache lines.
    own = units._replace(weights=_padded(units.weights), lag=_padded(units.lag))
    active, orders = np.ones(count, np.bool_), np.arange(rows)[None]
    history, done, logged = [], 0, 0
    while done < passes and active.any() and not 0 < len(log) <= logged:
        # Short passes go several to a call, and a long pass takes several calls.
        batch = min(passes - done, max(1, visits // rows), 16 + 4 * done)
        if clock.seed is not None:
            orders = np.empty((batch, rows), np.int64)
            _shuffle(clock.seed, clock.passes + done, orders)
        mistakes = np.zeros((batch, count), np.int64)
        for start, stop in threads.spans(rows, visits):
            threads.checkpoint()
            stretch = (start, stop, clock.steps + done * rows)
            written = _passes(lesson, own, orders, stretch, active, mistakes, log[logged:])
            if written < 0 or not (np.isfinite(own.weights).all() and np.isfinite(own.lag).all()):
                raise DataError(OVERFLOW)
            logged += written
        active &= mistakes[-1] > 0
        history.append(mistakes)
        done += batch
    units.weights[:], units.lag[:] = own.weights[:, : width + 1], own.lag[:, : width + 1]
    mistakes = np.concatenate(history)
    return mistakes[: np.count_nonzero(mistakes.any(axis=1)) + 1]


def _padded(weights: Floats) -> Floats:
    padded = aligned((len(weights), -(-weights.shape[1] // 8) * 8))
    padded[:] = 0.0
    padded[:, : weights.shape[1]] = weights
    return padded


@lean_kernel
def _passes(
    lesson: Lesson,
    units: Units,
    orders: Ints,
    stretch: tuple[int, int, int],
    active: Bools,
    mistakes: Ints,
    log: Floats,
) -> int:
    """The textbook loop, ``if y * (w @ x) <= 0: w += y * x``, over a stretch of each pass.

    All units see a row while it is in the cache. Returns how many updates went into `log`, or -1
    on overflow.
    """
    matrix, labels, rates, constant = lesson
    positive, gains, weights, lag = units
    start, stop, steps = stretch
    width, logged = matrix.shape[1], 0
    for p in range(len(mistakes)):
        order = min(p, len(orders) - 1)
        for visit in range(start, stop):
            i, soon = orders[order, visit], np.uint64(orders[order, min(visit + 12, stop - 1)])
            prefetch(labels, soon)  # the processor cannot foresee a shuffled order
            prefetch(rates, soon)
            for line in range(min(width // 8 + 2, 6)):
                prefetch(matrix, (soon, min(8 * line, width - 1)))
            for u in range(len(positive)):
                if not active[u] or (p > 0 and mistakes[p - 1, u] == 0):
                    continue
                score = _score(weights, u, matrix, i, logged < len(log))
                if not abs(score) < np.inf:
                    return -1
                is_positive = np.int64(labels[i] == positive[u])
                y = 2.0 * is_positive - 1.0
                if y * score <= 0:
                    mistakes[p, u] += 1
                    update, step = y * gains[u, is_positive] * rates[i], steps + p * len(labels)
                    _add(weights, u, matrix, i, constant, update)
                    if lag.shape[1]:
                        _add(lag, u, matrix, i, constant, update * (step + visit))
                    if logged < len(log):
                        log[logged, 0], log[logged, 1], log[logged, 2] = step + visit, i, score
                        for j in range(width + 1):
                            log[logged, 3 + j] = weights[u, j]
                        logged += 1
    return logged


@inline
def _score(weights: Floats, u: int, matrix: Floats, i: int, exact: bool) -> float:
    """``w @ x`` with the sign that adding from left to right gives; if `exact`, that very sum.

    Adding in vector lanes is several times faster, but rounds differently. It is trusted when
    the result is further from zero than the order of the terms could move it.
    """
    width = matrix.shape[1]
    whole = width & -DOUBLES
    sums = sizes = splat(0.0)
    for block in range(width // DOUBLES):
        terms = load(weights, (u, block * DOUBLES)) * load(matrix, (i, block * DOUBLES))
        sums, sizes = sums + terms, sizes + magnitude(terms)
    score, size = weights[u, width], abs(weights[u, width])
    for j in range(whole, width):
        term = weights[u, j] * matrix[i, j]
        score, size = score + term, size + abs(term)
    score, size = score + total(sums), size + total(sizes)
    if abs(score) > size * ((width + 2) * 2.0**-51) and not exact:
        return score
    score = 0.0
    for j in range(width):
        score += weights[u, j] * matrix[i, j]
    return score + weights[u, width]


@inline
def _add(weights: Floats, u: int, matrix: Floats, i: int, constant: float, factor: float) -> None:
    width = matrix.shape[1]
    for block in range(width // DOUBLES):
        j = block * DOUBLES
        store(weights, (u, j), load(weights, (u, j)) + splat(factor) * load(matrix, (i, j)))
    for j in range(width & -DOUBLES, width):
        weights[u, j] += factor * matrix[i, j]
    weights[u, width] += factor * constant


@lean_kernel
def _shuffle(seed: int, first_pass: int, orders: Ints) -> None:
    """Fisher-Yates on a SplitMix64 stream for each pass, so a pass can be had without the rest."""
    for p in range(len(orders)):
        state = _mix(_mix(np.uint64(seed)) + np.uint64(first_pass + p))
        for i in range(orders.shape[1]):
            state += np.uint64(0x9E3779B97F4A7C15)
            j = np.int64(np.float64(_mix(state) >> np.uint64(12)) * 2.0**-52 * (i + 1))
            orders[p, i] = orders[p, j]
            orders[p, j] = i


@inline
def _mix(z: np.uint64) -> np.uint64:
    z = (z ^ (z >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    z = (z ^ (z >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return z ^ (z >> np.uint64(31))
