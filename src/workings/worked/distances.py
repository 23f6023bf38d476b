"""The formula of each metric, and the numbers of two rows put into it."""

from typing import Any

import numpy as np

from workings.document import notation
from workings.document.formulas import Term
from workings.worked.arithmetic import abridged, factor, number, tidy

NAMES = {
    "euclidean": "Euclidean",
    "manhattan": "city-block (Manhattan)",
    "chebyshev": "Chebyshev",
    "cosine": "cosine",
    "hamming": "Hamming",
    "gower": "Gower",
}
_FORMULAS = {
    "euclidean": "√[∑_j (x_j − z_j)^2]",
    "manhattan": "∑_j |x_j − z_j|",
    "chebyshev": "max_j |x_j − z_j|",
    "cosine": "1 − [x · z]/[‖x‖ ‖z‖]",
    "hamming": '"columns that differ"/"columns compared"',
    "gower": '[∑_j d_j]/"columns compared"',
}


def formula(metric: str) -> Term:
    return notation("d(x, z) = " + _FORMULAS[metric])


def substituted(metric: str, x: Any, z: Any, most: int) -> list[Term]:
    """The steps from two points to their distance, for a metric that works on numbers."""
    if metric == "cosine":
        with np.errstate(all="ignore"):
            parts = [float(part) for part in (x @ z, np.linalg.norm(x), np.linalg.norm(z))]
        usable = np.isfinite(parts).all() and parts[1] and parts[2]
        return [notation("1 − {}/[{} × {}]", *map(number, parts))] if usable else []
    shape = "({} − {})^2" if metric == "euclidean" else "|{} − {}|"
    pairs = zip(x[:most], z[:most], strict=True)
    terms = [notation(shape, tidy(a), factor(tidy(b))) for a, b in pairs]
    if metric == "chebyshev":
        return [notation("max({})", abridged(",", terms, len(x)))]
    if metric == "manhattan":
        return [abridged("+", terms, len(x))]
    with np.errstate(all="ignore"):
        squares = np.square(x - z).sum()
    steps = [abridged("+", terms, len(x)), *([tidy(squares)] if 0 < squares < np.inf else [])]
    return [notation("√{}", step) for step in steps]
