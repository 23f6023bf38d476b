"""Exact sums over the columns for every pair of rows: dot products and distances.

Each sum runs over the columns from first to last in float64, as the textbook loop does, so it
does not depend on the processor, the threads or the other rows.
"""

import math
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from workings import threads
from workings.arrays import Floats, Ints
from workings.jit import inline, lean_kernel
from workings.lanes import (
    DOUBLES,
    aligned,
    at_most,
    first_lane,
    larger,
    least,
    load,
    magnitude,
    smaller,
    splat,
    spread,
    store,
    tally,
    total,
)

PRODUCT, SQUARES, ABSOLUTE, LARGEST = range(4)
# A sum of squares below this may have lost terms to underflow.
TINY = 1e-280


class Panels(NamedTuple):
    """Rows in groups of one vector's width: ``values[p, j, l]`` is column j of a group's row l."""

    values: Floats
    rows: int


def panels(matrix: Floats) -> Panels:
    """Lay out the rows that others will be compared with. The spare lanes hold NaN."""
    (rows, width), whole = matrix.shape, len(matrix) // DOUBLES
    values = aligned((-(-rows // DOUBLES), width, DOUBLES))
    values[:whole] = matrix[: whole * DOUBLES].reshape(whole, DOUBLES, width).transpose(0, 2, 1)
    values[whole:] = np.nan
    values[whole:, :, : rows % DOUBLES] = matrix[whole * DOUBLES :].T
    return Panels(values, rows)


def planes(weights: Floats, intercepts: Floats) -> Panels:
    """Lay out linear functions: a `PRODUCT` with them is ``weights @ x + intercepts``."""
    return panels(np.column_stack([weights, intercepts]))


def copy_rows(matrix: Floats) -> Floats:
    """A copy in row order, made in blocks that fit the cache whatever the order it comes in."""
    copied = np.empty(matrix.shape)
    spans = threads.spans(len(matrix), max(64, 2**17 // max(matrix.shape[1], 1)))
    threads.run(lambda span: np.copyto(copied[slice(*span)], matrix[slice(*span)]), spans)
    return copied


def frozen(matrix: Floats) -> Floats:
    """The matrix as kernels take it: in row order and read-only, so they compile only once."""
    flags = matrix.flags
    view = matrix.view() if flags.c_contiguous and flags.aligned else copy_rows(matrix)
    view.flags.writeable = False
    return view


def pair_sums(
    matrix: Floats, others: Panels, term: int, take: Callable[[slice, Floats], None]
) -> None:
    """Sum `term` for each row of `matrix` with each of a few others.

    `take` gets a block of rows and its sums, from any thread, while they are in the cache. The
    sums have a column for each of the others, and then spare ones.
    """
    lanes = len(others.values) * DOUBLES
    # Reading a frame's columns where they lie compiles the kernel again, which a large one repays.
    in_place = matrix.size > 2**16 and matrix.flags.aligned

    def fill(span: tuple[int, int]) -> None:
        sums, rows = aligned((span[1] - span[0], lanes)), matrix[slice(*span)]
        rows.flags.writeable = False
        fill_sums(rows if in_place else frozen(rows), others.values, term, sums)
        take(slice(*span), sums)

    block = max(32, min(2**24 // (others.values.size + 1), 2**17 // (matrix.shape[1] + lanes)))
    if in_place:  # a whole frame as one block would be yet another signature
        block = min(block, -(-len(matrix) // 2))
    threads.run(fill, threads.spans(len(matrix), block))


def linear_scores(matrix: Floats, functions: Panels) -> Floats:
    """Each row's value under each of some `planes`. The exports add in the same order, so they
    agree with a model even on its boundary."""
    scores = np.empty((len(matrix), functions.rows))

    def take(rows: slice, sums: Floats) -> None:
        scores[rows] = sums[:, : functions.rows]

    pair_sums(matrix, functions, PRODUCT, take)
    return scores


@inline
def add_term(term: int, so_far: Any, a: Any, b: Any) -> Any:
    if term == PRODUCT:
        return so_far + a * b
    gap = a - b
    if term == SQUARES:
        return so_far + gap * gap
    if term == ABSOLUTE:
        return so_far + magnitude(gap)
    return larger(magnitude(gap), so_far)


@lean_kernel
def fill_sums(matrix: Floats, others: Floats, term: int, sums: Floats) -> None:
    """Stands for ``sums[i, r] = sum(term(matrix[i, j], other[r, j]) for j in columns)``.

    One sum is a chain of additions that cannot overlap, so four rows meet a whole panel at once.
    The extra column of `planes` is added last.
    """
    last, width = len(matrix) - 1, matrix.shape[1]
    for p in range(len(others)):
        for i0 in range(0, last + 1, 4):
            i1, i2, i3 = min(i0 + 1, last), min(i0 + 2, last), min(i0 + 3, last)
            s0 = s1 = s2 = s3 = splat(0.0)
            for j in range(width):
                column = load(others, (p, j, 0))
                s0 = add_term(term, s0, spread(matrix, (i0, j)), column)
                s1 = add_term(term, s1, spread(matrix, (i1, j)), column)
                s2 = add_term(term, s2, spread(matrix, (i2, j)), column)
                s3 = add_term(term, s3, spread(matrix, (i3, j)), column)
            if others.shape[1] > width:
                column = load(others, (p, width, 0))
                s0, s1, s2, s3 = s0 + column, s1 + column, s2 + column, s3 + column
            store(sums, (i0, p * DOUBLES), s0)
            store(sums, (i1, p * DOUBLES), s1)
            store(sums, (i2, p * DOUBLES), s2)
            store(sums, (i3, p * DOUBLES), s3)


@lean_kernel
def find_least(sums: Floats, count: int, places: Ints) -> float:
    """``places[:] = sums[:, :count].argmin(axis=1)``, which is slow on short rows.

    The spare columns must hold NaN, as every term but `LARGEST` leaves them. Returns the least of
    all the sums, or NaN if one is not finite.
    """
    endless = lowest = splat(np.inf)
    finite, blocks = splat(0.0), sums.shape[1] // DOUBLES
    for i in range(len(sums)):
        low = endless
        for block in range(blocks):
            some = load(sums, (i, block * DOUBLES))
            low, finite = smaller(some, low), tally(finite, endless, magnitude(some))
        lowest, low, place = smaller(low, lowest), splat(least(low)), 0
        for block in range(blocks - 1, -1, -1):
            hits = at_most(load(sums, (i, block * DOUBLES)), low)
            place = block * DOUBLES + first_lane(hits) if hits else place
        places[i] = place
    return least(lowest) if total(finite) == len(sums) * count else np.nan


def out_of_range(squares: Floats) -> Ints:
    """The flat positions of the sums of squares whose roots need `lengths`."""
    return np.flatnonzero((squares < TINY) | (squares == np.inf))


def lengths(a: Floats, a_rows: Ints, b: Floats, b_rows: Ints) -> Floats:
    """Euclidean distances between paired rows, even where the squares overflow or vanish."""
    found = np.empty(len(a_rows))
    for start, stop in threads.spans(len(found), math.ceil(2**16 / a.shape[1])):
        with np.errstate(all="ignore"):
            gaps = np.abs(a[a_rows[start:stop]] - b[b_rows[start:stop]])
            exponents = np.frexp(gaps.max(axis=1))[1]
            if gaps.any():  # equal rows are the usual cause
                gaps = np.ldexp(gaps, -exponents[:, None])
            found[start:stop] = np.ldexp(np.sqrt((gaps * gaps).sum(axis=1)), exponents)
    return found
