"""From class counts to probabilities, an impurity and a chi-squared test, step by step."""

import math
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from workings import impurity
from workings.arrays import Floats
from workings.document import Block, Equation, Formula, Paragraph, Table, notation
from workings.document.formulas import Sign, Term
from workings.encoding import Training
from workings.impurity import Criterion
from workings.tree.greedy.builder import row_weights
from workings.worked import arithmetic as a
from workings.worked.wording import Limit, counted, left_out, listed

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
        if self.criterion == "gain_ratio":
            return impurity.gain_ratio(branches)
        return impurity.gain(branches, self.criterion)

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
        present, total = np.flatnonzero(counts).tolist(), counts.sum()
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
        return [census, *self.probabilities(counts), self.impurity(counts, notation("S"))]

    def probabilities(self, counts: Floats, given: Term = ()) -> list[Block]:
        """One line a class; an absent class is shown too, if there are only two."""
        most = self.limit(_CLASSES)
        present = np.flatnonzero(counts).tolist()
        shown = range(len(counts)) if len(counts) == 2 else present[:most]
        blocks: list[Block] = []
        for c in shown:
            event = notation("class = {}", self.classes[c])
            left = notation("P({} ∣ {})", event, given) if given else notation("P({})", event)
            blocks.append(share(left, counts[c], counts.sum()))
        return blocks + left_out(len(shown), len(present), "the first {} classes")

    def impurity(self, counts: Floats, rows: Term) -> Equation:
        value, left = impurity.measure(counts, self.criterion), self.of(rows)
        shares, most = counts[counts > 0] / counts.sum(), self.limit(_CLASSES)
        terms = [a.fraction(p) for p in shares[:most]]
        if self.measure is _ENTROPY:
            return a.working(left, *entropy_steps(shares, most), value=value)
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


def chi_squared_blocks(
    scoring: Scoring, names: Sequence[str], counts: Floats, significance: float
) -> list[Block]:
    """The table, the statistic and the critical value. The caller draws the conclusion."""
    from scipy.special import chdtri

    rows, classes = np.flatnonzero(counts.sum(axis=1)), np.flatnonzero(counts.sum(axis=0))
    observed, test = counts[np.ix_(rows, classes)], impurity.chi_squared(counts)
    expected = np.outer(observed.sum(axis=1), observed.sum(axis=0) / observed.sum())
    high, wide = scoring.limit(12), scoring.limit(_CLASSES)
    cells = [
        [
            names[b],
            *(f"{a.figure(o)} ({a.figure(e)})" for o, e in zip(seen[:wide], due, strict=False)),
            a.figure(seen.sum()),
        ]
        for b, seen, due in zip(rows[:high], observed, expected, strict=False)
    ]
    cells.append(["Total", *map(a.figure, observed.sum(axis=0)[:wide]), a.figure(observed.sum())])
    caption = "Observed counts O. In brackets, E = branch total × class total / grand total."
    pairs = list(zip(observed.flat[: 2 * wide], expected.flat, strict=False))
    terms = [notation("[({} − {})^2]/{}", a.number(o), a.tidy(e), a.tidy(e)) for o, e in pairs]
    sums = notation("∑ [(O − E)^2]/E"), a.abridged("+", terms, observed.size)
    sizes = notation("({} − 1) × ({} − 1)", *map(a.number, observed.shape))
    blocks: list[Block] = [
        Paragraph("The chi-squared test asks whether the class depends on the branch."),
        Table(
            ["Branch", *(f"Class {scoring.classes[c]}" for c in classes[:wide]), "Total"],
            cells,
            caption,
        ),
        *left_out(min(high, len(rows)) * min(wide, len(classes)), observed.size, "{} cells"),
        a.working(notation("χ^2"), *sums, value=test.statistic),
        a.working("degrees of freedom", sizes, value=test.degrees_of_freedom),
    ]
    if test.degrees_of_freedom:
        level = f"critical value at {a.figure(100 * (1 - significance))}%"
        blocks.append(a.working(level, value=chdtri(test.degrees_of_freedom, significance)))
    return [*blocks, a.working("p-value", a.number(test.p_value))]
