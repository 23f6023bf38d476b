"""A good way to part a category's levels in two. Gaps count as a level.

Every level is tried against the rest, which is exhaustive up to three levels. Beyond that, each
of the heaviest classes starts a search from the levels that are rich in it, and single levels
change sides while the score rises.

A grouping is charged by the number of groupings of its shape, so with many levels it needs real
evidence for most of them. Levels seen only once predict nothing about new rows, and their share
of the weight is taken off the gain.
"""

from typing import NamedTuple

from workings.arrays import Ints
from workings.jit import inline, int64, step, uint64
from workings.tree.small.scan import (
    BRANCH,
    CUT,
    NO_SPLIT,
    SCORE,
    Rows,
    Scratch,
    at,
    change_of_sums,
    row_of,
)

# The columns of `Scratch.levels`: BEST_SIDE is the result, and is 1 on the left.
RANK, BEST_SIDE, _SIDE, _FIRST_PAIR, _WEIGHT = range(5)
_STARTING_CLASSES, _PASSES = 4, 4

# A grouping on trial: w log w summed over both sides' classes, the left's weight and its levels.
# The left's weight in each class is in `Scratch.left`.
_Trial = tuple[int, int, int]


class _Column(NamedTuple):
    """What the scores of one column's groupings share."""

    n_levels: int
    total: int
    unsplit: int  # what the sum of w log w comes to with no gain
    trust: float


@step
def scan_category(
    rows: Rows, entries: Ints, total: int, base: int, s: Scratch, column: int
) -> None:
    """Fill in the column's row of `s.best`, and the sides in `s.levels`."""
    n_levels, seen_once = _tabulate(rows, entries, s)
    trust = 1 - seen_once / total if n_levels > 2 else 1.0
    on, trial = (
        _Column(n_levels, total, base - rows.xlogx[total], trust),
        (base, int64(0), int64(0)),
    )
    # With no level seen twice only the charge counts, and past four levels one alone pays least.
    any_will_do = n_levels == 2 or (trust == 0 and n_levels > 4)
    best, alone = NO_SPLIT, 0
    for level in range(1 if any_will_do else n_levels):
        score = _score(rows, _moved(rows, s, trial, level), on)
        if score > best:
            best, alone = score, level
    best_weight, n_classes = s.levels[alone, _WEIGHT], 0
    for level in range(n_levels):
        s.levels[level, BEST_SIDE] = level == alone
    for label in range(len(s.totals)):
        s.spare[label] = s.totals[label]
        n_classes += s.totals[label] > 0
    n_starts = 1 if n_classes == 2 else min(n_classes, _STARTING_CLASSES)
    for _ in range(0 if any_will_do or n_levels == 3 else n_starts):
        score, trial = _climb(rows, s, _start_from_next_class(rows, s, trial, on), on)
        if score > best:
            best, best_weight = score, trial[1]
            for level in range(n_levels):
                s.levels[level, BEST_SIDE] = s.levels[level, _SIDE]
    s.best[column, SCORE], s.best[column, CUT] = best, n_levels
    s.best[column, BRANCH] = 2 * best_weight < total


@inline
def _tabulate(rows: Rows, entries: Ints, s: Scratch) -> tuple[int, int]:
    """List each level's classes and their weights. Returns the levels, and the weight seen once."""
    n_levels = n_pairs = seen_once = first = weight = 0
    for label in range(len(s.left)):
        s.left[label] = 0
    s.levels[0, _FIRST_PAIR] = 0
    for i in range(len(entries)):
        row = row_of(entries[i])
        label = s.pairs[uint64(n_pairs), 0] = uint64(rows.labels[row])
        n_pairs += s.left[label] == 0
        s.left[label] += rows.weights[row]
        weight += rows.weights[row]
        if i + 1 == len(entries) or at(entries, i + 1) >> 32 != entries[i] >> 32:
            level = uint64(n_levels)
            for pair in range(uint64(s.levels[level, _FIRST_PAIR]), uint64(n_pairs)):
                listed = uint64(s.pairs[pair, 0])
                s.pairs[pair, 1], s.left[listed] = s.left[listed], 0
            s.levels[level, RANK], s.levels[level, _SIDE] = entries[i] >> 32, 0
            s.levels[level, _WEIGHT] = weight
            seen_once += weight * ((i == first) & (weight < 2 * rows.case))
            n_levels, first, weight = n_levels + 1, i + 1, 0
            s.levels[uint64(n_levels), _FIRST_PAIR] = n_pairs
    return n_levels, seen_once


@inline
def _start_from_next_class(rows: Rows, s: Scratch, trial: _Trial, on: _Column) -> _Trial:
    """Put on the left the levels that are rich in the heaviest class left in `s.spare`."""
    label = 0
    for other in range(len(s.totals)):
        if s.spare[other] > s.spare[label]:
            label = other
    s.spare[label] = 0
    for level in range(on.n_levels):
        weight = 0
        for pair in _pairs(s, level):
            weight += s.pairs[pair, 1] * (s.pairs[pair, 0] == label)
        rich = weight * on.total > s.totals[label] * s.levels[level, _WEIGHT]
        if rich != s.levels[level, _SIDE]:
            trial = _moved(rows, s, trial, level)
            _move(s, level)
    return trial


@inline
def _climb(rows: Rows, s: Scratch, trial: _Trial, on: _Column) -> tuple[int, _Trial]:
    """Move single levels across while that raises the score."""
    best = _score(rows, trial, on)
    for _ in range(_PASSES):
        before = best
        for level in range(on.n_levels):
            moved = _moved(rows, s, trial, level)
            score = _score(rows, moved, on)
            if score > best:
                best, trial = score, moved
                _move(s, level)
        if best == before:
            break
    return best, trial


@inline
def _pairs(s: Scratch, level: int) -> range:
    return range(uint64(s.levels[level, _FIRST_PAIR]), uint64(s.levels[level + 1, _FIRST_PAIR]))


@inline
def _moved(rows: Rows, s: Scratch, trial: _Trial, level: int) -> _Trial:
    """What the trial would be with this level on its other side."""
    sums, sign = trial[0], 1 - 2 * s.levels[level, _SIDE]
    for pair in _pairs(s, level):
        label = uint64(s.pairs[pair, 0])
        sums += change_of_sums(rows, s, label, sign * s.pairs[pair, 1])
    return sums, trial[1] + sign * s.levels[level, _WEIGHT], trial[2] + sign


@inline
def _move(s: Scratch, level: int) -> None:
    sign = 1 - 2 * s.levels[level, _SIDE]
    for pair in _pairs(s, level):
        s.left[uint64(s.pairs[pair, 0])] += sign * s.pairs[pair, 1]
    s.levels[level, _SIDE] += sign


@inline
def _score(rows: Rows, trial: _Trial, on: _Column) -> int:
    sums, weight, size = trial
    n, charges = on.n_levels, rows.subset_charge
    if size == 0 or size == n:
        return NO_SPLIT
    gain = sums - at(rows.xlogx, weight) - at(rows.xlogx, on.total - weight) - on.unsplit
    # The smaller side has one of n/2 sizes, then one of C(n, size) sets; halves pair up.
    charge = at(charges, n >> 1) - at(charges, (n >> 1) - 1)
    charge += at(charges, n) - at(charges, size) - at(charges, n - size)
    return int(on.trust * gain) - charge + at(charges, 2 if 2 * size == n else 1)
