"""Gini impurity by hand and by program, and predicting with a given tree."""

import operator
import sys
from pathlib import Path

import hw3
import numpy as np
import polars as pl

import workings as wk
from workings.document import Listing, Strong, Table

sys.path.append(str(Path(__file__).resolve().parents[1]))
import study

SAMPLES = pl.DataFrame(
    {
        "a": [12, 4, 5, 6, 7, 8, 9, 11],
        "b": [3, 7, 4, 6, 5, 2, 6, 8],
        "c": [5, 6, 8, 7, 1, 2, 3, 1],
    }
)
LABELS = ["+1"] * 4 + ["-1"] * 4
GIVEN_TREE = """\
if a > 5:
    if b > 4:
        if b > 8:
            class = +1
        if b <= 8:
            class = -1
    if b <= 4:
        class = -1
if a <= 5:
    if c > 3:
        if c > 8:
            class = -1
        if c <= 8:
            class = +1
    if c <= 3:
        class = +1
"""


def by_hand() -> list[wk.Document]:
    rows = [[str(i + 1), *map(str, row), LABELS[i]] for i, row in enumerate(SAMPLES.rows())]
    tree = wk.from_text(GIVEN_TREE)
    predicted = [[str(i), f"{int(label):+d}"] for i, label in enumerate(tree.predict(SAMPLES), 1)]
    at_ten, at_five = (wk.explain_split(SAMPLES, LABELS, "a", t).blocks for t in (10, 5))
    return [
        wk.Document("The samples", [Table(["Sample", *SAMPLES.columns, "Class"], rows)]),
        wk.Document("1. The impurity of a > 10", at_ten),
        wk.Document("2 and 3. The impurity of a ≤ 5, and the expectation at 5", at_five),
        wk.Document(
            "4. Predictions of the given tree",
            [Listing(GIVEN_TREE), wk.plot_tree(tree), Table(["Sample", "Prediction"], predicted)],
        ),
    ]


def by_program() -> list[wk.Document]:
    values, labels = np.arange(1, 9), np.repeat([1, -1], 4)
    rows = []
    for t in range(9):
        sides = [
            hw3.estimate_gini_impurity(values, t, labels, op) for op in (operator.gt, operator.le)
        ]
        expected = hw3.estimate_gini_impurity_expectation(values, t, labels)
        rows.append([str(t), *(f"{value:.5f}" for value in (*sides, expected))])
    header = ["Threshold", "Gini, >", "Gini, ≤", "Expectation"]
    caption = (
        "Values 1 to 8, the first four of class +1. By the handout's rule an empty side has 1."
    )
    grids = [searched(seed, limit, labels) for seed, limit in ((1, 10), (2, 30), (4, 100))]
    return [
        wk.Document(
            "Programs 1 and 2. Impurity and its expectation", [Table(header, rows, caption)]
        ),
        wk.Document("Program 3. The best split of a node", grids),
    ]


def searched(seed: int, limit: int, labels: np.ndarray) -> Table:
    X = np.random.RandomState(seed).randint(1, limit, (8, 3))
    grid, feature, threshold = hw3.grid_search_split_midpoint(X, labels)
    rows = [
        [str(i), *(Strong(f"{v:.5f}") if np.isclose(v, grid.min()) else f"{v:.5f}" for v in line)]
        for i, line in enumerate(grid, 1)
    ]
    caption = f"Seed {seed}, values below {limit}: split feature {feature} at {threshold}."
    return Table(["Midpoint", "Feature 0", "Feature 1", "Feature 2"], rows, caption)


def answer(data: Path | None) -> wk.Document:
    subtitle = "The questions hold all their data, so this study needs no files and no stand-ins."
    return wk.Document("Gini splits", [*by_hand(), *by_program()], subtitle)


if __name__ == "__main__":
    study.main("gini_splits", answer)
