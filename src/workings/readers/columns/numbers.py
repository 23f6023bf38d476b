"""Text as numbers: decimal marks, grouped thousands, currencies, percentages and units."""

import re

import polars as pl

from workings.readers.options import Mark
from workings.readers.spelling import CURRENCY, GAPS, NUMBER

MANY = 20  # more distinct numbers than this are measurements, not codes
_UNIT = rf"^[-+]?([A-Z]{{0,2}}{CURRENCY})|[0-9]\s?({CURRENCY}|%|[°\p{{L}}][\p{{L}}/²³]{{0,9}})$"


def is_gap(cells: pl.Series) -> pl.Series:
    return cells.str.strip_chars().str.to_lowercase().is_in(GAPS).fill_null(True)


def plain_numbers(cells: pl.Series, mark: Mark | None) -> pl.Series | None:
    """The quick way, for a column of bare numbers and gaps; no mark means whole numbers."""
    text = cells
    if mark == ",":
        if cells.str.contains(".", literal=True).any():
            return None
        text = cells.str.replace(",", ".", literal=True)
    numbers = text.cast(pl.Float64 if mark else pl.Int64, strict=False)
    if numbers.null_count() == cells.null_count():
        return numbers
    return numbers if is_gap(cells.filter(numbers.is_null()).unique()).all() else None


def without_unit(values: pl.Series, known: str | None) -> tuple[pl.Series, str | None]:
    """Distinct values as bare numbers where they can be, and the unit that was taken off.

    A percentage becomes a fraction, as it is in a spreadsheet.
    """
    values = _signed(values)
    found = values.str.extract_groups(_UNIT).struct.unnest()
    units = found.to_series(0).fill_null(found.to_series(1))
    if units.null_count() == len(units):
        return values, None
    unit = units.drop_nulls().mode().sort()[0]
    carriers = (units == unit).fill_null(False)
    usual = 2 * carriers.sum() > len(values)
    if not (re.search(CURRENCY, unit) or unit == known or usual):
        return values, None
    if not re.search(f"%|{CURRENCY}", unit) and unit != known and carriers.sum() <= MANY:
        return values, None
    bare = values.str.replace(rf"\s?{pl.escape_regex(unit)}\s?", "")
    if unit == "%":  # a bare 12 among percentages could mean either, so it stays unread
        return (bare + "e-2").zip_with(carriers, values.str.replace("^(.*[1-9].*)$", "$1?")), unit
    return bare, unit


def _signed(values: pl.Series) -> pl.Series:
    values = values.str.replace("−", "-", literal=True).str.replace(r"^\((.*[0-9].*)\)$", "-$1")
    return values.str.replace("^([0-9][0-9.,]*)-$", "-$1")  # as ledgers write it


def may_be_numbers(values: pl.Series) -> pl.Series:
    """Whether each value is a number under some mark, or has what could be a unit."""
    values = _signed(values)
    return values.str.contains(_UNIT) | suits(values, ".") | suits(values, ",")


def suits(values: pl.Series, mark: Mark) -> pl.Series:
    return values.str.contains(NUMBER[mark])


def to_numbers(values: pl.Series, mark: Mark) -> pl.Series:
    """Integers if all are, else floats; null where a value is no number under this mark."""
    digits = values.str.replace_all(r"[\s'’" + ("," if mark == "." else ".") + "]", "")
    digits = digits.str.replace(",", ".", literal=True).set(~suits(values, mark), None)
    whole = digits.cast(pl.Int64, strict=False)
    return whole if whole.null_count() == digits.null_count() else digits.cast(pl.Float64)


def zero_padded(text: pl.Expr) -> pl.Expr:
    """Whether any of these whole numbers has a leading zero."""
    return (text.str.starts_with("0") & (text.str.len_bytes() > 1)).any()


def is_code(values: pl.Series, among_words: bool = False) -> bool:
    """Whether whole numbers would lose something as numbers: leading zeros, or digits.

    Beside words, one padded number may be a slip, so there they must be a tenth of the values.
    """
    lossy = values.str.contains("^0[0-9]+$")
    if (long := values.str.contains("^[0-9]{19,}$")).any():
        lossy |= long & values.cast(pl.Int64, strict=False).is_null()
    if lossy.sum() <= (len(values) // 10 if among_words else 0):
        return False
    return not values.str.contains("^[-+]?[0-9]*[.,][0-9]").any()
