"""What a written split does to the rows at its node."""

import numpy as np

from workings.arrays import Bools, Floats, Ints
from workings.encoding import UNSEEN, Column, Schema, encode
from workings.errors import DataError
from workings.tree.structure import Branch
from workings.tree.text.forms import COMPARISONS
from workings.tree.text.grammar import OPPOSITE, Clause
from workings.tree.text.words import read_value

NOWHERE = -1
_TRUE, _FALSE = {"true", "t", "yes", "y", "1"}, {"false", "f", "no", "n", "0"}
_COMPARE = {"<=": np.less_equal, "<": np.less, ">": np.greater, ">=": np.greater_equal}


def position(written: object, text: str, values: list[object]) -> int | None:
    """Which class or level is meant: the one spelt that way, else of that value, else by case.

    Where the values are all truth values, any word for the same one will do.
    """
    spelt = [str(value) for value in values]
    truths = [(name, _TRUE if name.casefold() in _TRUE else _FALSE) for name in spelt]
    if not all(name.casefold() in words for name, words in truths):
        truths = []
    for matches in (
        [name == text for name in spelt],
        [read_value(name) == written for name in spelt],
        [name.casefold() == text.casefold() for name in spelt],
        [{name.casefold(), text.casefold()} <= words for name, words in truths],
    ):
        if sum(matches) == 1:
            return matches.index(True)
    return None


def codes(clause: Clause, column: Column) -> Floats:
    """The clause's values as entries of the matrix."""
    if column.kind == "category":
        if clause.op in COMPARISONS:
            raise DataError(
                f"{column.name} is a category, so it is tested with = or in, not {clause.op}."
            )
        found = [position(value, str(value), list(column.levels)) for value in clause.values]
        return np.array([UNSEEN if code is None else code for code in found], float)
    if not clause.values:
        return np.empty(0)
    return encode([[value] for value in clause.values], Schema((column,), False)).values[:, 0]


def unknown(clauses: list[Clause], column: Column) -> list[str]:
    """The written values that are none of a category's levels, as when one is misspelt."""
    values = [value for clause in clauses for value in clause.values] * bool(column.levels)
    return [str(v) for v in values if position(v, str(v), list(column.levels)) is None]


def send(clauses: list[Clause], column: Column, x: Floats) -> Ints:
    """The clause that each value meets, or `NOWHERE`. A gap goes only where it is told to."""
    taken, gaps = np.full(len(x), NOWHERE), np.isnan(x)
    for b, clause in enumerate(clauses):
        meets = _meets(clause, codes(clause, column), x) & ~gaps
        taken[meets & (taken == NOWHERE)] = b
    told = [b for b, clause in enumerate(clauses) if clause.gaps or clause.op == "missing"]
    if any(clause.op == "present" for clause in clauses):
        told += [b for b, clause in enumerate(clauses) if clause.op == "else"]
    taken[gaps] = told[0] if told else NOWHERE
    return taken


def _meets(clause: Clause, values: Floats, x: Floats) -> Bools:
    if clause.op in COMPARISONS:
        return _COMPARE[clause.op](x, values[0])
    if clause.op in ("in", "not in"):
        return np.isin(x, values, invert=clause.op == "not in")
    return np.full(len(x), clause.op != "missing")


def as_branches(clauses: list[Clause], column: Column, x: Floats, taken: Ints) -> list[Branch]:
    """The clauses in a tree's terms, by what they do to these values."""
    compared = next((clause for clause in clauses if clause.op in COMPARISONS), None)
    ways = []
    for b, clause in enumerate(clauses):
        mine = x[taken == b]
        present, gaps = np.unique(mine[~np.isnan(mine)]), bool(np.isnan(mine).any())
        others = x[(taken != b) & ~np.isnan(x)]
        op, cut, levels = "missing", np.nan, ()
        if compared is not None and clause.op in (*COMPARISONS, "else"):
            op = OPPOSITE[compared.op] if clause.op == "else" else clause.op
            cut = codes(compared, column)[0]
        elif column.kind == "category" and (len(present) or not gaps):
            op, levels = "in", tuple(present.astype(int).tolist())
        elif len(present) and not len(others):
            op = "present"
        elif len(present):  # a number tested by =, as in a truth table
            op, cut = ("<=", present[-1]) if present[-1] < others.max() else (">=", present[0])
        ways.append(Branch(clause.child, op, cut, levels, gaps, False))  # type: ignore[arg-type]
    return ways
