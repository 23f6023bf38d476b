"""Seeded folds and samples that keep the classes in proportion."""

import numpy as np

from workings.arrays import Floats, Ints


def deal_folds(labels: Ints, groups: Ints, folds: int, seed: int) -> Ints:
    """A fold number for each row. `groups` are numbered from 0, and none is split.

    Groups are sorted by their class, then by size, and dealt round like cards. A group of mixed
    classes counts as its rarest, which is the one that most needs spreading.
    """
    sizes = np.bincount(groups)
    rarity = np.argsort(np.argsort(np.bincount(labels), kind="stable"))
    kind = np.full(len(sizes), len(rarity))
    np.minimum.at(kind, groups, rarity[labels])
    order = np.lexsort((np.random.default_rng(seed).random(len(sizes)), -sizes, kind))
    fold_of_group = np.empty(len(sizes), dtype=np.intp)
    fold_of_group[order] = np.arange(len(sizes)) % folds
    return fold_of_group[groups]


def sampling_order(labels: Ints, floor: int, seed: int) -> Floats:
    """A priority for each row: the lowest make a proportional sample with `floor` of each class."""
    order = np.lexsort((np.random.default_rng(seed).random(len(labels)), labels))
    sizes = np.bincount(labels)
    place = np.empty(len(labels))
    place[order] = np.arange(len(labels)) - np.repeat(np.cumsum(sizes) - sizes, sizes)
    return np.where(place < floor, place - floor, place / sizes[labels])


def sample(rows: Ints, priority: Floats, most: int) -> Ints:
    """At most so many of the rows, in their order."""
    if len(rows) <= most:
        return rows
    return np.sort(rows[np.argsort(priority[rows], kind="stable")[:most]])
