"""One column of user's values as floats: numbers, moments or level positions."""

import sys
from collections.abc import Sequence
from datetime import UTC, date, datetime
from decimal import Decimal
from numbers import Integral, Real
from typing import Any

import numpy as np

from workings.arrays import Array, Floats
from workings.encoding.schema import EPOCH, UNSEEN, Column, Kind, Level, Schema, Table
from workings.errors import DataError, DataTypeError, PrecisionError

Encoded = tuple[Column, Floats]


def is_gap(value: Any) -> bool:
    """None, NaN, NaT or pandas' NA."""
    pandas = sys.modules.get("pandas")
    return value is None or (pandas is not None and value is pandas.NA) or bool(value != value)


def exact_floats(numbers: Array, names: Sequence[str]) -> Floats:
    """Convert one column or several to float64, refusing integers that it would round."""
    floats = numbers.astype(np.float64, copy=False)
    wide_integers = numbers.dtype.kind in "iu" and numbers.itemsize == 8 and numbers.size
    if wide_integers and (numbers.max() > 2**53 or numbers.min() < -(2**53)):
        with np.errstate(invalid="ignore"):
            rounded = (floats.astype(numbers.dtype) != numbers).reshape(len(numbers), -1)
        if rounded.any():
            raise _too_large(names[int(rounded.any(axis=0).argmax())])
    return floats


def from_array(name: str, values: Array) -> Encoded:
    """Encode a one-dimensional array of any dtype."""
    match values.dtype.kind:
        case "f" | "i" | "u":
            return Column(name), exact_floats(values, [name])
        case "b":
            return drop_absent_levels(Column(name, "category", (False, True)), values * 1.0)
        case "M":
            whole = values.astype("datetime64[s]")
            seconds = (whole - np.datetime64(0, "s")) / np.timedelta64(1, "s")
            micro = (values - whole).astype("timedelta64[us]") / np.timedelta64(1, "us")
            return _moments(name, (seconds * 1e6 + micro) / 1e6)
        case "m":
            return Column(name), values / np.timedelta64(1, "s")
        case "c":
            raise DataError(f"Complex data not supported: column {name!r}.")
        case "S":
            values = values.astype(str)
    return from_objects(name, values.tolist())


def from_objects(name: str, values: list[Any], category: bool = False) -> Encoded:
    """Encode Python values by their type, or as a category whatever it is."""
    try:
        distinct = dict.fromkeys(values, np.nan)
    except TypeError:
        raise _unsupported(name, next(v for v in values if v.__hash__ is None)) from None
    present = [value for value in distinct if not is_gap(value)]
    kinds = {_kind(name, example) for example in {type(v): v for v in present}.values()}
    if category or kinds == {"category"}:
        levels = [_level(value) for value in present]
        order = sorted(range(len(levels)), key=lambda i: (isinstance(levels[i], str), levels[i]))
        distinct.update((present[i], float(code)) for code, i in enumerate(order))
        column = Column(name, "category", tuple(levels[i] for i in order))
    elif len(kinds) > 1:
        first, second = list({_kind(name, value): value for value in present[::-1]}.values())[:2]
        raise DataError(
            f"Column {name!r} mixes values such as {first!r} and {second!r}. Correct the stray "
            "ones, or convert the column to text to make it a category."
        )
    else:
        distinct.update((value, _ordered(name, value)) for value in present)
        column = Column(name)
    floats = np.fromiter(map(distinct.__getitem__, values), np.float64, len(values))
    return _moments(name, floats) if kinds == {"date"} and not category else (column, floats)


def assemble(columns: list[Encoded], rows: int, named: bool) -> Table:
    matrix = np.empty((rows, len(columns)), order="F")
    for j, (_, values) in enumerate(columns):
        matrix[:, j] = values
    return Table(Schema(tuple(column for column, _ in columns), named), matrix)


