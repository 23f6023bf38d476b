"""Everything that a model file can hold, by the name that it has there.

Loading builds these classes and no others. The names are part of the format: never change one.
"""

from functools import cache
from importlib import import_module
from typing import Any, NamedTuple

_imported = cache(import_module)


class Kind(NamedTuple):
    module: str
    name: str
    # The fitted attributes. An estimator of our own lists them itself, in `_state`.
    state: tuple[str, ...] = ()

    def load(self) -> Any:
        return getattr(_imported(self.module), self.name)


_COLUMNS = ("n_features_in_", "feature_names_in_", "_sklearn_output_config")
_SEARCH = (
    *("best_estimator_", "best_index_", "best_params_", "best_score_", "cv_results_"),
    *("n_splits_", "multimetric_", "refit_time_", "feature_names_in_"),
)
_RANGES = ("min_", "scale_", "data_min_", "data_max_", "data_range_", "n_samples_seen_")

ESTIMATORS = {
    "tree": Kind("workings.tree.classifier", "DecisionTreeClassifier"),
    "small-tree": Kind("workings.tree.small.classifier", "SmallTreeClassifier"),
    "optimal-tree": Kind("workings.tree.optimal.classifier", "OptimalTreeClassifier"),
    "text-tree": Kind("workings.tree.text.classifier", "TextTreeClassifier"),
    "knn": Kind("workings.neighbors.classifier", "KNeighborsClassifier"),
    "means": Kind("workings.means.classifier", "NearestCentroid"),
    "perceptron": Kind("workings.perceptron.classifier", "Perceptron"),
    "svm": Kind("workings.svm.classifier", "SVC"),
    "standardizer": Kind("workings.estimator.standardizer", "Standardizer"),
    "resampled": Kind(
        "workings.tuning.resampling", "ResampledClassifier", ("estimator_", "sample_indices_")
    ),
    "grid-search": Kind("workings.tuning.search", "GridSearchCV", _SEARCH),
    "pipeline": Kind("sklearn.pipeline", "Pipeline"),
    "standard-scaler": Kind(
        "sklearn.preprocessing",
        "StandardScaler",
        (*_COLUMNS, "mean_", "var_", "scale_", "n_samples_seen_"),
    ),
    "min-max-scaler": Kind("sklearn.preprocessing", "MinMaxScaler", (*_COLUMNS, *_RANGES)),
    "simple-imputer": Kind(
        "sklearn.impute",
        "SimpleImputer",
        (*_COLUMNS, "statistics_", "indicator_", "_fit_dtype", "_fill_dtype"),
    ),
}
RECORDS = {
    "schema": Kind("workings.encoding.schema", "Schema"),
    "column": Kind("workings.encoding.schema", "Column"),
    "nodes": Kind("workings.tree.structure", "Tree"),
    "size-curve": Kind("workings.tree.small.curve", "SizeCurve"),
    "kernel": Kind("workings.svm.kernels", "Kernel"),
}
_BY_CLASS = {kind.name: (name, kind) for name, kind in (ESTIMATORS | RECORDS).items()}


def name_of(value: Any) -> str:
    """The name of exactly this value's class, or "": a subclass may behave as no file can say."""
    name, kind = _BY_CLASS.get(type(value).__name__, ("", None))
    return name if kind and issubclass(kind.load(), type(value)) else ""
