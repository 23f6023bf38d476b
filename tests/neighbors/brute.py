"""Slow, obvious distances and votes."""

from fractions import Fraction

import numpy as np


def distances(X, queries, metric):
    """The textbook float64 loop over the columns."""
    sums = np.zeros((len(queries), len(X)))
    for j in range(X.shape[1]):
        gap = np.abs(queries[:, j, None] - X[:, j])
        if metric == "chebyshev":
            sums = np.maximum(sums, gap)
        else:
            sums += gap * gap if metric == "euclidean" else gap
    return np.sqrt(sums) if metric == "euclidean" else sums


def mismatch(a, b, ranges):
    """Gower's distance as a fraction; a range of None marks a category."""
    terms = [
        Fraction(int(u != v)) if r is None else Fraction(int(abs(u - v)), r) if r else Fraction(0)
        for u, v, r in zip(a, b, ranges, strict=True)
        if u is not None and v is not None
    ]
    return sum(terms) / len(terms) if terms else Fraction(1)


def scores(distances, y, k, weights="uniform", ties="share", class_weight=None):
    """One query's raw class scores, in exact fractions."""
    order = sorted(range(len(y)), key=lambda i: distances[i])
    k = len(y) if k == "all" else k
    last = distances[order[k - 1]]
    inside = [i for i in order if distances[i] < last]
    tied = [i for i in order if distances[i] == last]
    shares = dict.fromkeys(inside, Fraction(1))
    if ties == "first":
        shares |= dict.fromkeys(tied[: k - len(inside)], Fraction(1))
    else:
        shares |= dict.fromkeys(tied, Fraction(k - len(inside), len(tied)))
    if weights == "distance":
        at_zero = {i: share for i, share in shares.items() if distances[i] == 0}
        shares = at_zero or {i: share / Fraction(distances[i]) for i, share in shares.items()}
    factor = class_weight or {}
    return [
        sum(share for i, share in shares.items() if y[i] == c) * factor.get(c, 1)
        for c in sorted(set(y))
    ]
