"""A good way to part a category's levels in two. Gaps count as a level.

Every level is tried against the rest, which is exhaustive up to three levels. Beyond that, each
of the heaviest classes starts a search from the levels that are rich in it, and single levels
change sides while the score rises.

A grouping is charged by the number of groupings of its shape, so with many levels it needs real
evidence for most of them. Levels seen only once predict nothing about new rows, and their share
of the weight is taken off the gain.
"""

from workings.arrays import Ints
from workings.jit import step
from workings.tree.small.scan import BRANCH, CUT, NO_SPLIT, SCORE, Rows, Scratch, row_of

# The columns of `Scratch.levels`: BEST_SIDE is the result, and is 1 on the left.
RANK, BEST_SIDE, _SIDE, _FIRST_PAIR, _WEIGHT = range(5)
_STARTING_CLASSES, _PASSES = 4, 4


@step
def scan_category(
    rows: Rows, entries: Ints, total: int, base: int, s: Scratch, column: int
) -> None:
    """Fill in the column's row of `s.best`, and the sides in `s.levels`."""
    n_levels, seen_once = _tabulate(rows, entries, s)
    trust = 1 - seen_once / total if n_levels > 2 else 1.0
    s.trial[0], s.trial[1], s.trial[2] = base, 0, 0
    best, alone, best_weight = NO_SPLIT, 0, 0
    for level in range(n_levels if n_levels > 2 else 1):
        score = _score_moved(rows, s, level, n_levels, total, base, trust)
        if score > best:
            best, alone, best_weight = score, level, s.levels[level, _WEIGHT]
    for level in range(n_levels):
        s.levels[level, BEST_SIDE] = level == alone
    n_classes = 0
    for label in range(len(s.totals)):
        s.spare[label] = s.totals[label]
        n_classes += s.totals[label] > 0
    n_starts = 1 if n_classes == 2 else min(n_classes, _STARTING_CLASSES)
    for _ in range(n_starts * (n_levels > 3)):
        _start_from_next_class(rows, s, n_levels, total)
        score = _score_moved(rows, s, n_levels, n_levels, total, base, trust)
        for _ in range(_PASSES):
            before = score
            for level in range(n_levels):
                moved = _score_moved(rows, s, level, n_levels, total, base, trust)
                if moved > score:
                    score = moved
                    _move(rows, s, level)
            if score == before:
                break
        if score > best:
            best, best_weight = score, s.trial[1]
            for level in range(n_levels):
                s.levels[level, BEST_SIDE] = s.levels[level, _SIDE]
    s.best[column, SCORE], s.best[column, CUT] = best, n_levels
    s.best[column, BRANCH] = 2 * best_weight < total


@step
def _tabulate(rows: Rows, entries: Ints, s: Scratch) -> tuple[int, int]:
    """List each level's classes and their weights. Returns the levels, and the weight seen once."""
    n_levels = n_pairs = seen_once = first = weight = 0
    for label in range(len(s.left)):
        s.left[label] = 0
    s.levels[0, _FIRST_PAIR] = 0
    for i in range(len(entries)):
        row = row_of(entries[i])
        label = s.pairs[n_pairs, 0] = rows.labels[row]
        n_pairs += s.left[label] == 0
        s.left[label] += rows.weights[row]
        weight += rows.weights[row]
        if i + 1 == len(entries) or entries[i + 1] >> 32 != entries[i] >> 32:
            for pair in range(s.levels[n_levels, _FIRST_PAIR], n_pairs):
                s.pairs[pair, 1], s.left[s.pairs[pair, 0]] = s.left[s.pairs[pair, 0]], 0
            s.levels[n_levels, RANK], s.levels[n_levels, _SIDE] = entries[i] >> 32, 0
            s.levels[n_levels, _WEIGHT] = weight
            if i == first and weight < 2 * rows.case:
                seen_once += weight
            n_levels, first, weight = n_levels + 1, i + 1, 0
            s.levels[n_levels, _FIRST_PAIR] = n_pairs
    return n_levels, seen_once


@step
def _start_from_next_class(rows: Rows, s: Scratch, n_levels: int, total: int) -> None:
    """Put on the left the levels that are rich in the heaviest class left in `s.spare`."""
    label = 0
    for other in range(len(s.totals)):
        if s.spare[other] > s.spare[label]:
            label = other
    s.spare[label] = 0
    for level in range(n_levels):
        weight = 0
        for pair in range(s.levels[level, _FIRST_PAIR], s.levels[level + 1, _FIRST_PAIR]):
            weight += s.pairs[pair, 1] * (s.pairs[pair, 0] == label)
        if (weight * total > s.totals[label] * s.levels[level, _WEIGHT]) != s.levels[level, _SIDE]:
            _move(rows, s, level)


@step
def _sums_moved(rows: Rows, s: Scratch, level: int, sign: int) -> int:
    sums = s.trial[0]
    for pair in range(s.levels[level, _FIRST_PAIR], s.levels[level + 1, _FIRST_PAIR]):
        label, moved = s.pairs[pair, 0], sign * s.pairs[pair, 1]
        left, right = s.left[label], s.totals[label] - s.left[label]
        sums += rows.xlogx[left + moved] - rows.xlogx[left]
        sums += rows.xlogx[right - moved] - rows.xlogx[right]
    return sums


@step
def _move(rows: Rows, s: Scratch, level: int) -> None:
    sign = 1 - 2 * s.levels[level, _SIDE]
    s.trial[0] = _sums_moved(rows, s, level, sign)
    for pair in range(s.levels[level, _FIRST_PAIR], s.levels[level + 1, _FIRST_PAIR]):
        s.left[s.pairs[pair, 0]] += sign * s.pairs[pair, 1]
    s.trial[1] += sign * s.levels[level, _WEIGHT]
    s.trial[2] += sign
    s.levels[level, _SIDE] += sign


@step
def _score_moved(
    rows: Rows, s: Scratch, level: int, n_levels: int, total: int, base: int, trust: float
) -> int:
    """The score that the trial would have with this level moved; with `n_levels`, as it is."""
    sums, weight, size = s.trial[0], s.trial[1], s.trial[2]
    if level < n_levels:
        sign = 1 - 2 * s.levels[level, _SIDE]
        sums = _sums_moved(rows, s, level, sign)
        weight, size = weight + sign * s.levels[level, _WEIGHT], size + sign
    if size == 0 or size == n_levels:
        return NO_SPLIT
    gain = sums - rows.xlogx[weight] - rows.xlogx[total - weight] - base + rows.xlogx[total]
    # The smaller side has one of n/2 sizes, then one of C(n, size) sets; halves pair up.
    charge = rows.subset_charge[n_levels // 2] - rows.subset_charge[n_levels // 2 - 1]
    charge += rows.subset_charge[n_levels] - rows.subset_charge[2 if 2 * size == n_levels else 1]
    charge -= rows.subset_charge[size] + rows.subset_charge[n_levels - size]
    return int(trust * gain) - charge
