"""The handout's drawing function."""

from typing import Any

from matplotlib.axes import Axes
from numpy.typing import ArrayLike

import workings as wk


def draw_svm(
    clf: Any,
    x: ArrayLike,
    y: ArrayLike,
    x1_min: float,
    x1_max: float,
    x2_min: float,
    x2_max: float,
    target: str | None = None,
) -> Axes:
    """Regions, dashed margins and filled support vectors; saved to the file `target` if given."""
    ax = wk.plot_regions(clf, x, y, limits=(x1_min, x1_max, x2_min, x2_max))
    if target is not None:
        ax.figure.savefig(target)
    return ax
