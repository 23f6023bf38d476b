"""A sweep's answers, in the form that scikit-learn's scorers ask for."""

from typing import Any

from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils.metaestimators import available_if

from workings.arrays import Array, Floats
from workings.estimator.base import winners


class Answered(ClassifierMixin, BaseEstimator):
    """Stands in for a fitted model before a scorer, with the answers that a sweep gave."""

    def __init__(self, classes: Array, scores: Floats, method: str) -> None:
        self.classes = self.classes_ = classes
        self.scores = scores
        self.method = method

    def predict(self, X: Any) -> Array:
        return self.classes[winners(self.scores)]

    @available_if(lambda self: self.method == "predict_proba")
    def predict_proba(self, X: Any) -> Floats:
        return self.scores

    @available_if(lambda self: self.method == "decision_function")
    def decision_function(self, X: Any) -> Floats:
        return self.scores
