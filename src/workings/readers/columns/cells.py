"""Columns of text with their distinct values, trimmed and with null for a gap."""

from collections.abc import Sequence
from itertools import accumulate, pairwise
from typing import NamedTuple

import numpy as np
import polars as pl

from workings.arrays import Array, Ints
from workings.errors import DataError
from workings.readers.spelling import ERRORS, MAY_BE_VALUE, is_gap

_PADDING = " \t\r\n\0\u00a0\u202f\u2009\u3000\u200b\ufeff"


class TextColumn(NamedTuple):
    """Cells of text, with what is known of them."""

    cells: pl.Series
    distinct: pl.Series  # or all the cells, until they have been surveyed
    lines: Ints
    place: str
    kind: str | None  # the kind that the file, a flag or a model demands
    known_as: str | None  # its name in the model that the rows are for
    is_target: bool

    @property
    def name(self) -> str:
        return self.cells.name

    def holds(self, values: pl.Series) -> pl.Series:
        return self.cells.is_in(values.implode())

    def first(self, values: pl.Series) -> str:
        """The first of these values and where it is, for a message."""
        row = self.holds(values).arg_true()[0]
        return f"{self.cells[row][:60]!r} on {self.place} {self.lines[row]}"


class Survey(NamedTuple):
    cells: pl.Series  # trimmed, composed, and null for a gap
    distinct: pl.Series
    only_words: bool  # it has values, and none of them could be a number or a date


def survey(columns: Sequence[pl.Series], missing: Sequence[str]) -> list[Survey]:
    """Tidy the columns and find their distinct values.

    A call to polars costs as much as a thousand values, so each step is one call for all columns,
    on their values laid end to end. Cells are touched only if one of their values is untidy.
    """
    if not columns:
        return []
    values, bounds = _distinct(columns)
    tidied = _tidy(values, missing)
    ordered = _any_between(tidied.str.contains(MAY_BE_VALUE), bounds)
    cells, distinct = list(columns), _cut(tidied, bounds)
    if untidy := np.flatnonzero(_any_between(tidied.ne_missing(values), bounds)).tolist():
        mended = _tidy(pl.concat([cells[j] for j in untidy]), missing)
        height = len(cells[0])
        for j, start in zip(untidy, range(0, len(mended), height), strict=True):
            cells[j] = mended.slice(start, height).alias(cells[j].name)
        fewer = _cut(*_distinct([cells[j] for j in untidy]))
        for j, found in zip(untidy, fewer, strict=True):
            distinct[j] = found
    return [
        Survey(text, found, len(found) > 0 and not may_be_ordered)
        for text, found, may_be_ordered in zip(cells, distinct, ordered, strict=True)
    ]


def _distinct(columns: Sequence[pl.Series]) -> tuple[pl.Series, list[int]]:
    """Each column's values, end to end, and the bounds between the columns."""
    lists = pl.DataFrame(columns).select(pl.all().unique().implode())
    found = pl.concat(lists.get_columns(), rechunk=True).list.drop_nulls()
    return found.explode(empty_as_null=False), [0, *accumulate(found.list.len().to_list())]


def _cut(values: pl.Series, bounds: list[int]) -> list[pl.Series]:
    return [values.slice(start, stop - start) for start, stop in pairwise(bounds)]


def _any_between(found: pl.Series, bounds: list[int]) -> Array:
    return np.diff(np.flatnonzero(found.eq_missing(True).to_numpy()).searchsorted(bounds)) > 0


def _tidy(text: pl.Series, missing: Sequence[str]) -> pl.Series:
    text = text.str.strip_chars(_PADDING)
    if text.str.len_bytes().sum() > text.str.len_chars().sum():  # composing is slow, even in ASCII
        text = text.str.normalize("NFC")
    return with_gaps(text, text.is_in(["", *ERRORS, *missing]))


def with_gaps(cells: pl.Series, gaps: pl.Series) -> pl.Series:
    return cells.set(gaps.fill_null(False), None) if gaps.any() else cells


def only_gaps_unread(cells: pl.Series, parsed: pl.Series) -> bool:
    """Whether each cell that could not be parsed stands for a gap."""
    if parsed.null_count() == cells.null_count():
        return True
    unread = cells.filter(parsed.is_null()).drop_nulls()
    return is_gap(unread[0]) and all(map(is_gap, unread.unique()))


def as_text(cells: pl.Series) -> pl.Series:
    """Any column as text, with a whole number spelt without a point."""
    if cells.dtype.is_nested() or cells.dtype == pl.Binary:
        raise _unusable(cells)
    text = null_for_nan(cells).cast(pl.String)
    if cells.dtype.is_float():
        return text.str.strip_suffix(".0")
    return text.str.replace(r"\.0+$", "") if cells.dtype == pl.Datetime else text


def null_for_nan(cells: pl.Series) -> pl.Series:
    if not cells.dtype.is_float():
        return cells
    total = cells.sum()  # the quickest way to tell that there is no NaN
    return cells if total == total else cells.fill_nan(None)


def declared_kind(cells: pl.Series) -> str:
    if cells.dtype.is_numeric():
        return "number"
    if cells.dtype in (pl.Date, pl.Datetime):
        return "date"
    if cells.dtype == pl.Boolean:
        return "category"
    raise _unusable(cells)


def _unusable(cells: pl.Series) -> DataError:
    return DataError(f"Column {cells.name!r} holds {cells.dtype}. Leave it out with --drop.")
