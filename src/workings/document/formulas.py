"""Formulas as a small tree, which each writer spells in its own notation."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache


@dataclass(frozen=True)
class Number:
    digits: str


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

_TOKEN = re.compile(r'\{\}|"[^"]*"|\d+(?:\.\d+)?|[A-Za-z]{2,}|\S')


def notation(template: str, *values: Term) -> Term:
    """Build a term from a short notation, with each ``{}`` standing for the next value.

    One letter is a variable; a word, or anything in double quotes, is upright text. ``a/b``,
    ``a_i``, ``a^2`` and ``√a`` bind tightly, and ``[...]`` groups without showing. Names from
    data belong in `values`, where they stay text.

    Examples
    --------
    >>> plain(notation("P({}) = [1 − p]/2", "it's"))
    "P(it's) = (1 − p)/2"
    """
    tokens = _tokens(template)
    if tokens.count("{}") != len(values):
        raise ValueError(f"{template!r} does not have one {{}} for each of {len(values)} values.")
    return _row(list(tokens), iter(values), "")


@cache
def _tokens(template: str) -> tuple[str, ...]:
    """The tokens as a stack, over an empty one that marks the end."""
    return ("", *reversed(_TOKEN.findall(template)))


def _row(tokens: list[str], values: Iterator[Term], closer: str) -> Term:
    terms: list[Term] = []
    while tokens[-1] != closer:
        term = _scripted(tokens, values)
        while tokens[-1] == "/":
            tokens.pop()
            term = Ratio(term, _scripted(tokens, values))
        terms.append(term)
    tokens.pop()
    return terms[0] if len(terms) == 1 else tuple(terms)


def _scripted(tokens: list[str], values: Iterator[Term]) -> Term:
    base, scripts = _atom(tokens, values), {}
    while tokens[-1] in ("_", "^"):
        place = "below" if tokens.pop() == "_" else "above"
        scripts[place] = _atom(tokens, values)
    return Script(base, **scripts) if scripts else base


def _atom(tokens: list[str], values: Iterator[Term]) -> Term:
    match token := tokens.pop():
        case "{}":
            return next(values)
        case "(":
            return Brackets(_row(tokens, values, ")"))
        case "[":
            return _row(tokens, values, "]")
        case "√":
            return Root(_scripted(tokens, values))
        case _ if token[:1].isdecimal():
            return Number(token)
        case _ if len(token) > 1:
            return token.strip('"')
        case _ if token.isalpha():
            return Variable(token)
        case _ if token and token in SIGNS:
            return Sign(token)
    raise ValueError(f"A formula cannot have {token!r} here." if token else "A formula ends early.")


def flat(term: Term) -> list[Term]:
    """The terms that stand side by side at the top of a formula."""
    return [t for part in term for t in flat(part)] if isinstance(term, tuple) else [term]


def is_sign(term: Term, marks: str) -> bool:
    return isinstance(term, Sign) and term.mark in marks


def spaced(term: Term) -> Iterator[tuple[Term, str]]:
    """Each term of a row with what sets it off: "both" sides, a thin space "before", or ""."""
    before: Term | None = None
    for part in flat(term):
        if part == "":  # stands for an operand on the line above
            before = part
            continue
        leads = before is None or is_sign(before, RELATIONS + OPERATORS + ",")
        if is_sign(part, RELATIONS) or (is_sign(part, OPERATORS) and not leads):
            yield part, "both"
        elif leads or _marks(part, ",|‖") or is_sign(before or (), "|‖"):
            yield part, "before" if _marks(before or (), "∑") else ""
        else:
            calls = isinstance(part, Brackets) and not isinstance(before, Number | Ratio)
            yield part, "" if calls and not _marks(before or (), "∑") else "before"
        before = part


def _marks(term: Term, marks: str) -> bool:
    """Whether it is one of these signs, with or without scripts."""
    return is_sign(term.base if isinstance(term, Script) else term, marks)


_ABOVE = str.maketrans("0123456789−", "⁰¹²³⁴⁵⁶⁷⁸⁹⁻")
_BELOW = str.maketrans("0123456789ij", "₀₁₂₃₄₅₆₇₈₉ᵢⱼ")


def plain(term: Term) -> str:
    """The formula on one line of text."""
    match term:
        case str(text) | Number(text) | Variable(text):
            return text
        case Sign(mark):
            return {",": ", ", "∣": "|"}.get(mark, mark)
        case Ratio(top, bottom):
            return f"{_tight(top)}/{_tight(bottom)}"
        case Script(base, below, above):
            return _tight(base) + _small(below, "_", _BELOW) + _small(above, "^", _ABOVE)
        case Root(body):
            return f"√({plain(body)})" if isinstance(flat(body)[-1], Script) else "√" + _tight(body)
        case Brackets(body):
            return f"({plain(body)})"
    forms = {"both": " {} ", "before": " {}", "": "{}"}
    return "".join(forms[space].format(plain(part)) for part, space in spaced(term)).strip(" ")


def _tight(term: Term) -> str:
    """In brackets, unless it already reads as one thing."""
    first, *rest = flat(term) or [""]
    loose = any(isinstance(t, Sign) and t.mark not in "|‖" for t in rest) or (
        isinstance(first, Ratio) or (rest and not isinstance(rest[-1], Brackets | Sign))
    )
    loose = loose or (isinstance(first, str) and " " in first)
    return f"({plain(term)})" if loose else plain(term)


def _small(term: Term, mark: str, forms: dict[int, int]) -> str:
    text = plain(term)
    return text.translate(forms) if all(ord(c) in forms for c in text) else mark + _tight(term)
