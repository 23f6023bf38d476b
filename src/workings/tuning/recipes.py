"""The models by their short names: how each is built and which settings are worth trying."""

from collections.abc import Callable, Mapping
from difflib import get_close_matches
from importlib import import_module
from typing import Any, NamedTuple

from workings.encoding import Table
from workings.errors import SettingError
from workings.estimator import settings as check
from workings.estimator.standardizer import SCALES, Standardizer
from workings.estimator.wrappers import unwrap

Grid = list[dict[str, list[Any]]]
BALANCES = ("none", "over", "under", "weights")


def _tree_grid(table: Table) -> Grid:
    return [{"min_samples_leaf": [1, 5, 20], "max_depth": [1, 2, 3, 4, 6, 8, 12, None]}]


def _knn_grid(table: Table) -> Grid:
    counts = [k for k in (1, 3, 5, 9, 15, 25, 45) if k <= max(1, len(table) // 4)]
    # On standardised columns, Gower's division by range is the one real alternative.
    mixed = table.schema.categorical.any() and not table.schema.categorical.all()
    metrics = {"metric": ["euclidean", "gower"]} if mixed else {}
    return [{**metrics, "weights": ["uniform", "distance"], "n_neighbors": counts}]


def _svm_grid(table: Table) -> Grid:
    # After standardising, a squared distance grows with the number of columns.
    gammas = [float(f"{factor / len(table.schema):.1g}") for factor in (0.04, 0.2, 1, 5)]
    return [
        {"kernel": ["linear"], "C": [0.01, 0.1, 1, 10]},
        {"kernel": ["rbf"], "C": [0.1, 1, 10, 100], "gamma": gammas},
    ]


class Recipe(NamedTuple):
    title: str
    # A family is imported only when it is asked for.
    module: str
    estimator: str
    scaled: bool
    grid: Callable[[Table], Grid]


MODELS = {
    "tree": Recipe("Decision tree", "tree", "DecisionTreeClassifier", False, _tree_grid),
    "small-tree": Recipe("Small tree", "tree.small", "SmallTreeClassifier", False, lambda _: [{}]),
    "optimal-tree": Recipe(
        "Optimal tree",
        "tree.optimal",
        "OptimalTreeClassifier",
        False,
        lambda _: [{"max_depth": [1, 2, 3]}],
    ),
    "knn": Recipe("Nearest neighbours", "neighbors", "KNeighborsClassifier", True, _knn_grid),
    "means": Recipe(
        "Nearest means",
        "means",
        "NearestCentroid",
        True,
        lambda _: [{"metric": ["euclidean", "manhattan"]}],
    ),
    "perceptron": Recipe(
        "Perceptron",
        "perceptron",
        "Perceptron",
        True,
        # Shuffled, because tables often come sorted by class.
        lambda _: [{"shuffle": [True], "average": [True, False], "max_iter": [1, 3, 10, 30]}],
    ),
    "svm": Recipe("SVM", "svm", "SVC", True, _svm_grid),
}


def build(
    name: str,
    settings: Mapping[str, Any] | None = None,
    scale: str = "standard",
    balance: str = "none",
) -> Any:
    """The unfitted model, behind its imputing, scaling and resampling."""
    recipe = MODELS[check.one_of("model", name, *MODELS)]
    check.one_of("scale", scale, *SCALES)
    check.one_of("balance", balance, *BALANCES)
    model = getattr(import_module(f"workings.{recipe.module}.classifier"), recipe.estimator)()
    settings = dict(settings or {})
    for setting in settings:
        _require_setting(model, setting)
    if balance == "weights" and takes_class_weight(model):
        settings.setdefault("class_weight", "balanced")
        if settings["class_weight"] != "balanced":
            raise SettingError("Give either balance=weights or a class_weight, not both.")
    model.set_params(**settings)._check_settings()
    if balance in ("over", "under"):
        from workings.tuning.resampling import ResampledClassifier

        model = ResampledClassifier(model, method=balance)
    if recipe.scaled:
        from sklearn.pipeline import Pipeline

        model = Pipeline([("prepare", Standardizer(scale)), ("model", model)])
    return model


def classifier_of(model: Any) -> Any:
    """The unfitted classifier inside `build`'s wrappers."""
    return _core(model)[1]


def takes_class_weight(model: Any) -> bool:
    """All do but nearest means, which already treats its classes alike."""
    return "class_weight" in classifier_of(model).get_params(deep=False)


def aim(model: Any, grid: Grid) -> Grid:
    """Rewrite a grid over the classifier's own settings to reach it through `build`'s wrappers."""
    prefix, core = _core(model)
    for part in grid:
        for setting in part:
            _require_setting(core, setting)
    return [{prefix + setting: values for setting, values in part.items()} for part in grid]


def describe(model: Any) -> str:
    """What is done to the rows before the classifier sees them; empty if nothing is."""
    sentences = []
    for step in unwrap(model).steps:
        if isinstance(step, Standardizer):
            scaling = {
                "standard": "numbers are scaled to mean 0 and standard deviation 1",
                "range": "numbers are scaled to run from 0 to 1",
                "none": "numbers are not scaled",
            }[step.scale]
            sentences.append(
                f"Gaps are filled with the median or the commonest level, and {scaling}; this is "
                "learnt from the training rows alone and stored in the model."
            )
    if method := getattr(model[-1] if hasattr(model, "steps") else model, "method", None):
        sentences.append(f"The training rows are {method}sampled to even out the classes.")
    return " ".join(sentences)


def _core(model: Any) -> tuple[str, Any]:
    prefix = ""
    if hasattr(model, "steps"):
        prefix, model = "model__", model[-1]
    if hasattr(model, "estimator"):
        prefix, model = prefix + "estimator__", model.estimator
    return prefix, model


def _require_setting(model: Any, setting: str) -> None:
    known = list(model.get_params(deep=False))
    if setting not in known:
        close = get_close_matches(setting, known, 1) or [k for k in known if k == setting.upper()]
        hint = f" Did you mean {close[0]}?" if close else ""
        raise SettingError(
            f"{type(model).__name__} has no setting {setting!r}.{hint} "
            f"Its settings are {', '.join(known)}."
        )
