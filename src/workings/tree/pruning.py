"""Cost-complexity pruning (Breiman, Friedman, Olshen and Stone, 1984, chapter 3).

The cost of a tree is its leaves' impurity, weighted by their share of the training weight, plus
alpha for each leaf. As alpha rises the cheapest tree loses whole subtrees, weakest link first.
"""

from heapq import heappop, heappush

import numpy as np

from workings.arrays import Bools, Floats, Ints
from workings.impurity.measures import Criterion, fall, measure
from workings.impurity.rules import SLACK
from workings.tree.structure import LEAF, Tree


def risks(counts: Floats, total: float, criterion: Criterion) -> Floats:
    """Each node's impurity times its share of the `total` training weight."""
    return measure(counts, criterion) * (counts.sum(axis=-1) / total)


def falls(parents: Floats, n_children: Ints, children: Floats, n_classes: int) -> Floats:
    """How far each parent's risk is above the sum of its children's; 0 at a leaf."""
    below = np.bincount(np.arange(len(parents)).repeat(n_children), children, len(parents))
    return np.where(n_children > 0, fall(parents, below, n_classes), 0.0)


def decreases(tree: Tree, criterion: Criterion) -> Floats:
    """How much each split lowers the risk; 0 at a leaf."""
    risk = risks(tree.counts, tree.counts[0].sum(), criterion)
    return falls(risk, tree.n_children, risk[1:], tree.counts.shape[1])


def critical_alphas(tree: Tree, decrease: Floats) -> Floats:
    """The alpha from which each split is better as a leaf, if no split above it has gone first.

    Working upwards, each subtree keeps a heap of the prunings inside it, strongest first. A split
    absorbs those that would outlast it, and their mean decrease for each leaf is its own alpha.
    """
    alphas, drops = [0.0] * tree.n_nodes, decrease.tolist()
    parent, n_children = tree.parent.tolist(), tree.n_children.tolist()
    heaps: dict[int, list[tuple[float, float, int]]] = {}
    for node in np.flatnonzero(tree.feature != LEAF)[::-1].tolist():
        heap, saved, leaves = heaps.pop(node, []), drops[node], n_children[node] - 1
        while heap and -heap[0][0] * leaves > saved:
            _, more_saved, more_leaves = heappop(heap)
            saved, leaves = saved + more_saved, leaves + more_leaves
        alphas[node] = saved / leaves
        heappush(heap, (-alphas[node], saved, leaves))
        smaller, heaps[parent[node]] = sorted([heap, heaps.get(parent[node], [])], key=len)
        for pruning in smaller:
            heappush(heaps[parent[node]], pruning)
    return np.array(alphas)


def pruned_at(alphas: Floats, alpha: float | Floats) -> Bools:
    """The nodes that are leaves at this alpha. A tie goes to the smaller tree."""
    return alphas <= alpha * (1 + SLACK)


def pruning_path(tree: Tree, criterion: Criterion) -> tuple[Floats, Floats]:
    """The distinct alphas at which the tree shrinks, from 0 up, and its total risk at each."""
    decrease = decreases(tree, criterion)
    alphas = critical_alphas(tree, decrease)
    gone, parent = alphas.tolist(), tree.parent.tolist()
    for node in range(1, tree.n_nodes):
        gone[node] = min(gone[node], gone[parent[node]])
    order = np.argsort(gone, kind="stable")
    rising = np.maximum(np.array(gone)[order], 0.0)  # the leaves put 0 first
    last_of_tie = np.append(~pruned_at(rising[1:], rising[:-1]), True)
    leaves = risks(tree.counts[tree.feature == LEAF], tree.counts[0].sum(), criterion)
    risk = leaves.sum() + decrease[order].cumsum()
    return rising[last_of_tie], risk[last_of_tie]
