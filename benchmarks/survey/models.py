"""Fitting and predicting, for each model and each form of table, beside scikit-learn."""

from functools import lru_cache, partial
from typing import Any

import numpy as np
from sklearn import compose, impute, linear_model, neighbors, preprocessing, svm, tree
from sklearn.pipeline import make_pipeline

import workings as wk
from benchmarks.harness import Race
from benchmarks.survey import COSTLY, JOBS, USUAL
from benchmarks.survey.tables import FORMS, table

PAIRS = {
    "tree": (wk.DecisionTreeClassifier, tree.DecisionTreeClassifier),
    "neighbours": (wk.KNeighborsClassifier, neighbors.KNeighborsClassifier),
    "means": (wk.NearestCentroid, neighbors.NearestCentroid),
    "perceptron": (
        partial(wk.Perceptron, max_iter=10),
        partial(linear_model.Perceptron, max_iter=10, shuffle=False, tol=None),
    ),
    "SVM": (wk.SVC, svm.SVC),
    "linear SVM": (partial(wk.SVC, kernel="linear"), partial(svm.SVC, kernel="linear")),
}


def pair(name: str, form: str) -> tuple[Any, Any]:
    """Ours and theirs, each with what it needs to take this form of table."""
    ours, theirs = (make() for make in PAIRS[name])
    if form == "text":
        text = compose.make_column_selector(dtype_exclude="number")
        one_hot = preprocessing.OneHotEncoder(handle_unknown="ignore", sparse_output=False)
        encoder = compose.make_column_transformer((one_hot, text), remainder="passthrough")
        ours = ours.set_params(metric="euclidean") if name == "neighbours" else ours
        return ours, make_pipeline(encoder, theirs)
    if form == "gaps" and name != "tree":
        filler = impute.SimpleImputer(strategy="median")
        return make_pipeline(wk.Standardizer("none"), ours), make_pipeline(filler, theirs)
    return ours, theirs


def fit(model: Any, form: str, rows: int) -> Any:
    X, y, weights = table(form, rows)
    return model.fit(X, y) if weights is None else model.fit(X, y, sample_weight=weights)


@lru_cache(maxsize=3)
def fitted(name: str, form: str, rows: int) -> tuple[Any, ...]:
    return tuple(fit(model, form, rows) for model in pair(name, form))


def alike(name: str, ours: np.ndarray, theirs: np.ndarray, y: np.ndarray) -> bool:
    """Trees and SVM votes break ties differently, so they must match in accuracy alone."""
    if name == "tree" or ("SVM" in name and len(set(y)) > 3):
        return abs(np.mean(ours == y) - np.mean(theirs == y)) <= 0.02 + 1.5 / np.sqrt(len(y))
    return np.mean(ours == theirs) >= 0.9


def fitting(name: str, form: str, rows: int) -> Race:
    """A neighbour model puts its work off until it is asked, so 100 queries belong to its fit."""
    ours, theirs = pair(name, form)
    X, y, _ = table(form, 100, seed=2)

    def job(model: Any) -> Any:
        fit(model, form, rows)
        return model.predict(X) if name == "neighbours" else None

    return Race(
        partial(job, ours),
        {"scikit-learn": partial(job, theirs)},
        lambda *_: alike(name, ours.predict(X), theirs.predict(X), y),
    )


def predicting(name: str, form: str, rows: int, queries: int | None = None) -> Race:
    ours, theirs = fitted(name, form, rows)
    costly = name in ("neighbours", "SVM", "linear SVM")
    X, y, _ = table(form, min(rows, 2_000) if costly else rows, seed=2)
    X, y = X[:queries], y[:queries]
    return Race(
        lambda: ours.predict(X),
        {"scikit-learn": lambda: theirs.predict(X)},
        lambda mine, others: alike(name, mine, others["scikit-learn"], y),
    )


def beside_full_trees(trees: int, model: Any, form: str, rows: int) -> Race:
    theirs, (X, y, _) = pair("tree", form)[1], table(form, 2_000, seed=2)
    return Race(
        lambda: fit(model, form, rows),
        {f"{trees} × scikit-learn's tree": lambda: [fit(theirs, form, rows) for _ in range(trees)]},
        lambda *_: model.score(X, y) > 1.2 / len(set(y)),
    )


for name in PAIRS:
    for form in FORMS if name != "linear SVM" else ("tall", "wide", "40 classes"):
        if form == "weights" and name in ("neighbours", "means"):
            continue  # scikit-learn's take none
        sizes = (100, 1_000, 10_000) if form == "wide" else COSTLY if "SVM" in name else USUAL
        JOBS[f"{name}, fit, {form}"] = sizes, partial(fitting, name, form)
        if form != "weights":
            JOBS[f"{name}, predict, {form}"] = sizes, partial(predicting, name, form)
        if form in ("tall", "pandas"):
            JOBS[f"{name}, one row, {form}"] = sizes, partial(predicting, name, form, queries=1)
# Five folds and a refit are the least that it takes to choose a tree's size.
for form in ("tall", "40 classes", "text"):
    JOBS[f"small tree, fit, {form}"] = (
        USUAL,
        partial(beside_full_trees, 6, wk.SmallTreeClassifier(), form),
    )
JOBS["optimal tree, depth 2"] = (
    COSTLY,
    partial(beside_full_trees, 1, wk.OptimalTreeClassifier(max_depth=2), "tall"),
)
