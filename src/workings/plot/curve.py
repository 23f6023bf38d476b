"""A score against one ordered setting."""

from typing import Any

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.ticker import LogLocator, MaxNLocator, NullLocator, StrMethodFormatter

from workings.arrays import Floats
from workings.plot import canvas, palette


def draw_curve(ax: Axes, x: Floats, y: Floats, spread: Floats, position: int = 0) -> Artist:
    """One line, in a band of plus and minus `spread`."""
    colour = palette.colour(position)
    ax.fill_between(x, y - spread, y + spread, color=colour, alpha=0.14, linewidth=0)
    marker = palette.marker(position) if len(x) <= 40 else ""
    return ax.plot(x, y, color=colour, linewidth=1.5, marker=marker, markersize=3.8)[0]


def ring(ax: Axes, x: float, y: float) -> Artist:
    """Circle the chosen point."""
    style: dict[str, Any] = {"mfc": "none", "mec": palette.HIGHLIGHT, "mew": 1.8, "zorder": 4}
    return ax.plot(x, y, "o", markersize=11, **style)[0]


def scale_settings(ax: Axes, values: Floats) -> None:
    """Use a logarithmic axis if the settings are spread more evenly on one."""
    values = np.unique(values)
    positive = values[values > 0]
    if len(positive) > 2 and values[0] >= 0 and positive[-1] >= 30 * positive[0]:  # noqa: SIM102
        if np.median(positive) < 0.25 * positive[-1]:
            if values[0] == 0:
                ax.set_xscale("symlog", linthresh=10 ** np.floor(np.log10(positive[0])))
            else:
                ax.set_xscale("log")
                if positive[-1] <= 1000 * positive[0]:
                    ax.xaxis.set_major_locator(LogLocator(subs=(1, 2, 5)))
            ax.xaxis.set_major_formatter(StrMethodFormatter("{x:g}"))
            ax.xaxis.set_minor_locator(NullLocator())
            return
    if (values == np.round(values)).all():
        ax.xaxis.set_major_locator(MaxNLocator(integer=True, steps=[1, 2, 5, 10], min_n_ticks=1))


def legend_above(ax: Axes, handles: list[Artist], names: list[str]) -> None:
    canvas.legend(ax, handles, names, loc="lower left", bbox_to_anchor=(0, 1.03), ncols=3)
