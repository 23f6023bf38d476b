"""A short notation for formulas."""

import re
from collections.abc import Callable, Iterator
from functools import lru_cache

from workings.document.formulas import (
    SIGNS,
    Brackets,
    Number,
    Ratio,
    Root,
    Script,
    Sign,
    Term,
    Variable,
)

_TOKEN = re.compile(r'\{\}|"[^"]*"|\d+(?:\.\d+)?|[A-Za-z]{2,}|\S')

# A parsed template, which makes its term from the values. Each template is parsed only once.
_Mould = Callable[[Iterator[Term]], Term]


def notation(template: str, *values: Term) -> Term:
    """Build a term from a short notation, with each ``{}`` standing for the next value.

    One letter is a variable; a word, or anything in double quotes, is upright text. ``a/b``,
    ``a_i``, ``a^2`` and ``√a`` bind tightly, and ``[...]`` groups without showing. Names from
    data belong in `values`, where they stay text.

    Examples
    --------
    >>> from workings.document.formulas import plain
    >>> plain(notation("P({}) = [1 − p]/2", "it's"))
    "P(it's) = (1 − p)/2"
    """
    mould, places = _parsed(template)
    if places != len(values):
        raise ValueError(f"{template!r} does not have one {{}} for each of {len(values)} values.")
    return mould(iter(values))


@lru_cache(512)
def _parsed(template: str) -> tuple[_Mould, int]:
    tokens = _TOKEN.findall(template)
    # The tokens as a stack, over an empty one that marks the end.
    return _row(["", *reversed(tokens)], ""), tokens.count("{}")


def _row(tokens: list[str], closer: str) -> _Mould:
    parts: list[_Mould] = []
    while tokens[-1] != closer:
        part = _scripted(tokens)
        while tokens[-1] == "/":
            tokens.pop()
            part = _ratio(part, _scripted(tokens))
        parts.append(part)
    tokens.pop()
    return parts[0] if len(parts) == 1 else lambda values: tuple([p(values) for p in parts])


def _ratio(top: _Mould, bottom: _Mould) -> _Mould:
    return lambda values: Ratio(top(values), bottom(values))


def _scripted(tokens: list[str]) -> _Mould:
    base, scripts = _atom(tokens), {}
    while tokens[-1] in ("_", "^"):
        place = "below" if tokens.pop() == "_" else "above"
        scripts[place] = _atom(tokens)
    if not scripts:
        return base
    return lambda values: Script(base(values), **{k: s(values) for k, s in scripts.items()})


def _atom(tokens: list[str]) -> _Mould:
    match token := tokens.pop():
        case "{}":
            return next
        case "[":
            return _row(tokens, "]")
        case "(":
            body = _row(tokens, ")")
            return lambda values: Brackets(body(values))
        case "√":
            body = _scripted(tokens)
            return lambda values: Root(body(values))
    term = _word(token)
    return lambda values: term


def _word(token: str) -> Term:
    if token[:1].isdecimal():
        return Number(token)
    if len(token) > 1:
        return token.strip('"')
    if token.isalpha():
        return Variable(token)
    if token and token in SIGNS:
        return Sign(token)
    raise ValueError(f"A formula cannot have {token!r} here." if token else "A formula ends early.")
