"""Trees on iris with chi-squared pruning; SVMs by C, by kernel, on a grid and under imbalance."""

import sys
from pathlib import Path
from typing import Any

import dt
import images
import numpy as np
from arrays import Rows, load
from draw import draw_svm
from sklearn import svm

import workings as wk
from workings.document import Figure, Table

sys.path.append(str(Path(__file__).resolve().parents[1]))
import study

KERNELS = {
    "linear": "a straight line",
    "rbf": "a smooth curve that can close round a group of points",
    "poly": "a cubic curve",
    "sigmoid": "a curve from a kernel that is not in general a true inner product",
}


def bucket_functions() -> wk.Document:
    parent, left, right = [3, 2, 3], [3, 0, 2], [0, 2, 1]
    calls = [
        (dt.entropy, [parent]),
        (dt.info_gain, [parent, left, right]),
        (dt.gini, [parent]),
        (dt.avg_gini_index, [left, right]),
        (dt.chi_squared_test, [left, right]),
        (dt.chi_squared_test, [[0, 3, 2], [0, 1, 4]]),
    ]
    rows = [
        [
            f.__name__,
            ", ".join(map(str, buckets)),
            ", ".join(f"{round(v, 6):.7g}" for v in np.ravel(f(*buckets))),
        ]
        for f, buckets in calls
    ]
    return wk.Document(
        "2.1 The functions of dt.py", [Table(["Function", "Buckets", "Result"], rows)]
    )


def iris_trees(data: Path | None) -> wk.Document:
    train, test = load(data, "iris"), load(data, "iris", "test")
    rows, pictures = [], []
    for criterion, heuristic in (("entropy", "Information gain"), ("gini", "Average Gini index")):
        for significance, pruning in ((None, "none"), (0.1, "chi-squared, 90%")):
            tree = wk.DecisionTreeClassifier(
                criterion=criterion, equal_goes="right", significance=significance
            )
            card = wk.score(tree.fit(*train), *test)
            right = f"{card.rows - card.errors} of {card.rows}"
            rows.append(
                [heuristic, pruning, str(tree.get_n_leaves()), right, f"{card.accuracy:.1%}"]
            )
            pictures.append(Figure(wk.plot_tree(tree), f"{heuristic}; pruning: {pruning}."))
    method = (
        "Each node tries every midpoint, and its left branch is x < t. With pruning, a node stays "
        "a leaf unless its best split passes the chi-squared test."
    )
    header = ["Heuristic", "Pruning", "Leaves", "Test rows right", "Test accuracy"]
    return wk.Document("2.2 Trees on iris", [method, Table(header, rows, align="llrrr"), *pictures])


def drawn(models: dict[str, Any], rows: Rows, setting: str) -> list:
    """A table and the pictures of fitted SVMs."""
    limits = np.column_stack([rows[0].min(axis=0) - 0.5, rows[0].max(axis=0) + 0.5]).ravel()
    lines = []
    for name, model in models.items():
        card = wk.score(model, *rows)
        right = f"{card.rows - card.errors} of {card.rows}"
        lines.append([name, str(len(model.support_)), right, f"{card.accuracy:.3f}"])
    return [
        Table([setting, "Support vectors", "Right", "Training accuracy"], lines, align="lrrr"),
        *(Figure(draw_svm(m, *rows, *limits), f"{setting} = {name}") for name, m in models.items()),
    ]


def effect_of_c(data: Path | None, svc: type) -> wk.Document:
    rows = load(data, "linsep")
    models = {f"{C:g}": svc(kernel="linear", C=C).fit(*rows) for C in images.CS}
    names, fits = list(models), list(models.values())
    margins = np.array([2 / np.linalg.norm(model.coef_) for model in fits])
    settled = int(np.isclose(margins, margins[-1], rtol=0.01).argmax())
    comment = (
        "C is the price of a point inside the margin, so raising it can only narrow the margin. "
        f"From C = {names[0]} to {names[-1]} its width goes from {margins[0]:.2f} to "
        f"{margins[-1]:.2f}, and the support vectors from {len(fits[0].support_)} to "
        f"{len(fits[-1].support_)}."
    )
    if settled < len(names) - 1:
        comment += f" From C = {names[settled]} on, a higher price changes it by less than 1%."
    return wk.Document("3.1 A linear SVM, by C", [comment, *drawn(models, rows, "C")])


def effect_of_kernel(data: Path | None, svc: type) -> wk.Document:
    rows = load(data, "nonlinsep")
    models = {kernel: svc(kernel=kernel).fit(*rows) for kernel in KERNELS}
    scores = {kernel: model.score(*rows) for kernel, model in models.items()}
    guess = np.unique(rows[1], return_counts=True)[1].max() / len(rows[1])
    comment = (
        f"The kernel sets the shape of the boundary. Guessing one class gets {guess:.0%} right."
    )
    for kernel in sorted(scores, key=scores.get, reverse=True):
        poor = ", no better than guessing" if scores[kernel] <= guess else ""
        comment += (
            f" The {kernel} kernel draws {KERNELS[kernel]}, and gets {scores[kernel]:.0%}{poor}."
        )
    return wk.Document("3.2 Four kernels, at C = 1", [comment, *drawn(models, rows, "Kernel")])


def answer(data: Path | None, sklearn: bool = False) -> wk.Document:
    svc = svm.SVC if sklearn else wk.SVC
    parts = (effect_of_c, effect_of_kernel, images.grid_search, images.imbalance)
    blocks = [
        *study.stand_ins(data, "bundled iris, generated points, and noisy digits as the images"),
        bucket_functions(),
        iris_trees(data),
        *(part(data, svc) for part in parts),
    ]
    owner = "scikit-learn" if sklearn else "workings"
    return wk.Document("Decision trees and SVMs", blocks, f"With the SVC of {owner}")


if __name__ == "__main__":
    study.main("trees_and_svm", answer, sklearn="use scikit-learn's SVC, as the handout asks")
