"""What a written split does to the rows at its node."""

from collections.abc import Iterable, Sequence
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from workings.arrays import Bools, Floats, Ints
from workings.encoding import UNSEEN, Column, Schema, encode
from workings.errors import DataError
from workings.tree.structure import Branch
from workings.tree.text.forms import COMPARISONS
from workings.tree.text.grammar import OPPOSITE, Clause, comparison
from workings.tree.text.words import read_value
from workings.worked.tree.partition import Split

NOWHERE = -1
_TRUTH = dict.fromkeys(["true", "t", "yes", "y", "1"], True)
_TRUTH |= dict.fromkeys(["false", "f", "no", "n", "0"], False)
_COMPARE = {"<=": np.less_equal, "<": np.less, ">": np.greater, ">=": np.greater_equal}


class Names:
    """The classes, or a category's levels, as an answer may spell them."""

    def __init__(self, values: Iterable[object]) -> None:
        self.spelt = [str(value) for value in values]
        self._exact = {name: i for i, name in enumerate(self.spelt)}

    def find(self, written: object, text: str) -> int | None:
        """Which is meant: the one spelt that way, else of that value, else in another case.

        Where they are all truth values, any word for the same one will do.
        """
        if text in self._exact:
            return self._exact[text]
        folded = text.casefold()
        for known, key in zip(self._loose, (written, folded, _TRUTH.get(folded)), strict=True):
            if len(found := known.get(key, [])) == 1:
                return found[0]
        return None

    @cached_property
    def _loose(self) -> list[dict[object, list[int]]]:
        folded = [name.casefold() for name in self.spelt]
        truths = [_TRUTH[name] for name in folded] if _TRUTH.keys() >= set(folded) else []
        tables: list[dict[object, list[int]]] = [{}, {}, {}]
        for table, keys in zip(tables, (map(read_value, self.spelt), folded, truths), strict=True):
            for i, key in enumerate(keys):
                table.setdefault(key, []).append(i)
        return tables


class Tests:
    """The clauses of a written split, in the terms of the column that they test."""

    def __init__(self, clauses: list[Clause], column: Column, levels: Names) -> None:
        self.clauses, self.column, self.levels = clauses, column, levels
        self.codes = [self._codes(clause) for clause in clauses]

    def _codes(self, clause: Clause) -> Sequence[float]:
        """The clause's values as entries of the matrix."""
        column, values = self.column, clause.values
        if column.kind == "category":
            if clause.op in COMPARISONS:
                raise DataError(
                    f"{column.name} is a category, so it is tested with = or in, not {clause.op}."
                )
            found = [self.levels.find(value, str(value)) for value in values]
            return [UNSEEN if code is None else code for code in found]
        exact = all(type(value) in (int, float) and abs(value) < 2**53 for value in values)
        if not values or (exact and column.kind == "number"):
            return values
        return encode([[value] for value in values], Schema((column,), False)).values[:, 0].tolist()

    def unknown(self) -> list[str]:
        """The written values that are none of a category's levels, as when one is misspelt."""
        values = [v for clause in self.clauses for v in clause.values] * bool(self.column.levels)
        return [str(v) for v in values if self.levels.find(v, str(v)) is None]

    def send(self, x: Floats) -> Ints:
        """The first clause that each value meets, or `NOWHERE`. A gap goes only where told to."""
        clauses, taken = self.clauses, np.full(len(x), NOWHERE)
        for b in reversed(range(len(clauses))):
            taken[_meets(clauses[b], self.codes[b], x)] = b
        told = [b for b, clause in enumerate(clauses) if clause.gaps or clause.op == "missing"]
        if any(clause.op == "present" for clause in clauses):
            told += [b for b, clause in enumerate(clauses) if clause.op == "else"]
        taken[np.isnan(x)] = told[0] if told else NOWHERE
        return taken

    def branch(self, b: int, mine: Floats, others: Floats) -> Branch:
        """A clause in a tree's terms, by the values that it takes and those that it leaves."""
        clause, gaps, others = self.clauses[b], np.isnan(mine), others[~np.isnan(others)]
        present, compared = np.unique(mine[~gaps]), comparison(self.clauses)
        op: Any = "missing"
        cut, levels = np.nan, ()
        if compared is not None and clause.op in (*COMPARISONS, "else"):
            op = OPPOSITE[compared.op] if clause.op == "else" else clause.op
            cut = self.codes[self.clauses.index(compared)][0]
        elif self.column.kind == "category" and len(present):
            op, levels = "in", tuple(present.astype(int).tolist())
        elif len(present) and not len(others):
            op = "present"
        elif len(present):  # a number tested by =, as in a truth table
            op, cut = ("<=", present[-1]) if present[-1] < others.max() else (">=", present[0])
        return Branch(clause.child, op, cut, levels, bool(gaps.any()), False)


class Division(NamedTuple):
    """The rows of a node as a written split parts them, without any branch that gets none."""

    tests: Tests
    used: list[int]  # the clauses that get rows
    members: list[Ints]  # the positions of those rows among the node's
    x: Floats  # the node's values in the column
    counts: Floats

    @property
    def sides(self) -> list[Floats]:
        return [self.x[members] for members in self.members]

    def split(self) -> Split:
        ways = [
            self.tests.branch(b, self.x[members], np.delete(self.x, members))
            for b, members in zip(self.used, self.members, strict=True)
        ]
        return Split(self.tests.column, ways, self.counts, any(way.takes_gaps for way in ways))


def _meets(clause: Clause, codes: Sequence[float], x: Floats) -> Bools | bool:
    if clause.op in COMPARISONS:
        return _COMPARE[clause.op](x, codes[0])
    if clause.op in ("in", "not in"):
        return (x == codes[0] if len(codes) == 1 else np.isin(x, codes)) == (clause.op == "in")
    return clause.op != "missing"
