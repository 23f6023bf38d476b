"""A row's path through a tree."""

import numpy as np

from workings.document import Block, Paragraph, Table
from workings.document.formulas import plain
from workings.tree.routing import route
from workings.tree.structure import LEAF, Tree
from workings.worked.arithmetic import entry
from workings.worked.standings import highest, verdict
from workings.worked.subject import Query, Subject
from workings.worked.tree.measures import Scoring
from workings.worked.tree.partition import branch_term
from workings.worked.wording import left_out


def ancestry(tree: Tree, node: int) -> list[int]:
    """The nodes from the root down to this one."""
    path = [node]
    while path[-1]:
        path.append(int(tree.parent[path[-1]]))
    return path[::-1]


def preamble(subject: Subject) -> list[Block]:
    return [Paragraph("A row starts at the root, node 0, and follows the tests that it meets.")]


def prediction_blocks(query: Query) -> list[Block]:
    tree = query.model.tree_
    end = int(route(tree, query.row.values)[0])
    path, most = ancestry(tree, end), query.limit(30)
    steps = list(range(len(path) - 1))
    shown = steps if len(steps) <= most else [*steps[: most - 1], steps[-1]]
    rows = [_step(query, path[i], path[i + 1]) for i in shown]
    header = ["Node", "The row has", "Branch taken", "To node"]
    blocks: list[Block] = [Table(header, rows)] if rows else []
    blocks += left_out(len(shown), len(steps), "{} tests, with the last")
    place = f"Node {end} is a leaf"
    if tree.feature[end] != LEAF:
        place = f"Node {end} has no branch for {_value(query, end)}. The row stops there"
    if not tree.n_rows[end]:  # a tree that was read from text has no rows to count
        return [*blocks, verdict(query, place)]
    counts = tree.counts[end]
    scoring = Scoring("gini", query.classes, query.limit, counts.sum() != tree.n_rows[end])
    return [
        *blocks,
        Paragraph(f"{place}. In training it held {scoring.census(counts)}."),
        *scoring.probabilities(counts),
        highest(query, tree.probabilities[end], "the largest share"),
    ]


def _value(query: Query, node: int) -> str:
    j = query.model.tree_.feature[node]
    column, value = query.model.schema_.columns[j], query.row.values[0, j]
    if np.isnan(value):
        return f"a gap in {column.name}"
    if column.kind != "number":
        return f"{column.name} = {entry(column, value, query.unseen)}"
    exact = column.show(value)  # rounding could put it on the other side of the threshold
    return f"{column.name} = {exact.replace('-', '−')}"


def _step(query: Query, node: int, child: int) -> list[str]:
    tree = query.model.tree_
    j, branch = tree.feature[node], tree.branches(node)[child - tree.first_child[node]]
    column, value = query.model.schema_.columns[j], query.row.values[0, j]
    test = plain(branch_term(branch, column, gaps=False, in_full=True))
    if np.isnan(value) and branch.op != "missing":
        test += ", where gaps go"
    elif branch.levels and value not in branch.levels:
        test += ", where other values go"
    return [str(node), _value(query, node), test, str(child)]
