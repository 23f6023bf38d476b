"""A table of shaded cells, as the confusion matrix and the grid both draw it."""

from typing import Any

import numpy as np
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.colors import ListedColormap, Normalize
from matplotlib.text import Text

from workings.arrays import Floats
from workings.plot import canvas, palette
from workings.plot.lettering import font

_SHADES = ListedColormap(colormaps["Blues"](np.linspace(0, 0.92, 48)))
_MAX_DRAWN_CELLS = 4000  # more go into a vector file as one image


class Heat:
    """Cell (row, column) is centred on y = row, x = column. A NaN is left blank."""

    def __init__(self, ax: Axes, values: Floats, low: float, high: float) -> None:
        self.ax, self.values, self.scale = ax, values, Normalize(low, high)
        rows, columns = values.shape
        many = values.size > _MAX_DRAWN_CELLS
        style: dict[str, Any] = {"cmap": _SHADES, "norm": self.scale}
        self.cells = (
            ax.imshow(values, aspect="auto", **style)
            if many
            else ax.pcolormesh(
                np.arange(columns + 1) - 0.5,
                np.arange(rows + 1) - 0.5,
                values,
                edgecolors="white",
                linewidth=0.8,
                **style,
            )
        )
        ax.set(xlim=(-0.5, columns - 0.5), ylim=(rows - 0.5, -0.5))
        ax.grid(False)
        ax.spines[:].set_visible(False)
        ax.tick_params(length=0)

    def write(self, row: int, column: int, text: str, size: float, bold: bool = False) -> None:
        dark = self.scale(self.values[row, column]) > 0.66
        label = Text(
            column,
            row,
            text,
            ha="center",
            va="center_baseline" if "\n" not in text else "center",
            size=size,
            color="white" if dark else palette.INK,
            in_layout=False,
            clip_on=False,
            **font(bold=bold),
        )
        self.ax.add_artist(label)

    def add_key(self, label: str) -> None:
        """A colour bar, for a table too large to carry its numbers."""
        bar = self.ax.figure.colorbar(self.cells, ax=self.ax, fraction=0.04, aspect=30, pad=0.02)
        bar.set_label(label, size=canvas.SIZE, **font(label))
        bar.ax.tick_params(labelsize=canvas.SIZE - 1)
        bar.ax.spines[:].set_visible(False)
