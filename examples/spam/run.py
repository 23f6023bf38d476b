"""Trees of three depths and three uncertainties, and the perceptron, as spam filters."""

import sys
from pathlib import Path

import hw2
import numpy as np

import workings as wk
from workings.document import Table

sys.path.append(str(Path(__file__).resolve().parents[1]))
import study

UNCERTAINTIES = {"error": "Classification error", "gini": "Gini", "entropy": "Entropy"}
DEPTHS, PASSES = (1, 3, 6), (1, 10, 50, 100)


def load(data: Path | None) -> list[np.ndarray]:
    if data is not None:
        path = data / "spam" / "spam.mat"
        return [wk.read_table(f"{path}:{part}_spam").to_numpy() for part in ("train", "test")]
    table = wk.read_table("sample:breast-cancer")
    labels = np.unique(table[:, -1], return_inverse=True)[1]
    rows = np.random.default_rng(0).permutation(np.column_stack([table[:, :-1], labels]))
    return np.split(rows, [445])


def answer(data: Path | None) -> wk.Document:
    train, test = parts = load(data)

    def shown(rates: list[float]) -> list[str]:
        return [f"{r:.2%} ({round(r * len(p)):,})" for r, p in zip(rates, parts, strict=True)]

    trees, lines = {}, {}
    for uncertainty, name in UNCERTAINTIES.items():
        for depth in DEPTHS:
            tree = hw2.hw2_train_DT(train, depth, uncertainty)
            trees[name, depth] = [hw2.hw2_test_DT(tree, part) for part in parts]
    for passes in PASSES:
        weights = hw2.hw2_train_perceptron(train, passes)
        lines[passes] = [hw2.hw2_test_perceptron(weights, part) for part in parts]

    errors = ["Training error", "Test error"]
    caption = f"Error rates, and the rows wrong of {len(train):,} and of {len(test):,}."
    tree_rows = [[name, str(depth), *shown(rates)] for (name, depth), rates in trees.items()]
    line_rows = [[str(passes), *shown(rates)] for passes, rates in lines.items()]
    name, depth = min(trees, key=lambda key: trees[key][1])
    passes = min(lines, key=lambda key: lines[key][1])
    blocks = [
        *study.stand_ins(data, "the Wisconsin breast cancer table in place of the emails"),
        wk.Document(
            "Part 1. Decision trees",
            [
                "Thresholds are values of the training rows, and the left branch is x ≤ t. A tie "
                "goes to the lower feature, and a tied leaf to class 0.",
                Table(["Uncertainty", "Depth", *errors], tree_rows, caption, "lrrr"),
                f"The lowest test error is {trees[name, depth][1]:.1%}: {name} at depth {depth}.",
            ],
        ),
        wk.Document(
            "Part 2. The perceptron",
            [
                "The weights start at zero, a constant feature 1 is added, and the rows are "
                "visited in file order, unscaled.",
                Table(["Passes", *errors], line_rows, caption, "rrr"),
                f"The lowest test error is {lines[passes][1]:.1%}, at pass {passes}.",
            ],
        ),
    ]
    return wk.Document("Spam: trees and the perceptron", blocks)


if __name__ == "__main__":
    study.main("spam", answer)
