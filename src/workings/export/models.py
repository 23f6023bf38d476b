"""Which models can be exported, and what the writers need to know of one."""

from typing import Any, NamedTuple

import numpy as np

from workings.encoding import Schema
from workings.errors import SettingError
from workings.estimator.wrappers import unwrap
from workings.export.features import Feature, follow, one_hot
from workings.means.classifier import NearestCentroid
from workings.perceptron.classifier import Perceptron
from workings.svm.classifier import SVC
from workings.tree.base import TreeClassifier


class Exportable(NamedTuple):
    model: Any  # without its wrappers
    schema: Schema  # the user's columns
    features: list[Feature]  # the model's columns; one-hot unless it is a tree
    labels: list[Any]  # the classes, as Python's own values

    @property
    def is_tree(self) -> bool:
        return isinstance(self.model, TreeClassifier)

    @property
    def required(self) -> list[int]:
        """The columns in which a gap leaves a linear model without an answer."""
        return sorted({feature.source for feature in self.features if not feature.fills_gaps})


def open_model(model: Any) -> Exportable:
    steps, inner, _ = unwrap(model)
    is_svm = isinstance(inner, SVC)
    if not isinstance(inner, TreeClassifier | NearestCentroid | Perceptron | SVC):
        raise SettingError(
            f"Cannot export a {type(inner).__name__}: SQL and Python are for this package's trees, "
            "nearest means, perceptron and linear SVM, once fitted."
        )
    inner._require_fit()
    if is_svm and not hasattr(inner, "coef_"):
        raise SettingError("Cannot export this SVM: only one with kernel='linear' is a formula.")
    schema, features = follow(steps, inner)
    if not isinstance(inner, TreeClassifier):
        features = one_hot(features, inner.schema_.columns)
    return Exportable(inner, schema, features, plain_labels(inner.classes_))


def plain_labels(labels: Any) -> list[Any]:
    """Labels as bool, int, float or, if they are anything else, text."""
    plain = [v.item() if isinstance(v, np.number | np.bool_) else v for v in labels]
    return [v if type(v) in (bool, int, float) else _text(v) for v in plain]


def _text(label: Any) -> str:
    return label.decode(errors="backslashreplace") if isinstance(label, bytes) else str(label)
