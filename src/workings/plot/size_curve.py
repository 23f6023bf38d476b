"""How a small tree chose its size."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.patches import Patch

from workings.errors import SettingError
from workings.estimator.wrappers import unwrap
from workings.plot import canvas, curve, palette


def plot_size_curve(model: Any, *, ax: Axes | None = None) -> Axes:
    """Draw a fitted `SmallTreeClassifier`'s accuracy against its leaves, and ring its choice."""
    tree = unwrap(model).model
    if not hasattr(tree, "size_curve_"):
        raise SettingError("Only a fitted SmallTreeClassifier has a size curve.")
    sizes, chosen = tree.size_curve_, tree.get_n_leaves()
    order = np.argsort(sizes.leaves, kind="stable")
    leaves, accuracy = sizes.leaves[order], sizes.accuracy[order]
    ax = canvas.axes(ax, 5.8, 3.1)
    handles = [
        curve.draw_curve(ax, leaves, accuracy, sizes.standard_error[order]),
        Patch(color=palette.tint(0, 0.14)),
        curve.ring(ax, chosen, np.interp(chosen, leaves, accuracy)),
    ]
    choice = f"chosen: {chosen:,} {'leaf' if chosen == 1 else 'leaves'}"
    curve.legend_above(ax, handles, ["cross-validated", "± one standard error", choice])
    curve.scale_settings(ax, leaves)
    canvas.name_axes(ax, "Leaves", "Accuracy")
    ax.yaxis.set_major_formatter(canvas.percentages())
    canvas.open_frame(ax, "y")
    return ax
