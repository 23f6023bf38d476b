"""From class counts to probabilities, an impurity and a chi-squared test, step by step."""

import math
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from workings import impurity
from workings.arrays import Floats
from workings.document import Block, Equation, Formula, Paragraph, notation
from workings.document.formulas import Sign, Term
from workings.encoding import Training
from workings.impurity import Criterion
from workings.impurity.measures import scores
from workings.phrases import counted, listed
from workings.tree.weights import row_weights
from workings.worked import arithmetic as a
from workings.worked.wording import Limit, left_out

_CLASSES = 6
_SHARE = Formula(notation("p_c"))


class Measure(NamedTuple):
    name: str
    symbol: Term
    formula: str


_ENTROPY = Measure("entropy", notation("H"), "−∑_c p_c log_2 p_c")
_MEASURES = {
    "gini": Measure("Gini impurity", "Gini", "1 − ∑_c p_c^2"),
    "entropy": _ENTROPY,
    "gain_ratio": _ENTROPY,
    "error": Measure("majority error", "Error", "1 − max_c p_c"),
}


class Scoring(NamedTuple):
    """A criterion, and how to write about it."""

    criterion: Criterion
    classes: Sequence[str]
    limit: Limit
    weighted: bool  # whether counts are sums of weights

    @classmethod
    def over(cls, data: Training, criterion: Criterion, limit: Limit) -> "Scoring":
        classes = [str(label) for label in data.classes.tolist()]
        return cls(criterion, classes, limit, row_weights(data) is not None)

    @property
    def measure(self) -> Measure:
        if isinstance(self.criterion, str):
            return _MEASURES[self.criterion]
        return Measure("impurity", notation("I"), "")

    @property
    def score_name(self) -> str:
        names = {"gain_ratio": "gain ratio", "entropy": "information gain"}
        return names.get(str(self.criterion), "gain")

    def score(self, branches: Floats) -> Any:
        """The score of one split, or of each of many; the highest is best."""
        return scores(branches, self.criterion).score

    def of(self, rows: Term) -> Term:
        return notation("{}({})", self.measure.symbol, rows)

    def definitions(self) -> list[Block]:
        name, _, formula = self.measure
        rows, side = self.of(notation("S")), self.of(notation("S_b"))
        blocks: list[Block] = [
            Paragraph(["For rows S in which class c has the share ", _SHARE, f", the {name} is"]),
            Equation(notation("{} = " + (formula or "0"), rows)),
        ]
        if not formula:
            function = getattr(self.criterion, "__name__", "").strip("<>") or "a function"
            blocks = [Paragraph(f"The impurity I of rows S is {function} of their class counts.")]
        blocks += [
            Paragraph(
                f"A split sends the rows down branches b. Its expected {name} weights each "
                "branch by its share of the rows, and its gain is the fall from before to after."
            ),
            Equation(notation("Expected = ∑_b P(b) {}", side)),
            Equation(notation("Gain = {} − Expected", rows)),
        ]
        if self.criterion == "gain_ratio":
            blocks.append(Equation(notation('"Split information" = −∑_b P(b) log_2 P(b)')))
            blocks.append(Equation(notation('"Gain ratio" = Gain/"Split information"')))
        return blocks

    def census(self, counts: Floats) -> str:
        """``20 rows: 8 of class F and 12 of class T``."""
        present, total = counts.nonzero()[0].tolist(), counts.sum()
        size = f"a weight of {a.amount(total)}" if self.weighted else counted(round(total), "row")
        if len(present) == 1:
            return f"{size}{'' if size == '1 row' else ', all'} of class {self.classes[present[0]]}"
        parts = [f"{a.amount(counts[c])} of class {self.classes[c]}" for c in present]
        return f"{size}: {listed(parts, self.limit(2 * _CLASSES))}"

    def rows(self, counts: Floats, opening: str) -> list[Block]:
        """What a node holds; unless it is pure, its probabilities and impurity too."""
        census = Paragraph(f"{opening} {self.census(counts)}.")
        if np.count_nonzero(counts) == 1:
            return [census]
        value = impurity.measure(counts, self.criterion)
        return [census, *self.probabilities(counts), self.impurity(counts, notation("S"), value)]

    def probabilities(self, counts: Floats, given: Term = ()) -> list[Block]:
        """One line a class; an absent class is shown too, if there are only two."""
        present, total = counts.nonzero()[0].tolist(), counts.sum()
        shown = range(len(counts)) if len(counts) == 2 else present[: self.limit(_CLASSES)]
        blocks: list[Block] = []
        for c in shown:
            event = notation("class = {}", self.classes[c])
            left = notation("P({} ∣ {})", event, given) if given else notation("P({})", event)
            blocks.append(share(left, counts[c], total))
        return blocks + left_out(len(shown), len(present), "the first {} classes")

    def impurity(self, counts: Floats, rows: Term, value: float) -> Equation:
        """The steps from the counts to `value`."""
        left, shares, most = self.of(rows), counts[counts > 0] / counts.sum(), self.limit(_CLASSES)
        if self.measure is _ENTROPY:
            return a.working(left, *entropy_steps(shares, most), value=value)
        terms = [a.fraction(p) for p in shares[:most]]
        if self.criterion == "gini":
            step = notation("1 − {}", a.abridged("−", list(map(a.squared, terms)), len(shares)))
        elif self.criterion == "error":
            step = notation("1 − max({})", a.abridged(",", terms, len(shares)))
        else:
            step = (self.measure.symbol, a.vector(counts, most))
        return a.working(left, step, a.fraction(value), value=value)


def share(left: Term, part: float, whole: float) -> Equation:
    return a.working(left, a.over(part, whole), a.fraction(part / whole), value=part / whole)


def entropy_steps(shares: Floats, most: int) -> list[Term]:
    logs = [notation("{} log_2({})", p, p) for p in map(a.fraction, shares[:most])]
    parts = [a.number(-p * math.log2(p)) for p in shares[:most]]
    return [(Sign("−"), a.abridged("−", logs, len(shares))), a.abridged("+", parts, len(shares))]
