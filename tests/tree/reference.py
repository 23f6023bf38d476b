"""A slow, obvious tree in exact arithmetic, and random tables that are full of ties."""

import math
from fractions import Fraction
from itertools import pairwise

import numpy as np
from hypothesis import strategies as st

from workings.tree.structure import LEAF

COMPARE = {"<=": np.less_equal, "<": np.less, ">": np.greater, ">=": np.greater_equal}


def exact_cost(criterion, branches):
    """A number that orders the splits of one node exactly; the least is best."""
    if criterion == "gini":
        return sum(sum(b) - sum(c * c for c in b) / Fraction(sum(b)) for b in branches)
    if criterion == "error":
        return sum(sum(b) - max(b) for b in branches)
    left = math.prod(map(_two_to_the_cost, branches))
    if criterion == "entropy":
        return left
    parent = _two_to_the_cost([sum(column) for column in zip(*branches, strict=True)])
    ratio = _log(parent / left) / _log(_two_to_the_cost([sum(b) for b in branches]))
    return -round(ratio, 11)


def _two_to_the_cost(counts):
    return Fraction(sum(counts) ** sum(counts), math.prod(c**c for c in counts))


def _log(fraction):
    return math.log(fraction.numerator) - math.log(fraction.denominator)


def _splits(values, multiway):
    """Each split of one column as a list of sets of values, in the order that breaks ties."""
    present = sorted({v for v in values if v is not None})
    gaps = [None] * (None in values)
    if present and isinstance(present[0], str):
        runs = present + gaps
        if multiway and len(runs) > 1:
            yield [{run} for run in runs]
        for subset in range(2, 0 if multiway else 2 ** len(runs), 2):
            yield [{r for i, r in enumerate(runs) if subset >> i & 1 == b} for b in (0, 1)]
        return
    for low, _ in pairwise(present):
        below, above = {v for v in present if v <= low}, {v for v in present if v > low}
        yield [below | set(gaps), above]
        if gaps:
            yield [below, above | {None}]
    if gaps and present:
        yield [set(present), {None}]


def slow_tree(X, y, weights, criterion="gini", multiway=False, min_rows=1, min_share=0):
    """(column or LEAF, rows) for each node, level by level. The weights are whole numbers."""

    def counts(rows):
        return [sum(weights[i] for i in rows if y[i] == c) for c in sorted(set(y))]

    found, waiting = [], [list(range(len(y)))]
    for rows in waiting:
        options = []
        for j in range(len(X[0]) if len({y[i] for i in rows}) > 1 else 0):
            for groups in _splits([X[i][j] for i in rows], multiway):
                parts = [[i for i in rows if X[i][j] in group] for group in groups]
                table = [counts(part) for part in parts]
                heavy = min(map(sum, table)) >= min_share * sum(weights)
                if heavy and min(map(len, parts)) >= min_rows:
                    options.append((exact_cost(criterion, table), j, parts))
        _, j, parts = min(options, key=lambda option: option[0], default=(0, LEAF, []))
        found.append((j, rows))
        waiting += parts
    return found


def nodes_of(model, X):
    """A fitted tree in the form of `slow_tree`."""
    passed = model.decision_path(X).toarray().T
    rows = [np.flatnonzero(node).tolist() for node in passed]
    return list(zip(model.tree_.feature.tolist(), rows, strict=True))


def same_tree(a, b):
    names = a.__dataclass_fields__
    return all(np.array_equal(getattr(a, n), getattr(b, n), equal_nan=True) for n in names)


@st.composite
def tables(draw, most_rows=40, levels="abc"):
    """Rows as lists, labels, and whole-number weights."""
    rng = np.random.default_rng(draw(st.integers(0, 2**32)))
    n, columns = rng.integers(2, most_rows), []
    for _ in range(rng.integers(1, 5)):
        pool = [list(levels), [0, 0, 0, 1], [-1.5, -0.0, 0.0, 2, 7], range(30)][rng.integers(4)]
        pool = [*pool, *[None] * (rng.random() < 0.4) * (1 + len(pool) // 5)]
        columns.append([pool[i] for i in rng.integers(len(pool), size=n)])
    y = rng.integers(rng.integers(2, 5), size=n).tolist()
    weights = rng.integers(1, rng.choice([2, 4]), size=n).tolist()
    return np.array(list(zip(*columns, strict=True)), dtype=object), y, weights


def walk(tree, row):
    """The node where an encoded row ends, found from `Tree.branches`."""
    node = 0
    while branches := tree.branches(node):
        x = row[tree.feature[node]]
        if np.isnan(x):
            taken = [b for b in branches if b.takes_gaps]
        elif np.isnan(tree.threshold[node]):
            taken = [b for b in branches if x in b.levels] or [
                b for b in branches if b.takes_unseen
            ]
        else:
            taken = [b for b in branches if b.op in COMPARE and COMPARE[b.op](x, b.threshold)]
            taken += [b for b in branches if b.op == "present"]
        if not taken:
            break
        node = taken[0].child
    return node
