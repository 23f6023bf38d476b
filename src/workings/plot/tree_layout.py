"""Which nodes of a tree to draw, and where."""

from collections.abc import Mapping, Sequence

import numpy as np

from workings.arrays import Floats
from workings.errors import SettingError
from workings.tree.structure import Tree

MAX_NODES = 1000
# What still reads well on a page.
_TIPS, _DEPTH, _BRANCHES = 16, 8, 15


def visible(tree: Tree, max_depth: int | None) -> dict[int, list[int]]:
    """The nodes to draw, parents first, each with the children to draw."""
    drawn: dict[int, list[int]] = {0: []}
    level, tips = [0], 1
    for depth in range(_DEPTH if max_depth is None else max_depth):
        below = {node: list(tree.children(node)) for node in level if tree.n_children[node]}
        if max_depth is None:
            below = {node: _largest(tree, children) for node, children in below.items()}
        tips += sum(len(children) - 1 for children in below.values())
        nearly_whole = tree.n_leaves <= 1.25 * _TIPS
        if not below or (max_depth is None and depth and tips > _TIPS and not nearly_whole):
            break
        level = [child for children in below.values() for child in children]
        drawn |= below | {child: [] for child in level}
        if len(drawn) > MAX_NODES:
            raise SettingError(
                f"A picture holds at most {MAX_NODES:,} nodes, and this tree has more within "
                f"depth {depth + 1}. Lower max_depth, or write the whole tree as text or DOT."
            )
    return drawn


def without_last_level(tree: Tree, drawn: dict[int, list[int]]) -> dict[int, list[int]]:
    last = tree.depth[max(drawn)]
    kept = (node for node in drawn if tree.depth[node] < last)
    return {node: drawn[node] if tree.depth[node] < last - 1 else [] for node in kept}


def _largest(tree: Tree, children: list[int]) -> list[int]:
    if len(children) <= 1.25 * _TIPS:
        return children
    return sorted(sorted(children, key=lambda child: -tree.counts[child].sum())[:_BRANCHES])


def centres(drawn: Mapping[int, Sequence[int]], widths: Mapping[int, float]) -> dict[int, float]:
    """Each node's x, after Reingold and Tilford: a parent is midway between its outer children,
    and subtrees are as close as their outlines allow."""
    outlines: dict[int, Floats] = {}  # (left, right) at each depth, about the subtree's root
    offsets = {0: 0.0}
    for node in reversed(list(drawn)):
        merged, shifts = np.empty((0, 2)), []
        for child in drawn[node]:
            outline = outlines.pop(child)
            both = min(len(merged), len(outline))
            shifts.append((merged[:both, 1] - outline[:both, 0]).max() if both else 0.0)
            outline = outline + shifts[-1]
            outline[:both, 0] = merged[:both, 0]
            merged = np.vstack([outline, merged[len(outline) :]])
        middle = (shifts[0] + shifts[-1]) / 2 if shifts else 0.0
        offsets.update(zip(drawn[node], (shift - middle for shift in shifts), strict=True))
        outlines[node] = np.vstack([[-widths[node] / 2, widths[node] / 2], merged - middle])
    for node, children in drawn.items():
        for child in children:
            offsets[child] += offsets[node]
    return offsets
