"""The survey's tables: overlapping, skewed classes, in each form that users bring."""

from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import polars as pl

FORMS = ("tall", "wide", "40 classes", "text", "gaps", "weights", "pandas", "polars")


class Rows(NamedTuple):
    X: Any
    y: np.ndarray
    weights: np.ndarray | None


@lru_cache(maxsize=3)
def table(form: str, rows: int, seed: int = 1) -> Rows:
    """16 columns and 3 classes, unless the form says otherwise; "wide" has 600 columns."""
    columns, classes = 600 if form == "wide" else 16, 40 if form == "40 classes" else 3
    shape, random = np.random.default_rng(77), np.random.default_rng(seed)
    centres, mixing = shape.normal(size=(2 * classes, 10)), shape.normal(size=(10, columns)) / 3
    cluster = random.permutation(np.arange(rows) % len(centres))
    X = (centres[cluster] + random.normal(size=(rows, 10))) @ mixing
    X += random.normal(0, 0.3, X.shape)
    X[:, ::4] = np.exp(X[:, ::4] / 2)
    named = {f"c{j}": values for j, values in enumerate(X.T)}
    if form == "gaps":
        X[random.random(X.shape) < 0.1] = np.nan
    elif form == "text":
        words = np.array([f"level {i}" for i in range(12)], dtype=object)
        codes = (X[:, 10:].T * 2 + 6).clip(0, 11).astype(int)
        X = pd.DataFrame(named | {f"c{j}": words[c] for j, c in enumerate(codes, 10)})
    elif form in ("pandas", "polars"):
        X = (pd if form == "pandas" else pl).DataFrame(named)
    weights = random.uniform(0.5, 1.0, rows) if form == "weights" else None
    return Rows(X, cluster % classes, weights)
