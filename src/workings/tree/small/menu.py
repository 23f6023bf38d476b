"""The trees that a search offers, one for each size at which the cost falls."""

from typing import NamedTuple

import numpy as np

from workings.arrays import Bools, Ints
from workings.tree.assembly import GAP, Division
from workings.tree.small.choice import AS_LEAF, LEFT, RIGHT, SPLIT
from workings.tree.small.growth import COLUMN, LIMIT, LIST_START, LIST_STOP, OTHER, Growth


class Menu(NamedTuple):
    growth: Growth
    options: Ints  # `Options.table`
    roots: range  # the options that are whole trees, from one leaf up

    @property
    def trees(self) -> Ints:
        return self.options[self.roots.start : self.roots.stop]

    def division(self, option: int, ranks: Ints, rows: Ints) -> Division[int] | None:
        """How an option splits these rows of a (columns, rows) array of ranks."""
        split, left, right = self.options[option, [SPLIT, LEFT, RIGHT]].tolist()
        if split == AS_LEAF:
            return None
        test = self.growth.nodes[split].tolist()
        values, other = ranks[test[COLUMN], rows], test[OTHER]
        listed = self.growth.listed[test[LIST_START] : test[LIST_STOP]]
        goes_left: Bools = np.where(values == GAP, other == 0, values <= test[LIMIT])
        if len(listed):
            goes_left = np.isin(values, listed) == other
        return Division(test[COLUMN], goes_left, left, right)
