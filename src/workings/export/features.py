"""What a pipeline does to each column on its way to the model, in a form that can be written."""

import math
from collections.abc import Callable, Sequence
from typing import Any, Literal, NamedTuple

import numpy as np
from sklearn.utils.validation import check_is_fitted

from workings.arrays import Floats
from workings.encoding import Schema
from workings.encoding.columns import conform, is_gap
from workings.encoding.schema import UNSEEN, Column
from workings.errors import SettingError
from workings.estimator.base import TableEstimator
from workings.estimator.standardizer import Standardizer
from workings.export.conditions import GAP, NEW

Operator = Literal["+", "*", "/", "fill", "at least", "at most"]
Step = tuple[Operator, float]
# A number for `NEW`, for `GAP` and for levels by position. A level left out has that of `NEW`.
Lookup = dict[int, float]

_APPLY: dict[Operator, Any] = {
    "+": np.add,
    "*": np.multiply,
    "/": np.divide,
    "fill": lambda values, fill: np.where(np.isnan(values), fill, values),
    "at least": np.maximum,
    "at most": np.minimum,
}
_IDLE = {("+", 0.0), ("*", 1.0), ("/", 1.0)}


class Feature(NamedTuple):
    """One input of the model, as a function of one of the user's columns.

    An ordered column goes through `steps`, each of which keeps the order. A category has a `table`.
    """

    source: int
    steps: tuple[Step, ...] = ()
    table: Lookup | None = None

    def then(self, *steps: Step) -> "Feature":
        steps = tuple((op, float(amount)) for op, amount in steps if (op, amount) not in _IDLE)
        if self.table is not None:
            return self._replace(table=mapped(Feature(self.source, steps).apply, self.table))
        return Feature(self.source, self.steps + steps)

    def apply(self, values: Floats) -> Floats:
        with np.errstate(all="ignore"):
            for operator, amount in self.steps:
                values = _APPLY[operator](values, amount)
        return values

    @property
    def fills_gaps(self) -> bool:
        if self.table is not None:
            return not math.isnan(self.table[GAP])
        return any(operator == "fill" for operator, _ in self.steps)


def mapped(function: Callable[[Floats], Floats], table: Lookup) -> Lookup:
    return dict(zip(table, function(np.array(list(table.values()))).tolist(), strict=True))


def follow(steps: Sequence[Any], model: TableEstimator) -> tuple[Schema, list[Feature]]:
    """The user's columns, and a feature for each column of the model's schema."""
    schema = _user_columns([*steps, model])
    features = [
        Feature(j, table={k: k for k in range(len(column.levels))} | {NEW: UNSEEN, GAP: np.nan})
        if column.kind == "category"
        else Feature(j)
        for j, column in enumerate(schema.columns)
    ]
    columns, ours = list(schema.columns), False
    for step in (*steps, model):
        if isinstance(step, TableEstimator):
            features = list(map(_conformed, features, columns, step.schema_.columns))
            columns = list(step.schema_.columns)
            if isinstance(step, Standardizer):
                amounts = zip(features, step.fill_, step.centre_, step.spread_, strict=True)
                features = [f.then(("fill", v), ("+", -c), ("/", s)) for f, v, c, s in amounts]
        elif ours:  # it reads our table as a one-hot array
            features = one_hot(features, columns)
            features, columns = _foreign(step, features, [Column("")] * len(features))
        else:
            features, columns = _foreign(step, features, columns)
        ours = isinstance(step, TableEstimator)
    return schema, features


def one_hot(features: Sequence[Feature], columns: Sequence[Column]) -> list[Feature]:
    wide = []
    for feature, column in zip(features, columns, strict=True):
        if column.kind != "category" or feature.table is None:
            wide.append(feature)
            continue
        gap = 0.0 if feature.fills_gaps else np.nan
        tables = [{NEW: 0.0, GAP: gap} for _ in column.levels]
        for code, level in feature.table.items():
            if level >= 0:
                tables[int(level)][code] = 1.0
        wide += [Feature(feature.source, table=table) for table in tables]
    return wide


