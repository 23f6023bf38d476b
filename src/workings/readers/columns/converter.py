"""What each column holds: numbers, dates or categories. One rule for text and spreadsheets."""

from collections.abc import Mapping
from contextlib import suppress
from functools import partial

import numpy as np
import polars as pl

from workings.arrays import Ints
from workings.encoding.schema import Column
from workings.errors import DataError, SettingError
from workings.readers.columns import categories, dates, numbers
from workings.readers.columns.conventions import Conventions, TextColumn, Undecided, may_be_ordered
from workings.readers.names import resolve
from workings.readers.opened import Block, Opened, Request
from workings.readers.spelling import ERRORS

_PADDING = " \t\r\n\0\u00a0\u202f\u2009\u3000\u200b\ufeff"
_MOST_POOLED = 2000  # distinct values; beyond this the work outweighs the cost of the calls


class Converter:
    """Converts block after block of one file. `known` has a model's columns by the file's names."""

    def __init__(
        self,
        opened: Opened,
        request: Request,
        known: Mapping[str, Column],
        target: str | None = None,
    ) -> None:
        self.opened, self.request, self.known, self.target = opened, request, known, target
        self.conventions = Conventions(opened, request)
        options, layout = request.options, request.layout
        self.kinds = {name: column.kind.removesuffix("time") for name, column in known.items()}
        for kind in ("number", "category", "date"):
            for name in resolve(getattr(options, kind), opened.names):
                if (other := self.kinds.setdefault(name, kind)) != kind:
                    raise SettingError(f"Column {name!r} cannot be both a {other} and a {kind}.")
        self._distinct: dict[str, pl.Series] = {}  # of the text columns of the current block
        self._tidy: dict[str, pl.Series] = {}  # those that have been tidied already
        self._words: set[str] = set()  # and those known to hold no number or date
        self.missing = [*options.missing, *(layout.missing if layout else ())]
        loosely = (options.case or (layout and layout.case)) != "keep"
        self.levels = {
            name: categories.KnownLevels(column.levels, loosely, request)
            for name, column in known.items()
            if column.kind == "category"
        }

    def convert(self, block: Block) -> pl.DataFrame:
        done = self._whole_numbers(block.frame) | self._uniform_dates(block.frame)
        text = [c for c in block.frame if c.dtype == pl.String and c.name not in done]
        self._distinct = _distinct_values(text)
        self._screen(block.frame)
        for may_wait in (True, False):
            for cells in block.frame:
                if cells.name not in done:
                    with suppress(Undecided):
                        done[cells.name] = self._column(cells, block.lines, may_wait)
        return pl.DataFrame([_null_for_nan(done[name]) for name in block.frame.columns])

    def _whole_numbers(self, frame: pl.DataFrame) -> dict[str, pl.Series]:
        """The columns of bare integers, all in one step, since a table may have thousands."""
        if self.opened.declared or self.missing:
            return {}
        likely = [
            cells
            for cells in frame
            if cells.dtype == pl.String
            and self.kinds.get(cells.name, "number") == "number"
            and (cells[0] or "").lstrip("-").isdigit()
        ]
        if not likely:
            return {}
        text = pl.DataFrame(likely)
        whole = text.select(pl.all().cast(pl.Int64, strict=False))
        padded = text.select(numbers.zero_padded(pl.all())).row(0)
        return {
            column.name: column
            for column, cells, is_code in zip(whole, likely, padded, strict=True)
            if column.null_count() == cells.null_count() and not is_code
        }

    def _uniform_dates(self, frame: pl.DataFrame) -> dict[str, pl.Series]:
        """The columns of year-first dates that are all spelt alike, again in one step."""
        if self.opened.declared or self.missing:
            return {}
        readings = [
            reading
            for cells in frame
            if cells.dtype == pl.String
            and self.kinds.get(cells.name, "date") == "date"
            and cells.name not in self.opened.marks
            and (reading := dates.spelt_like(cells[0] or "", cells.name)) is not None
        ]
        return {
            moments.name: dates.plainest(moments)
            for moments in (frame.select(readings) if readings else ())
            if moments.null_count() == frame[moments.name].null_count()
        }

    def _screen(self, frame: pl.DataFrame) -> None:
        """Tidy the columns of few values, and find those that hold only words.

        A call to polars costs as much as a thousand values, so the columns' values are pooled.
        """
        few = {
            name: values
            for name, values in self._distinct.items()
            if len(values) <= _MOST_POOLED and name != self.target
        }
        self._tidy, self._words = {}, set()
        if not few:
            return
        pool = pl.concat(few.values(), rechunk=True)
        owners = np.repeat(np.array(list(few), object), list(map(len, few.values())))

        def having(found: pl.Series) -> set[str]:
            return set(owners[found.arg_true().to_numpy()])

        tidied = self._tidy_text(pool)
        untidy, height = having(tidied.ne_missing(pool)), len(frame)
        self._tidy = {name: frame[name] for name in few if name not in untidy}
        if untidy and height <= _MOST_POOLED:
            cells = self._tidy_text(pl.concat([frame[name] for name in untidy], rechunk=True))
            mended = [cells.slice(j * height, height).alias(n) for j, n in enumerate(untidy)]
            self._tidy |= zip(untidy, mended, strict=True)
            self._distinct |= _distinct_values(mended)
        if not (self.opened.declared or few.keys() <= self.kinds.keys()):
            words = having(tidied.is_not_null()) - having(may_be_ordered(tidied))
            self._words = words.difference(self.opened.marks)

    def _column(self, cells: pl.Series, lines: Ints, may_wait: bool) -> pl.Series:
        name, kind = cells.name, self.kinds.get(cells.name)
        if cells.dtype != pl.String:
            cells = self._without_missing(cells)
            if (own := _declared_kind(cells)) == (kind or own):
                return cells
            if cells.dtype == pl.Boolean and kind == "number":
                return cells.cast(pl.Int8)
            cells = as_text(cells)
        elif kind is None and (self.opened.declared or name in self._words):
            kind = "category"
        cells, distinct = self._tidied(cells)
        known_as = self.known[name].name if name in self.known else None
        column = TextColumn(
            cells, distinct, lines, self.opened.place, kind, known_as, name == self.target
        )
        if kind != "category" and (ordered := self.conventions.parse(column, may_wait)) is not None:
            return self._without_missing(ordered.alias(name))
        if name in self.levels:
            return self.levels[name].respell(column)
        return categories.merge_spellings(column, self.request)

    def _tidied(self, cells: pl.Series) -> tuple[pl.Series, pl.Series]:
        """The cells trimmed, composed and null for a gap, and their distinct values."""
        if cells.name in self._tidy:
            return self._tidy[cells.name], self._distinct[cells.name]
        distinct = self._distinct.get(cells.name)
        distinct = cells.unique().drop_nulls() if distinct is None else distinct
        tidy = partial(self._tidy_text, is_target=cells.name == self.target)
        if (tidied := tidy(distinct)).equals(distinct):
            return cells, distinct
        return tidy(cells), tidied.unique().drop_nulls()

    def _tidy_text(self, text: pl.Series, is_target: bool = False) -> pl.Series:
        gaps = ["", *ERRORS, *self.missing, *(["?"] if is_target else [])]
        text = categories.composed(text.str.strip_chars(_PADDING))
        return with_gaps(text, text.is_in(gaps))

    def _without_missing(self, cells: pl.Series) -> pl.Series:
        if not self.missing or not cells.dtype.is_numeric():
            return cells
        codes = pl.Series(self.missing).cast(pl.Float64, strict=False).drop_nulls().to_list()
        return with_gaps(cells, cells.cast(pl.Float64).is_in(codes))


