"""The functions around the models, each beside its nearest peer or a stated baseline."""

import tempfile
from functools import partial
from io import BytesIO
from pathlib import Path
from typing import Any

import joblib
import numpy as np
import pandas as pd
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from sklearn import inspection, metrics, model_selection, preprocessing, tree
from sklearn.pipeline import Pipeline, make_pipeline

import workings as wk
from benchmarks.harness import Call, Race
from benchmarks.survey import COSTLY, JOBS, USUAL, job
from benchmarks.survey.models import PAIRS, fit, fitted, pair
from benchmarks.survey.tables import table
from workings.encoding import learn
from workings.tuning.recipes import MODELS

SCRATCH = tempfile.TemporaryDirectory()
FOLDER = Path(SCRATCH.name)


def beside(ours: Call, baseline: str, theirs: Call, check: Any) -> Race:
    """A race whose two sides give different things, so `check` looks at ours alone."""
    return Race(ours, {baseline: theirs}, lambda mine, _: bool(check(mine)))


def three_fits(name: str, rows: int) -> Call:
    model = pair(name, "tall")[0]
    return lambda: [fit(model, "tall", rows) for _ in range(3)]


def saving(name: str, rows: int) -> Race:
    (ours, theirs), X = fitted(name, "tall", rows), table("tall", 100).X

    def round_trip(save: Any, load: Any, model: Any) -> Any:
        save(model, FOLDER / "model")
        return load(FOLDER / "model")

    return beside(
        partial(round_trip, wk.save, wk.load, ours),
        "joblib",
        partial(round_trip, joblib.dump, joblib.load, theirs),
        lambda loaded: (loaded.predict(X) == ours.predict(X)).all(),
    )


def explaining(name: str, rows: int) -> Race:
    model, (X, y, _) = fitted(name, "tall", rows)[0], table("tall", rows)
    return beside(lambda: str(wk.explain(model, X, y)), "three fits", three_fits(name, rows), len)


for name in ("tree", "neighbours", "SVM"):
    JOBS[f"save and load, {name}"] = COSTLY if name == "SVM" else USUAL, partial(saving, name)
for name in ("tree", "perceptron", "SVM"):
    JOBS[f"explain, {name}"] = COSTLY if name == "SVM" else USUAL, partial(explaining, name)


@job("explain_prediction, tree")
def explain_prediction(rows: int) -> Race:
    model, row = fitted("tree", "tall", rows)[0], table("tall", rows).X[:1]
    ours = lambda: str(wk.explain_prediction(model, row))  # noqa: E731
    return beside(ours, "three fits", three_fits("tree", rows), lambda text: "x" in text)


@job("explain_split")
def explain_split(rows: int) -> Race:
    X, y, _ = table("tall", rows)
    ours = lambda: str(wk.explain_split(X, y, 1))  # noqa: E731
    return beside(ours, "three fits", three_fits("tree", rows), lambda text: "Gain" in text)


@job("check, depth 4")
def check(rows: int) -> Race:
    X, y, _ = table("tall", rows)
    text = wk.to_text(wk.DecisionTreeClassifier(max_depth=4).fit(X, y))
    ours = lambda: wk.check(X, y, text, max_depth=4)  # noqa: E731
    return beside(ours, "three fits", three_fits("tree", rows), bool)


def exporting(write: Any, peer: Any, rows: int) -> Race:
    ours, theirs = fitted("tree", "tall", rows)
    return beside(lambda: write(ours), peer.__name__, lambda: peer(theirs, max_depth=10_000), len)


for write in (wk.to_text, wk.to_sql, wk.to_python, wk.to_dot):
    peer = tree.export_graphviz if write is wk.to_dot else tree.export_text
    JOBS[write.__name__] = COSTLY, partial(exporting, write, peer)


@job("from_text", COSTLY)
def from_text(rows: int) -> Race:
    (ours, theirs), X = fitted("tree", "tall", rows), table("tall", rows).X
    text, write = wk.to_text(ours), partial(tree.export_text, theirs, max_depth=10_000)
    same = lambda model: (model.predict(X) == ours.predict(X)).all()  # noqa: E731
    return beside(lambda: wk.from_text(text), "export_text", write, same)


@job("score")
def score(rows: int) -> Race:
    (ours, theirs), (X, y, _) = fitted("means", "tall", rows), table("tall", rows)

    def peer() -> np.ndarray:
        predicted = theirs.predict(X)
        metrics.classification_report(y, predicted)
        return metrics.confusion_matrix(y, predicted)

    return Race(
        lambda: wk.score(ours, X, y).to_dict()["confusion"],
        {"scikit-learn": peer},
        lambda mine, others: mine == others["scikit-learn"].tolist(),
    )


@job("ResampledClassifier, tree")
def resampled(rows: int) -> Race:
    from imblearn.over_sampling import RandomOverSampler
    from imblearn.pipeline import make_pipeline

    X, y = table("tall", rows).X, table("tall", rows).y == 0
    ours, theirs = (make(max_depth=6) for make in PAIRS["tree"])
    return Race(
        lambda: wk.ResampledClassifier(ours).fit(X, y).estimator_.tree_.n_rows[0],
        {"imbalanced-learn": lambda: make_pipeline(RandomOverSampler(), theirs).fit(X, y)[-1]},
        lambda mine, others: mine == others["imbalanced-learn"].tree_.n_node_samples[0],
    )


@job("GridSearchCV, scaled neighbours", COSTLY)
def search(rows: int) -> Race:
    (X, y, _), grid = table("tall", rows), {"kneighborsclassifier__n_neighbors": [1, 5, 9, 15]}
    ours, theirs = (
        make_pipeline(preprocessing.StandardScaler(), m) for m in pair("neighbours", "tall")
    )
    return Race(
        lambda: wk.GridSearchCV(ours, grid).fit(X, y).best_score_,
        {"scikit-learn": lambda: model_selection.GridSearchCV(theirs, grid).fit(X, y).best_score_},
        lambda mine, others: np.isclose(mine, others["scikit-learn"]),
    )


