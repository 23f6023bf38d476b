"""A fitted tree as flat, read-only arrays. Text, pictures and exports only read it."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, fields
from functools import cached_property
from typing import Any, Literal, NamedTuple

import numpy as np

from workings.arrays import Bools, Floats, Ints
from workings.encoding.schema import Schema
from workings.jit import kernel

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


class Node(NamedTuple):
    """One node for `Tree.from_nodes`. A leaf needs only its counts."""

    counts: Any
    n_rows: int = 0
    feature: int = LEAF
    children: Sequence[int] = ()  # positions in the list of nodes, one for each branch
    threshold: float = np.nan
    strict: bool = False
    gap_branch: int = STOP
    unseen_branch: int = STOP
    groups: Sequence[Sequence[int]] = ()  # for a categorical split, the levels of each branch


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
        for array in vars(self).values():
            array.setflags(write=False)

    def __reduce__(self) -> tuple[Any, ...]:
        return Tree, tuple(getattr(self, field.name) for field in fields(self))

    @classmethod
    def from_nodes(cls, nodes: Sequence[Node], root: int = 0) -> "Tree":
        """Number the nodes that `root` reaches level by level, whatever order they come in."""
        order = [nodes[root]]
        for node in order:
            order.extend(nodes[child] for child in node.children)
        listed = [
            sorted((level, b) for b, group in enumerate(node.groups) for level in group)
            for node in order
        ]
        pairs = np.array([pair for part in listed for pair in part], np.int32).reshape(-1, 2)
        n_children = np.array([len(node.children) for node in order], np.int32)
        return cls(
            feature=np.array([node.feature for node in order], np.int32),
            threshold=np.array([node.threshold for node in order], np.float64),
            strict=np.array([node.strict for node in order], bool),
            first_child=first_children(n_children),
            n_children=n_children,
            gap_branch=np.array([node.gap_branch for node in order], np.int32),
            unseen_branch=np.array([node.unseen_branch for node in order], np.int32),
            level_start=np.cumsum([0, *map(len, listed)], dtype=np.int64),
            levels=pairs[:, 0].copy(),
            level_branch=pairs[:, 1].copy(),
            counts=np.array([node.counts for node in order], np.float64),
            n_rows=np.array([node.n_rows for node in order], np.int64),
        )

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
            # Only a tree read from text can have a branch just for the levels it does not name.
            other = STOP if self.n_rows[node] else self.unseen_branch[node]
            ops = ["in" if levels or b == other else "missing" for b, levels in enumerate(listed)]
        elif np.isinf(threshold):
            ops = ["present", "missing"]
        else:
            ops = ["<", ">="] if self.strict[node] else ["<=", ">"]
        gaps, unseen = int(self.gap_branch[node]), int(self.unseen_branch[node])
        return [
            Branch(child, ops[b], threshold, tuple(listed[b]), b == gaps, b == unseen)
            for b, child in enumerate(self.children(node))
        ]

    def stand_ins(self, leaves: Bools) -> Ints:
        """The node that answers for each node once those marked in `leaves` have become leaves."""
        return _stand_ins(self.parent, np.array(leaves, dtype=bool))

    def survivors(self, leaves: Bools) -> Ints:
        """The nodes that `collapse` keeps, in their new order."""
        return np.flatnonzero(self.stand_ins(leaves) == np.arange(self.n_nodes))

    def collapse(self, leaves: Bools) -> "Tree":
        """The tree in which the marked nodes are leaves, and all below them is gone."""
        if not (leaves & (self.feature != LEAF)).any():
            return self
        kept = self.survivors(leaves)
        splits = np.zeros(self.n_nodes, dtype=bool)
        splits[kept] = ~leaves[kept]
        n_levels = np.diff(self.level_start)
        listed = splits.repeat(n_levels)

        def cut(values: Any, at_leaf: Any) -> Any:
            return np.where(splits[kept], values[kept], at_leaf)

        n_children = cut(self.n_children, 0)
        return Tree(
            feature=cut(self.feature, LEAF),
            threshold=cut(self.threshold, np.nan),
            strict=cut(self.strict, False),
            first_child=first_children(n_children),
            n_children=n_children,
            gap_branch=cut(self.gap_branch, STOP),
            unseen_branch=cut(self.unseen_branch, STOP),
            level_start=np.append(0, cut(n_levels, 0).cumsum()),
            levels=self.levels[listed],
            level_branch=self.level_branch[listed],
            counts=self.counts[kept],
            n_rows=self.n_rows[kept],
        )

    def validate(self, schema: Schema, n_classes: int) -> None:
        """Raise `ValueError` unless the arrays make a tree over these columns and classes."""
        for name, holds in _requirements(self, schema, n_classes):
            if not np.all(holds):
                raise ValueError(f"The tree's {name} is not valid.")


def first_children(n_children: Ints) -> Ints:
    """`Tree.first_child` for nodes in level order."""
    return np.where(n_children > 0, 1 + n_children.cumsum() - n_children, 0).astype(np.int32)


def _requirements(tree: Tree, schema: Schema, n_classes: int) -> Iterator[tuple[str, Any]]:
    """What must hold of each field. A test may rely on those before it."""
    n, listed = tree.feature.size, tree.levels.size
    shapes = {"level_start": (n + 1,), "counts": (n, n_classes)}
    shapes |= {"levels": (listed,), "level_branch": (listed,)}
    types = {"threshold": "f8", "strict": "?", "level_start": "i8", "counts": "f8", "n_rows": "i8"}
    for field in fields(tree):
        array, name = getattr(tree, field.name), field.name
        yield name, array.shape == shapes.get(name, (n,)) and array.dtype == types.get(name, "i4")
    yield "feature", n > 0 and (tree.feature >= LEAF) & (tree.feature < len(schema))
    split = tree.feature != LEAF
    n_levels = np.append(schema.n_levels, 0)[tree.feature]
    ordered = split & ~np.append(schema.categorical, False)[tree.feature]
    yield "n_children", np.where(split, tree.n_children >= 2, tree.n_children == 0)
    yield "n_children", tree.n_children.sum() == n - 1 and tree.n_children[ordered] == 2
    yield "first_child", tree.first_child == first_children(tree.n_children)
    yield "first_child", (tree.first_child > np.arange(n))[split]
    yield "threshold", (tree.threshold > -np.inf) == ordered
    yield "threshold", np.isnan(tree.threshold[~ordered])
    for name in ("gap_branch", "unseen_branch"):
        yield name, ((getattr(tree, name) >= STOP) & (getattr(tree, name) < tree.n_children))[split]
    yield "gap_branch", tree.gap_branch[np.isinf(tree.threshold)] == 1
    yield "level_start", (tree.level_start >= 0) & (tree.level_start <= listed)
    lengths = np.diff(tree.level_start)
    yield "level_start", lengths.sum() == listed and lengths >= 0
    owner = np.arange(n).repeat(lengths)
    yield "levels", (tree.levels >= 0) & (tree.levels < n_levels[owner])
    yield "levels", (np.diff(tree.levels) > 0) | (np.diff(owner) > 0)
    yield "level_branch", (tree.level_branch >= 0) & (tree.level_branch < tree.n_children[owner])
    with np.errstate(all="ignore"):
        weight = tree.counts.sum(axis=1)
    yield "counts", (tree.counts >= 0).all() and (weight > 0) & (weight < np.inf)
    yield "n_rows", tree.n_rows >= 0


@kernel
def _stand_ins(parent: Ints, leaves: Bools) -> Ints:
    found = np.empty(len(parent), np.int64)
    found[0] = 0
    for node in range(1, len(parent)):
        above = found[parent[node]]
        found[node] = above if leaves[above] else node
    return found
