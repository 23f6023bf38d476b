"""The online perceptron: pass over the rows, and add each mistaken one to the weights.

Several classes are several *units*, each learning one class against the rest.
"""

from typing import NamedTuple

import numpy as np

from workings.arrays import Bools, Floats, Ints
from workings.encoding import Training
from workings.jit import inline, lean_kernel, uint64
from workings.lanes import DOUBLES, load, magnitude, prefetch, splat, store, total
from workings.pairwise import frozen


class Lesson(NamedTuple):
    """The rows, what each unit should answer, and the size of an update."""

    matrix: Floats
    labels: Ints
    rates: Floats  # for each row, the learning rate times the sample weight
    constant: float  # the extra feature: 1, or 0 for no intercept
    positive: Ints  # the class that each unit answers +1 for
    gains: Floats  # (unit, 2): the factor of an update on a negative row and on a positive one

    @classmethod
    def of(cls, data: Training, intercept: bool, rate: float = 1.0) -> "Lesson":
        matrix = frozen(data.table.schema.one_hot(data.table.values))
        weights = np.ones(len(matrix)) if data.sample_weight is None else data.sample_weight
        positive = positive_classes(len(data.classes))
        gains = np.ones((len(positive), 2))
        gains[:, 1] = data.class_weight[positive]
        if len(data.classes) <= 2:
            gains[:, 0] = data.class_weight[0]
        return cls(matrix, data.labels, weights * rate, float(intercept), positive, gains)

    def of_units(self, units: slice) -> "Lesson":
        return self._replace(positive=self.positive[units], gains=self.gains[units])


def positive_classes(classes: int) -> Ints:
    """Two classes have one unit, for the last; otherwise each class has its own."""
    return np.arange(classes == 2, classes, dtype=np.int32)


@lean_kernel
def visit_rows(
    lesson: Lesson,
    state: tuple[Floats, Floats, Bools, Ints],
    orders: Ints,
    stretch: tuple[int, int, int],
    log: Floats,
) -> int:
    """The textbook loop, ``if y * (w @ x) <= 0: w += y * x``, over a stretch of each pass.

    The rows come in each pass's order, or as they are if `orders` is empty. All units see a row
    while it is in the cache. While `log` has room, an update writes its step, row, score and new
    weights there. Returns how many did, or -1 on overflow.
    """
    matrix, labels, rates, constant, positive, gains = lesson
    weights, lag, active, mistakes = state
    start, stop, steps = stretch
    width, logged = matrix.shape[1], 0
    for p in range(len(mistakes)):
        for visit in range(start, stop):
            i = uint64(orders[p, visit] if len(orders) else visit)
            if len(orders):  # the processor cannot foresee a shuffled order
                _prefetch_row(lesson, orders[p, min(visit + 12, stop - 1)])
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
def _prefetch_row(lesson: Lesson, row: int) -> None:
    width = lesson.matrix.shape[1]
    prefetch(lesson.labels, row)
    prefetch(lesson.rates, row)
    for line in range(min(width // 8 + 2, 6)):
        prefetch(lesson.matrix, (row, min(8 * line, width - 1)))


@lean_kernel
def find_sides(weights: Floats, matrix: Floats, sides: Ints) -> bool:
    """``sides[:] = matrix @ w > 0`` for one unit. Returns whether all the scores are finite."""
    finite = True
    for i in range(len(sides)):
        score = _score(weights, 0, matrix, uint64(i), False)
        sides[i] = score > 0
        finite &= abs(score) < np.inf
    return finite


@inline
def _score(weights: Floats, u: int, matrix: Floats, i: int, exact: bool) -> float:
    """``w @ x`` with the sign that adding from left to right gives; if `exact`, that very sum.

    Adding in vector lanes is several times faster, but rounds differently. It is trusted when
    the result is further from zero than the order of the terms could move it.
    """
    width = matrix.shape[1]
    if width >= DOUBLES and not exact:
        sums = sizes = splat(0.0)
        for block in range(width // DOUBLES):
            terms = load(weights, (u, block * DOUBLES)) * load(matrix, (i, block * DOUBLES))
            sums, sizes = sums + terms, sizes + magnitude(terms)
        score, size = weights[u, width], abs(weights[u, width])
        for j in range(width & -DOUBLES, width):
            term = weights[u, j] * matrix[i, j]
            score, size = score + term, size + abs(term)
        score, size = score + total(sums), size + total(sizes)
        if abs(score) > size * ((width + 2) * 2.0**-51):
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
def shuffle(seed: int, first_pass: int, orders: Ints) -> None:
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
