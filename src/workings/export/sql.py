"""A model as one SQL expression. It has no subquery, so it goes wherever a column can."""

import math
from collections import Counter
from collections.abc import Sequence
from functools import cache
from typing import Any

from workings.encoding import Schema
from workings.errors import DataError
from workings.export.conditions import Condition, Levels, Limits, Range
from workings.export.dialects import Dialect, find_dialect
from workings.export.models import Exportable, open_model
from workings.export.rules import flatten
from workings.export.scores import Scores, Term, chain, spell

_WIDEST = 100  # conditions in a row, or arguments of a function


def to_sql(model: Any, dialect: str = "sqlite") -> str:
    """Write a fitted model as one SQL expression over the columns by name.

    It equals `predict` on every row. Where `predict` would refuse a row (a gap that nothing fills,
    in a model that takes none), it is NULL.

    Parameters
    ----------
    model : fitted tree, NearestCentroid, Perceptron or linear SVC
        Alone, or in a search or a pipeline. The pipeline's scaling and imputing are included.
    dialect : str
        "sqlite", "postgres", "duckdb", "mysql", "tsql" (SQL Server), "bigquery", "snowflake" or
        "spark".

    Examples
    --------
    >>> import workings as wk
    >>> tree = wk.DecisionTreeClassifier().fit([[1], [2], [3], [9]], ["low", "low", "low", "high"])
    >>> print(wk.to_sql(tree))
    CASE
      WHEN `x0` > 6.0 THEN 'high'
      ELSE 'low'
    END
    """
    target = find_dialect(dialect)
    exportable = open_model(model)
    return SqlWriter(exportable.schema, target).expression(exportable)