def _distinct_values(columns: list[pl.Series]) -> dict[str, pl.Series]:
    """For all columns in one step, which polars spreads over its threads."""
    lists = pl.DataFrame(columns).select(pl.all().unique().drop_nulls().implode())
    return {cells.name: cells[0] for cells in lists}


def with_gaps(cells: pl.Series, gaps: pl.Series) -> pl.Series:
    return cells.set(gaps.fill_null(False), None) if gaps.any() else cells


def as_text(cells: pl.Series) -> pl.Series:
    """Any column as text, with a whole number spelt without a point."""
    if cells.dtype.is_nested() or cells.dtype == pl.Binary:
        raise _unusable(cells)
    text = _null_for_nan(cells).cast(pl.String)
    if cells.dtype.is_float():
        return text.str.strip_suffix(".0")
    return text.str.replace(r"\.0+$", "") if cells.dtype == pl.Datetime else text


def _null_for_nan(cells: pl.Series) -> pl.Series:
    if not cells.dtype.is_float():
        return cells
    total = cells.sum()  # the quickest way to tell that there is no NaN
    return cells if total == total else cells.fill_nan(None)


def _declared_kind(cells: pl.Series) -> str:
    if cells.dtype.is_numeric():
        return "number"
    if cells.dtype in (pl.Date, pl.Datetime):
        return "date"
    if cells.dtype == pl.Boolean:
        return "category"
    raise _unusable(cells)


def _unusable(cells: pl.Series) -> DataError:
    return DataError(f"Column {cells.name!r} holds {cells.dtype}. Leave it out with --drop.")
