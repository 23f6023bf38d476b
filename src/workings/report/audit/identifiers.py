"""Columns that name a row, or a group of rows, instead of describing it."""

import re
from collections.abc import Collection
from typing import Any

import numpy as np

from workings.arrays import Floats
from workings.encoding import Column, Table
from workings.encoding.tables import column_names, raw_column, select
from workings.errors import PrecisionError
from workings.report.audit.groups import number_groups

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
