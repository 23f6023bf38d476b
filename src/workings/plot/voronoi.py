"""The nearest-neighbour map of labelled points."""

from dataclasses import replace
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.lines import Line2D
from matplotlib.patches import Patch, PathPatch
from matplotlib.path import Path
from scipy.spatial import KDTree

from workings.arrays import Bools, Floats, Ints
from workings.errors import DataError
from workings.estimator import settings
from workings.plot import palette
from workings.plot.cells import TOLERANCE, Cells, city_block_cells, euclidean_cells
from workings.plot.plane import Entries, Plane, read_plane

MAX_POINTS = 10_000
_TIED = -1
_HATCH: dict[str, Any] = {"facecolor": "#f2f2f2", "edgecolor": "#8c8c8c", "hatch": "////", "lw": 0}
_MAX_STRETCH = 4  # beyond this ratio of the sides, the axes get scales of their own


def plot_voronoi(
    X: Any, y: Any, *, metric: str = "euclidean", limits: Any = None, ax: Axes | None = None
) -> Axes:
    """Draw each point's Voronoi cell in the colour of its class: the map of 1-nearest-neighbour.

    The cells are exact polygons. Where points of different classes are equally near over a whole
    area, as happens under the city-block distance, that area is hatched.

    Parameters
    ----------
    X, y : table of two numeric columns, labels
    metric : {"euclidean", "manhattan"}
        "cityblock" is the same as "manhattan".
    limits : (x_min, x_max, y_min, y_max), optional
        By default, some way beyond the points.
    ax : matplotlib.axes.Axes, optional
        By default, a new figure.

    Returns
    -------
    matplotlib.axes.Axes

    Examples
    --------
    >>> ax = plot_voronoi([[1, 1], [-1, -1], [2, -2]], ["A", "B", "C"], metric="manhattan")
    >>> ax.get_legend().get_texts()[-1].get_text()
    'tie'
    """
    settings.one_of("metric", metric, "euclidean", "manhattan", "cityblock")
    plane = _read(X, y, limits)
    points = plane.table.values
    corners = np.vstack([points, plane.window.T])
    centre = (corners.min(axis=0) + corners.max(axis=0)) / 2
    radius = np.abs(corners - centre).max()
    sites, owners = _sites((points - centre) / radius, plane.codes)
    # Rounding in the user's own units grows with their distance from zero.
    slack = max(TOLERANCE, 8 * float(np.spacing(np.abs(corners).max())) / radius)
    cells, ties = _cells(sites, owners, metric, slack)
    edges = cells.edges()
    edges = edges[np.abs(edges[:, 0] - edges[:, 1]).max(axis=1) > 4 * slack]
    heavy = _between_classes(edges.mean(axis=1), sites, owners, metric, slack)

    extras: Entries = [(Line2D([], [], color=palette.INK, linewidth=1.2), "boundary")]
    ax = plane.frame(ax, extras + [(Patch(**_HATCH), "tie")] * bool(len(ties.site)))
    if len(ties.site):
        ax.add_artist(PathPatch(_joined(ties, centre, radius), zorder=0.4, **_HATCH))
    for k in np.unique(owners[owners != _TIED]).tolist():
        region = _joined(cells.of(owners == k), centre, radius)
        ax.add_artist(PathPatch(region, facecolor=palette.tint(k), linewidth=0, zorder=0.5))
    for chosen, colour, thickness in ((~heavy, "#a6a6a6", 0.5), (heavy, palette.INK, 1.1)):
        # One line broken by NaNs is far quicker to draw than a line for each edge.
        broken = np.pad(edges[chosen], ((0, 0), (0, 1), (0, 0)), constant_values=np.nan)
        line = centre + radius * broken.reshape(-1, 2)
        lines = LineCollection([line], colors=colour, linewidths=thickness, capstyle="round")
        ax.add_collection(lines, autolim=False)
        lines.set_zorder(plane.boundary_layer if chosen is heavy else 1)
    plane.draw_points(ax)
    sides = np.ptp(plane.window, axis=1)
    if sides.max() <= _MAX_STRETCH * sides.min():
        ax.set_aspect("equal")
    return ax


def _read(X: Any, y: Any, limits: Any) -> Plane:
    plane = read_plane(X, y, limits, margin=0.0)
    if not plane.table.schema.all_numbers:
        raise DataError("A Voronoi map needs two numeric columns; plot_regions takes any two.")
    plane.table.check_finite("Drop such rows.")
    if len(plane.table) > MAX_POINTS:
        raise DataError(
            f"A Voronoi map takes at most {MAX_POINTS:,} points, and there are "
            f"{len(plane.table):,}. Draw a 1-nearest-neighbour model with plot_regions."
        )
    if limits is not None:
        return plane
    sides = np.ptp(plane.window, axis=1)
    alike = sides.max() <= _MAX_STRETCH * sides.min()
    pad = max(0.06, 0.8 / np.sqrt(len(plane.table))) * (np.full(2, sides.max()) if alike else sides)
    return replace(plane, window=plane.window + np.outer(pad, [-1, 1]))


def _sites(points: Floats, codes: Ints) -> tuple[Floats, Ints]:
    """The distinct points and the class of each; one that has several classes is a tie."""
    sites, first, site_of = np.unique(points, axis=0, return_index=True, return_inverse=True)
    owners = codes[first]
    owners[site_of[codes != owners[site_of]]] = _TIED
    return sites, owners


def _cells(sites: Floats, owners: Ints, metric: str, slack: float) -> tuple[Cells, Cells]:
    """The area that each site wins for its class, and the whole cells that hold a tied area."""
    if metric == "euclidean":
        cells = euclidean_cells(sites)
        return cells, cells.of(owners == _TIED)
    cells = whole = city_block_cells(sites, owners, slack)
    # Only sites on one diagonal can tie over an area.
    if (np.diff(np.sort(sites @ [[1, 1], [1, -1]], axis=0), axis=0) <= slack).any():
        whole = city_block_cells(sites, np.zeros_like(owners), slack)
    return cells, whole.of((owners == _TIED) | (whole.areas() - cells.areas() > 100 * slack))


def _between_classes(
    points: Floats, sites: Floats, owners: Ints, metric: str, slack: float
) -> Bools:
    """Whether the sites nearest to each point are of more than one class."""
    ranks = list(range(1, min(len(sites), 8) + 1))
    distances, nearest = KDTree(sites).query(points, ranks, p=2 if metric == "euclidean" else 1)
    tied = distances <= distances[:, :1] + 4 * slack
    return (tied & (owners[nearest] != owners[nearest[:, :1]])).any(axis=1)


def _joined(cells: Cells, centre: Floats, radius: float) -> Path:
    """One path, so that no seam shows between the polygons."""
    corners, starts = centre + radius * cells.corners, cells.starts
    codes, ends = np.full(len(corners), Path.LINETO), np.append(starts[1:], len(corners))
    codes[starts] = Path.MOVETO
    closed = np.insert(corners, ends, corners[starts], axis=0)
    return Path(closed, np.insert(codes, ends, Path.CLOSEPOLY))
