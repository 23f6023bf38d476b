"""If-then text as statements with their line numbers, checked but not yet a model."""

from collections.abc import Callable
from dataclasses import dataclass, field
from datetime import date
from typing import Any, NamedTuple

from workings.errors import DataError
from workings.tree.text.forms import COMPARISONS, Form
from workings.tree.text.lines import Line, fail, read_lines

OPPOSITE = {"<=": ">", ">": "<=", "<": ">=", ">=": "<", "missing": "present", "present": "missing"}


class Clause(NamedTuple):
    """One branch: its line, its test as in a `Form`, and the statement that it leads to."""

    line: int
    op: str
    values: tuple[Any, ...]
    gaps: bool
    new: bool
    child: int


@dataclass(slots=True)
class Statement:
    """A leaf, or the branches of one split in the order written. `line` is the first of them."""

    line: int
    column: str | None = None
    clauses: list[Clause] = field(default_factory=list)
    # A leaf's class; at a split, the class of the values that have no branch, if it is given.
    label: Any = None
    label_text: str = ""


def parse(text: str, respell: Callable[[str], str] | None = None) -> list[Statement]:
    """The statements of a tree. The root is first, and children come after their parents.

    Lines nest by their indentation or, if they have none, by the order of their tests.
    `respell` gives the name that a column, as it is typed, stands for.
    """
    if not isinstance(text, str):
        raise DataError(f"A tree's text must be a string, not {type(text).__name__}.")
    if not (lines := read_lines(text)):
        fail(1, "there is no tree: expected 'if COLUMN OP VALUE:' or 'class = LABEL'.")
    nester = _Nester(flat=len({line.indent for line in lines}) == 1)
    for line in lines:
        nester.add(line._replace(column=respell(line.column)) if respell and line.column else line)
    if nester.awaiting is not None:
        fail(nester.awaiting.number, "nothing follows this branch. Give it a class or a test.")
    for statement in nester.statements:
        if statement.clauses:
            _check(statement)
    return nester.statements


def comparison(clauses: list[Clause]) -> Clause | None:
    """The first branch that compares with a threshold, if the split is of that kind."""
    for clause in clauses:
        if clause.op in COMPARISONS:
            return clause
    return None


class _Nester:
    """Gathers lines into statements, one line at a time."""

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
        if line.form.keyword == "class":
            self._leaf(line)
        elif line.form.keyword == "if":
            self._split(line)
        else:
            fail(line.number, "there is no 'if' for this line to follow.")

    def _leaf(self, line: Line) -> None:
        """A line with a class ends its branch; after any other, a body is awaited."""
        if line.label is None:
            self.awaiting = line
        else:
            self.statements.append(Statement(line.number, None, [], *line.label))
            self.awaiting = None

    def _split(self, line: Line) -> None:
        self.statements.append(statement := Statement(line.number, line.column, []))
        self.open.append((line.indent, statement))
        self._branch(statement, line)

    def _branch(self, statement: Statement, line: Line) -> None:
        form, child = line.form, len(self.statements)
        clause = Clause(line.number, form.op, line.values, form.gaps, form.new, child)
        statement.clauses.append(clause)
        self._leaf(line)

    def _continue(self, line: Line) -> None:
        """Add a branch to a split that is already open."""
        keyword = line.form.keyword
        if keyword == "class":
            fail(line.number, "this class belongs to no branch: the one before it is complete.")
        while self.open and self._is_past(line, *self.open[-1]):
            self.open.pop()
        if not self.open or self.open[-1][0] != line.indent:
            fail(line.number, "this line does not line up with an earlier, unfinished 'if'.")
        statement = self.open[-1][1]
        if keyword == "fallback":
            statement.label, statement.label_text = line.label or (None, "")
        elif statement.clauses[-1].op == "else":
            fail(
                line.number,
                f"no branch can follow the 'else' on line {statement.clauses[-1].line}.",
            )
        elif keyword == "elif" and _starts_anew(statement, line):
            self._branch(statement, line._replace(form=Form("else", "else"), values=(), label=None))
            self.open.pop()
            self._split(line)
        elif keyword != "else" and line.column != statement.column:
            fail(
                line.number,
                f"this branch tests {line.column!r}, but the one beside it on line "
                f"{statement.line} tests {statement.column!r}.",
            )
        else:
            self._branch(statement, line)

    def _is_past(self, line: Line, indent: int, statement: Statement) -> bool:
        if not self.flat:
            return indent > line.indent
        if len(statement.clauses) < 2:
            return False
        ops, op = {clause.op for clause in statement.clauses}, line.form.op
        if not op:  # a note on the values that have no branch
            return statement.label is not None or not ops <= {"in", "missing"}
        if op == "else":  # it would rather finish an outer split than extend this one
            return _is_complete(ops) or (ops <= {"in", "missing"} and len(self.open) > 1)
        if op == "missing":
            return line.column != statement.column or bool(ops & {"missing", "else"})
        return line.column != statement.column or _is_complete(ops)


def _is_complete(ops: set[str]) -> bool:
    """Whether branches with these tests leave no room for another value."""
    paired = any(OPPOSITE.get(op) in ops for op in ops)
    return paired or bool(ops & {"else", "not in"}) or {"<", "in", ">"} <= ops


def _starts_anew(statement: Statement, line: Line) -> bool:
    """Whether an ``elif`` is a further split of the remaining rows, not one more branch."""
    first, op = statement.clauses[0], line.form.op
    compares = op in COMPARISONS or (first.op in COMPARISONS and op != "missing")
    return line.column != statement.column or (compares and line.values != first.values)


def _check(statement: Statement) -> None:
    """Every value must have exactly one way to go."""
    clauses = statement.clauses
    if len(clauses) < 2:
        fail(statement.line, f"this is the only branch on {statement.column!r}. Add the other.")
    gaps = new = 0  # the lines that take them
    for clause in clauses:
        if clause.gaps or clause.op == "missing":
            gaps = _only_taker("missing", gaps, clause.line)
        if clause.new or clause.op == "not in":
            new = _only_taker("new", new, clause.line)
    rest = [clause for clause in clauses if clause.op != "missing"]
    ops = sorted([clause.op for clause in rest])
    if "present" in ops:
        if len(clauses) > 2 or not set(ops) <= {"present", "else"}:
            fail(clauses[-1].line, "'is not missing' goes with 'is missing' or 'else' alone.")
        if rest[0].gaps or ops == ["present", "present"]:
            fail(clauses[-1].line, "'is not missing' needs one other branch, for the gaps.")
    elif first := comparison(rest):
        _check_comparisons(first, rest, ops)
    else:
        _check_levels(rest)


def _only_taker(what: str, earlier: int, line: int) -> int:
    if earlier:
        fail(line, f"{what} values already go to line {earlier}.")
    return line


def _check_comparisons(first: Clause, clauses: list[Clause], ops: list[str]) -> None:
    pair = len(ops) == 2 and (OPPOSITE[first.op] in ops or "else" in ops)
    threeway = ops == ["<", ">", "in"] and not isinstance(first.values[0], date)
    if not (pair or threeway) or any(c.values != first.values and c.op != "else" for c in clauses):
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
    for clause in (clause for clause in clauses if clause.op == "not in"):
        excluded = set(clause.values)
        if named.keys() - excluded or bool(excluded - named.keys()) != (clauses[-1].op == "else"):
            fail(
                clauses[-1].line,
                f"the branches overlap or leave some values out. Those beside line {clause.line} "
                "must take just the values that it excludes.",
            )
