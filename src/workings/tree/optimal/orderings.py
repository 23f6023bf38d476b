"""Turn each column into orderings whose cuts are the splits that the search may use.

A column of numbers is one ordering, or two if it has gaps: gaps first, and gaps last. Only the
second has the cut "missing or not", so that loses a tie. In a category, gaps count as a level. With
few levels, several orderings between them cover every way of parting the levels in two. With more
there are too many ways, and the orderings cover:

- each of the heaviest levels against the rest;
- each cut of the levels sorted by their share of a class, for each of the heaviest classes;
- the groupings that the greedy tree uses, so that the search can start from it.
"""

from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np

from workings.arrays import Floats, Ints
from workings.encoding import Training
from workings.tree.ranks import GAP, column_ranks
from workings.tree.structure import Tree

ALL_SUBSETS, SINGLE_LEVELS, SORTED_CLASSES = 6, 32, 4


class Orderings(NamedTuple):
    ranks: Ints  # int32 (orderings, rows)
    column: Ints  # the column behind each
    restricted: list[int]  # the categories that are not split in every way


def orderings(data: Training, weights: Ints, greedy: Callable[[], Tree]) -> Orderings:
    """The orderings of a table. `greedy` gives the greedy tree, which few tables need."""
    found: list[tuple[int, Ints]] = []
    restricted = []
    table = column_ranks(data.table.values)
    for column, (ranks, has_gaps) in enumerate(zip(table, table.max(axis=1) == GAP, strict=True)):
        if not data.table.schema.categorical[column]:
            if has_gaps:  # as in the greedy tree, a tie sends gaps left
                found.append((column, np.where(ranks == GAP, -1, ranks)))
            found.append((column, ranks))
            continue
        levels, level = np.unique(data.table.values[:, column], return_inverse=True)
        if len(levels) <= ALL_SUBSETS:
            by_level = _every_grouping(len(levels))
        else:
            restricted.append(column)
            by_level = [*_likely_groupings(level, data.labels, weights)]
            by_level += _greedy_groupings(greedy(), column, levels)
        found += [(column, places[level]) for places in by_level]
    columns, stacked = zip(*found, strict=True)
    return Orderings(np.array(stacked, np.int32), np.array(columns), restricted)


def _every_grouping(n_levels: int) -> list[Ints]:
    """Ranks for the levels. The left sides of one ordering's cuts are a chain of nested sets.

    This is de Bruijn's cover of all subsets by the fewest chains. The last level stays right.
    """
    chains = [[0]]
    for bit in (1 << level for level in range(n_levels - 1)):
        longer = [[*chain, chain[-1] | bit] for chain in chains]
        chains = longer + [[s | bit for s in chain[:-1]] for chain in chains if len(chain) > 1]
    return [(~np.array(chain)[:, None] >> np.arange(n_levels) & 1).sum(axis=0) for chain in chains]


def _greedy_groupings(tree: Tree, column: int, levels: Floats) -> Iterator[Ints]:
    for node in np.flatnonzero(tree.feature == column).tolist():
        right = tree.branches(node)[1]
        yield np.where(np.isnan(levels), right.takes_gaps, np.isin(levels, right.levels))


def _likely_groupings(level: Ints, labels: Ints, weights: Ints) -> Iterator[Ints]:
    def totals(keys: Ints, amounts: Ints) -> Ints:
        sums = np.zeros(keys.max() + 1, np.int64)
        np.add.at(sums, keys, amounts)
        return sums

    by_level, by_class = totals(level, weights), totals(labels, weights)
    heaviest = np.argsort(-by_level, kind="stable")[:SINGLE_LEVELS]
    for start in range(0, len(heaviest), 2):  # one level first and another last
        places, pair = np.ones(len(by_level), np.int32), heaviest[start : start + 2]
        places[pair] = (0, 2)[: len(pair)]
        yield places
    for label in np.argsort(-by_class, kind="stable")[: SORTED_CLASSES if len(by_class) > 2 else 1]:
        share = totals(level, weights * (labels == label)) / by_level
        yield np.unique(share, return_inverse=True)[1]
