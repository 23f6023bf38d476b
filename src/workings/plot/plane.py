"""Labelled points on two features: the frame, the marks and the legend of a map."""

import math
from dataclasses import dataclass
from functools import cache, cached_property, partial
from itertools import product
from typing import Any

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.collections import PathCollection
from matplotlib.lines import Line2D
from matplotlib.path import Path
from matplotlib.ticker import FuncFormatter, MaxNLocator
from matplotlib.transforms import Affine2D

from workings.arrays import Bools, Floats, Ints
from workings.encoding import Table, learn
from workings.encoding.labels import encode_labels
from workings.errors import DataError, SettingError
from workings.plot import canvas, palette
from workings.plot.lettering import shown

Entries = list[tuple[Artist, str]]
_MAX_VECTOR_POINTS = 5000  # more go into a vector file as one image
_DAY = 86400
_PLACE: dict[str, Any] = {"linestyle": "", "marker": "o", "color": palette.INK, "mew": 0}


@dataclass(frozen=True)
class Plane:
    """The rows, and the window on them."""

    table: Table
    classes: list[Any]
    codes: Ints
    window: Floats  # [[x_min, x_max], [y_min, y_max]]

    @property
    def complete(self) -> Bools:
        """The rows that have a place on the map."""
        return ~np.isnan(self.table.values[:, 0]) & ~np.isnan(self.table.values[:, 1])

    @cached_property
    def seats(self) -> Ints:
        """For each row: its class's turn among the classes at its place, and their number."""
        places = np.ascontiguousarray(self.table.values).view(complex).ravel()
        place = np.unique(places, return_inverse=True, equal_nan=False)[1]
        pairs, pair = np.unique(place * len(self.classes) + self.codes, return_inverse=True)
        sharing = np.bincount(pairs // len(self.classes))
        return np.column_stack([pair - (sharing.cumsum() - sharing)[place], sharing[place]])

    @property
    def shared(self) -> Bools:
        """The rows that coincide with a row of another class."""
        return self.seats[:, 1] > 1

    @property
    def boundary_layer(self) -> float:
        """Boundaries go under the points, unless there are enough points to hide them."""
        return 4.5 if len(self.codes) > 1000 else 2

    def frame(self, ax: Axes | None, extras: Entries, hollow: bool = False) -> Axes:
        """Axes with their limits, names and legend; `extras` follow the classes there."""
        entries: Entries = [
            (mark(k, "white" if hollow else palette.colour(k)), shown(name, 26, self._name_lines))
            for k, name in enumerate(self.classes[: canvas.MAX_LEGEND - 7])
        ]
        if unlisted := len(self.classes) - len(entries):
            entries.append((Line2D([], [], linestyle=""), f"and {unlisted:,} more classes"))
        entries += extras
        if self.shared.any():
            entries.append((Line2D([], [], markersize=2.5, **_PLACE), "place of several\nclasses"))
        if hidden := np.count_nonzero(~self.complete):
            entries.append((Line2D([], [], linestyle=""), f"{hidden:,} with gaps\nnot drawn"))
        names = [name for _, name in entries]
        ax = canvas.axes(ax, 4.9 + canvas.legend_inches(names), 4.3 if len(names) < 18 else 4.9)
        ax.set(xlim=self.window[0], ylim=self.window[1])
        ax.grid(False)
        canvas.side_legend(ax, [handle for handle, _ in entries], names)
        canvas.name_axes(ax, *self.table.schema.names)
        self._name_values(ax)
        return ax

    def draw_points(self, ax: Axes, hollow: Bools | None = None) -> None:
        """A mark for each row. Those of classes that share a place stand around a dot there."""
        hollow = np.zeros(len(self.codes), dtype=bool) if hollow is None else hollow
        for is_hollow in (True, False):
            self._draw_marks(ax, (hollow == is_hollow) & self.complete, is_hollow)
        if self.shared.any():
            x, y = np.unique(self.table.values[self.shared], axis=0).T
            size, crowded = 0.3 * math.sqrt(self._mark_area), len(x) > _MAX_VECTOR_POINTS
            ax.add_artist(Line2D(x, y, markersize=size, zorder=4.2, rasterized=crowded, **_PLACE))

    def _draw_marks(self, ax: Axes, rows: Bools, hollow: bool) -> None:
        alone = np.flatnonzero(rows & ~self.shared)
        # In a crowd the classes take turns, or the last would bury the others.
        turns = max(1, 48 // len(self.classes)) if len(self.codes) > _MAX_VECTOR_POINTS else 1
        for turn, k in product(range(turns), np.unique(self.codes[alone]).tolist()):
            self._scatter(ax, alone[self.codes[alone] == k][turn::turns], k, hollow)
        together = np.flatnonzero(rows & self.shared)
        for k in np.unique(self.codes[together]).tolist():
            own = together[self.codes[together] == k]
            own = own[np.unique(self.table.values[own], axis=0, return_index=True)[1]]
            marks = self._scatter(ax, own, k, hollow)
            seated = cache(partial(_seated, marks.get_paths()[0]))
            marks.set_paths([seated(*seat) for seat in self.seats[own].tolist()])

    def _scatter(self, ax: Axes, rows: Ints, k: int, hollow: bool) -> PathCollection:
        crowded, (x, y) = len(self.codes) > _MAX_VECTOR_POINTS, self.table.values[rows].T
        return ax.scatter(
            x,
            y,
            s=self._mark_area * (0.75 if hollow else 1),
            marker=palette.marker(k),
            facecolors="white" if hollow else palette.colour(k),
            edgecolors=palette.colour(k) if hollow else "white",
            linewidths=0.8 if hollow else 0.0 if crowded else 0.4,
            zorder=3 if hollow else 4,
            rasterized=crowded,
        )

    @property
    def _mark_area(self) -> float:
        return float(np.clip(480 / np.sqrt(len(self.codes)), 3, 55))

    @property
    def _name_lines(self) -> int:
        return 2 if len(self.classes) <= 8 else 1

    def _name_values(self, ax: Axes) -> None:
        for j, column in enumerate(self.table.schema.columns):
            axis = ax.yaxis if j else ax.xaxis
            if column.kind == "category":
                at = range(0, len(column.levels), -(-len(column.levels) // 20))
                names = [shown(column.levels[k], 18, 1) for k in at]
                slanted = j == 0 and canvas.inches(names) * len(names) > 3.8
                canvas.name_ticks(ax, "y" if j else "x", at, names, slanted)
            elif column.kind != "number":
                low, high = self.window[j]
                unit = _DAY if high - low > 4 * _DAY or column.kind == "date" else 1
                steps = MaxNLocator(4, integer=True).tick_values(low / unit, high / unit)
                ticks = np.asarray(steps) * unit
                axis.set_ticks(ticks[(ticks >= low) & (ticks <= high)])
                axis.set_major_formatter(
                    FuncFormatter(lambda at, _, c=column: c.show(at).replace(" ", "\n"))
                )


def _seated(shape: Path, turn: int, sharing: int) -> Path:
    """A mark one unit wide, moved to its seat in a ring. The marks of a large ring shrink."""
    radius, angle = 0.5 / math.sin(math.pi / sharing), 2 * math.pi * turn / sharing
    seat = Affine2D().translate(-radius * math.cos(angle), radius * math.sin(angle))
    return shape.transformed(seat.scale(min(0.85, 1.3 / (radius + 0.5))))


def mark(position: int, face: str, size: float = 6) -> Line2D:
    """A class's mark, for a legend."""
    shape, edge = palette.marker(position), palette.colour(position)
    return Line2D([], [], linestyle="", marker=shape, mfc=face, mec=edge, markersize=size)


def read_plane(X: Any, y: Any, limits: Any, known: Any = (), margin: float = 0.06) -> Plane:
    """Read rows of two columns. The `known` classes come first, so their colours never change."""
    table, (present, codes) = learn(X), encode_labels(y)
    if len(table.schema) != 2:
        raise DataError(
            f"A map needs exactly two features, but X has {len(table.schema)}. Choose two, and "
            "fit any model on those."
        )
    if len(codes) != len(table):
        raise DataError(f"X has {len(table):,} rows, but y has {len(codes):,} labels.")
    table.check_finite()
    if np.isnan(table.values).any(axis=1).all():
        raise DataError("No row has both features, so there is nothing to draw.")
    classes = list(dict.fromkeys([*np.asarray(known).tolist(), *present.tolist()]))
    place = {label: k for k, label in enumerate(classes)}
    codes = np.array([place[label] for label in present.tolist()])[codes]
    window = _around(table, margin) if limits is None else _given(limits)
    return Plane(table, classes, codes, window)


def _around(table: Table, margin: float) -> Floats:
    low, high = np.nanmin(table.values, axis=0), np.nanmax(table.values, axis=0)
    if (np.maximum(-low, high) > 1e300).any():
        raise DataError("Values beyond 1e300 cannot be drawn; rescale them.")
    flat = _DAY * np.array([column.kind.startswith("date") for column in table.schema.columns])
    pad = np.where(high > low, margin * (high - low), np.maximum(flat, 1))
    pad = np.where(table.schema.categorical, 0.5, np.maximum(pad, 1e-12 * np.abs(high)))
    return np.column_stack([low - pad, high + pad])


def _given(limits: Any) -> Floats:
    try:
        window = np.asarray(limits, dtype=float).reshape(2, 2)
    except (TypeError, ValueError):
        window = np.zeros((2, 2))
    if not (np.isfinite(window).all() and (window[:, 0] < window[:, 1]).all()):
        raise SettingError(
            f"limits must be (x_min, x_max, y_min, y_max), each pair ascending; got {limits!r}."
        )
    return window
