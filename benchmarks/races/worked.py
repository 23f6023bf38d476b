"""Explaining or marking a model of 200,000 rows, against three fits of that model."""

import warnings
from functools import partial

import workings as wk
from benchmarks.data import synthetic
from benchmarks.harness import Race, race

ROWS = 200_000
MODELS = {
    "tree": lambda: wk.DecisionTreeClassifier(),
    "tree of depth 10": lambda: wk.DecisionTreeClassifier(max_depth=10),
    "tree of depth 6": lambda: wk.DecisionTreeClassifier(max_depth=6),
    "tree of depth 1": lambda: wk.DecisionTreeClassifier(max_depth=1),
    "small tree": lambda: wk.SmallTreeClassifier(),
    "optimal tree of depth 1": lambda: wk.OptimalTreeClassifier(max_depth=1),
    "nearest means": lambda: wk.NearestCentroid(),
    "perceptron, 10 passes": lambda: wk.Perceptron(max_iter=10),
    "neighbours": lambda: wk.KNeighborsClassifier(),
    "linear SVM": lambda: wk.SVC(kernel="linear"),
    "rbf SVM": lambda: wk.SVC(),
}


def explaining(name: str) -> Race:
    X, y = synthetic(ROWS)
    if "SVM" in name:  # with a gap between the classes, a fit on this many rows takes seconds
        X = X + 1.5 * y[:, None]
    with warnings.catch_warnings(action="ignore"):
        model = MODELS[name]().fit(X, y)
    return Race(
        ours=lambda: str(wk.explain(model, X, y)),
        peers={"one fit": lambda: MODELS[name]().fit(X, y)},
        agree=lambda text, peers: text == str(wk.explain(peers["one fit"], X, y)),
        targets={"one fit": 1 / 3},
    )


def marking(depth: int | None) -> Race:
    X, y = synthetic(ROWS)
    fit = partial(wk.DecisionTreeClassifier(max_depth=depth).fit, X, y)
    text = wk.to_text(fit())
    return Race(
        ours=lambda: wk.check(X, y, text, max_depth=depth),
        peers={"one fit": fit},
        agree=lambda verdict, peers: bool(verdict) and text == wk.to_text(peers["one fit"]),
        targets={"one fit": 1 / 3},
    )


race("check: tree")(partial(marking, None))
race("check: tree of depth 6")(partial(marking, 6))
for _name in MODELS:
    race(f"explain: {_name}")(partial(explaining, _name))
