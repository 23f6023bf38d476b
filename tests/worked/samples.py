"""Small random tables, full of ties and gaps, and conventions to fit them under."""

import numpy as np
import pandas as pd
from hypothesis import strategies as st

CONVENTIONS = st.fixed_dictionaries(
    {
        "criterion": st.sampled_from(["gini", "entropy", "error", "gain_ratio"]),
        "categorical_splits": st.sampled_from(["binary", "multiway"]),
        "thresholds": st.sampled_from(["midpoint", "observed"]),
        "equal_goes": st.sampled_from(["left", "right"]),
        "significance": st.sampled_from([None, None, 0.3]),
        "max_depth": st.sampled_from([None, 2]),
        "min_samples_leaf": st.sampled_from([1, 1, 2]),
        "min_impurity_decrease": st.sampled_from([0.0, 0.0, 0.03]),
    }
)


def messy(seed, gaps=True):
    random = np.random.default_rng(seed)
    rows = int(random.integers(6, 22))
    X = pd.DataFrame(
        {
            "size": random.integers(0, 5, rows) / 10,
            "kind": random.choice(list("pqrst")[: random.integers(2, 6)], rows),
            "age": random.integers(0, 4, rows).astype(float),
        }
    )
    if gaps and seed % 2:
        X = X.mask(random.random(X.shape) < 0.12)
    return X, np.arange(rows) % random.integers(2, 4)
