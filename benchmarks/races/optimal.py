"""Optimal trees beside ConTree, which uses one thread."""

from typing import Any

import numpy as np

import workings as wk
from benchmarks.data import SHARED, synthetic
from benchmarks.harness import Race, race

TABLES = ("raisin", "wilt", "page-blocks", "segment")


def _register(table: str, depth: int) -> None:
    @race(f"Optimal tree, depth {depth}, {table}")
    def build() -> Race:
        from pycontree import ConTree

        frame = wk.read_table(SHARED / "tables" / f"{table}.csv")
        X = np.ascontiguousarray(frame.drop("class").to_numpy(), dtype=np.float64)
        y = np.unique(frame["class"].to_numpy(), return_inverse=True)[1]

        def errors(model: Any) -> int:
            return int(np.sum(model.predict(X) != y))

        def contree() -> Any:
            model = ConTree(max_depth=depth)
            model.fit(X, y)
            return model

        return Race(
            ours=lambda: wk.OptimalTreeClassifier(max_depth=depth).fit(X, y),
            peers={"ConTree": contree},
            agree=lambda ours, peers: (
                ours.proven_ and all(errors(ours) <= errors(peer) for peer in peers.values())
            ),
        )


for _table in TABLES:
    _register(_table, 3)


@race("Optimal tree, depth 1, 200,000 × 20")
def stump() -> Race:
    """The peer's stump is greedy, so ours may only make fewer errors."""
    from sklearn.tree import DecisionTreeClassifier

    X, y = synthetic(200_000)
    return Race(
        ours=lambda: wk.OptimalTreeClassifier(max_depth=1).fit(X, y),
        peers={"scikit-learn": lambda: DecisionTreeClassifier(max_depth=1).fit(X, y)},
        agree=lambda ours, peers: all(ours.score(X, y) >= p.score(X, y) for p in peers.values()),
    )
