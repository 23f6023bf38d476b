"""A search's `scoring` argument as one function that returns every score by name."""

from collections.abc import Mapping
from inspect import signature
from typing import Any

import numpy as np
from sklearn.metrics import check_scoring, get_scorer_names

from workings.encoding import encode_labels
from workings.errors import SettingError
from workings.tuning.engine.answered import Answered


def _accuracy(truth: Any, predicted: Any, weights: Any) -> float:
    return float(np.average(truth == predicted, weights=weights))


def _balanced_accuracy(truth: Any, predicted: Any, weights: Any) -> float:
    labels = encode_labels(truth)[1]
    totals = np.bincount(labels, weights)
    hits = np.bincount(labels, (truth == predicted) * (1.0 if weights is None else weights))
    return float(np.mean(hits[totals > 0] / totals[totals > 0]))


# scikit-learn's versions check their input for longer than a sweep takes to answer.
_QUICK = {None: _accuracy, "accuracy": _accuracy, "balanced_accuracy": _balanced_accuracy}


class Scorers:
    """`by_name` holds scikit-learn's scorers; a single one is called "score".

    With `routed`, scikit-learn's metadata routing decides what each is given.
    """

    def __init__(self, estimator: Any, scoring: Any, routed: bool = False) -> None:
        self.several = isinstance(scoring, list | tuple | set | Mapping)
        if isinstance(scoring, Mapping):
            self.asked = dict(scoring)
        else:
            self.asked = {name: name for name in scoring} if self.several else {"score": scoring}
        if not self.asked:
            raise SettingError("scoring is empty.")
        for asked in self.asked.values():
            if isinstance(asked, str) and asked not in (names := get_scorer_names()):
                raise SettingError(f"There is no score {asked!r}. Choose from {', '.join(names)}.")
        self.by_name = {name: check_scoring(estimator, s) for name, s in self.asked.items()}
        self.router = check_scoring(estimator, scoring) if routed else None

    @property
    def need_only_predictions(self) -> bool:
        """A function of the user's may look inside the model, so it gets a real one."""
        return not any(callable(s) and not _sees_only_predictions(s) for s in self.asked.values())

    def __call__(self, model: Any, X: Any, y: Any, **params: Any) -> dict[str, float]:
        if self.router is not None:
            given = self.router(model, X, y, **params)
            return given if isinstance(given, dict) else {"score": given}
        scores: dict[str, Any] = {}
        sample_weight = params.get("sample_weight")
        for name, scorer in self.by_name.items():
            asked = self.asked[name]
            if isinstance(model, Answered) and not callable(asked) and asked in _QUICK:
                weights = None if sample_weight is None else np.asarray(sample_weight)
                score = _QUICK[asked](y, model.predict(X), weights)
            elif sample_weight is not None and _takes_weights(scorer):
                score = scorer(model, X, y, sample_weight=sample_weight)
            else:
                score = scorer(model, X) if y is None else scorer(model, X, y)
            scores |= score if isinstance(score, dict) else {name: score}
        return {name: float(score) for name, score in scores.items()}


def _sees_only_predictions(scorer: Any) -> bool:
    made_by_sklearn = hasattr(scorer, "_score_func")
    return getattr(scorer, "needs_only_predictions", made_by_sklearn)


def _takes_weights(scorer: Any) -> bool:
    if hasattr(scorer, "_accept_sample_weight"):
        return bool(scorer._accept_sample_weight())
    return "sample_weight" in signature(scorer).parameters
