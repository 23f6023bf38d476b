"""The arithmetic of splits, and the worked solutions of trees."""

from workings.worked.tree.growth import fit_blocks
from workings.worked.tree.paths import preamble, prediction_blocks

TITLE = "Decision tree"

__all__ = ["TITLE", "fit_blocks", "preamble", "prediction_blocks"]
