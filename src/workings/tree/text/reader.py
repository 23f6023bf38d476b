"""If-then text as a model."""

import re
from collections.abc import Sequence
from datetime import date
from functools import reduce
from typing import Any

import numpy as np

from workings.arrays import Array
from workings.encoding import Schema
from workings.encoding.columns import from_objects
from workings.encoding.schema import Column, match_names
from workings.errors import DataError
from workings.tree.structure import STOP, Node, Tree
from workings.tree.text.classifier import NOWHERE, TextTreeClassifier
from workings.tree.text.grammar import Clause, Statement, comparison, parse
from workings.tree.text.lines import fail

MAX_CELLS = 100_000_000  # nodes × classes
_NUMBERED = re.compile(r"(?:x|feature|column)[ _\[]?([0-9]{1,9})\]?", re.IGNORECASE)
# Where the branches of a comparison stand, from low values to high.
_ELSE_BELOW = {"<": 0, "<=": 0, "in": 1, ">": 2, ">=": 2, "else": 0}
_ELSE_ABOVE = _ELSE_BELOW | {"else": 2}


def from_text(text: str, columns: Sequence[str] | None = None) -> TextTreeClassifier:
    """Read a tree from the if-then text of `to_text`, or from such text typed by hand.

    Parameters
    ----------
    text
        Lines ``if COLUMN OP VALUE:``, ``else:`` and ``class = LABEL``. OP is one of ``<= < > >=
        = != in``, or ``is missing``. A mistake raises `DataError` with its line number.
    columns
        The names of an array's columns. Frames do not need it, nor do ``x2`` or ``feature 2``.

    Examples
    --------
    >>> model = from_text('''
    ... if feature 0 > 5:
    ...     class = +1
    ... else:
    ...     class = -1
    ... ''')
    >>> model.predict([[7], [5]]).tolist()
    [1, -1]
    """
    return from_statements(parse(text), columns)


def from_statements(
    statements: list[Statement], columns: Sequence[str] | None = None
) -> TextTreeClassifier:
    """`from_text` for text that is already parsed."""
    described = _columns(statements)
    names = list(dict.fromkeys(column.name for column in described.values()))
    if columns is None:
        places = {name: int(found[1]) for name in names if (found := _NUMBERED.fullmatch(name))}
    else:
        places = dict(zip(names, match_names(names, list(map(str, columns))), strict=True))
    model = TextTreeClassifier()
    named = columns is not None or len(places) < len(names)
    model.schema_ = Schema(tuple(described.values()), named)
    model.places_ = [places.get(name, NOWHERE) for name in model.schema_.names]
    model.classes_, labels = _classes(statements)
    if len(statements) * len(model.classes_) > MAX_CELLS:
        raise DataError(f"The tree is too large: nodes × classes may be at most {MAX_CELLS:,}.")
    model.tree_ = _Converter(described, len(model.classes_)).convert(statements, labels)
    return model


def _classes(statements: list[Statement]) -> tuple[Array, dict[int, int]]:
    """The sorted classes, and the class of each statement that has one. Mixed types are text."""
    labelled = {i: s for i, s in enumerate(statements) if s.label is not None}
    types = {type(s.label) for s in labelled.values()}
    typed = len(types) == 1 or types == {int, float}
    labels = {i: s.label if typed else s.label_text for i, s in labelled.items()}
    positions = {label: c for c, label in enumerate(sorted(set(labels.values())))}
    return np.array(list(positions)), {i: positions[label] for i, label in labels.items()}


def _columns(statements: list[Statement]) -> dict[tuple[str, bool], Column]:
    """The tested columns by (name, as a category). One tested by both = and < is there twice."""
    values: dict[tuple[str, bool], list[Any]] = {}
    splits = [(s.column, s) for s in statements if s.column is not None]
    for name, statement in splits:
        compared = comparison(statement.clauses)
        for clause in [compared] if compared else [c for c in statement.clauses if c.values]:
            seen = values.setdefault((name, not compared), [])
            seen.extend(clause.values)
            if isinstance(seen[0], date) != isinstance(seen[-1], date):
                fail(clause.line, f"{name!r} is compared with both numbers and dates.")
    for name, _ in splits:
        if (name, True) not in values:
            values.setdefault((name, False), [])
    return {key: from_objects(key[0], seen, category=key[1])[0] for key, seen in values.items()}


