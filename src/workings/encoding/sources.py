"""A user's table, opened but not yet converted, so that only the wanted columns are read."""

from collections import Counter
from collections.abc import Callable, Sequence
from functools import lru_cache, partial
from typing import Any, NamedTuple

import narwhals.stable.v2 as nw
import numpy as np

from workings.arrays import Array
from workings.encoding.columns import assemble, exact_floats, from_array
from workings.encoding.frames import read_frame
from workings.encoding.schema import Column, Schema, Table
from workings.errors import DataError, DataTypeError


class Source(NamedTuple):
    """`read` converts the columns at the given positions."""

    names: list[str]
    named: bool
    rows: int
    read: Callable[[Sequence[int]], Table]


def open_table(X: Any) -> Source:
    if isinstance(X, Table):
        everything = list(range(len(X.schema)))
        return Source(
            X.schema.names,
            X.schema.named,
            len(X),
            lambda positions: X if list(positions) == everything else X.select(positions),
        )
    if hasattr(X, "toarray"):
        raise DataTypeError("Sparse input is not supported; convert it with X.toarray().")
    if not isinstance(X, np.ndarray | list | tuple):
        labels = _labels(X)
        _refuse_repeats([str(label) for label in labels])
        frame = nw.from_native(X, pass_through=True)
        if isinstance(frame, nw.LazyFrame):
            frame = frame.collect()
        if isinstance(frame, nw.DataFrame):
            labels = labels or frame.columns
            names = [str(label) for label in labels]
            return Source(names, True, len(frame), partial(read_frame, frame, labels))
    return _open_array(_as_matrix(X))


def _labels(X: Any) -> list[Any]:
    """The column names of the kinds of frame that allow a repeated one, which narwhals refuses."""
    if nw.dependencies.is_pandas_like_dataframe(X):
        return X.columns.tolist()
    return getattr(X, "column_names", [])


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


def _open_array(matrix: Array) -> Source:
    schema = _bare_schema(matrix.shape[1])

    def read(positions: Sequence[int]) -> Table:
        if matrix.dtype.kind in "fiu":
            if list(positions) == list(range(len(schema))):
                return Table(schema, exact_floats(matrix, schema.names))
            part = schema.select(positions)
            return Table(part, exact_floats(matrix[:, list(positions)], part.names))
        columns = [from_array(schema.names[j], matrix[:, j]) for j in positions]
        return assemble(columns, len(matrix), named=False)

    return Source(schema.names, False, len(matrix), read)
