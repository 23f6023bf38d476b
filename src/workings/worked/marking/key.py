"""The answer key: a tree from the fit's own search, which knows a best split of each of its nodes.

An answer is followed down the key. Where it breaks a tie another way, its rows are in no node of
the key, and a new key is grown from them.
"""

from bisect import bisect_left
from typing import NamedTuple

import numpy as np

from workings.arrays import Floats, Ints
from workings.encoding import Training
from workings.impurity.rules import SplitRules
from workings.tree.greedy.builder import grow
from workings.tree.routing import route
from workings.tree.stopping import Limits
from workings.tree.structure import Tree
from workings.worked.tree.contest import part


class Key(NamedTuple):
    """One node of a key. Lined up by leaf from left to right, each node's rows stand together."""

    tree: Tree
    node: int
    starts: list[int]  # where each node's rows start in that line
    spots: Ints  # for each row of this node, where its leaf starts

    @classmethod
    def grown(cls, data: Training, rows: Ints, rules: SplitRules, limits: Limits) -> "Key":
        table = data.table if len(rows) == len(data.labels) else data.table[rows]
        tree = grow(part(data, rows, table), rules, limits)
        sizes, starts = tree.n_rows.tolist(), [0]
        for node, ways in enumerate(tree.n_children.tolist()):
            for b in range(ways):
                starts.append(starts[-1] + sizes[len(starts) - 1] if b else starts[node])
        return cls(tree, 0, starts, np.take(starts, route(tree, table.values)))

    @property
    def counts(self) -> Floats:
        """Those of each branch of the best split; none if the rows allow no split."""
        children = self.tree.children(self.node)
        return self.tree.counts[children.start : children.stop]

    def child(self, members: Ints) -> "Key | None":
        """The child that holds just these positions among the node's rows, if one does."""
        spots = self.spots[members]
        first, children = int(spots.min()), self.tree.children(self.node)
        node = bisect_left(self.starts, first, children.start, children.stop)
        if node not in children or self.starts[node] != first:
            return None
        same = self.tree.n_rows[node] == len(spots) and spots.max() < first + len(spots)
        return Key(self.tree, node, self.starts, spots) if same else None
