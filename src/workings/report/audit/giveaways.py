"""Columns that tell the target too well to have been known before it."""

import numpy as np

from workings.arrays import Array, Floats, Ints
from workings.encoding import Table
from workings.tuning.estimates.folds import sample, sampling_order

GIVEAWAY_SCORE = 0.98
_GIVEAWAY_ROWS = 4000


def giveaways(table: Table, labels: Ints, classes: Array) -> list[str]:
    """A warning for each of the first few columns that give the target away."""
    found = {
        name: f"whether it is blank tells whether a row is {classes.tolist()[label]!r}"
        for name, label in _telling_gaps(table, labels).items()
    }
    for name, score in _telling_values(table, labels).items():
        found[name] = f"alone, it tells the main classes apart with {score:.0%} balanced accuracy"
    texts = [
        f"Column {name!r} gives the target away: {how}. If it is not known until the outcome is, "
        "leave it out (--drop) and run this again."
        for name, how in found.items()
    ]
    return texts[:3] + [f"So do {len(texts) - 3} more column(s)."] * (len(texts) > 3)


def _telling_gaps(table: Table, labels: Ints) -> dict[str, int]:
    """The columns that are filled in, or blank, for just the rows of one class, with that class."""
    sizes, blanks, found = np.bincount(labels), np.isnan(table.values), {}
    for j in np.flatnonzero(blanks.any(axis=0)):
        for side in (blanks[:, j], ~blanks[:, j]):
            inside = np.bincount(labels[side], minlength=len(sizes))
            label = int(inside.argmax())
            if inside[label] >= max(10, GIVEAWAY_SCORE * max(sizes[label], inside.sum())):
                # In a lopsided table, the few rows on the other side must be telling too.
                others, strays = len(labels) - sizes[label], inside.sum() - inside[label]
                if others >= 10 and strays <= (1 - GIVEAWAY_SCORE) * others:
                    found[table.schema.names[j]] = label
    return found


def _telling_values(table: Table, labels: Ints) -> dict[str, float]:
    """The columns that predict the target almost perfectly alone, with their balanced accuracy.

    Each half of a sample is predicted from the other, by the class of the nearest value. The rarest
    classes, up to 5% of the rows, are not judged: a few odd rows must not hide a giveaway.
    """
    sizes = np.bincount(labels)
    ordered = np.sort(sizes)
    spared = min(int(np.searchsorted(np.cumsum(ordered), len(labels) / 20)), len(sizes) - 2)
    judged = sizes >= max(4, ordered[spared])
    priority = sampling_order(labels, _GIVEAWAY_ROWS // len(judged), seed=0)
    rows = sample(np.flatnonzero(judged[labels]), priority, _GIVEAWAY_ROWS)
    rows = rows[np.lexsort((priority[rows], labels[rows]))]  # so that each class is halved
    if len(rows) < 20 or judged.sum() < 2:
        return {}
    truth = np.unique(labels[rows], return_inverse=True)[1]
    found = {}
    for name, values in zip(table.schema.names, table.values[rows].T, strict=True):
        hits = np.empty(len(rows))
        for half in (0, 1):
            known, asked = slice(half, None, 2), slice(1 - half, None, 2)
            hits[asked] = _nearest_class(values[known], truth[known], values[asked]) == truth[asked]
        if (score := np.mean(np.bincount(truth, hits) / np.bincount(truth))) >= GIVEAWAY_SCORE:
            found[name] = float(score)
    return found


def _nearest_class(values: Floats, labels: Ints, queries: Floats) -> Ints:
    gap = np.finfo(float).max  # a value of its own: being missing can give the target away too
    distinct, where = np.unique(np.nan_to_num(values, nan=gap), return_inverse=True)
    width = int(labels.max()) + 1
    votes = np.bincount(where * width + labels, minlength=len(distinct) * width)
    nearest = np.searchsorted(distinct[:-1] / 2 + distinct[1:] / 2, np.nan_to_num(queries, nan=gap))
    return votes.reshape(-1, width).argmax(axis=1)[nearest]
