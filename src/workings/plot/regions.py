"""The decision regions of any classifier on two features."""

import copy
from itertools import combinations
from typing import Any

import narwhals.stable.v2 as nw
import numpy as np
from contourpy import contour_generator
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.lines import Line2D
from matplotlib.patches import PathPatch
from matplotlib.path import Path
from sklearn.utils.validation import check_is_fitted

from workings.arrays import Array, Bools, Floats, Ints
from workings.encoding import Table, encode
from workings.encoding.schema import Column
from workings.errors import DataError
from workings.estimator.wrappers import unwrap
from workings.plot import palette, tracing
from workings.plot.plane import Entries, Plane, read_plane

_DASHES = (0, (4, 3))
_MAX_CLASSES_WITH_MARGINS = 6


def plot_regions(model: Any, X: Any, y: Any, *, limits: Any = None, ax: Axes | None = None) -> Axes:
    """Draw the points, and a fitted classifier's regions and boundaries, on two features.

    Nearest means also shows its means. An SVM shows its margins dashed, and the rows that are its
    support vectors filled.

    Parameters
    ----------
    model : fitted classifier
        Ours or any other library's, alone or in a pipeline or search. The axes are in the units of
        `X`, whatever scaling the pipeline does.
    X, y : table of two columns, labels
        The points. They need not be the training rows.
    limits : (x_min, x_max, y_min, y_max), optional
        By default, a little beyond the points.
    ax : matplotlib.axes.Axes, optional
        By default, a new figure.

    Returns
    -------
    matplotlib.axes.Axes

    Examples
    --------
    >>> import workings as wk
    >>> X, y = [[0, 0], [1, 0], [2, 2], [3, 2]], ["a", "a", "b", "b"]
    >>> ax = plot_regions(wk.NearestCentroid().fit(X, y), X, y, limits=(-1, 4, -1, 3))
    >>> ax.get_xlabel()
    'x0'
    """
    view = _View(model, X, y, limits)
    plane, inner = view.plane, view.parts.model
    is_svm = hasattr(inner, "support_vectors_") and hasattr(inner, "dual_coef_")
    support = _support(view) if is_svm else np.zeros(len(plane.codes), dtype=bool)
    margins = _margins(view) if is_svm else []
    means = view.locate(inner.centroids_) if hasattr(inner, "centroids_") else None
    # A tree is quick to ask, and its regions can be thin.
    start = tracing.FINE if hasattr(inner, "tree_") else tracing.COARSE
    outlines = tracing.trace(view.classify, (plane.table.values - view.origin) / view.span, start)

    extras: Entries = [(Line2D([], [], color=palette.INK, linewidth=1), "boundary")]
    if margins:
        extras.append((Line2D([], [], color=palette.GREY, lw=0.9, linestyle=_DASHES), "margin"))
    if support.any():
        extras.append((Line2D([], [], ls="", marker="o", color=palette.GREY), "support vector"))
    if means is not None:
        style: dict[str, Any] = {"mfc": "white", "mec": palette.INK, "mew": 1.5, "markersize": 9}
        extras.append((Line2D([], [], linestyle="", marker="o", **style), "class mean"))
    ax = plane.frame(ax, extras, hollow=bool(support.any()))
    for k, outline in outlines.items():
        path = Path(view.origin + outline.vertices * view.span, outline.codes)
        ax.add_artist(PathPatch(path, facecolor=palette.tint(k), linewidth=0, zorder=0.5))
        edge = PathPatch(path, fill=False, edgecolor=palette.INK, linewidth=0.8, joinstyle="round")
        ax.add_artist(edge).set_zorder(plane.boundary_layer)
    if margins:
        dashed = LineCollection(margins, colors=palette.GREY, linewidths=0.9, linestyles=[_DASHES])
        ax.add_collection(dashed, autolim=False)
    plane.draw_points(ax, hollow=~support if support.any() else None)
    for k, (u, v) in enumerate([] if means is None else means):
        shape, face = palette.marker(k), palette.colour(k)
        ax.scatter(u, v, s=170, marker=shape, c=face, edgecolors=palette.INK, lw=1.6, zorder=5)
    return ax