class SqlWriter:
    """Words conditions and arithmetic in one dialect, and notes the columns that it names."""

    def __init__(self, schema: Schema, dialect: Dialect) -> None:
        self.schema, self.dialect = schema, dialect
        self.used: set[str] = set()
        self.number, self.limits = cache(dialect.number), Limits(dialect.number)
        # Each is asked for once a condition, and has one answer a column.
        self._column, self._is_gap = cache(self._name_column), cache(self._test_for_gap)
        self._nan_test = cache(self._test_for_nan)
        self._spellings = Counter(name.lower() for name in set(schema.names))

    def expression(self, exportable: Exportable) -> str:
        labels = [self._literal(label) for label in exportable.labels]
        if exportable.is_tree:
            tree, features = exportable.model.tree_, exportable.features
            cases, default = flatten(tree, self.schema, features, self.condition)
            whens = [(_joined(tests, "AND"), labels[k]) for tests, k in cases]
            return _case(whens, labels[default])
        answer = self._winner(spell(exportable.model, exportable.features, self), labels)
        gaps = [self._is_gap(source) for source in exportable.required]
        return _case([(_joined(gaps, "OR"), "NULL")] * bool(gaps), answer)

    def condition(self, source: int, values: Condition) -> str:
        """True for exactly these values. It may be NULL for others, which WHEN takes as false."""
        if not values.has_values:
            return f"({self._is_gap(source)})" if self._nan_test(source) else self._is_gap(source)
        name, nan = self._column(source), self._nan_test(source)
        if isinstance(values, Levels):
            tests, passes_nan = self._membership(source, values)
        else:
            tests = self._comparisons(source, name, values)
            passes_nan = values.high == math.inf and bool(self.dialect.nan)
        if not tests:
            tests, passes_nan = [f"{name} IS NOT NULL"], True
        present = " AND ".join(tests)
        if not values.gaps:
            return f"{present} AND NOT {nan}" if nan and passes_nan else present
        gap = f"{name} IS NULL" if passes_nan else self._is_gap(source)
        return f"({present} OR {gap})" if len(tests) == 1 else f"(({present}) OR {gap})"

    def read(self, source: int, gaps: bool) -> str:
        """A column as a number. If `gaps` are to be filled, NaN must first be NULL too."""
        name, dialect = self._column(source), self.dialect
        if self.schema.columns[source].kind != "number":
            return dialect.seconds.format(name)
        if gaps and dialect.nan:
            return f"NULLIF({name}, {dialect.nan})"
        if gaps and dialect.is_nan:
            return f"IF({dialect.is_nan.format(name)}, NULL, {name})"
        return name

    def choose(self, cases: Sequence[tuple[str, str]], otherwise: str) -> str:
        whens = " ".join(f"WHEN {test} THEN {value}" for test, value in cases)
        return f"CASE {whens} ELSE {otherwise} END"

    def fill(self, expression: str, value: str) -> str:
        return f"COALESCE({expression}, {value})"

    def name(self, stem: str, expression: str) -> str:
        return expression

    def total(self, stem: str, terms: Sequence[Term]) -> str:
        if len(terms) <= (size := self.dialect.longest_sum):
            return "(" + chain(terms, "\n    " if len(terms) > 2 else " ") + ")"
        size //= 4
        starts = range(0, len(terms), size)
        return self.total(stem, [("+", self.total(stem, terms[i : i + size])) for i in starts])

    def _winner(self, scores: Scores, labels: list[str]) -> str:
        first, *others = scores.expressions
        if scores.winner == "sign":
            return _case([(f"{first} > 0", labels[1])], labels[0])
        if len(others) < 2:
            better = "<" if scores.winner == "lowest" else ">"
            return _case([(f"{other} {better} {first}", labels[1]) for other in others], labels[0])
        # The first score that matches is that of the lowest of the tied classes.
        best = self._extreme(scores.expressions, scores.winner == "highest")
        if self.dialect.pick:
            listed = ",\n  ".join(scores.expressions)
            return self.dialect.pick.format(labels=", ".join(labels), scores=listed, best=best)
        return _case(list(zip(scores.expressions[:-1], labels, strict=False)), labels[-1], best)

    def _extreme(self, values: list[str], highest: bool) -> str:
        aggregate, title = "MAX" if highest else "MIN", self.dialect.title
        if title == "SQL Server":  # GREATEST came only in 2022
            rows = ", ".join(f"({value})" for value in values)
            return f"(SELECT {aggregate}(v) FROM (VALUES {rows}) AS scores (v))"
        function = aggregate if title == "SQLite" else "GREATEST" if highest else "LEAST"
        while len(values) > 1:
            groups = [values[i : i + _WIDEST] for i in range(0, len(values), _WIDEST)]
            values = [f"{function}({', '.join(g)})" if len(g) > 1 else g[0] for g in groups]
        return values[0]

    def _comparisons(self, source: int, name: str, values: Range) -> list[str]:
        kind, tests = self.schema.columns[source].kind, []
        for operator, limit in self.limits.comparisons(values, kind != "number"):
            if kind == "number":
                tests.append(f"{name} {operator} {limit}")
            else:
                tests.append(self._time_test(name, operator, limit, kind))
        return tests

    def _time_test(self, name: str, operator: str, limit: str, kind: str) -> str:
        dialect = self.dialect
        if dialect.title == "SQLite":
            if kind == "date" and "." not in limit:
                return f"julianday({name}) {operator} julianday('{limit}')"
            limit += "" if "." in limit else ".000000"
        return f"{dialect.time.format(name)} {operator} {dialect.time_literal.format(limit)}"

    def _membership(self, source: int, values: Levels) -> tuple[list[str], bool]:
        name, levels = self._column(source), self.schema.columns[source].levels
        negated, codes = values.listed(len(levels))
        if not codes:
            return [], True
        if isinstance(levels[-1], str):  # text sorts last, so this is any column that has some
            name, end = self.dialect.exact_text.format(name), self.dialect.text_end
            literals = [self.dialect.text(f"{levels[code]}{end}") for code in codes]
        else:
            literals = [self._literal(levels[code]) for code in codes]
        if len(literals) == 1:
            return [f"{name} {'<>' if negated else '='} {literals[0]}"], negated
        return [f"{name} {'NOT IN' if negated else 'IN'} ({', '.join(literals)})"], negated

    def _test_for_gap(self, source: int) -> str:
        null, nan = f"{self._column(source)} IS NULL", self._nan_test(source)
        return f"{null} OR {nan}" if nan else null

    def _test_for_nan(self, source: int) -> str:
        """The test for NaN; "" if the column cannot hold one."""
        column, dialect = self.schema.columns[source], self.dialect
        if column.kind != "number" and not (
            column.levels and type(column.levels[-1]) in (int, float)
        ):
            return ""
        name = self._column(source)
        return f"{name} = {dialect.nan}" if dialect.nan else dialect.is_nan.format(name)

    def _literal(self, value: Any) -> str:
        if isinstance(value, bool):
            return self.dialect.booleans[value]
        if isinstance(value, str):
            return self.dialect.text(value)
        return self.number(value) if isinstance(value, float) else str(value)

    def _name_column(self, source: int) -> str:
        name = self.schema.names[source]
        if self.dialect.folds_case and self._spellings[name.lower()] > 1:
            raise DataError(
                f"{self.dialect.title} cannot tell the column {name!r} from another that "
                "differs only by case; rename one and refit."
            )
        self.used.add(name)
        return self.dialect.name(name)


def _case(whens: Sequence[tuple[str, str]], otherwise: str, subject: str = "") -> str:
    if not whens:
        return otherwise
    lines = "".join(f"  WHEN {test} THEN {value}\n" for test, value in whens)
    return f"CASE{' ' if subject else ''}{subject}\n{lines}  ELSE {otherwise}\nEND"


def _joined(tests: Sequence[str], word: str) -> str:
    """Long runs go in brackets, since a parser nests each further test one level deeper."""
    if len(tests) > _WIDEST:
        starts = range(0, len(tests), _WIDEST // 2)
        return _joined([f"({_joined(tests[i : i + _WIDEST // 2], word)})" for i in starts], word)
    return f" {word} ".join(tests)
