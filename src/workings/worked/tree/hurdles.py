"""The tests that a best split must still pass: enough decrease, and significance."""

from typing import Any

import numpy as np

from workings import impurity
from workings.document import Block, Paragraph, Table, notation
from workings.document.formulas import plain
from workings.worked import arithmetic as a
from workings.worked.tree.measures import Scoring
from workings.worked.tree.partition import Split
from workings.worked.wording import left_out


def hurdle_blocks(model: Any, split: Split, total: float, scoring: Scoring) -> list[Block]:
    """`total` is the weight of all the rows."""
    blocks: list[Block] = []
    if least := model.min_impurity_decrease:
        weight, gain = split.counts.sum(), impurity.gain(split.counts, model.criterion)
        step = notation("{} × {}", a.over(weight, total), a.factor(a.fraction(gain)))
        blocks += [
            Paragraph(f"Its gain times the node's share of all rows must reach {a.figure(least)}."),
            a.working("Decrease", step, value=gain * weight / total),
        ]
    if model.significance is not None:
        blocks += chi_squared_blocks(split, model.significance, scoring)
    return blocks


def chi_squared_blocks(split: Split, significance: float, scoring: Scoring) -> list[Block]:
    """The table, the statistic and the critical value. The caller draws the conclusion."""
    from scipy.special import chdtri

    counts = split.counts
    rows, classes = np.flatnonzero(counts.sum(axis=1)), np.flatnonzero(counts.sum(axis=0))
    observed, test = counts[np.ix_(rows, classes)], impurity.chi_squared(counts)
    expected = np.outer(observed.sum(axis=1), observed.sum(axis=0) / observed.sum())
    high, wide = scoring.limit(12), scoring.limit(6)
    cells = [
        [
            plain(split.test(b)),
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
