"""The scores of nearest means, the perceptron and a linear SVM, spelt out in a language.

Every operation is written in the order in which `predict` does it. Doubles round alike everywhere,
so a row on the boundary falls on the same side.
"""

import math
from collections.abc import Sequence
from itertools import combinations
from typing import Any, Literal, NamedTuple, Protocol

import numpy as np

from workings.arrays import Floats
from workings.errors import SettingError
from workings.export.conditions import NEW, Levels
from workings.export.features import Feature, Lookup
from workings.means.classifier import NearestCentroid
from workings.svm.classifier import SVC

MAX_TERMS = 2_000_000
Term = tuple[Literal["+", "-"], str]


class Language(Protocol):
    """What a writer supplies. Each method returns an expression that needs no parentheses."""

    def number(self, value: float) -> str: ...
    def read(self, source: int, gaps: bool) -> str: ...
    def condition(self, source: int, values: Levels) -> str: ...
    def choose(self, cases: Sequence[tuple[str, str]], otherwise: str) -> str: ...
    def fill(self, expression: str, value: str) -> str: ...
    def name(self, stem: str, expression: str) -> str: ...
    def total(self, stem: str, terms: Sequence[Term]) -> str: ...


class Scores(NamedTuple):
    """A score for each class, of which the first highest or lowest wins; or one whose sign does."""

    expressions: list[str]
    winner: Literal["highest", "lowest", "sign"]


def spell(model: Any, features: Sequence[Feature], language: Language) -> Scores:
    """`features` are the model's one-hot columns."""
    means = isinstance(model, NearestCentroid)
    votes = isinstance(model, SVC) and len(model.classes_) > 2
    terms = (model.centroids_ if means else model.coef_).size * (12 if votes else 2)
    if terms > MAX_TERMS:
        raise SettingError(
            f"This model would take {terms:,} terms to write out, and the limit is "
            f"{MAX_TERMS:,}. Use fewer columns or classes, or run `workings predict`."
        )
    inputs = [_input(feature, language) if feature.table is None else "" for feature in features]
    if means:
        return Scores(_distances(model, features, inputs, language), "lowest")
    sums = [
        language.total("score", _products(weights, bias, features, inputs, language))
        for weights, bias in zip(model.coef_, model.intercept_.tolist(), strict=True)
    ]
    if votes:
        return Scores(_votes(sums, len(model.classes_), language), "highest")
    return Scores(sums, "sign" if len(model.classes_) == 2 else "highest")


def _input(feature: Feature, language: Language) -> str:
    text = language.read(feature.source, gaps=feature.fills_gaps)
    for operator, amount in feature.steps:
        number = language.number(amount)
        if operator == "fill":
            text = language.fill(text, number)
        elif operator == "+":
            text = _shifted(text, amount, language)
        elif operator in ("*", "/"):
            text = f"({text} {operator} {number})"
        else:
            text = language.name("z", text)
            beyond = "<" if operator == "at least" else ">"
            text = language.choose([(f"{text} {beyond} {number}", number)], text)
    return language.name("z", text) if feature.steps else text


def _shifted(text: str, amount: float, language: Language) -> str:
    sign, size = _signed(amount, language)
    return f"({text} {sign} {size})"  # even by zero, which makes an integer column a double


def _signed(amount: float, language: Language) -> Term:
    return "-" if amount < 0 else "+", language.number(abs(amount))


def _looked_up(source: int, table: Lookup, language: Language) -> str:
    """A category's term, already worked out for each of its values."""
    groups: dict[float, list[int]] = {}
    for code, value in table.items():
        if value != table[NEW] and not math.isnan(value):
            groups.setdefault(value, []).append(code)
    cases = [
        (language.condition(source, Levels.of(groups[value])), language.number(value))
        for value in sorted(groups)
    ]
    otherwise = language.number(table[NEW] + 0.0)  # never -0
    return language.choose(cases, otherwise) if cases else otherwise


def _products(
    weights: Floats, bias: float, features: Sequence[Feature], inputs: list[str], language: Language
) -> list[Term]:
    parts: list[tuple[int, Any]] = []  # (source, a term or a table of them)
    for weight, feature, text in zip(weights.tolist(), features, inputs, strict=True):
        if weight and feature.table is None:
            sign, size = _signed(weight, language)
            parts.append((-1, (sign, f"{size} * {text}")))
        elif weight and feature.table is not None:
            table = {code: weight * value for code, value in feature.table.items()}
            # A row has one level, so the one-hot columns of a category make one term.
            if parts and parts[-1][0] == feature.source and _are_apart(table, parts[-1][1]):
                parts[-1][1].update({code: value for code, value in table.items() if value})
            else:
                parts.append((feature.source, table))
    terms: list[Term] = [
        part if j < 0 else ("+", _looked_up(j, part, language)) for j, part in parts
    ]
    return terms + [_signed(bias, language)] * (bias != 0 or not terms)


def _are_apart(table: Lookup, other: Lookup) -> bool:
    """Whether one of the two is zero for every value, so that their sum rounds nothing."""
    shared = (abs(value) > 0 and abs(other.get(code, 0)) > 0 for code, value in table.items())
    return table[NEW] == other[NEW] == 0 and not any(shared)


def _distances(
    model: NearestCentroid, features: Sequence[Feature], inputs: list[str], language: Language
) -> list[str]:
    squared = model.metric == "euclidean"
    # Squares of very large or small gaps leave the range of floats. A power of two brings them
    # back and rounds nothing.
    exponent = int(np.frexp(np.abs(model.centroids_).max())[1])
    unit = 2.0 ** -max(exponent, -1000) if squared and abs(exponent) > 400 else 1.0
    distances = []
    for centre in model.centroids_.tolist():
        terms: list[Term] = []
        for at, feature, text in zip(centre, features, inputs, strict=True):
            if feature.table is not None:
                gaps = {code: abs(value - at) * unit for code, value in feature.table.items()}
                table = {code: gap * gap if squared else gap for code, gap in gaps.items()}
                term = _looked_up(feature.source, table, language)
            else:
                gap = _shifted(text, -at, language)
                gap = gap if unit == 1 else f"({gap} * {language.number(unit)})"
                term = f"{gap} * {gap}" if squared else f"abs({gap})"
            terms.append(("+", term))
        distances.append(language.total("distance", terms))
    return distances


def _votes(decisions: list[str], n_classes: int, language: Language) -> list[str]:
    """One against one, as in `SVC.decision_function`."""
    pairs = list(zip(combinations(range(n_classes), 2), decisions, strict=True))
    scores = []
    for k in range(n_classes):
        own = [(k == first, value) for (first, second), value in pairs if k in (first, second)]
        wins: list[Term] = [
            ("+", language.choose([(f"{value} {'>=' if is_first else '<'} 0", "1")], "0"))
            for is_first, value in own
        ]
        signed: list[Term] = [("+" if is_first else "-", value) for is_first, value in own]
        margin = language.total("margin", signed)
        scores.append(
            language.total("votes", [*wins, ("+", f"{margin} / (3 * (abs({margin}) + 1))")])
        )
    return scores


def chain(terms: Sequence[Term], separator: str = " ") -> str:
    """Terms from left to right. The first is taken from zero, which rounds nothing."""
    text = separator.join(f"{sign} {term}" for sign, term in terms)
    return text[2:] if text[0] == "+" else f"0 {text}"
