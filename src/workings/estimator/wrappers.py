"""Find the model inside a search, pipeline or resampler."""

from collections.abc import Iterator
from typing import Any, NamedTuple


class Unwrapped(NamedTuple):
    """A fitted classifier and the fitted transformers that rows pass through to reach it."""

    steps: tuple[Any, ...]
    model: Any
    # Whether it was fitted on an over- or undersample of the rows it was given.
    resampled: bool

    def transform(self, X: Any) -> Any:
        for step in self.steps:
            X = step.transform(X)
        return X


def unwrap(model: Any) -> Unwrapped:
    """Look through searches, pipelines (imbalanced-learn's too) and `ResampledClassifier`."""
    steps, resampled = [], False
    while True:
        if hasattr(model, "best_estimator_"):
            model = model.best_estimator_
        elif hasattr(model, "steps"):
            *before, model = _flattened(model)
            resampled |= any(hasattr(step, "fit_resample") for step in before)
            steps += [step for step in before if hasattr(step, "transform")]
        elif hasattr(model, "sample_indices_") and hasattr(model, "estimator_"):
            model, resampled = model.estimator_, True
        else:
            return Unwrapped(tuple(steps), model, resampled)


def _flattened(pipeline: Any) -> Iterator[Any]:
    """A step may itself be a pipeline."""
    for _, step in pipeline.steps:
        yield from _flattened(step) if hasattr(step, "steps") else [step]
