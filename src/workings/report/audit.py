"""What would make an estimate dishonest: identifiers, giveaways and a wrong target."""

import re
from collections.abc import Collection
from typing import Any

import numpy as np

from workings.arrays import Array, Floats, Ints
from workings.encoding import Column, Table, label_array
from workings.encoding.labels import factorize
from workings.encoding.tables import column_names, raw_column, select
from workings.errors import DataError, PrecisionError
from workings.report.groups import number_groups
from workings.tuning.folds import sample, sampling_order

_ID_NAME = re.compile(
    r"(?i:(^|[ _.-])(id|uuid|guid)$|^id[ _.-]"
    r"|^(account|client|customer|participant|patient|subject|user)[ _.-]?(no\.?|number|name)?$)"
    r"|[a-z](Id|ID)$"
)
# These can also name a measurement, such as a seat's row, so they count only if few values repeat.
_SERIAL_NAME = re.compile(
    r"(?i)^(index|idx|row|rownames?|row_?(number|no)|unnamed: 0)$"
    r"|(^|[ _.-])(no\.?|nr\.?|number|key|ref)$|#$"
)
# One row for each year or age looks like a count of the rows.
_TIME_NAME = re.compile(r"(?i)(^|[ _.-])(years?|age)($|[ _.-])")
MANY_VALUES = 20
GIVEAWAY_SCORE = 0.98
_GIVEAWAY_ROWS = 4000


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


def identifier_notes(identifiers: dict[str, str]) -> list[str]:
    return [
        f"Left out {name!r} as an identifier: {reason} (--keep uses it)."
        for name, reason in identifiers.items()
    ]


def _why_identifier(column: Column, values: Floats) -> str | None:
    if column.kind in ("date", "datetime") or (np.nan_to_num(values[:100]) % 1).any():
        return None
    values = values[~np.isnan(values)]
    if (values != np.floor(values)).any() or (rows := len(values)) < 4:
        return None
    first_seen = np.sort(np.unique(values, return_index=True)[1])
    distinct = len(first_seen)
    # Copies of a row repeat its identifier too.
    unique = distinct >= 0.9 * rows and distinct >= MANY_VALUES
    if _ID_NAME.search(column.name):
        if distinct == rows or distinct >= max(MANY_VALUES, rows / 20):
            return "it is named like one and has many values"
    elif _SERIAL_NAME.search(column.name) and (unique or distinct == rows == np.ptp(values) + 1):
        return "it is named like one and hardly a value repeats"
    if column.kind == "category":
        return "nearly every row has its own text" if unique or distinct == rows >= 10 else None
    if unique and not _TIME_NAME.search(column.name):
        span, rising = np.ptp(values) + 1, (np.diff(values[first_seen]) > 0).all()
        counts = rising and span <= 1.5 * distinct and (distinct == rows or values.min() in (0, 1))
        if counts or span == distinct >= 50:
            return "it numbers the rows"
    return None


def tying_identifier(X: Any, identifiers: Collection[str]) -> str | None:
    """The identifier that ties rows together, as a customer's does their orders, if there is one.

    Of several it is the finest, though one that is nearly unique comes last.
    """
    found = {}
    for name in filter(_ID_NAME.search, identifiers):
        groups = number_groups(raw_column(X, name))
        if MANY_VALUES <= (units := groups.max() + 1) < len(groups):
            found[name] = (units < 0.9 * len(groups), units)
    return max(found, key=found.__getitem__, default=None)


def possible_groups(table: Table) -> list[str]:
    """Columns in use with enough values for a model to recognise a customer or site by them."""
    return [
        column.name
        for column, values in zip(table.schema.columns, table.values.T, strict=True)
        if len(column.levels) >= max(2 * MANY_VALUES, len(table) / 50)
        or (_ID_NAME.search(column.name) and len(np.unique(values)) >= MANY_VALUES)
    ]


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
        if crowded or tails or (classes != np.floor(classes)).any():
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
