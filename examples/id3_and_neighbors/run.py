"""Boolean functions and balloons as trees, Voronoi maps, weighted neighbours and badges."""

import sys
from itertools import product
from pathlib import Path

import badges
import polars as pl

import workings as wk
from workings import impurity
from workings.document import Listing, Table

sys.path.append(str(Path(__file__).resolve().parents[1]))
import study

FUNCTIONS = {
    "(A ∨ B) ∧ C": ("ABC", lambda a, b, c: (a or b) and c),
    "A ⊕ B": ("AB", lambda a, b: a != b),
    "A ∧ ¬B ∧ ¬C ∧ D": ("ABCD", lambda a, b, c, d: a and not b and not c and d),
}
# The UCI balloons table: the same five rows for each colour and size.
HANDLING = [
    ("STRETCH", "ADULT", "T"),
    ("STRETCH", "CHILD", "T"),
    ("DIP", "ADULT", "T"),
    ("DIP", "CHILD", "F"),
    ("DIP", "CHILD", "F"),
]
BALLOONS = pl.DataFrame(
    [(c, s, *rest) for c, s, rest in product(("YELLOW", "PURPLE"), ("SMALL", "LARGE"), HANDLING)],
    schema=["Color", "Size", "Action", "Age", "Label"],
    orient="row",
)
POINTS = pl.DataFrame({"x": [1, 1, -1, 2], "y": [1, -1, -1, -2]})
POINT_LABELS = pl.Series(["A", "A", "B", "C"])
HEURISTICS = {"entropy": "ID3", "error": "Majority error"}


def id3(criterion: str = "entropy") -> wk.DecisionTreeClassifier:
    return wk.DecisionTreeClassifier(criterion=criterion, categorical_splits="multiway")


def boolean_trees() -> wk.Document:
    blocks = ["Each tree is learnt from the function's whole truth table, so it fits every case."]
    for formula, (names, function) in FUNCTIONS.items():
        cases = list(product([False, True], repeat=len(names)))
        table = pl.DataFrame(cases, schema=list(names), orient="row")
        tree = id3().fit(table, [function(*case) for case in cases])
        blocks.append(wk.Document(formula, [Listing(wk.to_text(tree, notes=False))]))
    return wk.Document("1.1 Boolean functions as trees", blocks)


def balloons() -> list[wk.Document]:
    X, y = BALLOONS.drop("Label"), BALLOONS["Label"]
    entropy = impurity.entropy(y.value_counts()["count"])
    splits = {c: wk.explain_split(X, y, "Action", criterion=c).blocks for c in HEURISTICS}
    fits = {c: wk.explain(id3(c).fit(X, y), X, y).blocks for c in HEURISTICS}
    cards = {
        name: wk.score(id3(c).fit(X[:12], y[:12]), X[12:], y[12:]) for c, name in HEURISTICS.items()
    }
    rows = [[name, f"{c.errors} of {c.rows}", f"{c.error_rate:.0%}"] for name, c in cards.items()]
    return [
        wk.Document(
            "1.2 (a, b) Balloons: the entropy, and the gain of Action",
            [f"The entropy of the labels is {entropy:.6f} bits.", *splits["entropy"]],
        ),
        wk.Document("1.2 (c) The ID3 tree", fits["entropy"]),
        wk.Document("1.2 (d) The gain of Action by majority error", splits["error"]),
        wk.Document("1.2 (e) The majority-error tree", fits["error"]),
        wk.Document(
            "1.3 Trained on the first twelve rows",
            [Table(["Heuristic", "Errors on the rest", "Error rate"], rows, align="lrr")],
        ),
    ]


def neighbours() -> list[wk.Document]:
    three, limits = [0, 2, 3], (-4, 5, -5, 4)
    weighted = wk.KNeighborsClassifier("all", weights="distance").fit(POINTS, POINT_LABELS)
    city_block = wk.plot_voronoi(
        POINTS[three], POINT_LABELS[three], metric="manhattan", limits=limits
    )
    return [
        wk.Document(
            "2.1 Voronoi map, Euclidean", [wk.plot_voronoi(POINTS, POINT_LABELS, limits=limits)]
        ),
        wk.Document(
            "2.2 Voronoi map, city-block",
            ["In a hatched area two points are equally near throughout.", city_block],
        ),
        wk.Document(
            "2.3 Weighted neighbours at (4, 0)",
            wk.explain_prediction(weighted, [4, 0]).blocks,
        ),
    ]


def answer(data: Path | None) -> wk.Document:
    notice = study.stand_ins(data, "generated words in place of the badges")
    parts = [boolean_trees(), *balloons(), *neighbours(), badges.section(data)]
    return wk.Document("ID3 and nearest neighbours", [*notice, *parts])


if __name__ == "__main__":
    study.main("id3_and_neighbors", answer)
