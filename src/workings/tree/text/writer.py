"""A tree as indented if-then text."""

from collections.abc import Callable, Iterator
from typing import Any

from workings.encoding.schema import Column
from workings.errors import DataError
from workings.estimator.wrappers import unwrap
from workings.tree.base import TreeClassifier
from workings.tree.structure import LEAF, STOP, Branch
from workings.tree.text.words import write_label, write_level, write_name

INDENT = "    "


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
    lines = list(_lines(found.model, notes))
    if found.steps:
        steps = ", ".join(type(step).__name__ for step in found.steps)
        lines.insert(0, f"# The tests are on the columns as they leave {steps}.")
    return "\n".join(lines)


def condition(branch: Branch, column: Column, spell: Callable[[Any], str] = str) -> str:
    """A branch's test without the column's name, such as ``<= 2.45`` or ``in {a, b}``.

    It leaves out whether the branch also takes gaps and new values. `spell` writes a level.
    """
    if branch.op in ("present", "missing"):
        return "is missing" if branch.op == "missing" else "is not missing"
    if branch.op != "in":
        return f"{branch.op} {column.show(_printable(branch, column))}"
    levels = [spell(column.levels[level]) for level in branch.levels]
    if not levels:
        return "is anything else"
    return f"= {levels[0]}" if len(levels) == 1 else f"in {{{', '.join(levels)}}}"


def _printable(branch: Branch, column: Column) -> float:
    """Moments are whole microseconds, so move their threshold to one that parts them alike."""
    if column.kind == "number":
        return branch.threshold
    micro = round(branch.threshold * 1e6)
    if branch.op in ("<=", ">"):
        return (micro - (micro / 1e6 > branch.threshold)) / 1e6
    return (micro + (micro / 1e6 < branch.threshold)) / 1e6


def _lines(model: TreeClassifier, notes: bool) -> Iterator[str]:
    tree, columns = model.tree_, model.schema_.columns
    labels = [write_label(label) for label in model.classes_]
    names = [write_name(column.name) for column in columns]
    waiting: list[int | str] = [0]  # nodes to open and finished lines, the next one last
    while waiting:
        if isinstance(node := waiting.pop(), str):
            yield node
            continue
        indent, j = INDENT * int(tree.depth[node]), tree.feature[node]
        answer = f"class = {labels[tree.majority[node]]}"
        if j == LEAF:
            yield indent + answer
            continue
        stopped = ["missing"] * bool(tree.gap_branch[node] == STOP)
        stopped += ["new"] * bool(tree.unseen_branch[node] == STOP and model.schema_.categorical[j])
        if notes and stopped:
            waiting.append(f"{indent}({' or '.join(stopped)} value: {answer})")
        branches = tree.branches(node)
        for branch in reversed(branches):
            test = f"if {names[j]} {_test(branch, branches, columns[j])}:"
            waiting += [branch.child, indent + test + (_also(branch, columns[j]) if notes else "")]


def _test(branch: Branch, siblings: list[Branch], column: Column) -> str:
    """A branch for all other levels is written by what it excludes."""
    if branch.op != "in" or branch.levels:
        return condition(branch, column, write_level)
    if not (levels := tuple(sorted(level for other in siblings for level in other.levels))):
        return "is not missing"
    return ("not " if levels[1:] else "!") + condition(
        branch._replace(levels=levels), column, write_level
    )


def _also(branch: Branch, column: Column) -> str:
    also = " or missing" * (branch.takes_gaps and branch.op != "missing")
    implied = column.kind != "category" or (branch.op == "in" and not branch.levels)
    also += " or new" * (branch.takes_unseen and not implied)
    return f"  ({also.strip()})" if also else ""
