"""Text as numbers: decimal marks, grouped thousands, currencies, percentages and units."""

import re

import polars as pl

from workings.readers.columns.cells import only_gaps_unread
from workings.readers.options import Mark
from workings.readers.spelling import CURRENCY, NUMBER

MANY = 20  # more distinct numbers than this are measurements, not codes
_UNIT = rf"^[-+]?([A-Z]{{0,2}}{CURRENCY})|[0-9]\s?({CURRENCY}|%|[°\p{{L}}][\p{{L}}/²³]{{0,9}})$"
# How typesetters, accountants and ledgers write a minus, and how accountants write zero.
_SIGNS = {
    "[−–]": "-",
    rf"^({CURRENCY}?)\s*\((.*[0-9].*)\)$": "-${1}${2}",
    "^([0-9][0-9.,]*)-$": "-${1}",
    rf"^({CURRENCY})\s*-$": "${1}0",
}


def plain_numbers(cells: pl.Series, mark: Mark | None) -> pl.Series | None:
    """A column of bare numbers and gaps. No mark means whole numbers without a leading zero."""
    text = cells
    if mark is None and ((cells >= "00") & (cells < "0:")).any():  # ":" follows "9"
        return None
    if mark == ",":
        if cells.str.contains(".", literal=True).any():
            return None
        text = cells.str.replace(",", ".", literal=True)
    numbers = text.cast(pl.Float64 if mark else pl.Int64, strict=False)
    return numbers if only_gaps_unread(cells, numbers) else None


def without_unit(values: pl.Series, known: str | None) -> tuple[pl.Series, str | None]:
    """Distinct values as bare numbers where they can be, and the unit that was taken off.

    A percentage becomes a fraction, as it is in a spreadsheet.
    """
    values = _signed(values)
    if not values.str.contains(_UNIT).any():
        return values, None
    found = values.str.extract_groups(_UNIT).struct.unnest()
    units = found.to_series(0).fill_null(found.to_series(1))
    unit = units.drop_nulls().mode().sort()[0]
    carriers = (units == unit).fill_null(False)
    usual = 2 * carriers.sum() > len(values)
    if not (re.search(CURRENCY, unit) or unit == known or usual):
        return values, None
    if not re.search(f"%|{CURRENCY}", unit) and unit != known and carriers.sum() <= MANY:
        return values, None
    bare = values.str.replace(rf"\s*{pl.escape_regex(unit)}\s*", "")
    if unit == "%":  # a bare 12 among percentages could mean either, so it stays unread
        return (bare + "e-2").zip_with(carriers, values.str.replace("^(.*[1-9].*)$", "$1?")), unit
    return bare, unit


def _signed(values: pl.Series) -> pl.Series:
    if values.str.contains("|".join(_SIGNS)).any():  # far quicker than replacing nothing
        for spelling, plain in _SIGNS.items():
            values = values.str.replace(spelling, plain)
    return values


def suits(values: pl.Series, mark: Mark) -> pl.Series:
    return values.str.contains(NUMBER[mark])


def to_numbers(values: pl.Series, mark: Mark) -> pl.Series:
    """Values that all suit the mark: as integers if all are, and otherwise as floats."""
    digits = values.str.replace_all(r"[\s'’" + ("," if mark == "." else ".") + "]", "")
    digits = digits.str.replace(",", ".", literal=True)
    whole = digits.cast(pl.Int64, strict=False)
    return whole if whole.null_count() == digits.null_count() else digits.cast(pl.Float64)


def is_code(values: pl.Series, among_words: bool) -> bool:
    """Whether whole numbers would lose something as numbers: leading zeros, or digits.

    Beside words, one padded number may be a slip, so there they must be a tenth of the values.
    """
    lossy = values.str.contains("^0[0-9]+$")
    if (long := values.str.contains("^[0-9]{19,}$")).any():
        lossy |= long & values.cast(pl.Int64, strict=False).is_null()
    if lossy.sum() <= (len(values) // 10 if among_words else 0):
        return False
    return not values.str.contains("^[-+]?[0-9]*[.,][0-9]").any()