def _user_columns(chain: Sequence[Any]) -> Schema:
    """Names come from the first step; kinds, from the first that is ours and so has a schema."""
    if isinstance(chain[0], TableEstimator):
        chain[0]._require_fit()
        return chain[0].schema_
    _kind(chain[0])
    check_is_fitted(chain[0])
    names = getattr(chain[0], "feature_names_in_", None)
    width = chain[0].n_features_in_
    columns = [Column(f"x{j}" if names is None else str(names[j])) for j in range(width)]
    sources = list(range(width))
    for step in chain:
        if isinstance(step, TableEstimator):
            step._require_fit()
            # An imputer's indicator columns come after these, and are no columns of the user's.
            for j, known in zip(sources, step.schema_.columns, strict=False):
                columns[j] = known._replace(name=columns[j].name)
            break
        sources = [sources[j] for j in _kept(step, step.n_features_in_) if j < len(sources)]
    return Schema(tuple(columns), named=names is not None)


def _conformed(feature: Feature, column: Column, wanted: Column) -> Feature:
    if feature.table is not None:
        return feature._replace(table=mapped(lambda x: conform(column, x, wanted), feature.table))
    if wanted.kind == "category":
        raise SettingError(f"Cannot export a pipeline that turns {wanted.name!r} into a category.")
    return feature


def _kind(step: Any) -> str:
    """The name of a scikit-learn step that can be exported. A subclass may do anything."""
    name = type(step).__name__
    scalers = ("StandardScaler", "MinMaxScaler", "MaxAbsScaler", "RobustScaler")
    if type(step).__module__.startswith("sklearn."):
        if name in scalers or (name == "SimpleImputer" and is_gap(step.missing_values)):
            return name
        if hasattr(step, "get_support"):
            return "selector"
    raise SettingError(
        f"Cannot export this pipeline's {name}. The steps that can be exported are Standardizer, "
        f"and scikit-learn's {', '.join(scalers)}, feature selectors and SimpleImputer (of NaN)."
    )


def _kept(step: Any, width: int) -> list[int]:
    """The positions of the columns that a step passes on."""
    match _kind(step):
        case "selector":
            return step.get_support(indices=True).tolist()
        case "SimpleImputer":  # it drops a column that was empty in training
            return [j for j, fill in enumerate(step.statistics_) if not is_gap(fill)]
    return list(range(width))


def _foreign(
    step: Any, features: list[Feature], columns: list[Column]
) -> tuple[list[Feature], list[Column]]:
    kept = _kept(step, len(features))
    passed = [features[j].then(*_arithmetic(step, j, columns[j])) for j in kept]
    indicator = getattr(step, "indicator_", None)
    flags = [] if indicator is None else indicator.features_
    passed += [features[j].then(("at least", 0), ("at most", 0), ("fill", 1)) for j in flags]
    return passed, [columns[j] for j in kept] + [Column("")] * len(flags)


def _arithmetic(step: Any, j: int, column: Column) -> list[Step]:
    """A step's operations on column j, in the order that gives its very roundings."""
    steps: list[Step] = []
    bounds = (-1, 1)
    match _kind(step):
        case "SimpleImputer":
            fill = step.statistics_[j]
            if column.kind == "category":
                fill = column.levels.index(fill) if fill in column.levels else UNSEEN
            steps = [("fill", fill)]
        case "StandardScaler":
            centre = step.mean_[j] if step.with_mean else 0
            steps = [("+", -centre), ("/", step.scale_[j] if step.with_std else 1)]
        case "RobustScaler":
            centre = step.center_[j] if step.with_centering else 0
            steps = [("+", -centre), ("/", step.scale_[j] if step.with_scaling else 1)]
        case "MinMaxScaler":
            steps, bounds = [("*", step.scale_[j]), ("+", step.min_[j])], step.feature_range
        case "MaxAbsScaler":
            steps = [("/", step.scale_[j])]
    if getattr(step, "clip", False):
        steps += [("at least", bounds[0]), ("at most", bounds[1])]
    if any(np.isnan(amount) for _, amount in steps):  # a scaler's answer to an empty column
        raise SettingError(f"Column {column.name!r} was empty in training; leave it out to export.")
    return steps
