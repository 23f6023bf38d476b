"""What is said of a split's branches, alike in the text, the pictures and worked solutions."""

from collections.abc import Callable
from typing import Any

from workings.encoding.schema import Column
from workings.tree.structure import STOP, Branch, Tree


def condition(branch: Branch, column: Column, spell: Callable[[Any], str] = str) -> str:
    """A branch's test without the column's name, such as ``<= 2.45`` or ``in {a, b}``.

    It leaves out whether the branch also takes gaps and new values. `spell` writes a level.
    """
    if branch.op in ("present", "missing"):
        return "is missing" if branch.op == "missing" else "is not missing"
    if branch.op != "in":
        return f"{branch.op} {show_threshold(branch.threshold, branch.op in ('<', '>='), column)}"
    levels = [spell(column.levels[level]) for level in branch.levels]
    if not levels:
        return "is anything else"
    return f"= {levels[0]}" if len(levels) == 1 else f"in {{{', '.join(levels)}}}"


def show_threshold(threshold: float, strict: bool, column: Column) -> str:
    """Moments are whole microseconds, so their threshold moves to one that parts them alike."""
    if column.kind != "number":
        micro = round(threshold * 1e6)
        micro += (micro / 1e6 < threshold) if strict else -(micro / 1e6 > threshold)
        threshold = micro / 1e6
    return column.show(threshold)


def also_taken(branch: Branch, column: Column) -> str:
    """Such as "or missing or new": what a branch takes besides what its test says, if anything."""
    strays = _strays(branch.takes_gaps and branch.op != "missing", branch.takes_unseen, column)
    return strays and f"or {strays}"


def stopped(tree: Tree, node: int, column: Column) -> str:
    """Such as "missing or new": the values that no branch of a split takes, if there are any."""
    return _strays(tree.gap_branch[node] == STOP, tree.unseen_branch[node] == STOP, column)


def _strays(gaps: bool, unseen: bool, column: Column) -> str:
    if unseen and column.kind == "category":
        return "missing or new" if gaps else "new"
    return "missing" if gaps else ""
