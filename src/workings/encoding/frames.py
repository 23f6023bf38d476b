"""The columns of a pandas, polars or Arrow frame as floats."""

from collections.abc import Sequence
from functools import lru_cache
from typing import Any

import narwhals.stable.v2 as nw
import numpy as np

from workings.arrays import Floats, Ints
from workings.encoding.columns import Encoded, assemble, from_array, from_objects
from workings.encoding.schema import Column, Schema, Table

# Types that a library turns into one float64 block exactly, short of 2^53, by NumPy's letters.
_PLAIN: dict[Any, str] = {
    **dict.fromkeys([nw.Float32, nw.Float64], "f"),
    **dict.fromkeys([nw.Int8, nw.Int16, nw.Int32, nw.Int64, nw.UInt8, nw.UInt16, nw.UInt32], "i"),
}
_TEXT = (nw.String, nw.Categorical, nw.Enum)
# On fewer rows, making a Python string of each is quicker than a call to the frame's library.
FEW_ROWS = 2_000


def read_frame(frame: nw.DataFrame[Any], labels: list[Any], positions: Sequence[int]) -> Table:
    """Encode the columns at `positions`. `labels` are the frame's own names for all of them."""
    plain, block = _numbers(frame, positions)
    if len(plain) == len(positions):
        return Table(_numeric_schema(tuple(str(labels[j]) for j in plain)), block)
    done = dict(zip(plain, block.T, strict=True))
    columns = [
        (Column(str(labels[j])), done[j])
        if j in done
        else _from_series(str(labels[j]), frame.get_column(labels[j]))
        for j in positions
    ]
    return assemble(columns, len(frame), named=True)


def distinct_text(series: nw.Series[Any]) -> tuple[nw.Series[Any], Ints] | None:
    """The distinct values of a long text column, a gap among them, and each row's position.

    None where the column is not text, or its library would be no quicker than a dict.
    """
    if len(series) < FEW_ROWS or series.dtype not in _TEXT:
        return None
    native, made_by = series.to_native(), series.implementation
    library = made_by.to_native_namespace()
    if made_by.is_polars():
        words = native.unique().drop_nulls()
        codes = native.cast(str).cast(library.Enum(words.cast(str))).to_physical()
        codes = codes.cast(library.UInt32).fill_null(len(words))
        values = words.extend_constant(None, min(native.null_count(), 1))
    elif made_by.is_pyarrow() and series.dtype == nw.String:
        native = native.cast(library.large_string())  # string_view would lose its gaps
        encoded = native.dictionary_encode(null_encoding="encode").combine_chunks()
        values, codes = library.chunked_array([encoded.dictionary]), encoded.indices
    elif made_by.is_pandas() and _pandas_can_factorize(series):
        codes, found = native.factorize(use_na_sentinel=False)
        values = library.Series(found)
    else:
        return None
    return nw.from_native(values, series_only=True), np.asarray(codes)


def _pandas_can_factorize(series: nw.Series[Any]) -> bool:
    """It cuts Python strings short at a NUL, and loses the gaps of Arrow's string_view."""
    dtype = series.to_native().dtype
    in_arrow = getattr(dtype, "storage", None) == "pyarrow" and "view" not in dtype.name
    return in_arrow or dtype.name == "category"


@lru_cache(maxsize=16)
def _numeric_schema(names: tuple[str, ...]) -> Schema:
    return Schema(tuple(map(Column, names)), named=True)


def _numbers(frame: nw.DataFrame[Any], positions: Sequence[int]) -> tuple[list[int], Floats]:
    """Those of the columns that one call converts exactly, and their values."""
    native, pandas = frame.to_native(), frame.implementation.is_pandas()
    kinds: list[str]
    if pandas:  # asking through narwhals would take longer than predicting a row
        kinds = [dtype.kind if isinstance(dtype, np.dtype) else "O" for dtype in native.dtypes]
    else:
        kinds = [_PLAIN.get(type(dtype), "O") for dtype in frame.schema.dtypes()]
    if plain := [j for j in positions if kinds[j] in "fiu"]:
        part = native if pandas else frame
        if plain != list(range(len(kinds))):
            part = native.take(plain, axis=1) if pandas else frame[:, plain]
        block = part.to_numpy().astype(np.float64, copy=False)
        if all(kinds[j] == "f" for j in plain) or _largest(block) < 2.0**53:
            return plain, block
    return [], np.empty((len(frame), 0))


def _largest(block: Floats) -> float:
    return max(np.fmax.reduce(block, None, initial=0), -np.fmin.reduce(block, None, initial=0))


def _from_series(name: str, series: nw.Series[Any]) -> Encoded:
    dtype = series.dtype
    if dtype.is_integer() and series.null_count():
        column, values = from_array(name, series.fill_null(0).to_numpy())
        return column, np.where(series.is_null().to_numpy(), np.nan, values)
    if dtype.is_integer() or dtype.is_float() or dtype.is_temporal() or dtype == nw.Boolean:
        return from_array(name, series.to_numpy())
    distinct, codes = distinct_text(series) or (series, slice(None))
    column, values = from_objects(name, distinct.to_list(), dtype in (nw.Categorical, nw.Enum))
    return column, values[codes]
