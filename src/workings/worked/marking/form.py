"""Whether a written split has the form that the conventions call for, whatever it scores."""

from collections.abc import Container
from decimal import Decimal

import numpy as np

from workings.arrays import Floats
from workings.document import Paragraph
from workings.impurity import SplitRules
from workings.impurity.rules import SLACK
from workings.impurity.thresholds import place
from workings.worked.marking.slips import Slip, Wrong
from workings.worked.tree.partition import Split
from workings.worked.wording import counted


def check_shape(split: Split, sides: list[Floats], rules: SplitRules) -> None:
    """`sides` holds the column's values in each branch."""
    name, fewest = split.column.name, min(map(len, sides))
    if len(sides) == 1:
        raise Wrong(f"The test on {name} sends every row the same way.")
    if split.column.kind != "category":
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
    if split.counts.sum(axis=1).min() < rules.min_weight_leaf * (1 - SLACK):
        raise Wrong("A branch gets less weight than min_weight_fraction_leaf allows.")


def check_threshold(
    split: Split, sides: list[Floats], rules: SplitRules, stated: Container[str]
) -> None:
    """Unless a convention was `stated`, any threshold that parts the rows alike will do."""
    if len(spans := _spans(sides)) < 2:
        return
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
    return sorted((np.nanmin(side), np.nanmax(side)) for side in sides if not np.isnan(side).all())


def _rounds_to(exact: float, written: float) -> bool:
    """Whether it is the exact value rounded, to three digits or more."""
    step = 10.0 ** int(Decimal(repr(float(written))).normalize().as_tuple().exponent)
    return abs(exact - written) <= min(step / 2 * (1 + 1e-9), abs(exact) / 200)


def _convention(name: str, value: str) -> Slip:
    text = f"The answer follows {name}={value}, which is not the convention here."
    return Slip(f"another convention ({name}={value})", [Paragraph(text)])
