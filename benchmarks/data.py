"""The workloads' data."""

import gzip
import os
from functools import cache
from pathlib import Path

import numpy as np

SHARED = Path(__file__).parents[2] / "shared" / "data"
# Where Debian's dataset-fashion-mnist package puts Zalando's files.
FASHION = Path(os.environ.get("FASHION_MNIST", "/usr/share/datasets/fashion-mnist"))


@cache
def synthetic(
    rows: int, columns: int = 20, classes: int = 2, seed: int = 0
) -> tuple[np.ndarray, np.ndarray]:
    """scikit-learn's `make_classification`, with its defaults wherever the shape allows them."""
    from sklearn.datasets import make_classification

    shape = {}
    if classes > 2 or columns < 4:
        shape = {"n_informative": min(columns, max(columns // 2, 8)), "n_redundant": 0}
    return make_classification(rows, columns, n_classes=classes, random_state=seed, **shape)


@cache
def fashion(part: str = "train") -> tuple[np.ndarray, np.ndarray]:
    """Fashion-MNIST ("train" or "t10k") as float64 pixels from 0 to 1."""

    def read(name: str, header: int) -> np.ndarray:
        raw = gzip.decompress((FASHION / f"{part}-{name}-ubyte.gz").read_bytes())
        return np.frombuffer(raw, np.uint8, offset=header)

    return read("images-idx3", 16).reshape(-1, 784) / 255, read("labels-idx1", 8).astype(int)


@cache
def spam() -> tuple[np.ndarray, np.ndarray]:
    table = np.loadtxt(SHARED / "courses/spam/spambase.data", delimiter=",")
    return np.ascontiguousarray(table[:, :-1]), table[:, -1].astype(int)
