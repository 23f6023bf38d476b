"""The score w·x + b, which the perceptron and the linear SVM share."""

import numpy as np

from workings.arrays import Floats
from workings.document import Block, Equation, Table, notation
from workings.document.formulas import Term
from workings.worked import arithmetic as a
from workings.worked.standings import verdict
from workings.worked.subject import Query
from workings.worked.wording import left_out, rounding_note

_IN_A_LINE = 4


def score(left: Term, w: Floats, x: Floats, b: float, value: float, most: int) -> Equation:
    terms = notation("{} + {}", a.dot_product(w, x, most), a.factor(a.number(b)))
    return a.working(left, terms, value=value)


def products(query: Query, w: Floats, b: float, value: float) -> list[Block]:
    """A row's score: in one line if that is short, and else from a table of its largest terms."""
    x, left = query.point, notation("w · x + b")
    terms = w * x
    close = 0 < abs(value) < a.ROUNDING * np.abs(terms).max(initial=0)
    caution: list[Block] = [rounding_note("The score is 0")] if close else []
    if len(w) <= _IN_A_LINE:
        return [score(left, w, x, b, value, _IN_A_LINE), *caution]
    shown = sorted(a.largest(np.abs(terms), query.limit(15)))
    cells = [a.figures(values[shown]) for values in (w, x, terms)]
    rows = list(zip([query.columns[j] for j in shown], *cells, strict=True))
    if len(shown) < len(w):
        rows.append(("all the others", "", "", a.figure(np.delete(terms, shown).sum())))
    total = notation("{} + {}", a.number(terms.sum()), a.factor(a.number(b)))
    return [
        Table(["Column", "w", "x", "w × x"], rows, align="lrrr"),
        *left_out(len(shown), len(w), "the largest {} terms"),
        a.working(left, total, value=value),
        *caution,
    ]


def side(query: Query, value: float) -> Block:
    where = "above" if value > 0 else "below" if value < 0 else "not above"
    return verdict(query, f"The score is {where} 0")
