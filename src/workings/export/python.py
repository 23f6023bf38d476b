"""A model as a Python function that needs only the standard library."""

import builtins
import keyword
import math
import re
from collections import Counter
from collections.abc import Sequence
from typing import Any

from workings.encoding import Schema
from workings.export.conditions import Condition, Levels, Limits
from workings.export.models import Exportable, open_model
from workings.export.rules import flatten
from workings.export.scores import Term, chain, spell

_LONGEST_SUM = 100  # in one statement; the compiler recurses on each term
_TAKEN = {*dir(builtins), *keyword.kwlist, "row", "scores", "isnan", "isinf", "nan"}
_TAKEN |= {"datetime", "timedelta", "timezone"}

# The readers that a program may need. They follow `workings.encoding.columns`.
_IS_GAP = '''
def _is_gap(value):
    """None, or the NaN, NaT or NA of any library."""
    return value is None or str(value == value) != "True"
'''
_READERS = {
    "_presence": """
def _presence(value):
    return nan if _is_gap(value) else 0.0
""",
    "_number": '''
def _number(value):
    """A float; a gap is NaN, which fails every comparison."""
    number = nan if _is_gap(value) else float(value)
    if isinf(number):
        raise ValueError("A value is infinite.")
    return number
''',
    "_time": '''
def _time(value):
    """Microseconds since 1970, in UTC, of a date, a datetime or ISO text; a gap is NaN."""
    if _is_gap(value):
        return nan
    time = datetime.fromisoformat(str(value))
    time = time if time.tzinfo else time.replace(tzinfo=timezone.utc)
    return (time - datetime(1970, 1, 1, tzinfo=timezone.utc)) // timedelta(microseconds=1)
''',
    "_level": '''
def _level(value, levels):
    """A category's value; a gap is None. The text "7" or "true" stands for 7 or True, and back."""
    if _is_gap(value):
        return None
    if value in levels:
        return value
    spelling = str(value).lower().removesuffix(".0")
    for level in reversed(levels):
        if isinstance(level, str) != isinstance(value, str):
            if str(level).lower().removesuffix(".0") == spelling:
                return level
    return value
''',
}


def to_python(model: Any) -> str:
    """Write a fitted model as the source of ``predict(row: dict)``, which needs no library.

    It equals the model's `predict` on every row. A gap that nothing fills, in a model that takes
    none, raises `ValueError`.

    Parameters
    ----------
    model : fitted tree, NearestCentroid, Perceptron or linear SVC
        Alone, or in a search or a pipeline. The pipeline's scaling and imputing are included.

    Examples
    --------
    >>> import workings as wk
    >>> tree = wk.DecisionTreeClassifier().fit([[1], [2], [3], [9]], ["low", "low", "low", "high"])
    >>> program = {}
    >>> exec(wk.to_python(tree), program)
    >>> program["predict"]({"x0": 7}), program["predict"]({"x0": None})
    ('high', 'low')
    """
    exportable = open_model(model)
    return _Writer(exportable.schema).program(exportable)


