"""NumPy arrays, lists and pandas, polars or Arrow frames as a `Table`."""

from collections.abc import Sequence
from typing import Any

import narwhals.stable.v2 as nw
import numpy as np

from workings.arrays import Array
from workings.encoding.columns import conform, drop_absent_levels
from workings.encoding.schema import Schema, Table, match_names
from workings.encoding.sources import Source, open_table
from workings.errors import DataError


def learn(X: Any) -> Table:
    """Encode a training table, finding its schema. Only the levels that occur are kept."""
    source = open_table(X)
    if not source.names or not source.rows:
        what = "sample" if source.names else "feature"
        raise DataError(
            f"The table has 0 {what}(s) (shape=({source.rows}, {len(source.names)})) while a "
            "minimum of 1 is required."
        )
    table = source.read(range(len(source.names)))
    if not isinstance(X, Table) or not table.schema.categorical.any():
        return table
    columns, values = list(table.schema.columns), table.values.copy()
    for j in np.flatnonzero(table.schema.categorical):
        columns[j], values[:, j] = drop_absent_levels(columns[j], values[:, j])
    return Table(Schema(tuple(columns), table.schema.named), values)


def encode(X: Any, schema: Schema, owner: str = "the model") -> Table:
    """Encode rows by a known schema."""
    if type(X) is np.ndarray and X.dtype == np.float64 and X.ndim == 2:  # noqa: SIM102
        if X.shape[1] == len(schema) and schema.all_numbers:
            return Table(schema, X)
    source = open_table(X)
    table = source.read(locate(source, schema, owner))
    if table.schema.columns == schema.columns or (table.schema.all_numbers and schema.all_numbers):
        return Table(schema, table.values)
    values = np.empty(table.shape, order="F")
    for j, (column, wanted) in enumerate(zip(table.schema.columns, schema.columns, strict=True)):
        values[:, j] = conform(column, table.values[:, j], wanted)
    return Table(schema, values)


def locate(source: Source, schema: Schema, owner: str = "the model") -> Sequence[int]:
    """Where the schema's columns stand: by name if both sides have names, else by position."""
    if source.named and (schema.named or set(schema.names) <= set(source.names)):
        return match_names(schema.names, source.names)
    if len(source.names) != len(schema):
        raise DataError(
            f"X has {len(source.names)} features, but {owner} is expecting {len(schema)} "
            "features as input."
        )
    return range(len(schema))


def select(X: Any, positions: Sequence[int]) -> Table:
    """Encode some columns and look at no other. They keep the names they have in the whole."""
    return open_table(X).read(positions)


def raw_column(X: Any, name: str) -> Array:
    """One column of a frame with its values as they are, such as the labels."""
    frame = nw.from_native(X, pass_through=True)
    if not isinstance(frame, nw.DataFrame):
        raise DataError(f"Only a frame has a column called {name!r}; pass the values instead.")
    series = frame[:, match_names([name], column_names(X))[0]]
    return np.array(series.to_list(), dtype=object) if series.null_count() else series.to_numpy()


def column_names(X: Any) -> list[str]:
    """The names that `learn` would give the columns."""
    return open_table(X).names
