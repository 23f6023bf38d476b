"""Whether a column of text holds numbers or dates, and by which convention."""

from collections.abc import Mapping
from typing import Any, NamedTuple

import polars as pl

from workings.arrays import Ints
from workings.errors import DataError
from workings.readers.columns import dates, numbers
from workings.readers.columns.numbers import MANY
from workings.readers.opened import Opened, Request
from workings.readers.options import DateOrder, Mark
from workings.readers.spelling import DATE, proven_mark

_MARKS: tuple[Mark, Mark] = (".", ",")
_FEW_WORDS = 10
_RARE = 0.05


class Undecided(Exception):
    """A column reads two ways, so it waits for what the other columns show."""


class TextColumn(NamedTuple):
    """Trimmed cells, null where blank, with what is known of them."""

    cells: pl.Series
    distinct: pl.Series
    lines: Ints
    place: str
    kind: str | None  # the kind that a flag or a model demands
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


def may_be_ordered(values: pl.Series) -> pl.Series:
    """False for a value that is surely a word. A column of only such values is a category."""
    digits = values.str.contains("[0-9]")
    if not (digits & values.cast(pl.Float64, strict=False).is_null()).any():
        return digits  # spares compiling the patterns
    return digits & (numbers.may_be_numbers(values) | values.str.contains(DATE))


class Conventions:
    """The decimal mark, order of dates and unit of each column. Once found, they stay."""

    def __init__(self, opened: Opened, request: Request) -> None:
        self.opened, self.request = opened, request
        self.marks: dict[str, Mark] = {}
        self.orders: dict[str, DateOrder] = {}
        self.units: dict[str, str] = {}
        for name, mark in opened.marks.items():
            self._settle_mark(name, mark)

    def parse(self, column: TextColumn, may_wait: bool) -> pl.Series | None:
        """The column as numbers or dates, or None if it is a category."""
        self._may_wait = may_wait
        if column.kind is None and column.name in self.opened.marks:
            column = column._replace(kind="number")
        cells, distinct, kind = column.cells, column.distinct, column.kind
        if kind != "date" and (plain := self._plain(column)) is not None:
            return plain
        values = distinct.filter(~numbers.is_gap(distinct))
        if values.is_empty() and (kind or distinct.is_empty()):
            return pl.repeat(None, len(cells), eager=True).cast(
                pl.Date if kind == "date" else float
            )
        if kind is None and not values.str.contains("[0-9]").any():
            return None
        dated = kind is None and 2 * values.str.contains(DATE).sum() >= len(values)
        read = self._dates if dated or kind == "date" else self._numbers
        if (parsed := read(column, values)) is None:
            return None
        return cells.replace_strict(values, parsed, default=None, return_dtype=parsed.dtype)

    def _plain(self, column: TextColumn) -> pl.Series | None:
        """The quick way, for bare numbers whose first few show their decimal mark, or have none."""
        first = column.distinct.head(50).to_list()
        fixed = self.marks.get(column.name) or self.request.options.decimal
        if mark := proven_mark(first):
            plain = numbers.plain_numbers(column.cells, mark) if fixed in (None, mark) else None
            if plain is not None:
                self._settle_mark(column.name, mark)
            return plain
        plain = numbers.plain_numbers(column.cells, None) if any(map(str.isdigit, first)) else None
        if plain is None or (column.kind is None and numbers.is_code(column.cells)):
            return None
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
        fixed = self.orders.get(column.name) or self.request.options.dates
        readings = dates.readings(values)
        order = fixed or min(readings, key=lambda order: readings[order].null_count())
        if not self._all_fit(column, values, readings[order].is_not_null(), "date"):
            return None
        if (differs := readings["day-first"].ne_missing(readings["month-first"])).any():
            if fixed is None and not any(moments.has_nulls() for moments in readings.values()):
                order = self._choose_order(column, values.filter(differs))
            self.orders[column.name] = order
            self.request.decide(f"Dates in column {column.name!r} are {order} (--dates overrides).")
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
        if self._may_wait:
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
