"""Scores from class counts.

*Counts* have one entry for each class. *Branches* have one row of counts for each side of a split.
Any leading axes are kept, so one call can score many nodes or splits. Each impurity is a sum of
terms that are not negative, so it stays accurate however pure the node is.
"""

import math
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from workings.arrays import Floats
from workings.errors import DataError, SettingError

Criterion = str | Callable[[Floats], float]

CRITERIA = ("gini", "entropy", "error", "gain_ratio")
EPSILON = 2.0**-52


class ChiSquared(NamedTuple):
    """Pearson's test of independence between branch and class."""

    statistic: Any
    degrees_of_freedom: Any
    p_value: Any


class Scores(NamedTuple):
    """The figures of a split, or of many."""

    before: Any  # the impurity of the parent
    inside: Any  # of each branch
    after: Any  # their weighted mean
    gain: Any
    score: Any  # the gain, or the gain ratio: the highest wins


def gini(counts: Any) -> Any:
    """Gini impurity, 1 - Σ p². It is 0 where there are no rows.

    >>> gini([3, 2, 3])
    0.65625
    """
    own, others, total = _parts(counts)
    return _plain(_ratio((own * others).sum(axis=0), total * total).T)


def entropy(counts: Any) -> Any:
    """Entropy in bits, -Σ p log₂ p.

    >>> entropy([5, 5])
    1.0
    """
    own, others, total = _parts(counts)
    nats = (own * np.log1p(others / np.maximum(own, 1e-300))).sum(axis=0)
    return _plain(_ratio(nats, total).T / math.log(2))


def majority_error(counts: Any) -> Any:
    """The share of rows outside the largest class, 1 - max p.

    >>> majority_error([12, 8])
    0.4
    """
    _, others, total = _parts(counts)
    return _plain(_ratio(others.min(axis=0), total).T)


def measure(counts: Any, criterion: Criterion = "gini") -> Any:
    """The impurity that a criterion rests on; for ``"gain_ratio"`` that is entropy.

    >>> measure([1, 3], lambda counts: counts.min() / counts.sum())
    0.25
    """
    check_criterion(criterion)
    if isinstance(criterion, str):
        return {"gini": gini, "error": majority_error}.get(criterion, entropy)(counts)
    table = _checked(counts, 1).copy()  # the function may write to its argument
    rows = table.reshape(-1, table.shape[-1])
    found = [_call(criterion, row) if any(row.tolist()) else 0.0 for row in rows]
    return _plain(np.reshape(found, table.shape[:-1]))


def weighted_impurity(branches: Any, criterion: Criterion = "gini") -> Any:
    """The impurity left after a split: that of each branch, weighted by its share of the rows.

    >>> round(weighted_impurity([[3, 0, 2], [0, 2, 1]], "gini"), 6)
    0.466667
    """
    table = _checked(branches, 2)
    return _plain(_weighted(table, measure(table, criterion)))


def gain(branches: Any, criterion: Criterion = "entropy") -> Any:
    """The fall in impurity from the parent, which is the sum of the branches, to the branches.

    >>> gain([[4, 0], [0, 4]], "gini")
    0.5
    """
    check_criterion(criterion)
    return scores(_checked(branches, 2), "entropy" if criterion == "gain_ratio" else criterion).gain


def split_information(branches: Any) -> Any:
    """The entropy of the sizes of the branches.

    >>> split_information([[4, 0], [1, 3]])
    1.0
    """
    return entropy(_checked(branches, 2).sum(axis=-1))


def gain_ratio(branches: Any) -> Any:
    """Information gain divided by split information.

    >>> gain_ratio([[2, 0], [0, 6]])
    1.0
    """
    # Gain is symmetric in branch and class. This way round, a lopsided split loses no digits.
    table = _checked(branches, 2)
    return _plain(_ratio(gain(table.swapaxes(-1, -2)), split_information(table)))


def scores(branches: Floats, criterion: Criterion, before: float | None = None) -> Scores:
    """Every figure in one pass. Splits of one node can be given its impurity, `before`."""
    branches = np.asfortranarray(branches)  # for the reason that `_parts` gives
    parent = measure(branches.sum(axis=-2), criterion) if before is None else before
    inside = measure(branches, criterion)
    after = _plain(_weighted(branches, inside))
    fallen = _plain(fall(parent, after, branches.shape[-1]))
    score = gain_ratio(branches) if criterion == "gain_ratio" else fallen
    return Scores(parent, inside, after, fallen, score)


