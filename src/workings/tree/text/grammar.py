"""If-then text as statements with their line numbers, checked but not yet a model."""

import re
from dataclasses import dataclass, field
from datetime import date
from typing import Any, NamedTuple

from workings.errors import DataError
from workings.tree.text.lines import COMPARISONS, Condition, Label, Line, fail, read_line

OPPOSITE = {"<=": ">", ">": "<=", "<": ">=", ">=": "<", "missing": "present", "present": "missing"}


class Clause(NamedTuple):
    """One branch: its line, the parts of its `Condition`, and the statement that it leads to."""

    line: int
    op: str
    values: tuple[Any, ...]
    gaps: bool
    new: bool
    child: int


@dataclass
class Statement:
    """A leaf, or the branches of one split in the order written. `line` is the first of them."""

    line: int
    column: str | None = None
    clauses: list[Clause] = field(default_factory=list)
    # A leaf's class; at a split, the class of the values that have no branch, if it is given.
    label: Any = None
    label_text: str = ""


def parse(text: str) -> list[Statement]:
    """The statements of a tree. The root is first, and children come after their parents.

    Lines nest by their indentation or, if they have none, by the order of their tests.
    """
    if not isinstance(text, str):
        raise DataError(f"A tree's text must be a string, not {type(text).__name__}.")
    rows = re.split(r"\r\n|\r|\n", text.removeprefix("\ufeff"))
    lines = [line for i, row in enumerate(rows) if (line := read_line(i + 1, row))]
    if not lines:
        fail(1, "there is no tree: expected 'if COLUMN OP VALUE:' or 'class = LABEL'.")
    nester = _Nester(flat=len({line.indent for line in lines}) == 1)
    for line in lines:
        nester.add(line)
    if nester.awaiting is not None:
        fail(nester.awaiting.number, "nothing follows this branch. Give it a class or a test.")
    for statement in nester.statements:
        if statement.clauses:
            _check(statement)
    return nester.statements


class _Nester:
    def __init__(self, flat: bool) -> None:
        self.flat = flat
        self.statements: list[Statement] = []
        self.open: list[tuple[int, Statement]] = []  # the splits above, with their indents
        self.awaiting: Line | None = None  # a branch that has no body yet

    def add(self, line: Line) -> None:
        if self.statements and self.awaiting is None:
            self._continue(line)
            return
        if self.awaiting and not self.flat and line.indent <= self.awaiting.indent:
            fail(
                line.number,
                f"expected a class or a test, indented under line {self.awaiting.number}.",
            )
        if line.keyword == "class":
            self._leaf(line.number, line.label)
        elif line.keyword == "if" and line.test:
            self._split(line, line.test)
        else:
            fail(line.number, "there is no 'if' for this line to follow.")

    def _leaf(self, number: int, label: Label | None) -> None:
        if label is not None:
            self.statements.append(Statement(number, label=label.value, label_text=label.text))
            self.awaiting = None

    def _split(self, line: Line, test: Condition) -> None:
        self.statements.append(statement := Statement(line.number, test.column))
        self.open.append((line.indent, statement))
        self._branch(statement, line, test)

    def _branch(self, statement: Statement, line: Line, test: Condition) -> None:
        statement.clauses.append(Clause(line.number, *test[1:], len(self.statements)))
        self.awaiting = line
        self._leaf(line.number, line.label)

    def _continue(self, line: Line) -> None:
        """Add a branch to a split that is already open."""
        if line.keyword == "class":
            fail(line.number, "this class belongs to no branch: the one before it is complete.")
        while self.open and self._is_past(line, *self.open[-1]):
            self.open.pop()
        if not self.open or self.open[-1][0] != line.indent:
            fail(line.number, "this line does not line up with an earlier, unfinished 'if'.")
        statement, test = self.open[-1][1], line.test
        if test is None:
            statement.label, statement.label_text = line.label or (None, "")
        elif statement.clauses[-1].op == "else":
            fail(
                line.number,
                f"no branch can follow the 'else' on line {statement.clauses[-1].line}.",
            )
        elif line.keyword == "elif" and _starts_anew(statement, test):
            self._branch(statement, line._replace(label=None), Condition("", "else"))
            self.open.pop()
            self._split(line, test)
        elif test.op != "else" and test.column != statement.column:
            fail(
                line.number,
                f"this branch tests {test.column!r}, but the one beside it on line "
                f"{statement.line} tests {statement.column!r}.",
            )
        else:
            self._branch(statement, line, test)

    def _is_past(self, line: Line, indent: int, statement: Statement) -> bool:
        if not self.flat:
            return indent > line.indent
        if len(statement.clauses) < 2:
            return False
        ops, test = {clause.op for clause in statement.clauses}, line.test
        if test is None:  # a note on the values that have no branch
            return statement.label is not None or not ops <= {"in", "missing"}
        if test.op == "else":  # it would rather finish an outer split than extend this one
            return _is_complete(ops) or (ops <= {"in", "missing"} and len(self.open) > 1)
        if test.op == "missing":
            return test.column != statement.column or bool(ops & {"missing", "else"})
        return test.column != statement.column or _is_complete(ops)


