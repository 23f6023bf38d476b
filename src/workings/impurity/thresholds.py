"""Where to put a threshold between two neighbouring values."""

import numpy as np

from workings.arrays import Floats

_POWERS_OF_TEN = np.array([float(10**places) for places in range(23)])  # all exact


def place(low: Floats, high: Floats, observed: bool = False, strict: bool = False) -> Floats:
    """Thresholds t with low <= t < high, or with `strict` low < t <= high.

    A midpoint that is a short decimal but for rounding becomes that decimal, as it would by hand:
    0.15 between 0.1 and 0.2, where float64 arithmetic gives 0.15000000000000002.
    """
    edge = high if strict else low
    if observed:
        return edge + 0.0
    with np.errstate(all="ignore"):
        middle = low / 2 + high / 2
        size = np.maximum(abs(low), abs(high))
        places = np.searchsorted(-1e13 / _POWERS_OF_TEN[1:], -size)  # 13 digits in all
        short = np.rint(middle * _POWERS_OF_TEN[places]) / _POWERS_OF_TEN[places]
        close = (abs(short - middle) <= size * 2.0**-51) & (low < short) & (short < high)
    return np.where(close, short, np.where((low < middle) & (middle < high), middle, edge)) + 0.0
