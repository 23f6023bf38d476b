"""Which module explains which classifier.

Each has a `TITLE`, `fit_blocks(fit)`, `preamble(subject)` for what holds of every prediction, and
`prediction_blocks(query)` for one row.
"""

from importlib import import_module
from types import ModuleType
from typing import Any

from workings.errors import SettingError

_BY_ATTRIBUTE = {
    "tree_": "tree",
    "centroids_": "means",
    "unit_mistakes_": "perceptron",
    "dual_coef_": "svm",
    "points_": "neighbors",
}


def family(model: Any) -> ModuleType:
    for attribute, module in _BY_ATTRIBUTE.items():
        if attribute in vars(model):
            return import_module(f"workings.worked.{module}")
    raise SettingError(f"There is no worked solution for a {type(model).__name__}.")
