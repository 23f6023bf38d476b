"""A tree as indented if-then text."""

import math
from typing import Any, NamedTuple

from workings.encoding.schema import Column
from workings.errors import DataError
from workings.estimator.wrappers import unwrap
from workings.tree.base import TreeClassifier
from workings.tree.structure import LEAF, Branch, Tree
from workings.tree.text.phrases import also_taken, condition, show_threshold, stopped
from workings.tree.text.words import write_label, write_level, write_name

INDENT = "    "


class _Wording(NamedTuple):
    """A split's lines but for its threshold, so that all like comparisons can share them."""

    branches: list[tuple[int, str, str]]  # from the last: position, text before and text after
    stopped: str


def to_text(model: Any, *, notes: bool = True) -> str:
    """Write a fitted tree as ``if COLUMN OP VALUE:`` and ``class = LABEL`` lines.

    Parameters
    ----------
    model
        A fitted tree, or a search, pipeline or resampler that holds one.
    notes
        Say in brackets where missing and new values go. With the notes, `from_text` gives back a
        model that predicts the same for every row.

    Examples
    --------
    >>> from workings import DecisionTreeClassifier
    >>> print(to_text(DecisionTreeClassifier().fit([[1], [2], [4]], ["no", "no", "yes"])))
    if x0 <= 3:  (or missing)
        class = no
    if x0 > 3:
        class = yes
    """
    found = unwrap(model)
    if not isinstance(found.model, TreeClassifier):
        raise DataError(f"Only a tree has if-then text, not a {type(found.model).__name__}.")
    found.model._require_fit()
    lines = _lines(found.model, notes)
    if found.steps:
        steps = ", ".join(type(step).__name__ for step in found.steps)
        lines.insert(0, f"# The tests are on the columns as they leave {steps}.")
    return "\n".join(lines)


def _lines(model: TreeClassifier, notes: bool) -> list[str]:
    tree, columns = model.tree_, model.schema_.columns
    answers = [f"class = {write_label(label)}" for label in model.classes_]
    features, thresholds = tree.feature.tolist(), tree.threshold.tolist()
    strict, gaps = tree.strict.tolist(), tree.gap_branch.tolist()
    firsts, majorities = tree.first_child.tolist(), tree.majority.tolist()
    wordings: dict[Any, _Wording] = {}
    lines = []
    # A line, the node under it if any, and that node's indent. The next to be written is last.
    waiting: list[tuple[str, int | None, str]] = [("", 0, "")]
    while waiting:
        line, node, indent = waiting.pop()
        lines.append(line)
        if node is None:
            continue
        if (j := features[node]) == LEAF:
            lines.append(indent + answers[majorities[node]])
            continue
        compares = math.isfinite(thresholds[node])
        cut = show_threshold(thresholds[node], strict[node], columns[j]) if compares else ""
        form = (j, strict[node], gaps[node]) if compares else node
        if form not in wordings:
            wordings[form] = _word(tree, node, columns[j], notes)
        branches, strays = wordings[form]
        if strays:
            waiting.append((f"{indent}({strays} value: {answers[majorities[node]]})", None, ""))
        deeper = indent + INDENT
        for b, before, after in branches:
            waiting.append((f"{indent}{before}{cut}{after}", firsts[node] + b, deeper))
    return lines[1:]


def _word(tree: Tree, node: int, column: Column, notes: bool) -> _Wording:
    name, branches, worded = write_name(column.name), tree.branches(node), []
    for b, branch in enumerate(branches):
        if math.isfinite(branch.threshold):
            test = f"{branch.op} "
        elif branch.op == "in" and not branch.levels:
            test, branch = _excluding(branch, branches, column), branch._replace(takes_unseen=False)
        else:
            test = condition(branch, column, write_level)
        also = also_taken(branch, column) if notes else ""
        worded.append((b, f"if {name} {test}", f":  ({also})" if also else ":"))
    return _Wording(worded[::-1], stopped(tree, node, column) if notes else "")


def _excluding(branch: Branch, siblings: list[Branch], column: Column) -> str:
    """The test of a branch for all other levels, by what it excludes."""
    if not (levels := tuple(sorted(level for other in siblings for level in other.levels))):
        return "is not missing"
    test = condition(branch._replace(levels=levels), column, write_level)
    return f"not {test}" if len(levels) > 1 else f"!{test}"