class _Converter:
    """Turns statements into nodes, from the leaves up."""

    def __init__(self, columns: dict[tuple[str, bool], Column], n_classes: int) -> None:
        self.feature = {key: j for j, key in enumerate(columns)}
        self.codes = [{v: i for i, v in enumerate(column.levels)} for column in columns.values()]
        self.n_classes = n_classes
        self.nodes: list[Node] = []

    def convert(self, statements: list[Statement], labels: dict[int, int]) -> Tree:
        leaves = [Node(counts) for counts in np.eye(self.n_classes)]
        self.nodes = [leaves[labels.get(i, 0)] for i in range(len(statements))]
        splits = [
            (i, s.column, s.clauses) for i, s in enumerate(statements) if s.column is not None
        ]
        for i, name, clauses in reversed(splits):
            self.nodes[i] = self._split(name, clauses, stops=i in labels)
        for i, _, _ in splits:
            if i in labels:  # make the class given for stray values the majority
                self.nodes[i].counts[labels[i]] = self.nodes[i].counts.max() + 1
        return Tree.from_nodes(self.nodes)

    def _split(self, name: str, clauses: list[Clause], stops: bool) -> Node:
        rest = [clause for clause in clauses if clause.op != "missing"]
        if first := comparison(rest):
            if len(rest) == len(clauses):
                return self._by_threshold(name, first, clauses, stops)
            present = self._add(self._by_threshold(name, first, rest, stops=False))
            return self._missing_or_not(
                name, present, next(c.child for c in clauses if c not in rest)
            )
        if rest[0].op in ("present", "else") or rest[-1].op == "present":
            present = next((c for c in rest if c.op == "present"), rest[0]).child
            absent = next(c.child for c in clauses if c.child != present)
            return self._missing_or_not(name, present, absent)
        return self._by_level(name, clauses, stops or len(clauses) > 2)

    def _missing_or_not(self, name: str, present: int, absent: int) -> Node:
        if (name, False) in self.feature:
            return self._node((name, False), [present, absent], threshold=np.inf, gap_branch=1)
        return self._node((name, True), [present, absent], gap_branch=1, unseen_branch=0)

    def _by_threshold(self, name: str, first: Clause, clauses: list[Clause], stops: bool) -> Node:
        if isinstance(threshold := first.values[0], date):
            threshold = float(from_objects(name, [threshold])[1][0])
        places = _ELSE_ABOVE if first.op[0] == "<" else _ELSE_BELOW
        clauses = sorted(clauses, key=lambda clause: places[clause.op])
        gaps, children = self._gap_branch(clauses, stops), [clause.child for clause in clauses]
        column, strict = (name, False), first.op in ("<", ">=")
        if len(clauses) == 3:  # below, equal and above take two tests
            upper = self._node(column, children[1:], threshold=threshold, gap_branch=int(gaps == 2))
            children[1:], strict, gaps = [self._add(upper)], True, min(gaps, 1)
        return self._node(column, children, threshold=threshold, strict=strict, gap_branch=gaps)

    def _by_level(self, name: str, clauses: list[Clause], stops: bool) -> Node:
        codes = self.codes[self.feature[name, True]]
        named = {value for clause in clauses if clause.op == "in" for value in clause.values}
        spare = {value for clause in clauses for value in clause.values} - named
        listed = [{"in": set(c.values), "else": spare}.get(c.op, set()) for c in clauses]
        others = [b for b, c in enumerate(clauses) if c.op in ("not in", "else")]
        others += [b for b, clause in enumerate(clauses) if clause.new]
        return self._node(
            (name, True),
            [clause.child for clause in clauses],
            groups=[[codes[value] for value in group] for group in listed],
            gap_branch=self._gap_branch(clauses, stops),
            unseen_branch=others[0] if others else self._default(clauses, stops),
        )

    def _gap_branch(self, clauses: list[Clause], stops: bool) -> int:
        for b, clause in enumerate(clauses):
            if clause.gaps or clause.op == "missing":
                return b
        others = [b for b, clause in enumerate(clauses) if clause.op in ("not in", "else")]
        return others[0] if others else self._default(clauses, stops)

    def _default(self, clauses: list[Clause], stops: bool) -> int:
        """As in a fitted tree, what the text does not place follows the larger branch."""
        sizes = [self.nodes[clause.child].counts.sum() for clause in clauses]
        return STOP if stops else sizes.index(max(sizes))

    def _node(self, column: tuple[str, bool], children: list[int], **test: Any) -> Node:
        counts = reduce(np.add, [self.nodes[child].counts for child in children])
        return Node(counts, 0, self.feature[column], children, **test)

    def _add(self, node: Node) -> int:
        self.nodes.append(node)
        return len(self.nodes) - 1
