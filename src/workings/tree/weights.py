"""The weights of the training rows, in the forms that the searches need."""

from fractions import Fraction

import numpy as np

from workings.arrays import Floats, Ints
from workings.encoding import Training
from workings.errors import DataError


def row_weights(data: Training) -> Floats | None:
    """Each row's weight, or None if they are all 1."""
    if data.sample_weight is None and (data.class_weight == 1).all():
        return None
    with np.errstate(over="ignore"):
        weights = data.weights
        if not 2 * weights.sum() < np.inf or not weights.all():
            raise DataError("The weights are beyond the range of float64. Rescale them.")
    return None if (weights == 1).all() else weights


def share_of_weight(data: Training, share: float) -> float:
    """A share of the training weight, summed so that the order of the rows cannot matter."""
    return float(np.sort(data.weights * float(share)).sum()) if share else 0.0


def whole_weights(weights: Floats, most: int) -> Ints:
    """Integers in the proportions of the weights, which sum to about `most` or less.

    Ratios that are fractions but for rounding, like 0.1 to 0.3, are kept exactly if they fit, so
    that sums which tie on paper tie here. Other weights are rounded, but never to zero.
    """
    if weights.min() == weights.max():
        return np.ones(len(weights), np.int64)
    distinct, which, counts = np.unique(weights, return_inverse=True, return_counts=True)
    shares = distinct / distinct[-1]
    total, factor = (shares * counts).sum(), 1
    while total * factor <= most:
        scaled = shares * factor
        uneven = scaled[abs(scaled - np.rint(scaled)) >= 1e-14 * scaled]
        if not len(uneven):
            break
        if (more := Fraction(uneven[-1]).limit_denominator(10**7).denominator) == 1:
            more = most + 1
        factor *= more
    else:
        scaled = shares * (most / total)
    return np.maximum(np.rint(scaled), 1).astype(np.int64)[which]
