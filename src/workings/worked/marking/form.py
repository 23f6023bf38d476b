"""Whether a written split has the form that the conventions call for, whatever it scores."""

import math
from collections.abc import Container
from decimal import Decimal

import numpy as np

from workings.arrays import Floats
from workings.document import Paragraph
from workings.impurity.rules import SLACK, SplitRules
from workings.impurity.thresholds import place
from workings.phrases import counted
from workings.tree.text.grammar import comparison
from workings.worked.marking.clauses import Division
from workings.worked.marking.slips import Slip, Wrong


def check_shape(division: Division, rules: SplitRules) -> None:
    column, sides = division.tests.column, division.sides
    name, fewest = column.name, min(map(len, sides))
    if len(sides) == 1:
        raise Wrong(f"The test on {name} sends every row the same way.")
    if column.kind != "category":
        low, *high = _spans(sides)
        if len(sides) > 2 or (high and low[1] >= high[0][0]):
            raise Wrong(f"{name} is ordered, not a category, so it is cut in two at a threshold.")
    elif rules.categorical_splits == "multiway":
        if any(len(np.unique(side)) > 1 for side in sides):
            problem = f"Each value of {name} should have a branch of its own."
            raise Wrong(problem, slips=[_convention("categorical_splits", "binary")])
    elif len(sides) > 2:
        problem = f"{name} has {len(sides)} branches, but a category is split in two."
        raise Wrong(problem, slips=[_convention("categorical_splits", "multiway")])
    if fewest < rules.min_samples_leaf:
        raise Wrong(f"A branch gets {counted(fewest, 'row')}, fewer than min_samples_leaf.")
    if (least := rules.min_weight_leaf * (1 - SLACK)) and division.counts.sum(axis=1).min() < least:
        raise Wrong("A branch gets less weight than min_weight_fraction_leaf allows.")


def check_threshold(division: Division, rules: SplitRules, stated: Container[str]) -> None:
    """Unless a convention was `stated`, any threshold that parts the rows alike will do."""
    held = "equal_goes" in stated or "thresholds" in stated
    compares = held and comparison(division.tests.clauses)
    if not compares or len(spans := _spans(division.sides)) < 2:
        return
    split = division.split()
    strict, cut = split.branches[0].op in ("<", ">="), split.branches[0].threshold
    opening = "The rows are parted rightly, but"
    if "equal_goes" in stated and strict != (rules.equal_goes == "right"):
        problem = f"{opening} a value equal to the threshold must go {rules.equal_goes}."
        raise Wrong(problem, slips=[_convention("equal_goes", "right" if strict else "left")])
    if "thresholds" not in stated:
        return
    low, high = np.array([[spans[0][1]], [spans[1][0]]])
    observed = rules.thresholds == "observed"
    wanted, other = (place(low, high, way, strict)[0] for way in (observed, not observed))
    if cut != wanted and (cut == other or not _rounds_to(wanted, cut)):
        slip = _convention("thresholds", "midpoint" if observed else "observed")
        problem = f"{opening} the threshold should be {split.column.show(wanted)}."
        raise Wrong(problem, slips=[slip] if cut == other else [])


def _spans(sides: list[Floats]) -> list[tuple[float, float]]:
    """The least and greatest value of each side that has any, lowest side first."""
    spans = [(np.fmin.reduce(side), np.fmax.reduce(side)) for side in sides]
    return sorted(span for span in spans if not math.isnan(span[0]))


def _rounds_to(exact: float, written: float) -> bool:
    """Whether it is the exact value rounded, to three digits or more."""
    step = 10.0 ** int(Decimal(repr(float(written))).normalize().as_tuple().exponent)
    return abs(exact - written) <= min(step / 2 * (1 + 1e-9), abs(exact) / 200)


def _convention(name: str, value: str) -> Slip:
    text = f"The answer follows {name}={value}, which is not the convention here."
    return Slip(f"another convention ({name}={value})", [Paragraph(text)])
