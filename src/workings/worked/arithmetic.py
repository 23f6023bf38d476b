"""Numbers as a teacher writes them: exact where they can be, and marked where they are not."""

import math
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy as np

from workings.arrays import Floats
from workings.document import Equation, notation
from workings.document.formulas import (
    Brackets,
    Number,
    Ratio,
    Root,
    Script,
    Sign,
    Term,
    flat,
    plain,
)
from workings.encoding import Column

PLACES = 6
ROUNDING = 1e-13  # figures whose difference is a smaller share of them than this are equal by hand
_LARGEST_DENOMINATOR = 10_000
_TINY, _HUGE = 1e-9, 1e15  # beyond these, a power of ten is easier to read than the zeros


def figure(value: float, places: int = PLACES) -> str:
    """That many decimals, or significant digits if the value is very small or very large."""
    digits = _digits(float(value), places)
    return plain(number(value, places)) if "e" in digits else digits.replace("-", "−")


def _digits(x: float, places: int) -> str:
    """The figure as Python would read it, if it is finite."""
    size = abs(x)
    if size < _HUGE and x.is_integer():
        return str(int(x))
    if not math.isfinite(x):
        return {math.inf: "∞", -math.inf: "−∞"}.get(x, "missing")
    if not _TINY <= size < _HUGE:
        return f"{x:.{places}g}"
    digits = f"{x:.{_decimals(size, places)}f}"
    return digits.rstrip("0").rstrip(".") if "." in digits else digits


