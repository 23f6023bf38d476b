"""The metrics: which one a table gets, and the points between which each is measured."""

from typing import NamedTuple

import numpy as np

from workings import pairwise
from workings.arrays import Floats
from workings.encoding import Schema

METRICS = ("euclidean", "manhattan", "chebyshev", "cosine", "hamming", "gower")
# These compare column by column, and leave out a column where either row has a gap.
MATCHING = ("hamming", "gower")
_TERMS = {
    "euclidean": pairwise.SQUARES,
    "cosine": pairwise.SQUARES,
    "manhattan": pairwise.ABSOLUTE,
    "chebyshev": pairwise.LARGEST,
}


def resolve(metric: str, schema: Schema) -> str:
    """What "auto" means for these columns."""
    if metric != "auto":
        return metric
    if not schema.categorical.any():
        return "euclidean"
    return "hamming" if schema.categorical.all() else "gower"


def extremes(values: Floats) -> tuple[Floats, Floats]:
    """The least and greatest value of each column, or zeros if it has only gaps."""
    return np.nan_to_num(np.fmin.reduce(values)), np.nan_to_num(np.fmax.reduce(values))


class Space(NamedTuple):
    """A metric on the rows of one table."""

    metric: str
    schema: Schema
    # Gower's columns are multiplied by a power of two, so that no range overflows.
    units: Floats | None = None
    # For a matching metric, 1 / range of each column, or -1 where values only match or differ.
    scales: Floats | None = None

    @classmethod
    def of(cls, metric: str, schema: Schema, values: Floats) -> "Space":
        if metric != "gower":
            scales = np.full(len(schema), -1.0) if metric == "hamming" else None
            return cls(metric, schema, None, scales)
        low, high = extremes(values)
        units = np.ldexp(1.0, -np.maximum(np.frexp(np.maximum(-low, high))[1], -1000))
        ranges = high * units - low * units
        scales = np.divide(1.0, ranges, out=np.zeros(len(schema)), where=ranges > 0)
        return cls(metric, schema, units, np.where(schema.categorical, -1.0, scales))

    @property
    def term(self) -> int:
        """What `pairwise` sums for a key; -1 for a matching metric."""
        return _TERMS.get(self.metric, -1)

    @property
    def rounding(self) -> float:
        """Distances this close, as a share, are equal ones that a division has rounded apart."""
        return 2.0**-40 if self.metric in ("gower", "cosine") else 0.0

    def embed(self, values: Floats, query: bool) -> Floats:
        """The points that stand for encoded rows."""
        if self.units is not None:
            with np.errstate(over="ignore"):
                values = values * self.units
        elif self.metric not in MATCHING:
            values = self.schema.one_hot(values)
        return pairwise.frozen(_directions(values, query) if self.metric == "cosine" else values)


def _directions(values: Floats, query: bool) -> Floats:
    """Unit vectors: half their squared distance is 1 - cos, without its cancellation.

    A row of zeros is at right angles to everything, so it points along a spare axis: one for
    queries and one for training rows.
    """
    points = np.zeros((len(values), values.shape[1] + 2))
    largest = np.maximum(values.max(axis=1), -values.min(axis=1))
    # This division turns rows that are multiples of each other into the very same row.
    np.divide(values, np.where(largest > 0, largest, 1.0)[:, None], out=points[:, :-2])
    points[largest == 0, -1 - query] = 1.0
    points /= np.sqrt((points * points).sum(axis=1))[:, None]
    return points
