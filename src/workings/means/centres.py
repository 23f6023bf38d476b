"""Each class's mean or median, and the spread around it, whatever the order of the rows.

A float sum depends on the order of its terms. Here each term is cut into three parts that lie on
fixed grids, coarse to fine, chosen so that the parts add up without any rounding (Demmel and
Nguyen, "Fast Reproducible Floating-Point Summation", 2013).
"""

from typing import NamedTuple

import numpy as np

from workings import threads
from workings.arrays import Array, Floats, Ints
from workings.jit import lean_kernel
from workings.pairwise import frozen

_VALUE, _DISTANCE, _SQUARE = range(3)


class _Weights(NamedTuple):
    """Whole weights multiply a term after it is cut, which is exactly what repeating it does.
    Other weights multiply it before, scaled to at most 1."""

    before: Floats
    after: Floats
    # Adding and subtracting grids[c, p] rounds a term of class c to the grid of part p.
    grids: Floats


class Classes:
    """The rows of a matrix, grouped by label."""

    def __init__(self, matrix: Floats, labels: Ints, count: int, weights: Floats | None) -> None:
        self.matrix, self.labels, self.weights = frozen(matrix), labels, weights
        self.shape = (count, matrix.shape[1])
        self.largest = np.zeros(self.shape)
        size = min(max(-(-matrix.shape[1] // threads.count()), 64, 2**16 // len(matrix)), 1024)
        self.strips = threads.spans(matrix.shape[1], size)
        threads.run(lambda s: _find_largest(self.matrix, s, labels, self.largest), self.strips)
        # Values are summed in units of a power of two that brings them below 1.
        self.exponents = np.maximum(np.frexp(self.largest)[1], -1000)
        self.factors, self.totals, self.shares = _split_weights(labels, count, weights)

    def means(self) -> Floats:
        coarse, fine = self._sums(_VALUE, np.zeros(self.shape))
        totals = self.totals[:, None]
        # Correcting by the exact remainder makes the mean of equal values that value.
        rough = coarse / totals
        (a, b), (c, d) = _halves(rough), _halves(totals)
        remainder = coarse - a * c - a * d - b * c - b * d + fine
        with np.errstate(over="ignore"):
            means = np.ldexp(rough + remainder / totals, self.exponents)
        return np.clip(means, -self.largest, self.largest)

    def medians(self) -> Floats:
        order = np.argsort(self.labels, kind="stable")
        members = np.split(order, np.cumsum(np.bincount(self.labels))[:-1])
        medians = np.empty(self.shape)

        def fill(job: tuple[int, int]) -> None:
            rows, columns = members[job[0]], slice(job[1], job[1] + 64)
            weights = None if self.weights is None else self.weights[rows]
            block = np.array(self.matrix[rows, columns].T, order="C")
            medians[job[0], columns] = _medians(block, weights)

        jobs = [(c, j) for c in range(self.shape[0]) for j in range(0, self.shape[1], 64)]
        threads.run(fill, jobs)
        return medians

    def spread(self, centres: Floats, squared: bool) -> float:
        """The root mean square, or else the mean, of the distances of entries from `centres`."""
        coarse, fine = self._sums(_SQUARE if squared else _DISTANCE, centres)
        top, power = self.exponents.max(), 1 + squared
        mean = (coarse + fine) / self.totals[:, None]
        # Terms were halved to stay below 1. Summing relative to the largest cannot overflow.
        pooled = np.ldexp(mean, power * (self.exponents - top)).mean(axis=1) * self.shares
        with np.errstate(over="ignore"):
            spread = np.ldexp(pooled.sum() ** (1 / power), top + 1)
        return float(min(spread, np.finfo(float).max))

    def _sums(self, term: int, centres: Floats) -> tuple[Floats, Floats]:
        units = np.ldexp(1.0, -self.exponents)
        frame = np.stack([units, centres * units], axis=1)
        parts = np.zeros((self.shape[0], 3, self.shape[1]))
        threads.run(
            lambda s: _add_parts(self.matrix, s, self.labels, self.factors, term, frame, parts),
            self.strips,
        )
        return parts[:, 0], parts[:, 1] + parts[:, 2]


def _split_weights(
    labels: Ints, count: int, weights: Floats | None
) -> tuple[_Weights, Array, Floats]:
    """The kernel's weights, each class's total of them, and each class's share of all weight."""
    before = after = np.ones(len(labels))
    if weights is None or (weights.max() < 2**26 / len(labels) and not (weights % 1).any()):
        after = after if weights is None else weights
        terms = totals = masses = np.bincount(labels, after, count)
    else:
        heaviest = np.zeros(count)
        np.maximum.at(heaviest, labels, weights)
        before = weights / heaviest[labels]
        order = np.argsort(before)
        terms = np.bincount(labels, after, count)
        totals = np.bincount(labels[order], before[order], count)
        masses = totals * (heaviest / heaviest.max())
    headroom = np.frexp(terms)[1][:, None] + 1
    grids = np.ldexp(1.5, headroom + np.arange(3) * (headroom - 52))
    return _Weights(before, after, grids), totals, masses / masses.sum()


def _halves(x: Floats) -> tuple[Floats, Floats]:
    """Two numbers of 26 bits that add up to x, so that their products are exact."""
    big = x * (2**27 + 1)
    high = big - (big - x)
    return high, x - high


def _medians(block: Floats, weights: Floats | None) -> Floats:
    """The median of each row of `block`; between two middle values, their midpoint."""
    if weights is None:
        block.sort(axis=1)
        low, high = block[:, (block.shape[1] - 1) // 2], block[:, block.shape[1] // 2]
    else:
        order = np.argsort(block, axis=1)
        reached = np.cumsum((weights / weights.max())[order], axis=1)
        half, each = reached[:, -1:] / 2, np.arange(len(block))
        # The margin lets weights that reach exactly one half do so in spite of rounding.
        low = block[each, order[each, (reached >= half * (1 - 1e-11)).argmax(axis=1)]]
        high = block[each, order[each, (reached > half * (1 + 1e-11)).argmax(axis=1)]]
    return np.where(low == high, low, low / 2 + high / 2) + 0.0  # -0.0 and 0.0 sort in any order


@lean_kernel
def _find_largest(matrix: Floats, strip: tuple[int, int], labels: Ints, largest: Floats) -> None:
    start, stop = strip
    for i in range(len(labels)):
        c = np.uint64(labels[i])
        for j in range(np.uint64(start), np.uint64(stop)):
            size = abs(matrix[i, j])
            largest[c, j] = size if size > largest[c, j] else largest[c, j]


@lean_kernel
def _add_parts(
    matrix: Floats,
    strip: tuple[int, int],
    labels: Ints,
    weights: _Weights,
    term: int,
    frame: Floats,
    parts: Floats,
) -> None:
    """Stands for ``sums[labels[i], j] += weights[i] * term(matrix[i, j])``, without rounding.

    ``frame[c]`` holds the unit and the centre of each column. Unsigned indices spare the test for
    a negative one, so the inner loop compiles to vector instructions.
    """
    start, stop = strip
    befores, afters, grids = weights
    for i in range(len(labels)):
        c, before, after = np.uint64(labels[i]), befores[i], afters[i]
        coarse, middle, fine = grids[c, 0], grids[c, 1], grids[c, 2]
        for j in range(np.uint64(start), np.uint64(stop)):
            x = matrix[i, j] * frame[c, 0, j]
            gap = abs(x - frame[c, 1, j]) * 0.5
            rest = before * (x if term == _VALUE else gap if term == _DISTANCE else gap * gap)
            first = (rest + coarse) - coarse
            rest -= first
            second = (rest + middle) - middle
            rest -= second
            parts[c, 0, j] += after * first
            parts[c, 1, j] += after * second
            parts[c, 2, j] += after * ((rest + fine) - fine)