def drop_absent_levels(column: Column, codes: Floats) -> Encoded:
    """Keep only the levels that occur, as if the column had been read from these rows alone."""
    counts = np.bincount(codes[codes >= 0].astype(np.intp), minlength=len(column.levels))
    if counts.all():
        return column, codes
    kept = column._replace(levels=tuple(column.levels[i] for i in np.flatnonzero(counts)))
    return kept, _look_up(codes, np.cumsum(counts > 0) - 1.0)


def conform(column: Column, values: Floats, wanted: Column) -> Floats:
    """Re-express an encoded column in the terms of the column that a model knows."""
    if column.kind == wanted.kind and column.levels == wanted.levels:
        return values
    if wanted.kind == "category":
        if column.kind != "category":
            distinct, codes = np.unique(values, return_inverse=True)
            distinct = distinct[~np.isnan(distinct)]
            levels = [v if column.kind == "number" else column.show(v) for v in distinct.tolist()]
            column = Column(column.name, "category", tuple(levels))
            values = np.where(np.isnan(values), np.nan, codes)
        return _look_up(values, _positions(column.levels, wanted.levels))
    if column.kind == "category":
        return _look_up(values, [_parse(level, wanted) for level in column.levels])
    if (column.kind == "number") != (wanted.kind == "number") and not np.isnan(values).all():
        raise DataError(
            f"Column {wanted.name!r} held {wanted.kind}s in training, but holds {column.kind}s."
        )
    return values


def _positions(levels: Sequence[Level], known: Sequence[Level]) -> list[float]:
    """Match by value, or else by spelling: a reader may give 7 for "7", or True for "true"."""
    by_value = {level: float(i) for i, level in enumerate(known)}
    spelt = {(isinstance(v, str), _spelling(v)): code for v, code in by_value.items()}
    return [
        by_value[v] if v in by_value else spelt.get((not isinstance(v, str), _spelling(v)), UNSEEN)
        for v in levels
    ]


def _spelling(level: Level) -> str:
    return str(level).lower().removesuffix(".0")


def _look_up(codes: Floats, meanings: Any) -> Floats:
    table = np.concatenate([meanings, [np.nan, UNSEEN]])
    return table[np.where(np.isnan(codes), -2, codes).astype(np.intp)]


def _parse(level: Level, wanted: Column) -> float:
    try:
        if wanted.kind == "number":
            return float(level)
        return _ordered(wanted.name, datetime.fromisoformat(str(level)))
    except ValueError:
        raise DataError(
            f"Column {wanted.name!r} held {wanted.kind}s in training, but has the value {level!r}."
        ) from None


def _kind(name: str, value: Any) -> Kind:
    if isinstance(value, str | bool | np.bool_):
        return "category"
    if isinstance(value, date | np.datetime64):
        return "date"
    if isinstance(value, Real | Decimal):
        return "number"
    raise _unsupported(name, value)


def _level(value: Any) -> Level:
    value = value.item() if isinstance(value, np.generic) else value
    return value if isinstance(value, Level) else str(value)


def _ordered(name: str, value: Any) -> float:
    if isinstance(value, np.datetime64):
        value = value.astype("datetime64[us]").item()
    if isinstance(value, datetime):
        naive = value.astimezone(UTC).replace(tzinfo=None) if value.tzinfo else value
        return (naive - EPOCH).total_seconds()
    if isinstance(value, date):
        return (value - EPOCH.date()).total_seconds()
    if isinstance(value, Integral) and (
        int(value).bit_length() > 1023 or float(value) != int(value)
    ):
        raise _too_large(name)
    return float(value)


def _moments(name: str, seconds: Floats) -> Encoded:
    has_times = np.nan_to_num(seconds % 86400).any()
    return Column(name, "datetime" if has_times else "date"), seconds


def _too_large(name: str) -> DataError:
    return PrecisionError(
        f"Column {name!r} has whole numbers beyond 2^53, which float64 would round. Subtract an "
        "offset, or convert the column to text if it is a code.",
        name,
    )


def _unsupported(name: str, value: Any) -> DataTypeError:
    return DataTypeError(
        f"Column {name!r} holds a {type(value).__name__}: each argument must be a string, "
        "a date or a number."
    )
