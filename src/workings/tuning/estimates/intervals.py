"""How far a held-out score may be from the truth, and whether two scores differ."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy.special import stdtr, stdtrit

from workings.arrays import Floats, Ints
from workings.tuning.estimates.metrics import Score

ALPHA = 0.05


class Uncertainty(NamedTuple):
    """`groups` numbers the independent units of the held-out rows from 0.

    `folds` is None for a separate test set. Cross-validated errors are correlated, since each row
    also trains the models that judge the others, so their variance is multiplied by Nadeau and
    Bengio's factor 1 + folds * (test rows / training rows).
    """

    groups: Ints
    folds: int | None

    @property
    def inflation(self) -> float:
        return 1.0 if self.folds is None else 1 + self.folds / (self.folds - 1)

    @property
    def _freedom(self) -> int:
        return max(1, int(self.groups.max()))

    def interval(self, score: Score, alpha: float = ALPHA) -> tuple[float, float]:
        """Wilson's interval, for as many independent rows as would give this variance."""
        p, variance = score.value, self._variance(score.influence)
        if np.isnan(p):
            return 0.0, 1.0
        if variance > 1e-24 and 0 < p < 1:
            trials = min(score.trials, p * (1 - p) / variance)
        elif p > 0:  # no spread was seen, so take the rows of a group to be all alike
            trials = min(score.trials, p * p / self._variance(score.stakes))
        else:
            trials = score.trials * (self._freedom + 1) / len(self.groups)
        pad = stdtrit(self._freedom, 1 - alpha / 2) ** 2 * self.inflation / trials
        centre, half = p + pad / 2, np.sqrt(pad * p * (1 - p) + pad**2 / 4)
        low, high = (centre - half) / (1 + pad), (centre + half) / (1 + pad)
        return float(np.clip(low, 0, p)), float(np.clip(high, p, 1))

    def p_value(self, first: Score, second: Score) -> float:
        """A two-sided paired test that two scores on the same rows are equal."""
        gap = abs(first.value - second.value)
        # The stakes make this the variance if they are equal, as in McNemar's test. Without them,
        # finding both rows of a rare class where the other found neither would look certain.
        variance = self._variance(first.influence - second.influence)
        variance += self._variance(first.stakes - second.stakes)
        if not gap > 0:
            return 1.0
        return float(2 * stdtr(self._freedom, -gap / np.sqrt(variance * self.inflation)))

    def worse_than(self, best: Score, others: Sequence[Score]) -> list[bool]:
        """Which scores are below the best beyond chance, by Holm's rule for several tests."""
        p_values = np.array([self.p_value(best, other) for other in others])
        order = np.argsort(p_values, kind="stable")
        worse = np.zeros(len(others), dtype=bool)
        limits = ALPHA / np.arange(len(others), 0, -1)
        worse[order] = np.logical_and.accumulate(p_values[order] <= limits)
        return worse.tolist()

    def _variance(self, influence: Floats) -> float:
        return float(np.sum(np.bincount(self.groups, influence) ** 2))
