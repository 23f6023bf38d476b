"""The handout's tree functions. A bucket is a list of class counts."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike

from workings import impurity

Bucket = Sequence[float]


def entropy(bucket: Bucket) -> float:
    return impurity.entropy(bucket)


def gini(bucket: Bucket) -> float:
    return impurity.gini(bucket)


def info_gain(parent_bucket: Bucket, left_bucket: Bucket, right_bucket: Bucket) -> float:
    return entropy(parent_bucket) - impurity.weighted_impurity(
        [left_bucket, right_bucket], "entropy"
    )


def avg_gini_index(left_bucket: Bucket, right_bucket: Bucket) -> float:
    return impurity.weighted_impurity([left_bucket, right_bucket], "gini")


def chi_squared_test(left_bucket: Bucket, right_bucket: Bucket) -> tuple[float, int]:
    """The statistic and its degrees of freedom."""
    return impurity.chi_squared([left_bucket, right_bucket])[:2]


def calculate_split_values(
    data: ArrayLike, labels: ArrayLike, num_classes: int, attr_index: int, heuristic_name: str
) -> np.ndarray:
    """Rows of (midpoint, score), ascending. An absent class changes no score, nor `num_classes`."""
    criterion = {"info_gain": "entropy", "avg_gini_index": "gini"}[heuristic_name]
    table = impurity.candidate_splits(data, labels, attr_index, criterion)
    return np.column_stack([table.threshold, table.impurity if criterion == "gini" else table.gain])
