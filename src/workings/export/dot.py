"""A tree in Graphviz's DOT language."""

import re
import textwrap
from typing import Any

from workings.plot.palette import colour, tint
from workings.plot.tree_labels import read_labels

_CONTROL = re.compile("[\x00-\x09\x0b-\x1f\x7f\ufffe\uffff]")
_HEAD = """digraph tree {
    graph [ordering=out, nodesep=0.25, ranksep=0.35];
    node [shape=box, style="rounded,filled", fillcolor=white, fontname=Helvetica, fontsize=11];
    edge [color="#666666", arrowsize=0.6, fontname=Helvetica, fontsize=10];
"""


def to_dot(model: Any) -> str:
    """Write a whole fitted tree for Graphviz: the test and class counts at each node.

    Parameters
    ----------
    model : fitted tree
        Any tree of this package, alone or in a pipeline or search.

    Examples
    --------
    >>> import workings as wk
    >>> tree = wk.DecisionTreeClassifier().fit([[1], [2], [3], [9]], ["low", "low", "low", "high"])
    >>> '0 -> 2 [label="> 6"];' in wk.to_dot(tree)
    True
    """
    labels = read_labels(model, "to_dot")
    tree, lines = labels.tree, []
    order = f"Counts: [{', '.join(labels.classes)}]" * labels.counted
    if order or labels.remark:
        lines.append(
            f"graph [label={_label(order, labels.remark)}, fontname=Helvetica, fontsize=10];"
        )
    styles = [f', color="{colour(k)}", fillcolor="{tint(k)}"' for k in range(len(labels.classes))]
    for node, splits in enumerate(tree.n_children.tolist()):
        counts = labels.counts(node) * labels.counted
        label = _label(labels.heading(node), counts, labels.stops(node))
        lines.append(f"{node} [label={label}{'' if splits else styles[tree.majority[node]]}];")
        for branch in tree.branches(node) if splits else ():
            lines.append(f"{node} -> {branch.child} [label={_label(*labels.test(node, branch))}];")
    return _HEAD + "".join(f"    {line}\n" for line in lines) + "}\n"


def _label(*parts: str) -> str:
    """Lines as a string that Graphviz shows literally: it reads backslashes and &entities;."""
    lines = [part if len(part) <= 80 else textwrap.fill(part, 80) for part in parts if part]
    text = _CONTROL.sub(lambda found: ascii(found[0])[1:-1], "\n".join(lines))
    text = text.replace("\\", "\\\\").replace('"', '\\"').replace("&", "&amp;")
    # Graphviz limits the length of one quoted string.
    return '"' + text.replace("\n", '\\n" + "' if len(text) > 2000 else "\\n") + '"'
