"""Cross-validate the whole search over a range of prices, and pick a size from the curve."""

from typing import NamedTuple

import numpy as np

from workings import threads
from workings.arrays import Bools, Floats, Ints
from workings.tree.assembly import whole_weights
from workings.tree.small.lookahead import Lookahead
from workings.tree.small.sample import N_FOLDS, Sample
from workings.tree.small.scan import Rows

N_PRICES, N_SEARCHED = 48, 12  # the lookahead serves every fourth price
NAT = 2**20  # in the integers of a score, for a weight of one
# Neighbouring thresholds and groupings are far from independent, so they are charged in part.
CUT_CHARGE, SUBSET_CHARGE = 0.5, 0.7
# Doubling the leaves must gain this much accuracy; or, if that is less, this share of the error.
DOUBLING_GAIN, DOUBLING_SHARE = 0.004, 0.2
SMOOTHING = 0.3  # the curve's noise is averaged over about this much of the price's logarithm
FEWEST_CASES = 2 * N_FOLDS  # with fewer, the folds tell nothing and the tree is not pruned


class SizeCurve(NamedTuple):
    """The trees on offer, from one leaf up, and their cross-validated accuracy."""

    leaves: Ints
    accuracy: Floats
    standard_error: Floats


class Trial(NamedTuple):
    """A search on all the rows, and how the tree of each price did in the folds."""

    search: Lookahead
    prices: Floats
    leaves: Ints
    accuracy: Floats


def cross_validate(sample: Sample, categorical: Bools, n_classes: int) -> Trial:
    # Entropy is looked up by weight, so the weights must be small integers.
    most = min(max(2**17, 16 * len(sample.weights)), 2**30)
    weights = whole_weights(sample.weights, most).astype(np.int32)
    total = int(weights.sum())
    case = total / sample.effective_size
    rows = Rows(
        sample.labels, weights, categorical, *_tables(total, len(weights), case), int(2 * case)
    )
    # From under half the lightest row, but not so low that a large table grows a huge tree.
    prices = np.geomspace(max(0.4 * weights.min(), total / 25_000), total / 2, N_PRICES)
    searched = prices[:: N_PRICES // N_SEARCHED].copy()
    entries = sample.ranks.astype(np.int64) << 32
    entries |= np.arange(len(weights))
    entries.sort(axis=1)

    def run(held_out: Floats) -> tuple[Lookahead | None, Floats]:
        kept, tested = np.rint(weights * (1 - held_out)).astype(np.int32), np.flatnonzero(held_out)
        if not kept.any():
            return None, np.zeros((N_PRICES, 2))
        own = entries[(kept > 0)[entries & 0xFFFFFFFF]].reshape(len(entries), -1)
        search = Lookahead(rows._replace(weights=kept), own, n_classes, searched, NAT * case)
        ranks = np.ascontiguousarray(sample.ranks.T[tested])
        stakes = (sample.weights * held_out)[tested]
        found = search.appraise(prices, ranks, sample.labels[tested], stakes)
        return None if len(tested) else search, found

    (search, final), *folds = threads.run(run, [np.zeros(len(weights)), *sample.held_out])
    assert search is not None
    accuracy = sum(found[:, 1] for _, found in folds) / sample.weights.sum()
    return Trial(search, prices, final[:, 0].astype(np.int64), np.minimum(accuracy, 1.0))


def size_curve(trial: Trial, effective_size: float) -> SizeCurve:
    """One point for each size: the mean over the prices that give it."""
    leaves, point = np.unique(trial.leaves, return_inverse=True)
    accuracy = np.bincount(point, trial.accuracy) / np.bincount(point)
    return SizeCurve(leaves, accuracy, np.sqrt(accuracy * (1 - accuracy) / effective_size))


def best_price(trial: Trial, n_cases: float, max_leaves: int | None) -> float:
    """The price whose tree is best for its size, or else gives the most leaves within the cap."""
    logs = np.log(trial.prices)
    nearness = np.exp(-0.5 * ((logs[:, None] - logs) / SMOOTHING) ** 2)
    accuracy = (nearness * trial.accuracy).sum(axis=1) / nearness.sum(axis=1)
    toll = min(DOUBLING_GAIN, DOUBLING_SHARE * (1 - trial.accuracy.max()))
    merit = (accuracy - toll * np.log2(trial.leaves)).round(9)
    best = N_PRICES - 1 - merit[::-1].argmax() if n_cases >= FEWEST_CASES else 0
    if max_leaves is not None and trial.leaves[best] > max_leaves:
        best = np.where(trial.leaves <= max_leaves, trial.leaves, 0).argmax()
    return float(trial.prices[best])


def _tables(total: int, n_rows: int, case: float) -> list[Ints]:
    """`Rows.xlogx` and the charges, where one observation weighs `case`."""
    counts = np.arange(max(total, 2 * n_rows) + 1)
    logs = NAT * np.log(np.maximum(counts, 1))
    charges = case * logs[: 2 * n_rows + 1]
    tables = counts * logs, CUT_CHARGE * charges, SUBSET_CHARGE * charges.cumsum()
    return [np.rint(table).astype(np.int64) for table in tables]