class _Writer:
    """Words conditions and arithmetic, and gathers the statements that they rely on."""

    def __init__(self, schema: Schema) -> None:
        self.schema, self.limits = schema, Limits(repr)
        self.variables: dict[int, str] = {}
        self.statements: list[str] = []
        self.stems: Counter[str] = Counter()
        self.taken = set(_TAKEN)
        self.compared: set[int] = set()  # of other columns, only the gaps matter

    def program(self, exportable: Exportable) -> str:
        body = self._rules(exportable) if exportable.is_tree else self._arithmetic(exportable)
        readings, constants, readers = [], [], set()
        for source, variable in sorted(self.variables.items()):
            name, kind, levels = self.schema.columns[source]
            reader = {"number": "_number", "category": "_level"}.get(kind, "_time")
            if kind != "category" and source not in self.compared:
                reader = "_presence"
            readers.add(reader)
            known = f", _LEVELS_{source}" * (kind == "category")
            readings.append(f"{variable} = {reader}(row[{name!r}]{known})")
            if known:
                constants.append(f"_LEVELS_{source} = dict.fromkeys([{_listed(levels)}])\n")
        if any(re.fullmatch(r"-?\d+", name) for name in self.schema.names):
            readings.insert(0, "row = {str(name): value for name, value in row.items()}")
        title = type(exportable.model).__name__
        parts = [
            f'"""A fitted {title}, as written by workings."""\n\n',
            "from datetime import datetime, timedelta, timezone\n" * ("_time" in readers),
            "from math import isinf, isnan, nan\n",
            "\n" * bool(constants),
            *constants,
            "\n\ndef predict(row: dict):\n",
            '    """The class of one row, given by column name. A gap is None or NaN."""\n',
            *(f"    {line}\n" for line in readings + body),
            *(f"\n{_READERS[reader]}" for reader in sorted(readers)),
            f"\n{_IS_GAP}" * bool(readers),
        ]
        return "".join(parts)

    def _rules(self, exportable: Exportable) -> list[str]:
        tree, labels = exportable.model.tree_, exportable.labels
        cases, default = flatten(tree, self.schema, exportable.features, self.condition)
        lines = [f"if {' and '.join(tests)}:\n        return {labels[k]!r}" for tests, k in cases]
        return [*lines, f"return {labels[default]!r}"]

    def _arithmetic(self, exportable: Exportable) -> list[str]:
        for source in exportable.required:
            message = f"Column {self.schema.names[source]!r} has a missing value."
            self.statements += [f"if {self._is_gap(source)}:", f"    raise ValueError({message!r})"]
        scores, winner = spell(exportable.model, exportable.features, self)
        labels = exportable.labels
        if winner == "sign":
            return [*self.statements, f"return {labels[1]!r} if {scores[0]} > 0 else {labels[0]!r}"]
        best = "max" if winner == "highest" else "min"
        return [
            *self.statements,
            f"scores = [{', '.join(scores)}]",
            f"return [{_listed(labels)}][scores.index({best}(scores))]  # a tie takes the first",
        ]

    def condition(self, source: int, values: Condition) -> str:
        name, column = self._variable(source), self.schema.columns[source]
        if not values.has_values:
            return self._is_gap(source)
        if isinstance(values, Levels):
            negated, codes = values.listed(len(column.levels))
            listed: list[Any] = [column.levels[code] for code in codes]
            listed += [None] * (values.gaps != negated)
            if listed == [None]:
                return f"{name} is not None"
            if len(listed) == 1:
                return f"{name} {'!=' if negated else '=='} {_listed(listed)}"
            return f"{name} {'not in' if negated else 'in'} {{{_listed(listed)}}}"
        dated = column.kind != "number"
        tests = []
        for operator, limit in self.limits.comparisons(values, dated):
            self.compared.add(source)
            value = f"_time({limit!r})" if dated else limit
            tests.append(f"{name} {operator} {value}")
        present = " and ".join(tests)
        return f"({present} or isnan({name}))" if values.gaps else present or f"not isnan({name})"

    def number(self, value: float) -> str:
        return repr(value)

    def read(self, source: int, gaps: bool) -> str:
        name = self._variable(source)
        self.compared.add(source)
        return name if self.schema.columns[source].kind == "number" else f"({name} / 1e6)"

    def choose(self, cases: Sequence[tuple[str, str]], otherwise: str) -> str:
        if len(cases) == 1:
            return f"({cases[0][1]} if {cases[0][0]} else {otherwise})"
        name = self.name("term", otherwise)
        for test, value in cases:  # they exclude each other
            self.statements += [f"if {test}:", f"    {name} = {value}"]
        return name

    def fill(self, expression: str, value: str) -> str:
        return f"({value} if isnan({expression}) else {expression})"

    def name(self, stem: str, expression: str) -> str:
        self.stems[stem] += 1
        name = f"{stem}_{self.stems[stem]}"
        self.statements.append(f"{name} = {expression}")
        return name

    def total(self, stem: str, terms: Sequence[Term]) -> str:
        so_far: list[Term] = []
        for start in range(0, len(terms), _LONGEST_SUM):
            text = chain([*so_far, *terms[start : start + _LONGEST_SUM]], "\n        ")
            so_far = [("+", self.name(stem, f"(\n        {text}\n    )"))]
        return so_far[0][1]

    def _is_gap(self, source: int) -> str:
        name = self._variable(source)
        return f"{name} is None" if self.schema.categorical[source] else f"isnan({name})"

    def _variable(self, source: int) -> str:
        """The column's own name where that is safe. Only ours end in an underscore and digits."""
        if source not in self.variables:
            word = "_".join(re.findall("[A-Za-z0-9]+", self.schema.names[source]))[:40]
            word = re.sub(r"_(?=[\d_]+$)", "", word)
            usable = word.isidentifier() and word not in self.taken
            self.taken.add(word)
            self.variables[source] = word if usable else f"column_{source}"
        return self.variables[source]


def _listed(values: Sequence[Any]) -> str:
    return ", ".join(
        f'float("{value}")' if value in (math.inf, -math.inf) else repr(value) for value in values
    )
