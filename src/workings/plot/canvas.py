"""Figures that need no pyplot, and the look that all the pictures share."""

from collections.abc import Sequence
from io import BytesIO
from typing import Any, Literal

import numpy as np
from matplotlib import rcParams
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.backend_bases import RendererBase
from matplotlib.figure import Figure
from matplotlib.layout_engine import LayoutEngine
from matplotlib.ticker import Formatter, FuncFormatter

from workings.plot.lettering import font, shown, width
from workings.plot.palette import FAINT, GREY, INK

SIZE = 9.0  # of ordinary text, in points
_LEGEND_ROWS = 22
MAX_LEGEND = 3 * _LEGEND_ROWS


class _Picture(Figure):
    """A figure that a notebook shows although pyplot does not know of it."""

    _layout_due: LayoutEngine | None = None

    def savefig(self, *args: Any, **kwargs: Any) -> None:
        """matplotlib draws a figure that has a layout engine twice; here one draw does both."""
        engine = self.get_layout_engine()
        if engine is None or rcParams["figure.autolayout"]:  # there, None is the tight engine
            super().savefig(*args, **kwargs)
            return
        self.set_layout_engine(None)
        self._layout_due = engine
        try:
            super().savefig(*args, **kwargs)
        finally:
            self.set_layout_engine(engine)
            self._layout_due = None

    def draw(self, renderer: RendererBase) -> None:
        engine, self._layout_due = self._layout_due, None
        if engine is not None:
            engine.execute(self)
        super().draw(renderer)

    def _repr_png_(self) -> tuple[bytes, dict[str, int]]:
        image = BytesIO()
        self.savefig(image, format="png", dpi=2 * self.dpi)
        return image.getvalue(), {"width": round(self.get_figwidth() * self.dpi)}


class _PictureAxes(Axes):
    def _repr_png_(self) -> tuple[bytes, dict[str, int]]:
        return self.figure._repr_png_()  # type: ignore[union-attr]


def axes(ax: Axes | None, wide: float, high: float) -> Axes:
    """The given axes, or those of a new figure of this many inches."""
    if ax is None:
        figure = _Picture((wide, high), layout="constrained", facecolor="white")
        ax = figure.add_subplot(axes_class=_PictureAxes, facecolor="white")
    ax.tick_params(labelsize=SIZE - 0.5, length=3, color=GREY, labelcolor=INK)
    ax.spines[:].set_color(GREY)
    return ax


def name_axes(ax: Axes, x: str = "", y: str = "") -> None:
    for setter, name in ((ax.set_xlabel, x), (ax.set_ylabel, y)):
        text = shown(name, 56)
        setter(text, size=SIZE + 0.5, color=INK, **font(text))


def name_ticks(
    ax: Axes, which: Literal["x", "y"], at: Any, names: Sequence[str], slanted: bool = False
) -> None:
    """Label ticks with text that has been through `shown`."""
    style = font(*names)
    if slanted:
        style |= {"rotation": 45, "ha": "right", "rotation_mode": "anchor"}
    (ax.xaxis if which == "x" else ax.yaxis).set_ticks(at, names, **style)


def inches(names: Sequence[str]) -> float:
    """The room that the widest of these labels needs."""
    return max((width(name, SIZE) for name in names), default=0.0) / 72


def legend_inches(names: Sequence[str]) -> float:
    return np.ceil(len(names) / _LEGEND_ROWS) * (inches(names) + 0.55)


def side_legend(ax: Axes, handles: Sequence[Artist], names: Sequence[str]) -> None:
    """A legend to the right of the axes, where it hides nothing."""
    columns = -(-len(names) // _LEGEND_ROWS)
    legend(ax, handles, names, loc="upper left", bbox_to_anchor=(1.02, 1), ncols=columns)


def legend(ax: Axes, handles: Sequence[Artist], names: Sequence[str], **place: Any) -> None:
    box = ax.legend(
        handles,
        names,
        frameon=False,
        fontsize=SIZE - 0.5,
        labelcolor=INK,
        handlelength=1.6,
        handletextpad=0.5,
        columnspacing=1.3,
        borderaxespad=0,
        borderpad=0.2,
        **place,
    )
    for text in box.get_texts():
        text.set(**font(text.get_text()))


def percentages() -> Formatter:
    return FuncFormatter(lambda share, _: f"{round(100 * share, 6):g}%")


def open_frame(ax: Axes, grid: Literal["x", "y"]) -> None:
    """Two spines and a faint grid, for curves and dots."""
    ax.spines[["top", "right"]].set_visible(False)
    ax.grid(axis=grid, color=FAINT, linewidth=0.5)
    ax.set_axisbelow(True)
