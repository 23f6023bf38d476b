"""What would make an estimate dishonest: identifiers, giveaways, copies and a wrong target."""

import re
from collections.abc import Collection
from typing import Any, NamedTuple

import numpy as np

from workings.arrays import Floats, Ints
from workings.encoding import Column, Table, label_array
from workings.encoding.labels import factorize
from workings.encoding.tables import column_names, select
from workings.errors import DataError, PrecisionError
from workings.tuning.folds import sample, sampling_order

_ID_NAME = re.compile(
    r"(?i:^(id|uuid|guid|index|idx|row|rownames?|row[ _]?(number|no)|no\.?|#|unnamed: 0)$"
    r"|[ _.-](id|uuid)$|^id[ _.-])|[a-z](Id|ID)$"
)
GIVEAWAY_SCORE = 0.98
_GIVEAWAY_ROWS = 4000


def identifier_columns(X: Any) -> dict[str, str]:
    """The columns that name rows rather than describe them, each with the reason."""
    return without_identifiers(X)[1]


def without_identifiers(
    X: Any, keep: Collection[str] = (), skip: Collection[str] = ()
) -> tuple[Table, dict[str, str]]:
    """The encoded table less `skip` and the identifiers, and those with the reason."""
    names = column_names(X)
    found: dict[str, str] = {}
    while True:
        try:
            absent = {*found, *skip}
            table = select(X, [j for j, name in enumerate(names) if name not in absent])
            break
        except PrecisionError as error:
            if (name := error.args[1]) in keep or len(found) + len(skip) + 1 == len(names):
                raise
            found[name] = "its whole numbers are too long to be measurements"
    reasons = {
        column.name: reason
        for column, values in zip(table.schema.columns, table.values.T, strict=True)
        if column.name not in keep and (reason := _why_identifier(column, values))
    }
    if not reasons or len(reasons) == len(table.schema):
        return table, found
    kept = [j for j, name in enumerate(table.schema.names) if name not in reasons]
    return table.select(kept), found | reasons


def _why_identifier(column: Column, values: Floats) -> str | None:
    if column.kind in ("date", "datetime") or (np.nan_to_num(values[:100]) % 1).any():
        return None
    values = values[~np.isnan(values)]
    rows, distinct = len(values), len(column.levels) or len(np.unique(values))
    if (values % 1).any() or rows < 4:
        return None
    if _ID_NAME.search(column.name):
        if distinct == rows:
            return "it is named like one and no value repeats"
        if distinct >= max(20, rows / 20):
            return "it is named like one; if its values tie rows together, group by it"
    if column.kind == "category":
        unique = distinct == rows >= 10 or distinct >= 0.9 * rows >= 30
        return "nearly every row has its own text" if unique else None
    if distinct == rows >= 20:
        span, steps = np.ptp(values) + 1, np.diff(values)
        if (span <= 1.5 * rows and (steps > 0).all()) or (span == rows >= 50):
            return "it numbers the rows"
    return None


def check_target(y: Any, name: str) -> None:
    """Refuse a target that is a measurement or an identifier, or has one class."""
    classes, codes = factorize(label_array(y))
    sizes = np.bincount(codes)
    kinds, rows = len(classes), int(sizes.sum())
    advice = "Name the column of classes as the target (--target)"
    if kinds < 2:
        held = f"only the class {classes.tolist()[0]!r}" if kinds else "no labels"
        raise DataError(f"The target {name!r} has {held}, so there is nothing to learn. {advice}.")
    crowded = kinds > 20 and kinds > rows / 3
    if classes.dtype.kind in "fiu":
        # The whole numbers of a measurement, unlike codes for classes, thin out at the ends.
        tails = kinds > 20 and min(sizes[0], sizes[-1]) * 10 < sizes.max()
        if crowded or tails or (classes % 1).any():
            raise DataError(
                f"The target {name!r} looks continuous: it has {kinds:,} different numbers from "
                f"{classes[0]:g} to {classes[-1]:g} in {rows:,} rows. It is probably a "
                f"measurement, and these models predict classes. {advice}, cut this one into "
                "bands, or read it as text (--category) if its values really are classes."
            )
    elif crowded:
        raise DataError(
            f"The target {name!r} has {kinds:,} different values in {rows:,} rows. It is probably "
            f"an identifier, a date or free text. {advice}."
        )


def giveaway_columns(table: Table, labels: Ints) -> dict[str, float]:
    """The columns that predict the target almost perfectly alone, with their balanced accuracy.

    Each half of a sample is predicted from the other, by the class of the nearest value.
    """
    judged = np.bincount(labels) >= 4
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


class Duplicates(NamedTuple):
    """`sets` gives equal rows one number. `copies` is whether they are too many to be chance."""

    sets: Ints
    rows: int
    copies: bool


def row_sets(values: Floats) -> Ints:
    """Number the distinct rows from 0."""
    sets = np.zeros(len(values), dtype=np.int64)
    # Refine by a few columns at a time, and only the rows that still have a twin.
    open_rows = np.arange(len(values))
    for start in range(0, values.shape[1], 8):
        block = np.nan_to_num(values[open_rows, start : start + 8], nan=np.inf) + 0.0
        keys = np.column_stack([sets[open_rows], block]).copy(order="C")
        _, inverse, sizes = np.unique(
            keys.view(f"V{keys.shape[1] * 8}").ravel(), return_inverse=True, return_counts=True
        )
        sets[open_rows] = sets.max() + 1 + inverse
        if not len(open_rows := open_rows[sizes[inverse] > 1]):
            break
    return np.unique(sets, return_inverse=True)[1]


def find_duplicates(table: Table) -> Duplicates:
    sets = row_sets(table.values)
    sizes, rows = np.bincount(sets), len(table)
    if len(sizes) == rows:
        return Duplicates(sets, 0, False)
    # A table of a few coarse columns repeats itself, and so will the rows to come: there, keeping
    # equal rows apart from each other would test the model on something it is never asked.
    chance = 1.0
    for values in table.values[:: max(1, rows // 10_000)].T:
        chance *= float(np.sum((np.unique(values, return_counts=True)[1] / len(values)) ** 2))
    expected, observed = chance * rows * (rows - 1), float(np.sum(sizes * (sizes - 1.0)))
    copies = observed > 10 * expected and len(sizes) >= max(30, rows / 20)
    return Duplicates(sets, int(sizes[sizes > 1].sum()), copies)
