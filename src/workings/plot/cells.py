"""Exact Voronoi cells of distinct sites that lie, like the window, within [-1, 1]²."""

from typing import NamedTuple

import numpy as np
from scipy.spatial import KDTree, Voronoi

from workings import threads
from workings.arrays import Bools, Floats, Ints

# Distances this close are equal: decimals that tie on paper differ in their last bits.
TOLERANCE = 1e-9
_REACH = 2.5  # from any site, past any edge of the window
_NEVER = 99.0  # the bounds of a set that holds no point within reach
_QUADRANTS = np.array([[1, 1], [-1, 1], [-1, -1], [1, -1]])
_FIRST_RIVALS, _BLOCK = 32, 1 << 19  # a block of sites holds about so many pairs of rivals


class Cells(NamedTuple):
    """A polygon for each site. The corners of each are consecutive, and go round it."""

    corners: Floats
    site: Ints  # beside `corners`

    @property
    def starts(self) -> Ints:
        return np.flatnonzero(np.diff(self.site, prepend=-1))

    def of(self, sites: Bools) -> "Cells":
        kept = sites[self.site]
        return Cells(self.corners[kept], self.site[kept])

    def edges(self) -> Floats:
        """Each corner and the next."""
        following, starts = np.arange(1, len(self.site) + 1), self.starts
        following[np.roll(starts, -1) - 1] = starts
        return np.stack([self.corners, self.corners[following]], axis=1)

    def areas(self) -> Floats:
        (x, next_x), (y, next_y) = self.edges().T
        return np.abs(np.bincount(self.site, x * next_y - y * next_x)) / 2


def euclidean_cells(sites: Floats) -> Cells:
    """Four distant sites close the cells, and own none of the window."""
    diagram = Voronoi(np.vstack([sites, [[9, 9], [9, -9], [-9, 9], [-9, -9]]]))
    regions = [diagram.regions[r] for r in diagram.point_region[: len(sites)]]
    site = np.arange(len(sites)).repeat(list(map(len, regions)))
    return Cells(diagram.vertices[np.concatenate(regions)], site)


def city_block_cells(sites: Floats, teams: Ints, slack: float) -> Cells:
    """A site keeps the areas that it ties with its own team, and gives up those tied with others.

    The plain way cuts each cell by every other site. Only a site within twice the cell's radius can
    cut it, so this tries the nearest few, and more where they do not reach that far.
    """
    index, waiting, found = KDTree(sites), np.arange(len(sites)), []
    k = _FIRST_RIVALS
    while len(waiting):
        k, unsettled = min(k, len(sites)), np.zeros(len(sites), dtype=bool)
        for span in threads.spans(len(waiting), max(1, _BLOCK // k**2)):
            own = waiting[slice(*span)]
            distances, nearest = index.query(sites[own], range(1, k + 1), p=1)
            rivals = nearest[:, 1:]
            margins = np.where(teams[rivals] == teams[own, None], slack, -slack)
            offsets, place = _cut(sites[rivals] - sites[own, None], distances[:, 1:] + margins)
            cells = Cells(sites[own[place]] + offsets, own[place])
            if k < len(sites):
                unsettled[own] = distances[:, -1] <= 2 * (_radii(cells, index) + slack)
            found.append(cells.of(~unsettled))
        waiting, k = np.flatnonzero(unsettled), 4 * k
    return Cells(*map(np.concatenate, zip(*found, strict=True)))


def _radii(cells: Cells, index: KDTree) -> Floats:
    """How far each cell reaches from its site, or more.

    Past the box around the sites every distance grows alike, so nothing new happens there.
    """
    sites, starts = index.data[cells.site], cells.starts
    whole = np.abs(cells.corners - sites).sum(axis=1)
    boxed = np.abs(cells.corners.clip(index.mins, index.maxes) - sites)
    farthest = np.maximum.reduceat
    return np.minimum(farthest(whole, starts), farthest(boxed, starts).sum(axis=1))


def _cut(offsets: Floats, distances: Floats) -> tuple[Floats, Ints]:
    """The corners of some cells about their sites, and the cell of each; a row lists its rivals."""
    ahead = np.maximum(offsets[:, None] * _QUADRANTS[:, None], 0)
    half = distances.repeat(4, axis=0) / 2
    edges = _quadrants(ahead.reshape(*half.shape, 2), half).reshape(len(offsets), 4, -1, 2)
    edges[:, ::2] = edges[:, ::2, ::-1]  # anticlockwise
    corners = (edges * _QUADRANTS[:, None]).reshape(len(offsets), -1, 2)
    moves = corners != np.roll(corners, 1, axis=1)
    fresh = moves[..., 0] | moves[..., 1]
    fresh[:, 0] = True
    return corners[fresh], np.nonzero(fresh)[0]


def _quadrants(ahead: Floats, half: Floats) -> Floats:
    """For each row, the edge of a cell in the quadrant u, v ≥ 0 about its site, by ascending u.

    A rival (a, b) ahead is nearer where min(u, a) + min(v, b) > half, which is the convex set
    u > half - b, v > half - a, u + v > half. The edge is the lower envelope of those sets.
    """
    a, b = ahead[..., 0], ahead[..., 1]
    walls = np.array([[_REACH, -1], [-1, _REACH], [0, 0]])[:, None].repeat(len(half), axis=1)
    sets = np.where(a + b > half, [half - b, half - a, half], _NEVER)
    sets[sets < 0] = -1  # bounds outside the quadrant are all alike
    left, floor, half = sets = np.concatenate([sets, walls], axis=2)
    u_end = np.where(floor <= 0, np.maximum(left, half), _NEVER).min(axis=1, keepdims=True)
    v_end = np.where(left <= 0, np.maximum(floor, half), _NEVER).min(axis=1, keepdims=True)
    sets = _keep(sets, (left <= u_end) & (floor <= v_end) & (half <= u_end + v_end))
    # A set that lies inside another adds nothing.
    covers = (sets[..., None] <= sets[:, :, None]).all(axis=0)
    earlier = np.tri(sets.shape[2], k=-1, dtype=bool)
    left, floor, half = _keep(sets, ~(covers & (~covers.mT | earlier)).any(axis=1))
    meetings = (half[..., None] - floor[:, None]).reshape(len(half), -1)
    meetings[(half[..., None] + floor[:, None] > _NEVER / 2).reshape(len(half), -1)] = 0
    u = np.sort(np.hstack([0 * u_end, u_end, left, meetings]).clip(0, np.maximum(u_end, 0)))
    at, left = u[..., None], left[:, None]
    heights = np.maximum(floor[:, None], half[:, None] - at).clip(0, _REACH)
    after = np.where(left <= at, heights, _REACH).min(axis=2)
    before = np.where(left < at, heights, _REACH).min(axis=2)
    before = np.where(np.diff(u, prepend=0) > 0, before, after)  # a step is taken once
    return np.stack([u, before, u, after], axis=2).reshape(len(u), -1, 2)


def _keep(sets: Floats, kept: Bools) -> Floats:
    """Move each row's kept sets to its front, and drop the columns that no row needs."""
    order = np.argsort(~kept, axis=1, kind="stable")[:, : kept.sum(axis=1).max()]
    return np.take_along_axis(np.where(kept, sets, _NEVER), order[None], axis=2)
