"""The worked solutions of support vector machines."""

from workings.worked.svm.margins import fit_blocks
from workings.worked.svm.sums import preamble, prediction_blocks

TITLE = "Support vector machine"

__all__ = ["TITLE", "fit_blocks", "preamble", "prediction_blocks"]
