"""Numbers as a teacher writes them: exact where they can be, and marked where they are not."""

import math
from collections.abc import Iterable, Sequence
from fractions import Fraction
from typing import Any

import numpy as np

from workings.document import Equation, notation
from workings.document.formulas import Brackets, Number, Ratio, Sign, Term, plain
from workings.encoding import Column

PLACES = 6
_LARGEST_DENOMINATOR = 10_000


class Rounded(Number):
    """Digits that are not quite the value they stand for."""


def figure(value: float, places: int = PLACES) -> str:
    """That many decimals, or significant digits if the value is very small or very large."""
    x = float(value) + 0.0
    if not math.isfinite(x):
        return {math.inf: "∞", -math.inf: "−∞"}.get(x, "missing")
    if x and not 0.1 ** (places // 2) <= abs(x) < 1e15:
        return f"{x:.{places}g}".replace("-", "−")
    digits = f"{x:.{max(0, min(places, 15 - len(str(int(abs(x))))))}f}"
    return (digits.rstrip("0").rstrip(".") if "." in digits else digits).replace("-", "−")


def figures(values: Iterable[float], places: int = PLACES) -> list[str]:
    """A column of figures whose decimal points line up, unless all are tiny or some are huge."""
    column = [float(value) for value in values]
    if not 0.1 ** (places // 2) <= max(map(abs, column), default=0) < 1e9:
        return [figure(value, places) for value in column]
    column = [round(value, places) + 0.0 for value in column]
    most = max(len(f"{value:.{places}f}".rstrip("0").partition(".")[2]) for value in column)
    return [f"{value:.{most}f}".replace("-", "−").replace("nan", "missing") for value in column]


def amount(value: float) -> str:
    """A count or a sum of weights, in prose."""
    return f"{value:,.0f}" if value == round(value) and value < 1e15 else figure(value)


def entry(column: Column, value: float) -> str:
    """One cell of the user's table."""
    return figure(value) if column.kind == "number" else column.show(value)


def number(value: float, places: int = PLACES) -> Term:
    text = figure(value, places)
    if not math.isfinite(value):
        return text
    whole = _same(float(text.replace("−", "-")), value)
    mantissa, _, power = text.lstrip("−").partition("e")
    digits: Term = Number(mantissa) if whole else Rounded(mantissa)
    if power:
        exponent = number(int(power.replace("−", "-")))
        digits = notation("{} × 10^{}", digits, exponent)
    return (Sign("−"), digits) if value < 0 else digits


def fraction(value: float) -> Term:
    """In lowest terms, if the value is a small fraction but for rounding; or else a decimal.

    An irrational number lands this close to such a fraction about once in a million.
    """
    if not 1 / _LARGEST_DENOMINATOR <= abs(value) < 100:
        return number(value)
    ratio = Fraction(abs(value)).limit_denominator(_LARGEST_DENOMINATOR)
    if ratio.denominator == 1 or not _same(float(ratio), abs(value)):
        return number(value)
    size = Ratio(Number(str(ratio.numerator)), Number(str(ratio.denominator)))
    return (Sign("−"), size) if value < 0 else size


def tidy(value: float) -> Term:
    """A decimal if one is exact, and otherwise a fraction if one is."""
    return fraction(value) if is_rounded(decimal := number(value)) else decimal


def settled(value: float) -> float:
    """The small fraction that a solver's result stands for, if it is within rounding of one."""
    ratio = float(Fraction(value).limit_denominator(1000)) if abs(value) < 100 else value
    return ratio if math.isclose(ratio, value, rel_tol=1e-11) else value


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
    return tuple(part for term in terms for part in (Sign(mark), term))[1:]


def abridged(mark: str, terms: Sequence[Term], count: int) -> Term:
    """The first of `count` terms, with dots for the rest."""
    return joined(mark, [*terms, *[Sign("…")] * int(count > len(terms))])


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
    if isinstance(term, str | Number):
        return isinstance(term, Rounded)
    return any(map(is_rounded, term if isinstance(term, tuple) else vars(term).values()))


def working(left: Term, *steps: Term, value: float | None = None) -> Equation:
    """``left = step = step = value``, with ≈ from the first rounding on and no step repeated."""
    terms, sign = [left], "="
    last = plain(left)
    for step in (*steps, *([] if value is None else [tidy(value), number(value)])):
        sign = "≈" if is_rounded(step) else sign
        if (text := plain(step)) != last:
            terms += [Sign(sign), step]
        last = text
    return Equation(tuple(terms))
