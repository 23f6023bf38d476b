"""The study's five data sets: the course's arrays, or stand-ins."""

from pathlib import Path

import numpy as np
from sklearn import datasets

Rows = tuple[np.ndarray, np.ndarray]


def load(data: Path | None, name: str, part: str = "train") -> Rows:
    """Images come flattened and divided by 256."""
    if data is None:
        X, y = _stand_in(name, part == "test")
    else:
        X, y = (np.load(data / "hw3_data" / name / f"{part}_{k}.npy") for k in ("data", "labels"))
    return (X.reshape(len(X), -1) / 256 if X.ndim == 3 else X), y


def _stand_in(name: str, test: bool) -> Rows:
    if name == "iris":
        X, y = datasets.load_iris(return_X_y=True)
        chosen = (np.arange(len(y)) % 5 == 0) == test
        return X[chosen], y[chosen]
    if name == "linsep":
        return datasets.make_blobs(56, centers=[(-1, -1), (1, 1)], cluster_std=0.5, random_state=0)
    if name == "nonlinsep":
        X, y = datasets.make_circles(94, noise=0.1, factor=0.4, random_state=0)
        return 1.6 * X, y
    digits = datasets.load_digits()
    y = (digits.target != 8 if name.endswith("imba") else digits.target >= 5).astype(int)
    noise = np.random.default_rng(0).normal(0, 70, digits.images.shape)
    return np.clip(digits.images * 16 + noise, 0, 255)[int(test) :: 2], y[int(test) :: 2]
