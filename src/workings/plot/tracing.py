"""The outlines of a classifier's regions, from few predictions.

The plain way predicts every point of a fine grid and draws its pixels. This predicts a coarse
grid, refines it only where neighbours disagree or a row lies, and then slides each vertex of an
outline onto the true boundary by bisection. So it asks for a tenth of the predictions, and its
edges have no steps. All coordinates are fractions of the window.
"""

from collections.abc import Callable
from typing import Any

import numpy as np
from contourpy import contour_generator
from matplotlib.path import Path
from scipy.ndimage import find_objects

from workings.arrays import Bools, Floats, Ints

Classify = Callable[[Floats], Ints]
FINE, COARSE = 512, 128  # cells along a side
_BISECTIONS = 4


def lattice(cells: int) -> Floats:
    """The corners of a square grid, as rows (x, y), with x changing fastest."""
    steps = np.linspace(0, 1, cells + 1)
    return np.column_stack([np.tile(steps, cells + 1), np.repeat(steps, cells + 1)])


def trace(classify: Classify, rows: Floats, start: int = COARSE) -> dict[int, Path]:
    """A closed outline for each class that owns part of the window.

    Outlines close a little outside the window, so that its edge is not drawn as a boundary.
    """
    owners: Ints = classify(lattice(start)).astype(np.int16).reshape(start + 1, -1)
    rows = rows[((rows >= 0) & (rows < 1)).all(axis=1)]
    while len(owners) <= FINE:
        owners = _refine(classify, owners, rows)
    padded = np.pad(np.pad(owners + 1, 4, mode="edge"), 1)
    outlines = {}
    for k, box in enumerate(find_objects(padded)):
        if box is not None:
            (top, bottom), (left, right) = ((span.start - 1, span.stop + 1) for span in box)
            inside = padded[top:bottom, left:right] == k + 1
            tracer: Any = contour_generator(z=inside, line_type="ChunkCombinedCode")
            (points,), (codes,) = tracer.lines(0.5)
            outlines[k] = (np.asarray(points) + np.array([left - 5, top - 5]), codes)
    settled = _settle(classify, owners, np.concatenate([p for p, _ in outlines.values()]))
    parts = np.split(settled, np.cumsum([len(p) for p, _ in outlines.values()])[:-1])
    return {k: Path(part, outlines[k][1]) for k, part in zip(outlines, parts, strict=True)}


def _refine(classify: Classify, owners: Ints, rows: Floats) -> Ints:
    """Halve the spacing, asking only about the cells that may hold a boundary."""
    corner, cells = owners[:-1, :-1], len(owners) - 1
    mixed = (corner != owners[1:, :-1]) | (corner != owners[:-1, 1:]) | (corner != owners[1:, 1:])
    x, y = (rows * cells).astype(np.intp).T
    mixed[y, x] = True
    ask = np.zeros((2 * cells + 1, 2 * cells + 1), dtype=bool)
    ask[1::2, 1::2] = mixed
    ask = _grow(_grow(ask))
    ask[::2, ::2] = False
    finer = owners.repeat(2, axis=0).repeat(2, axis=1)[:-1, :-1]
    y, x = np.nonzero(ask)
    if len(x):
        finer[y, x] = classify(np.column_stack([x, y]) / (2 * cells))
    return finer


def _grow(mask: Bools) -> Bools:
    """Add each point's eight neighbours."""
    wide = np.pad(mask, 1)
    wide = wide[:-2] | wide[1:-1] | wide[2:]
    return wide[:, :-2] | wide[:, 1:-1] | wide[:, 2:]


def _settle(classify: Classify, owners: Ints, points: Floats) -> Floats:
    """Move each vertex along the grid edge that it halves, to where the class changes."""
    within = np.flatnonzero(((points >= 0) & (points <= FINE)).all(axis=1))
    if len(within):
        # The regions on its two sides share a vertex: settle it once.
        distinct, back = np.unique(points[within] @ [1, 1j], return_inverse=True)
        middle = np.column_stack([distinct.real, distinct.imag])
        start = np.floor(middle)
        step, owner = middle - start, owners[tuple(start.astype(np.intp).T[::-1])]
        for _ in range(_BISECTIONS):
            step /= 2
            middle += np.where((classify(middle / FINE) == owner)[:, None], step, -step)
        points[within] = middle[back]
    return points / FINE