def chi_squared(branches: Any) -> ChiSquared:
    """Pearson's test, with no Yates correction. Absent classes and empty branches do not count.

    >>> statistic, degrees, p_value = chi_squared([[0, 3, 2], [0, 1, 4]])
    >>> round(statistic, 6), degrees
    (1.666667, 1)
    """
    from scipy.special import chdtrc

    table = _checked(branches, 2)
    sizes, classes = table.sum(axis=-1, keepdims=True), table.sum(axis=-2, keepdims=True)
    expected = sizes * _ratio(classes, classes.sum(axis=-1, keepdims=True))
    statistic = (_ratio(table - expected, expected) * (table - expected)).sum(axis=(-2, -1))
    free = [np.maximum(np.count_nonzero(sums, axis=(-2, -1)) - 1, 0) for sums in (sizes, classes)]
    degrees = free[0] * free[1]
    p_value = np.where(degrees > 0, chdtrc(np.maximum(degrees, 1), statistic), 1.0)
    return ChiSquared(_plain(statistic), _plain(degrees), _plain(p_value))


def check_criterion(criterion: Any) -> None:
    if not (callable(criterion) or (isinstance(criterion, str) and criterion in CRITERIA)):
        raise SettingError(
            f"criterion must be one of {', '.join(map(repr, CRITERIA))}, or a function of class "
            f"counts; got {criterion!r}."
        )


def rounding(n_classes: Any, weighted_rows: Any) -> Any:
    """How far rounding can part two equal scores, as a share of their node's impurity.

    Scores closer than this are tied. A weighted row adds its own rounding to 62 binary places.
    """
    return (8 + n_classes) * EPSILON + weighted_rows * 2.0**-60


def fall(before: Any, after: Any, n_classes: int) -> Floats:
    """`before` - `after`, or exactly 0 where they differ only by rounding."""
    return np.where(
        abs(before - after) <= rounding(n_classes, 0) * abs(before), 0.0, before - after
    )


def _call(function: Callable[[Floats], float], counts: Floats) -> float:
    score = function(counts)
    try:
        if math.isfinite(score):
            return score
    except TypeError:
        pass
    raise SettingError(
        f"The criterion must return one finite number, but gave {score!r} for the class counts "
        f"{counts.tolist()}. A count may be zero."
    )


def _checked(counts: Any, dimensions: int) -> Floats:
    what = "a list of class counts" + " for each branch" * (dimensions - 1)
    try:
        table = np.asarray(counts, dtype=np.float64)
    except (TypeError, ValueError):
        raise DataError(f"Expected {what}, as numbers.") from None
    if table.ndim < dimensions or not table.shape[-1]:
        raise DataError(f"Expected {what}, but got the shape {table.shape}.")
    if table.size and not 0 <= table.min() <= table.max() < np.inf:
        raise DataError("Class counts must be finite and not negative.")
    return table


def _parts(counts: Any) -> tuple[Floats, Floats, Floats]:
    """Each class's count, that of all the others, and the total, scaled by a power of two.

    They are transposed, as NumPy sums over a short axis several times faster if it comes first.
    """
    own = np.ascontiguousarray(_checked(counts, 1).T)
    own = own * np.ldexp(1.0, np.minimum(-np.frexp(own.max(axis=0))[1], 1000))
    total = own.sum(axis=0)
    others = total - own
    # For a class that holds most of the weight, that difference has lost digits.
    small = own <= 0.75 * total
    np.copyto(others, (own * small).sum(axis=0), where=~small)
    return own, others, total


def _weighted(branches: Floats, inside: Floats) -> Floats:
    sizes = branches.sum(axis=-1)
    return (_ratio(sizes, sizes.sum(axis=-1, keepdims=True)) * inside).sum(axis=-1)


def _ratio(top: Any, bottom: Any) -> Floats:
    return top / np.where(bottom > 0, bottom, np.inf)


def _plain(values: Any) -> Any:
    return values if values.ndim else values.item()
