"""Impurity, gain and chi-squared from class counts, and the table of a column's candidate splits.

>>> from workings import impurity
>>> round(impurity.entropy([3, 2, 3]), 6)
1.561278
>>> round(impurity.gain([[3, 0, 2], [0, 2, 1]]), 6)
0.610073
"""

from workings.impurity.candidates import Candidates, best_candidates, candidate_splits
from workings.impurity.measures import (
    ChiSquared,
    Criterion,
    chi_squared,
    entropy,
    gain,
    gain_ratio,
    gini,
    majority_error,
    measure,
    split_information,
    weighted_impurity,
)

__all__ = [
    "Candidates",
    "ChiSquared",
    "Criterion",
    "best_candidates",
    "candidate_splits",
    "chi_squared",
    "entropy",
    "gain",
    "gain_ratio",
    "gini",
    "majority_error",
    "measure",
    "split_information",
    "weighted_impurity",
]