@job("best_features, stump", COSTLY)
def best_features(rows: int) -> Race:
    X, y, _ = table("tall", rows)
    ours, theirs = (make(max_depth=1) for make in PAIRS["tree"])
    loop = lambda: min(1 - theirs.fit(x[:, None], y).score(x[:, None], y) for x in X.T)  # noqa: E731
    return Race(
        lambda: wk.best_features(ours, X, y, size=1).best.error,
        {"scikit-learn": loop},
        lambda mine, others: abs(mine - others["scikit-learn"]) < 0.02,
    )


@job("compare", (50, 150, 1_500))
def compare(rows: int) -> Race:
    """The peer nests the same grids, but has no small tree to fit."""
    X, y, _ = table("tall", rows)
    names = {"tree": "tree", "knn": "neighbours", "means": "means", "perceptron": "perceptron"}

    def nested() -> float:
        scores = []
        for name, theirs in (names | {"svm": "SVM"}).items():
            model = Pipeline([("scale", preprocessing.StandardScaler()), ("m", PAIRS[theirs][1]())])
            grid = [{f"m__{k}": v for k, v in p.items()} for p in MODELS[name].grid(learn(X))]
            if name == "perceptron":  # theirs cannot average
                del grid[0]["m__average"]
            search = model_selection.GridSearchCV(model, grid, cv=4)
            scores.append(model_selection.cross_val_score(search, X, y).mean())
        return max(scores)

    return Race(
        lambda: wk.compare(X, y, verbose=False).best,
        {"nested GridSearchCV": nested},
        lambda best, others: best.low < others["nested GridSearchCV"] < best.high,
    )


def reading(suffix: str, write: str, read: Any, rows: int) -> Race:
    path, frame = FOLDER / f"table.{suffix}", table("text", rows).X
    getattr(frame, write)(path, index=False)
    return Race(
        lambda: wk.read_table(path),
        {"pandas": lambda: read(path)},
        lambda mine, others: np.allclose(mine["c3"], others["pandas"]["c3"]),
    )


JOBS["read_table, CSV"] = USUAL, partial(reading, "csv", "to_csv", pd.read_csv)
JOBS["read_table, Parquet"] = USUAL, partial(reading, "parquet", "to_parquet", pd.read_parquet)
JOBS["read_table, xlsx"] = (
    COSTLY,
    partial(reading, "xlsx", "to_excel", partial(pd.read_excel, engine="calamine")),
)


def pictures(ours: Call, peer: Any) -> Race:
    """Each side draws, then saves a PNG. `peer` is given an empty Axes."""

    def saved(ax: Any) -> Any:
        ax.figure.savefig(BytesIO(), format="png", dpi=100)
        return ax

    def theirs() -> Any:
        peer(ax := FigureCanvasAgg(Figure(layout="constrained")).figure.subplots())
        return saved(ax)

    return beside(
        lambda: saved(ours()), "scikit-learn", theirs, lambda ax: ax.has_data() or ax.texts
    )


@job("plot_tree, depth 4")
def plot_tree(rows: int) -> Race:
    ours, theirs = fitted("tree", "tall", rows)
    peer = lambda ax: tree.plot_tree(theirs, max_depth=4, filled=True, ax=ax)  # noqa: E731
    return pictures(lambda: wk.plot_tree(ours, max_depth=4), peer)


def regions(model: Any, X: np.ndarray, y: np.ndarray, ax: Any) -> None:
    display = inspection.DecisionBoundaryDisplay.from_estimator
    display(model, X, grid_resolution=513, response_method="predict", ax=ax)
    ax.scatter(*X.T, c=y)


@job("plot_regions, neighbours", COSTLY)
def plot_regions(rows: int) -> Race:
    X, y = table("tall", rows).X[:, 1:3], table("tall", rows).y
    ours, theirs = (model.fit(X, y) for model in pair("neighbours", "tall"))
    return pictures(lambda: wk.plot_regions(ours, X, y), partial(regions, theirs, X, y))


@job("plot_voronoi", (10, 100, 1_000))
def plot_voronoi(rows: int) -> Race:
    X, y = table("tall", rows).X[:, 1:3], table("tall", rows).y
    nearest = PAIRS["neighbours"][1](1).fit(X, y)
    return pictures(lambda: wk.plot_voronoi(X, y), partial(regions, nearest, X, y))


@job("plot_confusion")
def plot_confusion(rows: int) -> Race:
    truth, guess = (table("tall", rows, seed).y for seed in (1, 2))
    peer = lambda ax: metrics.ConfusionMatrixDisplay.from_predictions(truth, guess, ax=ax)  # noqa: E731
    return pictures(lambda: wk.plot_confusion(truth, guess), peer)


@job("plot_grid", (3, 20, 200))
def plot_grid(cells: int) -> Race:
    X, y, _ = table("tall", 500)
    ks = np.arange(1, cells + 1)
    found = wk.GridSearchCV(
        wk.KNeighborsClassifier(), {"n_neighbors": ks}, return_train_score=True
    ).fit(X, y)
    train, test = (
        np.column_stack([found.cv_results_[f"split{i}_{side}_score"] for i in range(5)])
        for side in ("train", "test")
    )
    curve = model_selection.ValidationCurveDisplay(
        param_name="k", param_range=ks, train_scores=train, test_scores=test
    )
    return pictures(lambda: wk.plot_grid(found), curve.plot)
