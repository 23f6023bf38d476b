"""Rows that are not independent: the members of a group, and copies of one record."""

from typing import NamedTuple

import numpy as np

from workings.arrays import Array, Floats, Ints
from workings.encoding import Table
from workings.encoding.columns import is_gap
from workings.encoding.labels import factorize


def number_groups(groups: Array) -> Ints:
    """Number the groups from 0. A row with no group is a group of its own."""
    absent, numbers = gaps(groups), np.empty(len(groups), dtype=np.intp)
    known, numbers[~absent] = factorize(groups[~absent])
    numbers[absent] = len(known) + np.arange(absent.sum())
    return numbers


def gaps(values: Array) -> Array:
    if values.dtype != object:
        return values != values
    return np.fromiter(map(is_gap, values), bool, len(values))


def join_groups(first: Ints, second: Ints) -> Ints:
    """The smallest groups that split no group of either kind."""
    from scipy.sparse import coo_array, csgraph

    ends = (first, first.max() + 1 + second)
    links = coo_array((np.ones(len(first)), ends), shape=(ends[1].max() + 1,) * 2)
    return csgraph.connected_components(links, directed=False)[1][first]


class Duplicates(NamedTuple):
    """`sets` gives equal rows one number. `copies` is whether they are too many to be chance."""

    sets: Ints
    rows: int
    copies: bool


def row_sets(values: Floats) -> Ints:
    """Number the distinct rows from 0."""
    sets = np.zeros(len(values), dtype=np.int64)
    # Refine by a few columns at a time, and only the rows that still have a twin.
    open_rows = np.arange(len(values))
    for start in range(0, values.shape[1], 8):
        block = np.nan_to_num(values[open_rows, start : start + 8], nan=np.inf) + 0.0
        keys = np.column_stack([sets[open_rows], block]).copy(order="C")
        _, inverse, sizes = np.unique(
            keys.view(f"V{keys.shape[1] * 8}").ravel(), return_inverse=True, return_counts=True
        )
        sets[open_rows] = sets.max() + 1 + inverse
        if not len(open_rows := open_rows[sizes[inverse] > 1]):
            break
    return np.unique(sets, return_inverse=True)[1]


def find_duplicates(table: Table) -> Duplicates:
    sets = row_sets(table.values)
    sizes, rows = np.bincount(sets), len(table)
    if len(sizes) == rows:
        return Duplicates(sets, 0, False)
    # A table of a few coarse columns repeats itself, and so will the rows to come: there, keeping
    # equal rows apart from each other would test the model on something it is never asked.
    chance = 1.0
    for values in table.values[:: max(1, rows // 10_000)].T:
        chance *= float(np.sum((np.unique(values, return_counts=True)[1] / len(values)) ** 2))
    expected, observed = chance * rows * (rows - 1), float(np.sum(sizes * (sizes - 1.0)))
    copies = observed > 10 * expected and len(sizes) >= max(30, rows / 20)
    return Duplicates(sets, int(sizes[sizes > 1].sum()), copies)
