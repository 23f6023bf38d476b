"""Whether a column of text holds numbers or dates, and by which convention."""

from collections.abc import Mapping
from typing import Any

import polars as pl

from workings.errors import DataError
from workings.readers.columns import dates, numbers
from workings.readers.columns.cells import TextColumn, only_gaps_unread
from workings.readers.columns.dates import Readings
from workings.readers.columns.numbers import MANY
from workings.readers.opened import Opened
from workings.readers.options import DateOrder, Mark
from workings.readers.request import Request
from workings.readers.spelling import DATE, GAPS, is_date, is_gap, is_whole, proven_mark

_MARKS: tuple[Mark, Mark] = (".", ",")
_FEW_WORDS = 10
_RARE = 0.05
_SAMPLE_VALUES = 50


class Undecided(Exception):
    """A column reads two ways, so it waits for what the other columns show."""


class Conventions:
    """The decimal mark, order of dates and unit of each column. Once found, they stay."""

    def __init__(self, opened: Opened, request: Request) -> None:
        self.opened, self.request = opened, request
        self.marks: dict[str, Mark] = {}
        self.orders: dict[str, DateOrder] = {}
        self.units: dict[str, str] = {}
        self.may_wait = True  # for other columns to settle a doubt
        for name, mark in opened.marks.items():
            self._settle_mark(name, mark)

    def bare(self, column: TextColumn) -> pl.Series | None:
        """The column, if it has only gaps and either plain numbers or dates."""
        spread = column.distinct.gather_every(len(column.distinct) // _SAMPLE_VALUES + 1)
        sample = [cell for cell in spread.to_list() if cell and not is_gap(cell)]
        if not sample:
            return None
        if column.kind != "date" and not is_date(sample[0]):
            return self._plain_numbers(column, sample)
        if column.kind == "number" or (column.kind is None and dates.are_versions(column.distinct)):
            return None
        readings = dates.readings(column.cells)
        order = self._likelier_order(column, readings)
        if not only_gaps_unread(column.cells, readings[order]):
            return None
        return self._in_order(column, column.cells, readings, order)

    def parse(self, column: TextColumn) -> pl.Series | None:
        """A surveyed column as numbers or dates, or None if it is a category."""
        if (bare := self.bare(column)) is not None:
            return bare
        cells, distinct, kind = column.cells, column.distinct, column.kind
        values = distinct.filter(~distinct.str.to_lowercase().is_in(GAPS))
        if values.is_empty() and (kind or distinct.is_empty()):
            return cells.clear(len(cells)).cast(pl.Date if kind == "date" else pl.Float64)
        if kind is None and not values.str.contains("[0-9]").any():
            return None
        dated = kind is None and 2 * values.str.contains(DATE).sum() >= len(values)
        read = self._dates if dated or kind == "date" else self._numbers
        if (parsed := read(column, values)) is None:
            return None
        return cells.replace_strict(values, parsed, default=None, return_dtype=parsed.dtype)

    def _plain_numbers(self, column: TextColumn, sample: list[str]) -> pl.Series | None:
        """Whole numbers, or decimals of which a sample shows the mark."""
        if not (mark := proven_mark(sample)):
            return numbers.plain_numbers(column.cells, None) if is_whole(sample[0]) else None
        if (self.marks.get(column.name) or self.request.options.decimal) not in (None, mark):
            return None
        if (plain := numbers.plain_numbers(column.cells, mark)) is not None:
            self._settle_mark(column.name, mark)
        return plain

    def _numbers(self, column: TextColumn, values: pl.Series) -> pl.Series | None:
        name, layout = column.name, self.request.layout
        known = layout.units.get(column.known_as or "") if layout else None
        bare, unit = (values, None) if column.is_target else numbers.without_unit(values, known)
        fixed = self.marks.get(name) or self.request.options.decimal
        fits = {mark: numbers.suits(bare, mark) for mark in ([fixed] if fixed else _MARKS)}
        mark = max(fits, key=lambda mark: fits[mark].sum())
        if column.kind is None and numbers.is_code(values, among_words=not fits[mark].all()):
            if fits[mark].all():
                self.request.decide(
                    f"Column {name!r} holds codes, kept as typed (--number overrides)."
                )
            return None
        if not self._all_fit(column, values, fits[mark], "number"):
            return None
        if (marked := bare.str.contains("[.,]")).any():
            if len(fits) > 1 and all(fit.all() for fit in fits.values()):
                mark = self._choose_mark(column, values.filter(marked))
            self._settle_mark(name, mark)
        if unit is not None:
            self.units[name] = unit
            how = "as fractions, so 12% is 0.12" if unit == "%" else f"without the unit {unit!r}"
            self.request.decide(f"Column {name!r} is read {how} (--category overrides).", "note")
        return numbers.to_numbers(bare, mark)

    def _settle_mark(self, name: str, mark: Mark) -> None:
        self.marks[name] = mark
        if mark == ",":
            self.request.decide("Numbers have a decimal comma (--decimal overrides).")

    def _choose_mark(self, column: TextColumn, marked: pl.Series) -> Mark:
        """For values such as 1,234 or 1.234, which suit either mark."""
        mark = self._agreed(self.marks, "decimal")
        found = f"Column {column.name!r} has {column.first(marked)}"
        if marked.str.contains("." if mark == "," else ",", literal=True).any():
            if mark is None:
                raise DataError(
                    f"{found}, where the comma may mark decimals or thousands. Give --decimal , "
                    "for decimals, or --decimal . for thousands."
                )
            self.request.decide(f"{found}, read as thousands (--decimal overrides).", "note")
        elif mark is None and self.opened.separator == ";":
            self.request.decide(
                f"{found}, read with a decimal point (--decimal , reads thousands).", "warning"
            )
        return mark or "."

    def _dates(self, column: TextColumn, values: pl.Series) -> pl.Series | None:
        if column.kind is None and dates.are_versions(values):
            return None
        readings = dates.readings(values)
        order = self._likelier_order(column, readings)
        if not self._all_fit(column, values, readings[order].is_not_null(), "date"):
            return None
        return self._in_order(column, values, readings, order)

    def _fixed_order(self, column: TextColumn) -> DateOrder | None:
        return self.orders.get(column.name) or self.request.options.dates

    def _likelier_order(self, column: TextColumn, readings: Readings) -> DateOrder:
        return self._fixed_order(column) or min(readings, key=lambda o: readings[o].null_count())

    def _in_order(
        self, column: TextColumn, values: pl.Series, readings: Readings, order: DateOrder
    ) -> pl.Series:
        """The values as dates, given an order that reads them all. The other may do so too."""
        one, other = readings.values()
        if (differs := one.ne_missing(other)).any():
            if self._fixed_order(column) is None and one.null_count() == other.null_count():
                order = self._choose_order(column, values.filter(differs))
            self.orders[column.name] = order
            self.request.decide(f"Dates in column {column.name!r} are {order} (--dates overrides).")
        if self.request.options.dates is None and dates.years_may_lead(values):
            example = column.first(values.drop_nulls().head(1))
            self.request.decide(
                f"Column {column.name!r} has {example}, read with the year last. If the year "
                "comes first, write it in full; if not, --dates confirms the order.",
                "warning",
            )
        return dates.plainest(readings[order])

    def _choose_order(self, column: TextColumn, doubtful: pl.Series) -> DateOrder:
        if order := self._agreed(self.orders, "dates"):
            return order
        raise DataError(
            f"Column {column.name!r} has {column.first(doubtful)}, and no date in it shows "
            "whether the day or the month comes first. Give --dates day-first or month-first."
        )

    def _agreed(self, settled: Mapping[str, Any], name: str) -> Any:
        """What the other columns agree on, or else what a training file of this kind did."""
        if self.may_wait:
            raise Undecided
        if len(found := set(settled.values())) == 1:
            return found.pop()
        layout = self.request.layout
        alike = layout is not None and layout.separator == self.opened.separator
        return getattr(layout, name) if alike and not found else None

    def _all_fit(self, column: TextColumn, values: pl.Series, fit: pl.Series, noun: str) -> bool:
        """True if all values fit, and False for a category. A few strays are refused."""
        if fit.all():
            return True
        good, bad = values.filter(fit), values.filter(~fit)
        if column.kind is None:
            if good.is_empty():
                return False
            n_good, n_bad = (int(column.holds(part).sum()) for part in (good, bad))
            rare = n_bad <= max(1, _RARE * (n_good + n_bad)) and n_good >= 3
            varied = len(good) > MANY and len(bad) <= max(_FEW_WORDS, _RARE * len(good))
            measured = noun == "date" or good.str.contains("[.,][0-9]").any()
            if not (rare or varied or (measured and (n_good >= n_bad or len(good) > MANY))):
                self.request.decide(
                    f"Column {column.name!r} is a category, since beside {noun}s it has "
                    f"{column.first(bad)} (--{noun} overrides).",
                    "note" if n_good > n_bad else "plain",
                )
                return False
        fixes = "Correct it, or give --missing WORD if it stands for a gap"
        if column.known_as is None:
            fixes += f", or --category {column.name!r} if the column is a category"
        if column.holds(bad)[0] and not self.opened.named:
            fixes += ", or --header if this is the header"
        unlike = ", which is no date when read like the others" if noun == "date" else ""
        raise DataError(
            f"Column {column.name!r} holds {noun}s, but has {column.first(bad)}{unlike}. {fixes}."
        )
