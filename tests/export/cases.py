"""Seeded awkward tables and models, with rows that sit where an export is likely to go wrong."""

import warnings
from datetime import date, datetime, timedelta

import numpy as np
import polars as pl
from sklearn import preprocessing
from sklearn.exceptions import ConvergenceWarning
from sklearn.feature_selection import VarianceThreshold
from sklearn.impute import SimpleImputer
from sklearn.pipeline import make_pipeline

import workings as wk

NAMES = [
    'R&D "x"',
    "$_in_$",
    "a`b]c",
    "back\\slash'",
    "two\nlines",
    "select",
    "größe",
    "%s ?",
    "row",
]
TEXTS = [
    "a",
    "A",
    "a ",
    "",
    "it's",
    "\\",
    "x\r\ny",
    "--;",
    "${v}",
    "é",
    "e",
    "山",
    "NULL",
    '"',
    "%",
]
LABELS = [["<5", "it's", "a\\b\n", "日本"], [3, -1, 10, 0], [False, True], [1.0, 2.0, 5.0]]
KINDS = ["real", "decimal", "whole", "text", "flag", "day", "moment"]
ROWS = 40


def column(kind, rng):
    few = rng.integers(0, 8, ROWS).tolist()
    match kind:
        case "real":
            return (rng.normal(size=ROWS) * 10.0 ** rng.integers(-9, 9)).tolist()
        case "decimal":
            return [k / 10 - 0.3 for k in few]
        case "whole":
            return [k + 1_700_000_000 for k in few] if rng.random() < 0.3 else few
        case "text":
            return [TEXTS[k] for k in rng.permutation(len(TEXTS))[few]]
        case "flag":
            return [k > 3 for k in few]
        case "day":
            return [date(1969, 12, 28) + timedelta(days=k) for k in few]
    step = int(rng.choice([1, 333, 10**6, 6 * 3600 * 10**6]))
    return [datetime(2024, 2, 29, 12) + timedelta(microseconds=k * step) for k in few]


def near(values, rng):
    """Values on and beside every threshold that a tree could choose, and new ones."""
    if isinstance(values[0], str | bool):
        return TEXTS if isinstance(values[0], str) else [False, True]
    ordered = sorted(set(values))
    middles = [a + (b - a) / 2 for a in ordered for b in ordered[::2] if a <= b]
    if isinstance(values[0], float):
        return [float(np.nextafter(m, m * side)) for m in middles + ordered for side in (0, 1, 2)]
    if isinstance(values[0], datetime):
        return [m + timedelta(microseconds=side) for m in middles for side in (-1, 0, 1)]
    return [*ordered, ordered[0] - (ordered[-1] - ordered[0])]


def tables(rng, kinds, gaps):
    """A training frame, its labels, and rows to predict."""
    train, queries = {}, {}
    for name in rng.permutation(NAMES)[: rng.integers(1, 5)].tolist():
        values = column(rng.choice(kinds), rng)
        pool = near(values, rng)
        asked = values + [pool[k] for k in rng.integers(0, len(pool), 150)]
        holes = [None, np.nan] if isinstance(values[0], float) else [None]
        for cells, share in ((values, rng.choice([0, 0.2]) * gaps), (asked, 0.1 * gaps)):
            for k in np.flatnonzero(rng.random(len(cells)) < share):
                cells[k] = holes[k % len(holes)]
        train[name], queries[name] = values, asked
    labels = LABELS[rng.integers(len(LABELS))][: rng.integers(2, 5)]
    y = [labels[k % len(labels)] for k in rng.permutation(ROWS)]
    return pl.DataFrame(train), y, pl.DataFrame(queries)


def preparation(rng):
    """Pipeline steps, and the kinds of column that they take."""
    scalers = [
        preprocessing.StandardScaler(with_mean=rng.random() < 0.7),
        preprocessing.MinMaxScaler((-2, 3), clip=rng.random() < 0.5),
        preprocessing.MaxAbsScaler(),
        preprocessing.RobustScaler(with_scaling=rng.random() < 0.7),
    ]
    scaler, imputer = scalers[rng.integers(4)], SimpleImputer(add_indicator=rng.random() < 0.5)
    ours = wk.Standardizer(str(rng.choice(["standard", "range", "none"])))
    choices = [
        ([], KINDS),
        ([], KINDS),
        ([ours], KINDS),
        ([ours, scaler], KINDS),
        ([imputer, VarianceThreshold(), scaler], ["real", "decimal"]),
        ([scaler, imputer], ["real", "decimal"]),
    ]
    return choices[rng.integers(len(choices))]


def tree_case(seed):
    rng = np.random.default_rng(seed)
    tree = wk.DecisionTreeClassifier(
        categorical_splits=str(rng.choice(["binary", "multiway"])),
        thresholds=str(rng.choice(["midpoint", "observed"])),
        equal_goes=str(rng.choice(["left", "right"])),
        max_depth=[None, None, 3][rng.integers(3)],
    )
    steps, kinds = preparation(rng)
    X, y, queries = tables(rng, kinds, gaps=True)
    return make_pipeline(*steps, tree).fit(X, y), queries


def linear_case(seed):
    rng = np.random.default_rng(seed)
    models = [
        wk.NearestCentroid(),
        wk.NearestCentroid("manhattan"),
        wk.Perceptron(max_iter=3, average=bool(rng.integers(2))),
        wk.SVC(kernel="linear", max_iter=200),
    ]
    steps, kinds = preparation(rng)
    X, y, queries = tables(rng, kinds, gaps=bool(steps))
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        return make_pipeline(*steps, models[rng.integers(4)]).fit(X, y), queries


def on_boundaries(model, rng, width):
    """Pairs of rows that the model tells apart although they differ only in their last bits."""
    low, high = rng.normal(size=(2, 200, width)) * 3
    for _ in range(60):
        middle = low / 2 + high / 2
        same = (model.predict(middle) == model.predict(low))[:, None]
        low, high = np.where(same, middle, low), np.where(same, high, middle)
    return frame(np.vstack([low, high]))


def frame(matrix):
    return pl.DataFrame({f"x{j}": values for j, values in enumerate(np.asarray(matrix).T)})
