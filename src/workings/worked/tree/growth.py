"""A tree's fit: the rules, a section for each node near the top, and the finished tree."""

import copy
from functools import partial
from typing import Any

import numpy as np

from workings.arrays import Ints
from workings.document import Block, Bullets, Figure, Heading, Listing, Note, Paragraph, Table
from workings.errors import SettingError
from workings.estimator import settings
from workings.phrases import counted, listed
from workings.tree.routing import route
from workings.tree.structure import LEAF, Tree
from workings.tree.text.writer import to_text
from workings.tree.weights import row_weights
from workings.worked import arithmetic as a
from workings.worked.subject import Fit, require_same
from workings.worked.tree.nodes import Nodes
from workings.worked.tree.paths import ancestry
from workings.worked.wording import left_out

_WHOLE_UP_TO, _CLASSROOM_ROWS = 40, 200  # a tree of so few nodes and rows is worked out whole
_TOP = 15  # the most nodes worked out in a larger tree
_LARGE = 1_000_000  # cells; each level then costs about as much as a fit
_DEEP = 10  # from this depth, a fit costs enough to pay for a second level
_LISTED_NODES = 80


def fit_blocks(fit: Fit, node: int = 0, depth: int | None = None) -> list[Block]:
    tree = fit.model.tree_
    if settings.whole("node", node, 0) >= tree.n_nodes:
        raise SettingError(f"There is no node {node}: they run from 0 to {tree.n_nodes - 1:,}.")
    ends = route(tree, fit.data.table.values)
    _check_counts(fit, ends)
    nodes = Nodes(fit)
    levels = _usual_depth(nodes, node) if depth is None else settings.whole("depth", depth, 1)
    floor = int(tree.depth[node]) + min(levels, tree.n_nodes)
    order = _depth_first(tree, node, floor)
    rows = _rows(tree, order, tree.stand_ins(tree.depth >= floor)[ends])

    blocks = [Heading("The method"), *nodes.scoring.definitions(), *_method(nodes)]
    if node:
        tests = [nodes.test(step) for step in ancestry(tree, node)[1:][-fit.limit(12) :]]
        lead = "ends with" if len(tests) < tree.depth[node] else "is"
        blocks.append(Note(f"This starts at node {node}. Its path {lead} {'; '.join(tests)}."))
    beyond = [n for n in order if tree.depth[n] == floor and nodes.is_searched(n)]
    worked = [n for n in order if tree.depth[n] < floor or not nodes.is_searched(n)]
    # One multiway split can have any number of leaves.
    shown = worked[: max(2 * _WHOLE_UP_TO, fit.limit(0))] if depth is None else worked
    for n in shown:
        blocks += nodes.section(n, rows[n])
    blocks += left_out(len(shown), len(worked), "the first {} nodes")
    return [*blocks, *_beyond(nodes, beyond), *_result(fit)]


def _check_counts(fit: Fit, ends: Ints) -> None:
    tree, leaves = fit.model.tree_, fit.model.tree_.feature == LEAF
    cells = ends * len(fit.classes) + fit.data.labels
    counts = np.bincount(cells, row_weights(fit.data), tree.counts.size).reshape(tree.counts.shape)
    same = np.allclose(counts, tree.counts * leaves[:, None], rtol=1e-9, atol=0)
    require_same(same, "they give other class counts at its leaves")


def _usual_depth(nodes: Nodes, node: int) -> int:
    tree = nodes.tree
    if nodes.greedy and tree.n_rows[node] * len(nodes.fit.model.schema_) > _LARGE:
        return 2 if tree.depth[-1] >= _DEEP and tree.n_children[node] == 2 else 1
    sizes: list[int] = []
    level = range(node, node + 1)
    while level and sum(sizes) <= _WHOLE_UP_TO:
        sizes.append(len(level))
        first = 1 + int(tree.n_children[: level.start].sum())
        level = range(first, first + int(tree.n_children[level.start : level.stop].sum()))
    if sum(sizes) <= (_WHOLE_UP_TO if tree.n_rows[node] <= _CLASSROOM_ROWS else _TOP):
        return len(sizes)
    return min(3, max(1, int(np.searchsorted(np.cumsum(sizes), _TOP, "right")) - 1))


