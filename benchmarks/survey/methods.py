"""The estimators' other methods, the scaler and the impurity module, beside their namesakes."""

from functools import partial
from operator import methodcaller
from typing import Any

import numpy as np
from scipy import stats
from sklearn import impute, model_selection, naive_bayes, preprocessing, tree
from sklearn.pipeline import make_pipeline

import workings as wk
from benchmarks.harness import Race
from benchmarks.survey import COSTLY, JOBS, USUAL, job
from benchmarks.survey.models import fitted, pair
from benchmarks.survey.tables import table


def same_shape(mine: Any, theirs: Any) -> bool:
    """Trees break ties differently, so their nodes differ."""
    return mine.shape[0] == theirs.shape[0] and mine.ndim == theirs.ndim


def asking(name: str, method: str, agree: Any, rows: int) -> Race:
    ours, theirs = fitted(name, "tall", rows)
    ask = methodcaller(method, table("tall", rows if name == "tree" else min(rows, 2_000), 2).X)
    return Race(
        partial(ask, ours),
        {"scikit-learn": partial(ask, theirs)},
        lambda mine, others: agree(mine, others["scikit-learn"]),
    )


for name, method, agree in (
    ("tree", "predict_proba", same_shape),
    ("tree", "apply", same_shape),
    ("tree", "decision_path", same_shape),
    ("neighbours", "predict_proba", np.allclose),
    ("neighbours", "kneighbors", lambda mine, theirs: np.allclose(mine[0], theirs[0])),
    ("means", "predict_proba", same_shape),
    ("perceptron", "decision_function", np.allclose),
    ("SVM", "decision_function", lambda mine, theirs: np.mean(abs(mine - theirs) < 0.01) > 0.99),
):
    JOBS[f"{name}, {method}"] = (
        COSTLY if name == "SVM" else USUAL,
        partial(asking, name, method, agree),
    )


@job("tree, cost_complexity_pruning_path")
def pruning_path(rows: int) -> Race:
    X, y, _ = table("tall", rows)
    ours, theirs = pair("tree", "tall")
    return Race(
        lambda: ours.cost_complexity_pruning_path(X, y).impurities[-1],
        {"scikit-learn": lambda: theirs.cost_complexity_pruning_path(X, y).impurities[-1]},
        lambda mine, others: np.isclose(mine, others["scikit-learn"]),
    )


@job("perceptron, partial_fit")
def partial_fit(rows: int) -> Race:
    X, y, _ = table("tall", rows)

    def two_batches(side: int) -> np.ndarray:
        model = pair("perceptron", "tall")[side].partial_fit(X, y, classes=[0, 1, 2])
        return model.partial_fit(X, y).coef_

    return Race(
        partial(two_batches, 0),
        {"scikit-learn": partial(two_batches, 1)},
        lambda mine, others: np.allclose(mine, others["scikit-learn"]),
    )


def scaling(form: str, fit: bool, rows: int) -> Race:
    X = table(form, rows).X
    theirs = make_pipeline(impute.SimpleImputer(strategy="median"), preprocessing.StandardScaler())
    call = methodcaller("fit_transform" if fit else "transform", X)
    return Race(
        partial(call, wk.Standardizer().fit(X)),
        {"scikit-learn": partial(call, theirs.fit(X))},
        lambda mine, others: np.allclose(mine, others["scikit-learn"]),
    )


JOBS["Standardizer, fit_transform, gaps"] = USUAL, partial(scaling, "gaps", True)
JOBS["Standardizer, fit_transform, wide"] = (100, 1_000, 10_000), partial(scaling, "wide", True)
JOBS["Standardizer, transform, gaps"] = USUAL, partial(scaling, "gaps", False)


@job("GridSearchCV, another library's model")
def foreign_search(rows: int) -> Race:
    X, y, _ = table("tall", rows)
    settings = naive_bayes.GaussianNB(), {"var_smoothing": [1e-9, 1e-3, 1e-1, 1]}
    return Race(
        lambda: wk.GridSearchCV(*settings).fit(X, y).best_score_,
        {"scikit-learn": lambda: model_selection.GridSearchCV(*settings).fit(X, y).best_score_},
        lambda mine, others: mine == others["scikit-learn"],
    )


def counts(rows: int) -> np.ndarray:
    return np.random.default_rng(5).integers(1, 50, (rows, 3))


@job("impurity.entropy", (1, 10_000, 100_000))
def entropy(rows: int) -> Race:
    nodes = counts(rows)
    return Race(
        lambda: wk.impurity.entropy(nodes),
        {"SciPy": lambda: stats.entropy(nodes, base=2, axis=1)},
        lambda mine, others: np.allclose(mine, others["SciPy"]),
    )


@job("impurity.chi_squared", (3, 100, 1_000))
def chi_squared(rows: int) -> Race:
    branches = counts(rows)
    return Race(
        lambda: wk.impurity.chi_squared(branches).statistic,
        {"SciPy": lambda: stats.chi2_contingency(branches).statistic},
        lambda mine, others: np.isclose(mine, others["SciPy"]),
    )


@job("impurity.candidate_splits")
def candidate_splits(rows: int) -> Race:
    X, y, _ = table("tall", rows)
    stump = tree.DecisionTreeClassifier(max_depth=1)
    return Race(
        lambda: wk.impurity.candidate_splits(X, y, 1).threshold,
        {"scikit-learn's stump": lambda: stump.fit(X[:, 1:2], y).tree_.threshold[0]},
        lambda mine, others: np.isclose(mine, others["scikit-learn's stump"]).any(),
    )
