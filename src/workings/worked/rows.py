"""The rows whose predictions are asked for, as the user gave them."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from workings.encoding import UNSEEN, Table
from workings.encoding.sources import open_table
from workings.encoding.tables import locate, select
from workings.errors import DataError


def as_rows(rows: Any) -> Any:
    """A table, from a table, a mapping of columns, or one row: a mapping or a flat sequence."""
    if len(getattr(rows, "shape", ())) == 1:
        return rows.to_frame().T if hasattr(rows, "iloc") else [list(rows)]
    if isinstance(rows, Mapping) and rows and all(np.ndim(v) == 1 for v in rows.values()):
        if len({len(values) for values in rows.values()}) > 1:
            raise DataError("The columns differ in length.")
        rows = [dict(zip(rows, row, strict=True)) for row in zip(*rows.values(), strict=True)]
    records = [rows] if isinstance(rows, Mapping) else rows
    if not isinstance(records, list | tuple) or not records:
        return rows
    if isinstance(records[0], Mapping):
        import polars

        named = [{str(name): _plain(value) for name, value in row.items()} for row in records]
        return polars.DataFrame(named, infer_schema_length=None)
    return [rows] if np.ndim(records[0]) == 0 else rows


def _plain(value: Any) -> Any:
    """Among text, polars would take NaN for the word."""
    return None if isinstance(value, float | np.floating) and np.isnan(value) else value


def unseen_values(rows: Any, table: Table, reader: Any) -> list[dict[str, str]]:
    """For each row of `table`, the values that its encoding lost, by column.

    `table` is the first of `rows`, as the estimator `reader` encoded them.
    """
    lost = (table.values == UNSEEN) & table.schema.categorical
    found: list[dict[str, str]] = [{} for _ in range(len(table))]
    for j in np.flatnonzero(lost.any(axis=0)).tolist():
        given = select(rows, [_positions(rows, reader)[j]])
        for i in np.flatnonzero(lost[:, j]).tolist():
            if (value := given.values[i, 0]) != UNSEEN or not given.schema.categorical[0]:
                found[i][table.schema.names[j]] = given.schema.columns[0].show(value)
    return found


def _positions(rows: Any, reader: Any) -> Sequence[int]:
    if hasattr(reader, "_positions"):  # a tree from text knows only some of the columns
        return reader._positions(rows)
    return locate(open_table(rows), reader.schema_)
