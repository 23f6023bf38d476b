"""Whether the parts of a loaded model hang together. Each check raises `ValueError` if not."""

from typing import Any, get_args

import numpy as np

from workings.arrays import Array
from workings.encoding.labels import MAX_CLASSES
from workings.encoding.schema import Column, Kind, Level, Schema
from workings.estimator.base import Classifier, TableEstimator
from workings.estimator.wrappers import unwrap
from workings.modelfile.kinds import name_of

_FOREIGN_ARRAYS = {
    "standard-scaler": ("mean_", "var_", "scale_"),
    "min-max-scaler": ("min_", "scale_", "data_min_", "data_max_", "data_range_"),
    "simple-imputer": ("statistics_",),
}


def require(condition: Any, complaint: str) -> None:
    if not condition:
        raise ValueError(complaint)


def check_record(record: Any) -> Any:
    if isinstance(record, Column):
        name, kind, levels = record
        require(isinstance(name, str) and kind in get_args(Kind), "a column has no name or kind")
        require(
            isinstance(levels, tuple)
            and (kind == "category" or not levels)
            and all(isinstance(level, Level) for level in levels)
            and len(set(levels)) == len(levels),
            f"the levels of column {name!r} are not distinct values",
        )
    elif isinstance(record, Schema):
        require(
            isinstance(record.columns, tuple)
            and isinstance(record.named, bool)
            and all(isinstance(column, Column) for column in record.columns),
            "the columns are not a list",
        )
    return record


def check_estimator(kind: str, model: Any) -> Any:
    """Check a part that has been given its fitted state."""
    if isinstance(model, TableEstimator):
        require(model.__sklearn_is_fitted__(), f"the {kind} is incomplete")
        require(isinstance(model.schema_, Schema), "the columns are missing")
        if isinstance(model, Classifier):
            _check_classes(model.classes_)
        model._check_settings()
        model._check_state()
    elif kind in _FOREIGN_ARRAYS:
        _check_foreign(model, imputes=kind == "simple-imputer")
    elif kind == "pipeline":
        require(all(isinstance(name, str) for name, _ in model.steps), "a step has no name")
        model._validate_steps()
    elif kind == "resampled":
        rows = model.sample_indices_
        require(rows.ndim == 1 and rows.dtype.kind == "i", "the resampled rows are not numbered")
    elif kind == "grid-search":
        from workings.tuning.scorers import Scorers

        scorers = Scorers(model.estimator, model.scoring)
        model.scorer_ = scorers.by_name if scorers.several else scorers.by_name["score"]
        require(
            model.refit and model.cv_results_["params"][model.best_index_] is not None, "no cell"
        )
    return model


def check_whole(model: Any) -> None:
    """Check that a classifier of ours is at the heart, and that each step suits the next."""
    steps, core, _ = unwrap(model)
    require(isinstance(core, Classifier), "it holds no classifier of this package")
    require(core.__sklearn_is_fitted__(), "its classifier is not fitted")
    parts = [*steps, core]
    # The width of what reaches each part: as a table of ours, and as a one-hot array.
    columns = numbers = parts[0].n_features_in_
    for part in parts:
        require(part.n_features_in_ in (columns, numbers), "one step does not suit the next")
        if isinstance(part, TableEstimator):
            columns, numbers = len(part.schema_), len(part.schema_.one_hot_columns)
            continue
        # scikit-learn counts the columns of our table, but has figures for the one-hot array.
        fits = all(figures.shape == (numbers,) for figures in _figures(part))
        require(fits, "a step's figures do not match its columns")
        if part.n_features_in_ == numbers:
            numbers = len(part.get_feature_names_out())  # an imputer drops empty columns
        columns = numbers


def _check_classes(classes: Any) -> None:
    require(
        isinstance(classes, np.ndarray)
        and classes.ndim == 1
        and 0 < len(set(classes.tolist())) == len(classes) <= MAX_CLASSES,
        "the classes are not a list of distinct values",
    )


def _figures(step: Any) -> list[Array]:
    """The fitted arrays of a step of scikit-learn's, less those that it has no use for."""
    arrays = (getattr(step, name) for name in _FOREIGN_ARRAYS.get(name_of(step), ()))
    return [array for array in arrays if array is not None or getattr(step, "with_std", True)]


def _check_foreign(step: Any, imputes: bool) -> None:
    step._validate_params()
    width = step.n_features_in_
    require(type(width) is int, "a step has no number of columns")
    kinds = "fiubO" if imputes else "f"
    require(all(a.dtype.kind in kinds for a in _figures(step)), "a step's figures are not numbers")
    if imputes:
        dtypes = (step._fit_dtype, step._fill_dtype)
        require(all(isinstance(dtype, np.dtype) for dtype in dtypes), "a step has no data type")
        require(step.indicator_ is None and not step.add_indicator, "a step has an indicator")
    output = getattr(step, "_sklearn_output_config", {}).get("transform", "default")
    require(output in ("default", "pandas", "polars"), "a step's kind of output is unknown")
    require(np.all(getattr(step, "scale_", None) != 0), "a step's scale is zero")
    if (names := getattr(step, "feature_names_in_", None)) is not None:
        require([type(name) for name in names] == [str] * width, "a step's names are not text")
