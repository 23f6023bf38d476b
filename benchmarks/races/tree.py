"""The greedy tree. oneDAL bins the values, so only scikit-learn's answers are compared."""

from functools import partial
from typing import Any

import numpy as np
from sklearn import model_selection, tree

import workings as wk
from benchmarks import data
from benchmarks.harness import Race, race


def fit(
    X: np.ndarray,
    y: np.ndarray,
    targets: dict | None = None,
    xgboost: bool = False,
    **settings: Any,
) -> Race:
    from sklearnex.ensemble import RandomForestClassifier
    from xgboost import XGBClassifier

    forest = RandomForestClassifier(1, bootstrap=False, max_features=None, **settings)
    peers = {"scikit-learn": lambda: tree.DecisionTreeClassifier(**settings).fit(X, y)}
    if settings.get("criterion", "gini") == "gini":  # it has no other, and would call scikit-learn
        peers["oneDAL"] = lambda: forest.fit(X, y)
    if xgboost:
        booster = XGBClassifier(n_estimators=1, tree_method="exact", **settings)
        peers["XGBoost"] = lambda: booster.fit(X, y)

    def agree(ours: Any, theirs: Any) -> bool:
        # Ties and float32 part the trees, but not by much.
        peer = theirs.get("scikit-learn", ours)
        leaves = peer.get_n_leaves()
        if peer is not ours:  # under weights, rounding makes scikit-learn split pure nodes
            pure = np.count_nonzero(peer.tree_.value[:, 0], axis=1) == 1
            leaves -= np.count_nonzero(pure & (peer.tree_.children_left >= 0))
        alike = abs(ours.get_n_leaves() / leaves - 1) < 0.03
        return alike and (ours.predict(X) == peer.predict(X)).mean() > 0.999

    model = wk.DecisionTreeClassifier(**settings)
    return Race(lambda: model.fit(X, y), peers, agree, targets or {"fastest": 2.0})


BOTH = {"fastest": 2.0, "scikit-learn": 20.0}
WORKLOADS = {
    "200,000 × 20": lambda **kw: fit(*data.synthetic(200_000), BOTH, **kw),
    "26 classes": lambda **kw: fit(*data.synthetic(200_000, classes=26), **kw),
    "depth 6": lambda **kw: fit(*data.synthetic(200_000), xgboost=not kw, max_depth=6, **kw),
    "spam": lambda **kw: fit(*data.spam(), **kw),
    "Fashion-MNIST 10,000": lambda **kw: fit(*(part[:10_000] for part in data.fashion()), **kw),
}
for name, build in WORKLOADS.items():
    race(f"tree, gini, {name}")(build)
    race(f"tree, entropy, {name}")(partial(build, criterion="entropy"))


@race("tree, balanced weights, 200,000 × 20")
def weighted() -> Race:
    return fit(*data.synthetic(200_000), class_weight="balanced")


def predict(rows: int) -> Race:
    X, y = data.synthetic(200_000)
    ours, theirs = wk.DecisionTreeClassifier().fit(X, y), tree.DecisionTreeClassifier().fit(X, y)
    return Race(
        lambda: ours.predict(X[:rows]),
        {"scikit-learn": lambda: theirs.predict(X[:rows])},
        lambda found, peers: all((found == peer).all() for peer in peers.values()),
    )


race("tree, predict 200,000 rows")(partial(predict, 200_000))
race("tree, predict one row")(partial(predict, 1))


def grid(name: str, values: list) -> Race:
    X, y = data.spam()
    ours = wk.GridSearchCV(wk.DecisionTreeClassifier(), {name: values}, cv=5)
    theirs = model_selection.GridSearchCV(tree.DecisionTreeClassifier(), {name: values}, n_jobs=-1)

    def agree(found: Any, peers: dict) -> bool:
        means = [search.cv_results_["mean_test_score"] for search in (found, *peers.values())]
        return np.ptp(means, axis=0).max() < 0.015

    peers = {"scikit-learn": lambda: theirs.fit(X, y)}
    return Race(lambda: ours.fit(X, y), peers, agree, {"fastest": 10.0})


race("tree, grid over depth")(partial(grid, "max_depth", range(1, 21)))
race("tree, grid over ccp_alpha")(partial(grid, "ccp_alpha", np.geomspace(1e-4, 0.03, 20)))


@race("tree, n log n to 2,000,000 rows")
def growth() -> Race:
    """The peer is our own fit on a tenth of the rows, which n log n makes 11.9 times as quick."""
    X, y = data.synthetic(2_000_000)
    model, small = wk.DecisionTreeClassifier(), wk.DecisionTreeClassifier()
    peers = {"200,000 rows": lambda: small.fit(X[:200_000], y[:200_000])}
    return Race(
        lambda: model.fit(X, y), peers, lambda ours, _: ours.score(X, y) == 1, {"fastest": 1 / 15}
    )
