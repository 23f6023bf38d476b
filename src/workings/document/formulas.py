"""Formulas as a small tree, which each writer spells in its own notation."""

from collections.abc import Iterator
from dataclasses import dataclass, field


@dataclass(frozen=True)
class Number:
    digits: str
    rounded: bool = field(default=False, compare=False)  # not quite the value it stands for


@dataclass(frozen=True)
class Variable:
    letter: str


@dataclass(frozen=True)
class Sign:
    """An operator, relation or mark of punctuation: one of `SIGNS`."""

    mark: str


@dataclass(frozen=True)
class Ratio:
    top: "Term"
    bottom: "Term"


@dataclass(frozen=True)
class Script:
    base: "Term"
    below: "Term" = ()
    above: "Term" = ()


@dataclass(frozen=True)
class Root:
    body: "Term"


@dataclass(frozen=True)
class Brackets:
    body: "Term"


# A string is upright, literal text, and a tuple is its terms side by side.
Term = str | Number | Variable | Sign | Ratio | Script | Root | Brackets | tuple["Term", ...]

RELATIONS = "=≈≠<>≤≥∈∉∣←"
OPERATORS = "+−×·"
SIGNS = RELATIONS + OPERATORS + ",∑|‖…∞"
OPENERS = frozenset(RELATIONS + OPERATORS + ",")  # after one of these, a + or − is a prefix
_BARS = frozenset("|‖")


def flat(term: Term) -> list[Term]:
    """The terms that stand side by side at the top of a formula."""
    if not isinstance(term, tuple):
        return [term]
    terms: list[Term] = []
    for part in term:
        if isinstance(part, tuple):
            terms += flat(part)
        else:
            terms.append(part)
    return terms


def is_sign(term: Term, marks: str) -> bool:
    return isinstance(term, Sign) and term.mark in marks


def spaced(term: Term) -> Iterator[tuple[Term, str]]:
    """Each term of a row with what sets it off: "both" sides, a thin space "before", or ""."""
    before: Term = ()
    leads, barred, summed = True, False, False  # of the term before
    for part in flat(term):
        sign = part.mark if type(part) is Sign else ""
        mark = part.base.mark if type(part) is Script and type(part.base) is Sign else sign
        if sign and (sign in RELATIONS or (sign in OPERATORS and not leads)):
            yield part, "both"
        elif type(part) is str and not part:
            pass  # it stands for an operand on the line above
        elif summed:
            yield part, "before"
        elif leads or barred or mark == "," or mark in _BARS:
            yield part, ""
        else:
            calls = type(part) is Brackets and not isinstance(before, (Number, Ratio))
            yield part, "" if calls else "before"
        before, leads, barred, summed = part, sign in OPENERS, sign in _BARS, mark == "∑"


_SPELT = {",": ", ", "∣": "|"}
_ABOVE = str.maketrans("0123456789−", "⁰¹²³⁴⁵⁶⁷⁸⁹⁻")
_BELOW = str.maketrans("0123456789ij", "₀₁₂₃₄₅₆₇₈₉ᵢⱼ")


def plain(term: Term) -> str:
    """The formula on one line of text."""
    # Every layout is measured by this, and a match statement takes three times as long.
    if isinstance(term, Number):
        return term.digits
    if isinstance(term, Sign):
        return _SPELT.get(term.mark, term.mark)
    if isinstance(term, str):
        return term
    if isinstance(term, tuple):
        text = ""
        for part, space in spaced(term):
            text += f" {plain(part)} " if space == "both" else " " * bool(space) + plain(part)
        return text.strip(" ")
    if isinstance(term, Ratio):
        return f"{_tight(term.top)}/{_tight(term.bottom)}"
    if isinstance(term, Brackets):
        return f"({plain(term.body)})"
    if isinstance(term, Script):
        return _tight(term.base) + _small(term.below, "_", _BELOW) + _small(term.above, "^", _ABOVE)
    if isinstance(term, Root):
        scripted = isinstance(flat(term.body)[-1], Script)
        return f"√({plain(term.body)})" if scripted else "√" + _tight(term.body)
    return term.letter


def _tight(term: Term) -> str:
    """In brackets, unless it already reads as one thing."""
    if isinstance(term, Number):
        return term.digits
    first, *rest = flat(term) or [""]
    loose = isinstance(first, Ratio) or (isinstance(first, str) and " " in first)
    if rest and not loose:
        signs = any(isinstance(t, Sign) and t.mark not in _BARS for t in rest)
        loose = signs or not isinstance(rest[-1], Brackets | Sign)
    return f"({plain(term)})" if loose else plain(term)


def _small(term: Term, mark: str, forms: dict[int, int]) -> str:
    if not term:
        return ""
    text = plain(term)
    return text.translate(forms) if forms.keys() >= {*map(ord, text)} else mark + _tight(term)
