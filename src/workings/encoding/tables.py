"""NumPy arrays, lists and pandas, polars or Arrow frames as a `Table`."""

from collections import Counter
from collections.abc import Callable, Sequence
from functools import lru_cache
from typing import Any, NamedTuple

import narwhals.stable.v2 as nw
import numpy as np

from workings.arrays import Array
from workings.encoding.columns import (
    Encoded,
    conform,
    drop_absent_levels,
    exact_floats,
    from_array,
    from_objects,
)
from workings.encoding.schema import Column, Schema, Table, match_names
from workings.errors import DataError, DataTypeError


class _Source(NamedTuple):
    """A table not yet converted. `read` converts the columns at the given positions."""

    names: list[str]
    named: bool
    rows: int
    read: Callable[[Sequence[int]], Table]


def learn(X: Any) -> Table:
    """Encode a training table, finding its schema. Only the levels that occur are kept."""
    source = _open(X)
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
    """Encode rows by a known schema: by name if both sides have names, else by position."""
    if type(X) is np.ndarray and X.dtype == np.float64 and X.ndim == 2:  # noqa: SIM102
        if X.shape[1] == len(schema) and schema.all_numbers:
            return Table(schema, X)
    source = _open(X)
    if source.named and (schema.named or set(schema.names) <= set(source.names)):
        positions: Sequence[int] = match_names(schema.names, source.names)
    elif len(source.names) == len(schema):
        positions = range(len(schema))
    else:
        raise DataError(
            f"X has {len(source.names)} features, but {owner} is expecting {len(schema)} "
            "features as input."
        )
    table = source.read(positions)
    if table.schema.columns == schema.columns or (table.schema.all_numbers and schema.all_numbers):
        return Table(schema, table.values)
    values = np.empty(table.shape, order="F")
    for j, (column, wanted) in enumerate(zip(table.schema.columns, schema.columns, strict=True)):
        values[:, j] = conform(column, table.values[:, j], wanted)
    return Table(schema, values)


def select(X: Any, positions: Sequence[int]) -> Table:
    """Encode some columns and look at no other. They keep the names they have in the whole."""
    return _open(X).read(positions)


def raw_column(X: Any, name: str) -> Array:
    """One column of a frame with its values as they are, such as the labels."""
    frame = nw.from_native(X, pass_through=True)
    if not isinstance(frame, nw.DataFrame):
        raise DataError(f"Only a frame has a column called {name!r}; pass the values instead.")
    series = frame[:, match_names([name], column_names(X))[0]]
    return np.array(series.to_list(), dtype=object) if series.null_count() else series.to_numpy()


def column_names(X: Any) -> list[str]:
    """The names that `learn` would give the columns."""
    return _open(X).names


def _open(X: Any) -> _Source:
    if isinstance(X, Table):
        everything = list(range(len(X.schema)))
        return _Source(
            X.schema.names,
            X.schema.named,
            len(X),
            lambda positions: X if list(positions) == everything else X.select(positions),
        )
    if hasattr(X, "toarray"):
        raise DataTypeError("Sparse input is not supported; convert it with X.toarray().")
    if not isinstance(X, np.ndarray | list | tuple):
        _refuse_repeats([str(name) for name in getattr(X, "column_names", _labels(X))])
        frame = nw.from_native(X, pass_through=True)
        if isinstance(frame, nw.LazyFrame):
            frame = frame.collect()
        if isinstance(frame, nw.DataFrame):
            return _open_frame(frame)
    return _open_array(_as_matrix(X))


def _labels(X: Any) -> Any:
    return X.columns if nw.dependencies.is_pandas_like_dataframe(X) else ()


def _refuse_repeats(names: list[str]) -> None:
    if len(set(names)) < len(names):
        name, times = Counter(names).most_common(1)[0]
        raise DataError(f"{times} columns are called {name!r}; give each its own name.")


def _as_matrix(X: Any) -> Array:
    if np.ma.isMaskedArray(X):
        X = X.tolist()  # gives None for each masked value
    try:
        matrix = np.asarray(X)
    except ValueError:
        raise DataError("The rows of X are not all of one length.") from None
    if isinstance(X, list | tuple) and matrix.ndim == 2 and matrix.size:
        # NumPy gives a list one type, which would turn numbers into text, or True into 1.
        mixed = matrix.dtype.kind in "US" or any(isinstance(v, bool | np.bool_) for v in X[0])
        matrix = np.array(X, dtype=object) if mixed else matrix
    if matrix.ndim != 2:
        raise DataError(
            f"X must be a table of rows and columns, but has {matrix.ndim} dimension(s). Reshape "
            "your data: X.reshape(-1, 1) for one column, X.reshape(1, -1) for one row, "
            "X.reshape(len(X), -1) for a stack of images."
        )
    return matrix


@lru_cache(maxsize=16)
def _bare_schema(width: int) -> Schema:
    return Schema(tuple(Column(f"x{j}") for j in range(width)), named=False)


def _open_array(matrix: Array) -> _Source:
    schema = _bare_schema(matrix.shape[1])

    def read(positions: Sequence[int]) -> Table:
        if matrix.dtype.kind in "fiu":
            if list(positions) == list(range(len(schema))):
                return Table(schema, exact_floats(matrix, schema.names))
            part = schema.select(positions)
            return Table(part, exact_floats(matrix[:, list(positions)], part.names))
        columns = [from_array(schema.names[j], matrix[:, j]) for j in positions]
        return _assemble(columns, len(matrix), named=False)

    return _Source(schema.names, False, len(matrix), read)


def _open_frame(frame: nw.DataFrame[Any]) -> _Source:
    labels = frame.columns
    names = [str(label) for label in labels]

    def read(positions: Sequence[int]) -> Table:
        whole = list(positions) == list(range(len(labels)))
        chosen = frame if whole else frame[:, list(positions)]
        if positions and all(dtype.is_float() for dtype in chosen.schema.dtypes()):
            matrix = chosen.to_numpy()
            if matrix.dtype.kind == "f":  # not so for pandas' nullable floats
                schema = Schema(tuple(Column(names[j]) for j in positions), named=True)
                return Table(schema, matrix.astype(np.float64, copy=False))
        columns = [_from_series(names[j], frame.get_column(labels[j])) for j in positions]
        return _assemble(columns, len(frame), named=True)

    return _Source(names, True, len(frame), read)


def _from_series(name: str, series: nw.Series[Any]) -> Encoded:
    dtype = series.dtype
    if dtype.is_integer() and series.null_count():
        column, values = from_array(name, series.fill_null(0).to_numpy())
        return column, np.where(series.is_null().to_numpy(), np.nan, values)
    if dtype.is_integer() or dtype.is_float() or dtype.is_temporal() or dtype == nw.Boolean:
        return from_array(name, series.to_numpy())
    return from_objects(name, series.to_list(), category=dtype in (nw.Categorical, nw.Enum))


def _assemble(columns: list[Encoded], rows: int, named: bool) -> Table:
    matrix = np.empty((rows, len(columns)), order="F")
    for j, (_, values) in enumerate(columns):
        matrix[:, j] = values
    return Table(Schema(tuple(column for column, _ in columns), named), matrix)