def _decimals(size: float, places: int) -> int:
    """`places`; but more if half of them would be zeros, and no more than a float can fill."""
    if size < 0.1 ** (places // 2):
        return places - 1 - math.floor(math.log10(size))
    return places if size < 1e6 else min(places, 15 - len(str(int(size))))


def figures(values: Iterable[float], places: int = PLACES) -> list[str]:
    """A column of figures whose decimal points line up, unless all are tiny or some are huge."""
    column = [float(value) for value in values]
    if not _TINY <= (size := max(map(abs, column), default=0)) < 1e9:
        return [figure(value, places) for value in column]
    places = _decimals(size, places)
    column = [round(value, places) + 0.0 for value in column]
    most = max(len(f"{value:.{places}f}".rstrip("0").partition(".")[2]) for value in column)
    return [f"{value:.{most}f}".replace("-", "−").replace("nan", "missing") for value in column]


def amount(value: float) -> str:
    """A count or a sum of weights, in prose."""
    return f"{value:,.0f}" if value == round(value) and value < 1e15 else figure(value)


def entry(column: Column, value: float, unseen: Mapping[str, str] | None = None) -> str:
    """One cell of the user's table. `unseen` has the row's values that the model has not met."""
    if unseen and column.kind == "category" and column.name in unseen:
        return f"{unseen[column.name]} (a new value)"
    return figure(value) if column.kind == "number" else column.show(value)


def number(value: float, places: int = PLACES) -> Term:
    value = float(value)
    if not math.isfinite(value):
        return _digits(value, places)
    text = _digits(size := abs(value), places)
    mantissa, _, power = text.partition("e")
    digits: Term = Number(mantissa, rounded=not _same(float(text), size))
    if power:
        digits = notation("{} × 10^{}", digits, number(int(power)))
    return (Sign("−"), digits) if value < 0 else digits


def fraction(value: float) -> Term:
    """In lowest terms, if the value is a small fraction but for rounding; or else a decimal."""
    return _as_fraction(float(value)) or number(value)


def tidy(value: float) -> Term:
    """A decimal if one is exact, and otherwise a fraction if one is."""
    decimal = number(value)
    return (is_rounded(decimal) and _as_fraction(float(value))) or decimal


def _as_fraction(value: float) -> Term | None:
    """An irrational number lands this close to a small fraction about once in a million."""
    if not 1 / _LARGEST_DENOMINATOR <= abs(value) < 100:
        return None
    top, bottom = convergent(abs(value), _LARGEST_DENOMINATOR)
    if bottom == 1 or not _same(top / bottom, abs(value)):
        return None
    size = Ratio(Number(str(top)), Number(str(bottom)))
    return (Sign("−"), size) if value < 0 else size


def convergent(value: float, most: int) -> tuple[int, int]:
    """The value's continued fraction, as far as a denominator of `most`.

    If any such fraction is within rounding, it is this one. `Fraction.limit_denominator` finds it
    too, in five times as long.
    """
    rest, unit = value.as_integer_ratio()
    top, bottom, last_top, last_bottom = 1, 0, 0, 1
    while unit and (whole := rest // unit) * bottom + last_bottom <= most:
        top, last_top = whole * top + last_top, top
        bottom, last_bottom = whole * bottom + last_bottom, bottom
        rest, unit = unit, rest % unit
    return top, bottom


def settled(value: float) -> float:
    """The small fraction that a solver's result stands for, if it is within rounding of one."""
    if not abs(value) < 100:
        return value
    top, bottom = convergent(float(value), 1000)
    return top / bottom if math.isclose(top / bottom, value, rel_tol=1e-11) else value


def swept(values: Floats, sizes: Floats) -> Floats:
    """With 0 for the specks that rounding leaves where terms of these sizes cancel on paper."""
    return np.where(np.abs(values) < ROUNDING * sizes, 0.0, values)


def _same(written: float, value: float) -> bool:
    return math.isclose(written, value, rel_tol=2e-15, abs_tol=1e-15 * (abs(value) > 1e-6))


def over(top: float, bottom: float) -> Term:
    """A fraction as it arises, not yet reduced."""
    return Ratio(number(top), number(bottom))


def factor(term: Term) -> Term:
    """In brackets if it has a sign or an exponent, so that it can be multiplied or subtracted."""
    return Brackets(term) if isinstance(term, tuple) else term


def squared(term: Term) -> Term:
    return notation("{}^2", term if isinstance(term, Number) else Brackets(term))


def joined(mark: str, terms: Iterable[Term]) -> Term:
    sign = Sign(mark)
    return tuple([part for term in terms for part in (sign, term)][1:])


def abridged(mark: str, terms: Sequence[Term], count: int) -> Term:
    """The first of `count` terms, with dots for the rest."""
    return joined(mark, [*terms, Sign("…")] if count > len(terms) else terms)


def vector(values: Any, most: int = 8) -> Term:
    return Brackets(abridged(",", [tidy(v) for v in values[:most]], len(values)))


def vector_text(values: Any, most: int = 8) -> str:
    shown = [figure(value, 4) for value in values[:most]] + ["…"] * (len(values) > most)
    return f"({', '.join(shown)})"


def dot_product(left: Any, right: Any, most: int = 8) -> Term:
    pairs = zip(left[:most], right[:most], strict=True)
    products = [notation("{} × {}", factor(tidy(a)), factor(tidy(b))) for a, b in pairs]
    return abridged("+", products, len(left))


def linear(weights: Any, names: Sequence[str], intercept: float, most: int) -> Term:
    """``2 a − 3 b + 1``, with dots for all but the `most` largest weights."""
    kept = [j for j in sorted(largest(np.abs(np.array(weights, float)), most)) if weights[j]]
    terms: list[Term] = []
    for j in kept:
        size = () if abs(weights[j]) == 1 else (tidy(abs(weights[j])), Sign("·"))
        terms += [Sign("−" if weights[j] < 0 else "+"), size, names[j]]
    if np.count_nonzero(weights) > len(kept):
        terms += [Sign("+"), Sign("…")]
    if intercept or not terms:
        terms += [Sign("−" if intercept < 0 else "+"), tidy(abs(intercept))]
    return tuple(terms[terms[0] == Sign("+") :])


def largest(values: Any, most: int) -> list[int]:
    """The positions of the largest values, largest first; of equals, the earliest."""
    return np.argsort(-np.asarray(values), kind="stable")[:most].tolist()


def is_rounded(term: Term) -> bool:
    if isinstance(term, Number):
        return term.rounded
    if isinstance(term, tuple):
        return any(map(is_rounded, term))
    holds_terms = isinstance(term, (Brackets, Ratio, Script, Root))
    return holds_terms and any(map(is_rounded, vars(term).values()))


def working(left: Term, *steps: Term, value: float | None = None) -> Equation:
    """``left = step = step = value``, with ≈ from the first rounding on and no step repeated."""
    if value is not None:
        exact = tidy(value)
        steps += (exact,) if is_rounded(exact) else (exact, number(value))
    terms, last, rounded = [left], flat(left), False
    for step in steps:
        rounded = rounded or is_rounded(step)
        if (parts := flat(step)) != last:
            terms += [Sign("≈" if rounded else "="), step]
        last = parts
    return Equation(tuple(terms))
