"""The distinct rows of a table in an order of their own, and the folds that they are dealt to.

Everything here follows from what the rows hold and not from where they stand, so neither the
order of the rows nor writing a repeated row as a weight changes the model.
"""

from dataclasses import dataclass

import numpy as np

from workings.arrays import Bools, Floats, Ints
from workings.encoding import Training
from workings.tree.ranks import GAP

N_FOLDS = 5
FEW_PATTERNS = 30


@dataclass(frozen=True, eq=False)
class Sample:
    """Rows that agree in every column and in class are merged into one."""

    ranks: Ints  # int32 (columns, rows)
    labels: Ints  # int32
    weights: Floats
    cases: Floats  # how many separate observations each row stands for
    held_out: Floats  # (folds, rows): the share of the row that each fold is tested on

    @property
    def effective_size(self) -> float:
        """The number of equally weighted observations that would be as informative (Kish)."""
        shares = self.weights / self.weights.sum()
        return float(1 / (shares**2 / self.cases).sum())


def merge_rows(data: Training, ranks: Ints) -> Sample:
    """Merge equal rows, and deal them to folds class by class.

    Copies of a row usually come from oversampling, survey weights or a careless join. They stay
    in one fold, or a tree would be tested on rows that it was fitted to. But where the columns
    allow few *patterns* (rows without their class), separate observations coincide all the time.
    Those are dealt one by one, or no tree would be tested on a pattern that it knows.
    """
    given = np.ones(len(data.labels)) if data.sample_weight is None else data.sample_weight
    prints = _fingerprints(ranks)
    order = np.lexsort((given, data.labels, prints))
    prints, labels = prints[order], data.labels[order]
    new_pattern = np.append(True, prints[1:] != prints[:-1])
    starts = np.flatnonzero(new_pattern | np.append(True, labels[1:] != labels[:-1]))
    ranks, labels = ranks.take(order[starts], axis=1), labels[starts]
    repeats = np.add.reduceat(given[order], starts)
    cases = np.ones(len(starts))
    if repeats.max() >= 2:
        separate = _coincidences(ranks, new_pattern[starts].cumsum() - 1, repeats)
        cases[separate] = np.floor(repeats[separate]).clip(1, 1e9)
    weights = repeats / repeats.max() * (data.class_weight / data.class_weight.max())[labels]
    return Sample(ranks, labels, weights, cases, _deal(labels, cases))


def _fingerprints(ranks: Ints) -> Ints:
    """A 64-bit hash of each row's pattern, mixed as in SplitMix64."""
    prints = np.zeros(ranks.shape[1], np.uint64)
    for column in ranks:
        prints += column.view(np.uint32) + np.uint64(0x9E3779B97F4A7C15)
        for shift, factor in ((30, 0xBF58476D1CE4E5B9), (27, 0x94D049BB133111EB)):
            prints ^= prints >> np.uint64(shift)
            prints *= np.uint64(factor)
    return prints


def _coincidences(ranks: Ints, pattern: Ints, repeats: Floats) -> Bools:
    """The rows whose pattern is one of few, occurs in two classes, or is likely by chance."""
    n_patterns, shares = pattern[-1] + 1, repeats / repeats.sum()
    chance = np.ones(len(pattern))  # of the pattern, were the columns independent
    for column in ranks:
        slots = np.where(column == GAP, 0, column + np.int64(1))
        chance *= np.bincount(slots, shares)[slots]
    mixed = np.bincount(pattern)[pattern] > 1
    return mixed | (chance * n_patterns >= 0.1) | (n_patterns <= FEW_PATTERNS)


def _deal(labels: Ints, cases: Floats) -> Floats:
    dealt = np.zeros((N_FOLDS, len(labels)))
    single = np.flatnonzero(cases == 1)
    dealt[np.arange(len(single)) % N_FOLDS, single[labels[single].argsort(kind="stable")]] = 1
    if len(several := np.flatnonzero(cases > 1)):
        # At random: equal parts would make every fold a copy of the training rows.
        left, random = cases[several].astype(np.int64), np.random.RandomState(0)
        for fold in range(N_FOLDS):
            dealt[fold, several] = taken = random.binomial(left, 1 / (N_FOLDS - fold))
            left -= taken
    return dealt / cases
