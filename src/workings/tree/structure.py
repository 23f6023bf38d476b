"""A fitted tree as flat, read-only arrays. Text, pictures and exports only read it."""

from dataclasses import dataclass, fields
from functools import cached_property
from typing import Literal, NamedTuple

import numpy as np

from workings.arrays import Bools, Floats, Ints

LEAF = -1  # in `feature`
STOP = -1  # in place of a branch: the row ends at this node and takes its majority class


class Branch(NamedTuple):
    """One way out of a node, and everything that sends a row down it."""

    child: int
    # "present" and "missing" are the two sides of the split "missing or not".
    op: Literal["<=", "<", ">", ">=", "in", "present", "missing"]
    threshold: float  # for a comparison
    levels: tuple[int, ...]  # for "in": positions in the column's levels
    takes_gaps: bool
    takes_unseen: bool  # any level that no branch of this node lists


@dataclass(frozen=True, eq=False)
class Tree:
    """Node 0 is the root. Nodes are numbered level by level, so siblings are consecutive.

    A *branch* is a child's position among its siblings. An ordered split has two, low values
    first; with a threshold of +inf it is the split "missing or not", gaps second. A categorical
    split lists the levels that reached it, and the branch of each; if gaps have a branch to
    themselves, that one lists none.
    """

    feature: Ints  # int32: the column tested, or LEAF
    threshold: Floats  # NaN at leaves and categorical splits
    strict: Bools  # the first branch is x < t rather than x <= t
    first_child: Ints  # int32; 0 at a leaf
    n_children: Ints  # int32; 0 at a leaf
    gap_branch: Ints  # int32: where a missing value goes, or STOP
    unseen_branch: Ints  # int32: where an unlisted level goes, or STOP
    level_start: Ints  # int64, n_nodes + 1: node i lists levels[level_start[i]:level_start[i + 1]]
    levels: Ints  # int32, ascending within a node
    level_branch: Ints  # int32, beside `levels`
    counts: Floats  # (n_nodes, n_classes): the training weight of each class
    n_rows: Ints  # int64: the training rows; 0 throughout a tree that was read from text

    def __post_init__(self) -> None:
        for field in fields(self):
            getattr(self, field.name).flags.writeable = False

    @property
    def n_nodes(self) -> int:
        return len(self.feature)

    @property
    def n_leaves(self) -> int:
        return int(np.count_nonzero(self.feature == LEAF))

    @cached_property
    def parent(self) -> Ints:
        """Each node's parent; -1 for the root."""
        return np.concatenate([[-1], np.repeat(np.arange(self.n_nodes), self.n_children)])

    @cached_property
    def depth(self) -> Ints:
        """Each node's distance from the root."""
        ends, reached = [1], 1 + np.cumsum(self.n_children)
        while ends[-1] < self.n_nodes:
            ends.append(int(reached[ends[-1] - 1]))
        return np.repeat(np.arange(len(ends)), np.diff(ends, prepend=0))

    @cached_property
    def probabilities(self) -> Floats:
        return self.counts / self.counts.sum(axis=1, keepdims=True)

    @cached_property
    def majority(self) -> Ints:
        """The class position that each node predicts; a tie goes to the lowest."""
        return self.probabilities.argmax(axis=1)

    def children(self, node: int) -> range:
        first = int(self.first_child[node])
        return range(first, first + int(self.n_children[node]))

    def branches(self, node: int) -> list[Branch]:
        """The ways out of a node, in order; none for a leaf."""
        threshold = float(self.threshold[node])
        listed: list[list[int]] = [[] for _ in self.children(node)]
        span = slice(self.level_start[node], self.level_start[node + 1])
        for level, b in zip(self.levels[span].tolist(), self.level_branch[span], strict=True):
            listed[b].append(level)
        ops: list[Literal["<=", "<", ">", ">=", "in", "present", "missing"]]
        if np.isnan(threshold):
            ops = ["in" if levels else "missing" for levels in listed]
        elif np.isinf(threshold):
            ops = ["present", "missing"]
        else:
            ops = ["<", ">="] if self.strict[node] else ["<=", ">"]
        gaps, unseen = int(self.gap_branch[node]), int(self.unseen_branch[node])
        return [
            Branch(child, ops[b], threshold, tuple(listed[b]), b == gaps, b == unseen)
            for b, child in enumerate(self.children(node))
        ]
