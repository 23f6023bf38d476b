"""Exact Voronoi cells of distinct sites that lie, like the window, within [-1, 1]²."""

import numpy as np
from scipy.spatial import Voronoi

from workings.arrays import Floats

# Distances this close are equal: decimals that tie on paper differ in their last bits.
TOLERANCE = 1e-9
_REACH = 2.5  # from any site, past any edge of the window


def euclidean_cells(sites: Floats) -> list[Floats]:
    """A polygon for each site. Four distant sites close the cells, and own none of the window."""
    diagram = Voronoi(np.vstack([sites, [[9, 9], [9, -9], [-9, 9], [-9, -9]]]))
    return [diagram.vertices[diagram.regions[r]] for r in diagram.point_region[: len(sites)]]


def city_block_cell(site: Floats, rivals: Floats, slack: Floats) -> Floats:
    """The polygon where no rival is nearer than the site by more than its `slack`.

    A small positive slack keeps the areas tied with that rival; a negative one gives them up.
    """
    offsets = rivals - site
    half = (np.abs(offsets).sum(axis=1) + slack) / 2
    parts = []
    for signs in ((1, 1), (-1, 1), (-1, -1), (1, -1)):
        edge = _quadrant(np.maximum(offsets * signs, 0), half) * signs
        parts.append(edge[:: -signs[0] * signs[1]])  # anticlockwise
    return site + np.concatenate(parts)


def area(polygon: Floats) -> float:
    x, y = polygon.T
    return abs(x @ np.roll(y, 1) - y @ np.roll(x, 1)) / 2


def _quadrant(ahead: Floats, half: Floats) -> Floats:
    """The edge of the cell in the quadrant u, v ≥ 0 about its site, by ascending u.

    A rival (a, b) ahead is nearer where min(u, a) + min(v, b) > half, which is the convex set
    u > half - b, v > half - a, u + v > half. The edge is the lower envelope of those sets.
    """
    reaches = ahead.sum(axis=1) > half
    half = np.append(half[reaches], [0.0, 0.0])
    left = np.append(half[:-2] - ahead[reaches, 1], [_REACH, -1.0])
    floor = np.append(half[:-2] - ahead[reaches, 0], [-1.0, _REACH])
    u_end = np.maximum(left, half)[floor <= 0].min()
    v_end = np.maximum(floor, half)[left <= 0].min()
    near = (left <= u_end) & (floor <= v_end) & (half <= u_end + v_end)
    left, floor, half = left[near], floor[near], half[near]
    # A set that lies inside another adds nothing.
    covers = (left[:, None] <= left) & (floor[:, None] <= floor) & (half[:, None] <= half)
    kept = ~(covers & (~covers.T | np.tri(len(left), k=-1, dtype=bool))).any(axis=0)
    left, floor, half = left[kept], floor[kept], half[kept]
    bends = np.concatenate([[0, u_end], left, (half[:, None] - floor).ravel()])
    u = np.unique(bends.clip(0, max(u_end, 0)))[:, None]
    heights = np.maximum(floor, half - u).clip(0, _REACH)
    before = np.where(left < u, heights, _REACH).min(axis=1)
    after = np.where(left <= u, heights, _REACH).min(axis=1)
    before[0] = after[0]
    return np.column_stack([u.repeat(2), np.column_stack([before, after]).ravel()])