def _is_complete(ops: set[str]) -> bool:
    """Whether branches with these tests leave no room for another value."""
    paired = any(OPPOSITE.get(op) in ops for op in ops)
    return paired or bool(ops & {"else", "not in"}) or {"<", "in", ">"} <= ops


def _starts_anew(statement: Statement, test: Condition) -> bool:
    """Whether an ``elif`` is a further split of the remaining rows, not one more branch."""
    first = statement.clauses[0]
    compares = test.op in COMPARISONS or (first.op in COMPARISONS and test.op != "missing")
    return test.column != statement.column or (compares and test.values != first.values)


def _check(statement: Statement) -> None:
    """Every value must have exactly one way to go."""
    clauses = statement.clauses
    if len(clauses) < 2:
        fail(statement.line, f"this is the only branch on {statement.column!r}. Add the other.")
    for what, takers in (
        ("missing", [c for c in clauses if c.gaps or c.op == "missing"]),
        ("new", [c for c in clauses if c.new or c.op == "not in"]),
    ):
        if len(takers) > 1:
            fail(takers[1].line, f"{what} values already go to line {takers[0].line}.")
    rest = [clause for clause in clauses if clause.op != "missing"]
    if any(clause.op == "present" for clause in rest):
        if len(clauses) > 2 or not {clause.op for clause in rest} <= {"present", "else"}:
            fail(clauses[-1].line, "'is not missing' goes with 'is missing' or 'else' alone.")
        if rest[0].gaps or [clause.op for clause in clauses] == ["present", "present"]:
            fail(clauses[-1].line, "'is not missing' needs one other branch, for the gaps.")
    elif any(clause.op in COMPARISONS for clause in rest):
        _check_comparisons(rest)
    else:
        _check_levels(rest)


def _check_comparisons(clauses: list[Clause]) -> None:
    first = next(clause for clause in clauses if clause.op in COMPARISONS)
    others = [clause for clause in clauses if clause is not first]
    ops = sorted(clause.op for clause in clauses)
    pair = len(others) == 1 and others[0].op in (OPPOSITE[first.op], "else")
    threeway = ops == ["<", ">", "in"] and not isinstance(first.values[0], date)
    if not (pair or threeway) or any(c.values != first.values and c.op != "else" for c in others):
        shown = str(first.values[0]).removesuffix(".0")
        fail(
            clauses[-1].line,
            f"the branches overlap or leave some values out. '{first.op} {shown}' on line "
            f"{first.line} needs one other branch, '{OPPOSITE[first.op]} {shown}' or 'else'.",
        )


def _check_levels(clauses: list[Clause]) -> None:
    named: dict[Any, int] = {}
    for clause in clauses:
        for value in clause.values if clause.op == "in" else ():
            if named.setdefault(value, clause.line) != clause.line:
                fail(
                    clause.line, f"the value {value!r} already has a branch on line {named[value]}."
                )
    for clause in clauses:
        excluded = set(clause.values) if clause.op == "not in" else set(named)
        spare = excluded - set(named)
        if set(named) - excluded or (
            clause.op == "not in" and bool(spare) != (clauses[-1].op == "else")
        ):
            fail(
                clauses[-1].line,
                f"the branches overlap or leave some values out. Those beside line {clause.line} "
                "must take just the values that it excludes.",
            )
