"""If-then text as a model."""

import re
from collections.abc import Sequence
from datetime import date
from typing import Any, ClassVar, Self

import numpy as np

from workings.arrays import Array
from workings.encoding import Schema, Table
from workings.encoding.columns import conform, from_objects
from workings.encoding.schema import Column, match_names
from workings.encoding.tables import column_names, select
from workings.errors import DataError, SettingError
from workings.tree.base import TreeClassifier
from workings.tree.structure import STOP, Node, Tree
from workings.tree.text.grammar import Clause, Statement, parse
from workings.tree.text.lines import COMPARISONS, fail

MAX_CELLS = 100_000_000  # nodes × classes
NOWHERE = -1  # in `places_`
_NUMBERED = re.compile(r"(?:x|feature|column)[ _\[]?([0-9]{1,9})\]?", re.IGNORECASE)


class TextTreeClassifier(TreeClassifier):
    """A tree read by `from_text`. It knows only the columns that it tests.

    Having no training rows, it counts each leaf as one row of that leaf's class.
    """

    _state: ClassVar[tuple[str, ...]] = (*TreeClassifier._state, "places_")

    places_: list[int]  # where each column of the schema stands in an array

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        """Refused: the tree is fixed by its text."""
        raise SettingError("A tree read from text cannot be fitted; use DecisionTreeClassifier.")

    def _check_state(self) -> None:
        super()._check_state()
        valid = [type(place) is int and place >= NOWHERE for place in self.places_]
        if valid != [True] * len(self.schema_):
            raise ValueError("places_ does not match the columns.")

    def _encode(self, X: Any) -> Table:
        self._require_fit()
        positions = self._positions(X)
        distinct = sorted(set(positions)) or [0]
        found, tree = select(X, distinct), self.tree_
        values = np.empty((len(found), len(positions)), order="F")
        compared = set(tree.feature[~np.isinf(tree.threshold)].tolist())
        for j, at in enumerate(np.searchsorted(distinct, positions).tolist()):
            x = found.values[:, at]
            if j in compared:
                values[:, j] = conform(found.schema.columns[at], x, self.schema_.columns[j])
            else:  # only asked whether it is missing, so it may be of any kind
                values[:, j] = np.where(np.isnan(x), np.nan, 0.0)
        self._check_values(table := Table(self.schema_, values))
        return table

    def _positions(self, X: Any) -> list[int]:
        """Find each column by name in a frame; in an array, or if it has a number, by place."""
        present, wanted = column_names(X), self.schema_.names
        named = X.schema.named if isinstance(X, Table) else hasattr(X, "columns")
        if named and (self.schema_.named or set(wanted) <= set(present)):
            distinct = list(dict.fromkeys(wanted))
            found = dict(zip(distinct, match_names(distinct, present), strict=True))
            return [found[name] for name in wanted]
        for name, place in zip(wanted, self.places_, strict=True):
            if place == NOWHERE:
                raise DataError(
                    f"The tree tests {name!r}, but an array's columns have no names. Pass a data "
                    "frame, or give from_text the names as columns=[...]."
                )
            if place >= len(present):
                raise DataError(
                    f"The tree tests {name!r}, column {place} counted from 0, but X has only "
                    f"{len(present)} features."
                )
        return self.places_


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
    statements = parse(text)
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
        clauses = [c for c in statement.clauses if c.op in COMPARISONS]
        for clause in clauses or [c for c in statement.clauses if c.values]:
            seen = values.setdefault((name, not clauses), [])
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
        self.nodes = [Node(None)] * len(statements)
        for i, statement in reversed(list(enumerate(statements))):
            if statement.column is None:
                self.nodes[i] = Node(np.bincount([labels[i]], minlength=self.n_classes))
            else:
                self.nodes[i] = self._split(statement.column, statement.clauses, i in labels)
        for i, label in labels.items():
            if statements[i].clauses:  # make the class given for stray values the majority
                self.nodes[i].counts[label] = self.nodes[i].counts.max() + 1
        return Tree.from_nodes(self.nodes)

    def _split(self, name: str, clauses: list[Clause], stops: bool) -> Node:
        missing = [clause for clause in clauses if clause.op == "missing"]
        rest = [clause for clause in clauses if clause.op != "missing"]
        if rest[0].op in ("present", "else") or rest[-1].op == "present":
            present = next((c for c in rest if c.op == "present"), rest[0])
            absent = next(c for c in clauses if c is not present)
            return self._missing_or_not(name, present.child, absent.child)
        if not any(clause.op in COMPARISONS for clause in rest):
            return self._by_level(name, clauses, stops)
        node = self._by_threshold(name, rest, stops and not missing)
        return self._missing_or_not(name, self._add(node), missing[0].child) if missing else node

    def _missing_or_not(self, name: str, present: int, absent: int) -> Node:
        if (name, False) in self.feature:
            return self._node((name, False), [present, absent], threshold=np.inf, gap_branch=1)
        return self._node((name, True), [present, absent], gap_branch=1, unseen_branch=0)

    def _by_threshold(self, name: str, clauses: list[Clause], stops: bool) -> Node:
        first = next(clause for clause in clauses if clause.op in COMPARISONS)
        threshold = float(from_objects(name, [first.values[0]])[1][0])
        places = {"<": 0, "<=": 0, "in": 1, ">": 2, ">=": 2, "else": 2 * first.op.startswith("<")}
        clauses = sorted(clauses, key=lambda clause: places[clause.op])
        gaps, children = self._gap_branch(clauses, stops), [clause.child for clause in clauses]
        settings = {"threshold": threshold, "strict": first.op in ("<", ">=")}
        if len(clauses) == 3:  # below, equal and above take two tests
            upper = self._node((name, False), children[1:], threshold=threshold)
            children[1:] = [self._add(upper._replace(gap_branch=int(gaps == 2)))]
            settings["strict"] = True
        return self._node((name, False), children, gap_branch=min(gaps, 1), **settings)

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
            gap_branch=self._gap_branch(clauses, stops or len(clauses) > 2),
            unseen_branch=others[0]
            if others
            else self._default(clauses, stops or len(clauses) > 2),
        )

    def _gap_branch(self, clauses: list[Clause], stops: bool) -> int:
        told = [b for b, c in enumerate(clauses) if c.gaps or c.op == "missing"]
        told += [b for b, c in enumerate(clauses) if c.op in ("not in", "else")]
        return told[0] if told else self._default(clauses, stops)

    def _default(self, clauses: list[Clause], stops: bool) -> int:
        """As in a fitted tree, what the text does not place follows the larger branch."""
        return (
            STOP if stops else int(np.argmax([self.nodes[c.child].counts.sum() for c in clauses]))
        )

    def _node(self, column: tuple[str, bool], children: list[int], **test: Any) -> Node:
        counts = sum(self.nodes[child].counts for child in children)
        return Node(counts, 0, self.feature[column], children, **test)

    def _add(self, node: Node) -> int:
        self.nodes.append(node)
        return len(self.nodes) - 1