class _View:
    """A model seen through the window: it is asked in the kind of table that the user gave."""

    def __init__(self, model: Any, X: Any, y: Any, limits: Any) -> None:
        self.parts = unwrap(model)
        if hasattr(self.parts.model, "__sklearn_tags__"):
            check_is_fitted(self.parts.model)
        first = (*self.parts.steps, self.parts.model)[0]
        if (n := getattr(first, "n_features_in_", 2)) != 2:
            raise DataError(f"A map needs a model of exactly two features, but this one has {n}.")
        self.X = encode(X, first.schema_) if hasattr(first, "schema_") else X
        if isinstance(self.X, Table) and not first.schema_.named:
            self.X = X  # its names, if it has any, are better than x0 and x1
        self.ours = hasattr(first, "schema_")
        self.plane: Plane = read_plane(self.X, y, limits, getattr(self.parts.model, "classes_", ()))
        self.origin, self.span = self.plane.window[:, 0], np.ptp(self.plane.window, axis=1)

    def inputs(self, points: Floats) -> Any:
        """What reaches the final model for these points."""
        schema = self.plane.table.schema
        if schema.categorical.any():
            nearest = np.clip(np.round(points), 0, schema.n_levels - 1)
            points = np.where(schema.categorical, nearest, points)
        if self.ours or isinstance(self.X, Table):
            return self.parts.transform(Table(schema, points))
        columns = [_decode(column, points[:, j]) for j, column in enumerate(schema.columns)]
        frame = nw.from_native(self.X, pass_through=True)
        if isinstance(frame, nw.DataFrame):
            named = dict(zip(frame.columns, columns, strict=True))
            table = nw.from_dict(named, backend=frame.implementation).to_native()
        else:
            table = points if schema.all_numbers else np.array(columns, dtype=object).T
        return self.parts.transform(table)

    def classify(self, fractions: Floats) -> Ints:
        labels = np.asarray(
            self.parts.model.predict(self.inputs(self.origin + fractions * self.span))
        )
        codes = np.full(len(labels), -1)
        for k, label in enumerate(self.plane.classes):
            codes[labels == label] = k
        if (codes < 0).any():
            raise DataError(f"The model predicts {labels[codes.argmin()]!r}, which is no class.")
        return codes

    def locate(self, inner: Floats) -> Floats | None:
        """Take points back through the pipeline; None unless it is linear and can be undone."""
        if inner.shape[1] != 2 or self.plane.table.schema.categorical.any():
            return None
        if not self.parts.steps:
            return inner
        probes = tracing.lattice(3)
        images = np.asarray(self.inputs(self.origin + probes * self.span), dtype=float)
        inverse = np.linalg.lstsq(images - images[0], probes)[0]
        if not np.allclose((images - images[0]) @ inverse, probes, atol=1e-5):
            return None
        return self.origin + (inner - images[0]) @ inverse * self.span


def _decode(column: Column, values: Floats) -> Array:
    if column.kind == "category":
        return np.array(column.levels)[values.astype(np.intp)]
    return values if column.kind == "number" else (values * 1e6).astype("datetime64[us]")


def _support(view: _View) -> Bools:
    """Which rows are support vectors: by position if these are the training rows, else by value."""
    svm, complete = view.parts.model, view.plane.complete
    drawn = np.asarray(view.inputs(view.plane.table.values[complete]), dtype=float)
    rows = np.full((len(complete), drawn.shape[1]), np.nan)
    rows[complete] = drawn
    if (svm.support_ < len(rows)).all() and np.array_equal(
        rows[svm.support_], svm.support_vectors_
    ):
        return np.isin(np.arange(len(rows)), svm.support_)
    vectors = set(map(tuple, svm.support_vectors_.tolist()))
    return np.array([tuple(row) in vectors for row in rows.tolist()])


def _margins(view: _View) -> list[Any]:
    """Where the decision value of two neighbouring classes is ±1, inside their regions."""
    svm, n = view.parts.model, len(view.parts.model.classes_)
    if n > _MAX_CLASSES_WITH_MARGINS:
        return []
    side, pairs = tracing.COARSE + 1, list(combinations(range(n), 2))
    grid = tracing.lattice(tracing.COARSE)
    inputs = view.inputs(view.origin + grid * view.span)
    if hasattr(svm, "pairwise_decisions"):
        values = svm.pairwise_decisions(inputs)
    else:
        svm = copy.copy(svm)
        svm.decision_function_shape = "ovo"
        values = svm.decision_function(inputs)
    values = values.reshape(side, side, len(pairs))
    owners = view.classify(grid).reshape(side, side) if n > 2 else np.zeros((side, side), int)
    touch = np.full((n, n), n == 2)
    touch[owners[1:], owners[:-1]] = touch[owners[:, 1:], owners[:, :-1]] = True
    lines: list[Any] = []
    for p, pair in enumerate(pairs):
        elsewhere = ~np.isin(owners, pair) | ~(touch | touch.T)[pair]
        tracer = contour_generator(z=np.ma.masked_array(values[..., p], elsewhere))
        lines += [*tracer.lines(-1), *tracer.lines(1)]
    return [view.origin + line / tracing.COARSE * view.span for line in lines]
