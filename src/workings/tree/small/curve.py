"""Cross-validate the whole search at every size, and pick a size from the curve."""

from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from workings import threads
from workings.arrays import Bools, Floats, Ints
from workings.tree.ranks import sorted_entries
from workings.tree.small.lookahead import look_ahead
from workings.tree.small.menu import CORRECT, LEAVES, Menu, menu_of
from workings.tree.small.sample import N_FOLDS, Sample
from workings.tree.small.scan import tabulated_rows
from workings.tree.weights import whole_weights

# Doubling the leaves must gain this much accuracy; or, if that is less, this share of the error.
DOUBLING_GAIN, DOUBLING_SHARE = 0.006, 0.25
LIKE_DOUBLING = 300  # and so must every further this many leaves
FEWEST_CASES = 2 * N_FOLDS  # with fewer, the folds tell nothing and the tree is not pruned


class SizeCurve(NamedTuple):
    """The trees on offer, from one leaf up, and their cross-validated accuracy."""

    leaves: Ints
    accuracy: Floats
    standard_error: Floats


def cross_validate(sample: Sample, categorical: Bools, n_classes: int) -> tuple[Menu, SizeCurve]:
    """Search on all the rows, and judge each size by the folds' trees of at most that size."""
    # Entropy is looked up by weight, so the weights must be small integers.
    most = min(max(2**17, 16 * len(sample.weights)), 2**30)
    weights = whole_weights(sample.weights, most).astype(np.int32)
    rows = tabulated_rows(sample.labels, weights, categorical, sample.effective_size)
    entries = sorted_entries(sample.ranks)

    def search(held_out: Ints) -> Menu:
        grown = look_ahead(rows._replace(weights=weights - held_out), entries, n_classes)
        tested = np.flatnonzero(held_out)
        return menu_of(grown, sample.ranks.T[tested], rows.labels[tested], held_out[tested])

    def figures(held_out: Ints) -> Ints:
        return search(held_out).trees.copy()  # which lets the fold's large tables go

    # Rounding the running sum makes each row's parts add up to its weight.
    dealt = np.rint(sample.held_out.cumsum(axis=0) * weights).astype(np.int32)
    folds = np.diff(dealt, axis=0, prepend=np.int32(0))
    usable = [fold for fold in folds if 0 < fold.sum() < weights.sum()]
    tasks: list[Callable[[], Any]] = [partial(search, np.zeros_like(weights))]
    tasks += [partial(figures, fold) for fold in usable]
    menu, *tested = threads.run(lambda task: task(), tasks)
    leaves, correct = menu.trees[:, LEAVES].copy(), np.zeros(len(menu.roots))
    for trees in tested:
        correct += trees[trees[:, LEAVES].searchsorted(leaves, "right") - 1, CORRECT]
    accuracy = correct / weights.sum()
    error = np.sqrt(accuracy * (1 - accuracy) / sample.effective_size)
    return menu, SizeCurve(leaves, accuracy, error)


def best_point(curve: SizeCurve, n_cases: float, max_leaves: int | None) -> int:
    """The place on the curve that is best for its size, or else the last within the cap."""
    toll = min(DOUBLING_GAIN, DOUBLING_SHARE * (1 - curve.accuracy.max()))
    merit = curve.accuracy - toll * (np.log2(curve.leaves) + curve.leaves / LIKE_DOUBLING)
    best = int(merit.argmax()) if n_cases >= FEWEST_CASES else len(merit) - 1
    if max_leaves is None:
        return best
    return min(best, int(np.count_nonzero(curve.leaves <= max_leaves)) - 1)