def _depth_first(tree: Tree, node: int, floor: int) -> list[int]:
    order, waiting = [], [node]
    while waiting:
        order.append(n := waiting.pop())
        if tree.depth[n] < floor:
            waiting += reversed(tree.children(n))
    return order


def _rows(tree: Tree, order: list[int], spots: Ints) -> dict[int, Ints]:
    """The rows that reach each node, from the lowest of those nodes that each row reaches."""
    rows: dict[int, Ints] = {}
    for node in reversed(order):
        below = [rows[child] for child in tree.children(node) if child in rows]
        rows[node] = (
            np.sort(np.concatenate(below), kind="stable")
            if below
            else np.flatnonzero(spots == node)
        )
    return rows


def _method(nodes: Nodes) -> list[Block]:
    model, schema = nodes.fit.model, nodes.fit.model.schema_
    if not nodes.greedy:
        caveat = "The gains below describe its splits; they are not what chose them."
        return [Paragraph(model._how_chosen()), Paragraph(caveat)]
    rules = [f"Each node takes the split with the highest {nodes.scoring.score_name}."]
    if not schema.categorical.all():
        place = (
            "half way between two neighbouring values"
            if model.thresholds == "midpoint"
            else "on a value of the node's rows"
        )
        left = "x ≤ t" if model.equal_goes == "left" else "x < t"
        rules.append(f"A threshold t lies {place}, and the first branch is {left}.")
    if schema.categorical.any():
        multiway = model.categorical_splits == "multiway"
        parts = "one branch for each value" if multiway else "two groups of values"
        rules.append(f"A category is split into {parts}.")
    if model.significance is not None:
        confidence = a.figure(100 * (1 - model.significance))
        rules.append(f"A split must pass a chi-squared test at {confidence}% confidence.")
    if nodes.scoring.weighted:
        rules.append("The rows are weighted, so every count below is a sum of weights.")
    return [Bullets(rules)]


def _beyond(nodes: Nodes, beyond: list[int]) -> list[Block]:
    if not beyond:
        return []
    tree, shown = nodes.tree, beyond[: nodes.fit.limit(16)]
    rows = [
        [
            str(n),
            f"{nodes.test(n)} at node {tree.parent[n]}",
            nodes.scoring.census(tree.counts[n]),
        ]
        for n in shown
    ]
    return [
        Heading("Further down"),
        Paragraph(
            f"These nodes and all below them are left out. Ask for one, as with node={beyond[0]}, "
            "or for more levels with depth."
        ),
        Table(["Node", "Reached by", "Holds"], rows, align="rll"),
        *left_out(len(shown), len(beyond), "the first {} nodes"),
    ]


def _result(fit: Fit) -> list[Block]:
    model, tree = copy.copy(fit.model), fit.model.tree_
    counts = tree.counts[tree.feature == LEAF]
    wrong, total = (counts.sum(axis=1) - counts.max(axis=1)).sum(), tree.counts[0].sum()
    unit = "rows" if row_weights(fit.data) is None else "units of weight"
    size = listed([counted(tree.n_leaves, "leaf", "leaves"), f"depth {tree.depth[-1]:,}"])
    blocks: list[Block] = [
        Heading("The tree"),
        Paragraph(
            f"It has {size}, and is wrong on {a.amount(wrong)} of the "
            f"{a.amount(total)} training {unit}."
        ),
    ]
    if tree.n_nodes <= max(_LISTED_NODES, fit.limit(0)):
        blocks.append(Listing(to_text(model, notes=bool(np.isnan(fit.data.table.values).any()))))
    else:
        blocks.append(
            Paragraph(f"Its {tree.n_nodes:,} nodes are not listed; to_text gives them all.")
        )
    return [*blocks, Figure(partial(_draw, model), "The tree, with the class counts at each node.")]


def _draw(model: Any) -> Any:
    from workings.plot.tree import plot_tree

    return plot_tree(model)
