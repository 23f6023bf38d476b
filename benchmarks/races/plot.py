"""Pictures, drawn and saved as SVG, beside scikit-learn's displays with their default settings."""

from io import BytesIO
from typing import Any

import numpy as np

import workings as wk
from benchmarks.harness import Race, race


def svg(ax: Any) -> Any:
    ax.figure.savefig(BytesIO(), format="svg")
    return ax


def blank() -> Any:
    """Laid out as ours are, so that the peer's labels fit too."""
    from matplotlib.backends.backend_agg import FigureCanvasAgg
    from matplotlib.figure import Figure

    return FigureCanvasAgg(Figure(layout="constrained")).figure.subplots()


@race("plot tree, iris")
def tree() -> Race:
    from sklearn import datasets, tree

    X, y = datasets.load_iris(return_X_y=True)
    ours, theirs = wk.DecisionTreeClassifier().fit(X, y), tree.DecisionTreeClassifier().fit(X, y)

    def peer() -> Any:
        ax = blank()
        tree.plot_tree(theirs, filled=True, ax=ax)
        return svg(ax)

    def nodes(ax: Any) -> int:
        return sum("[" in text.get_text() for text in ax.texts)

    return Race(
        lambda: svg(wk.plot_tree(ours)),
        {"scikit-learn": peer},
        lambda ax, peers: all(nodes(ax) == nodes(other) for other in peers.values()),
    )


@race("plot regions, scikit-learn's rbf SVM on 500 rows, 513 × 513")
def regions() -> Race:
    from sklearn import datasets, inspection, svm

    X, y = datasets.make_moons(500, noise=0.3, random_state=0)
    model = svm.SVC().fit(X, y)

    def peer() -> Any:
        display = inspection.DecisionBoundaryDisplay.from_estimator(
            model, X, grid_resolution=513, eps=0.3, response_method="predict", ax=blank()
        )
        display.ax_.scatter(*X.T, c=y)
        return svg(display.ax_)

    def agree(ax: Any, _: Any) -> bool:
        inside = ax.patches[0].get_path().contains_points(X)
        return np.array_equal(inside, model.predict(X) == 0)

    return Race(lambda: svg(wk.plot_regions(model, X, y)), {"scikit-learn": peer}, agree)


@race("plot confusion, 100,000 rows, 10 classes")
def confusion() -> Race:
    from sklearn.metrics import ConfusionMatrixDisplay

    truth, guess = np.random.default_rng(0).choice(list("abcdefghij"), (2, 100_000))

    def peer() -> Any:
        display = ConfusionMatrixDisplay.from_predictions(
            truth, guess, values_format=",", ax=blank()
        )
        return svg(display.ax_)

    def counts(ax: Any) -> list[str]:
        return [text.get_text() for text in ax.texts]

    return Race(
        lambda: svg(wk.plot_confusion(truth, guess)),
        {"scikit-learn": peer},
        lambda ax, peers: all(counts(ax) == counts(other) for other in peers.values()),
    )
