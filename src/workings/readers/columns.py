"""What each column holds: numbers, dates or categories. One rule for text and spreadsheets."""

from collections.abc import Mapping
from contextlib import suppress
from typing import Any, NoReturn

import polars as pl

from workings.encoding.schema import Column, match_names
from workings.errors import DataError, SettingError
from workings.readers import categories, dates, numbers
from workings.readers.layout import find_name
from workings.readers.numbers import MANY
from workings.readers.opened import Block, Opened, Request
from workings.readers.options import DateOrder, Mark
from workings.readers.spelling import DATE, ERRORS, proven_mark

_MARKS: tuple[Mark, Mark] = (".", ",")
_ORDERS: tuple[DateOrder, DateOrder] = ("day-first", "month-first")
_FEW_WORDS = 10
_RARE = 0.05


class _Undecided(Exception):
    """A column reads two ways, so it waits for what the other columns show."""


def resolve(given: tuple[str, ...], present: list[str]) -> list[str]:
    """The columns that a flag names, where one name may be several joined by commas."""
    names = [n for name in given for n in ([name] if find_name(name, present) else name.split(","))]
    return [present[match_names([name], present)[0]] for name in names]


class Converter:
    """Converts block after block of one file, and keeps to the conventions that it has found."""

    def __init__(
        self,
        opened: Opened,
        request: Request,
        known: Mapping[str, Column],
        target: str | None = None,
    ) -> None:
        self.opened, self.request, self.known, self.target = opened, request, known, target
        options, layout = request.options, request.layout
        self.kinds = {name: column.kind.removesuffix("time") for name, column in known.items()}
        forced: dict[str, str] = {}
        for kind in ("number", "category", "date"):
            for name in resolve(getattr(options, kind), opened.names):
                if forced.setdefault(name, kind) != kind or self.kinds.get(name, kind) != kind:
                    other = self.kinds.get(name, forced[name])
                    raise SettingError(f"Column {name!r} cannot be both a {other} and a {kind}.")
        self.kinds |= forced
        self.missing = [*options.missing, *(layout.missing if layout else ())]
        loosely = (options.case or (layout and layout.case)) != "keep"
        self.levels = {
            name: categories.KnownLevels(column.levels, loosely)
            for name, column in known.items()
            if column.kind == "category"
        }
        self.marks: dict[str, Mark] = dict.fromkeys(opened.pointed, ".")
        self.orders: dict[str, DateOrder] = {}
        self.units: dict[str, str] = {}
        self.unseen: set[str] = set()

    def convert(self, block: Block) -> pl.DataFrame:
        self.lines, self.must_decide = block.lines, False
        done = self._whole_numbers(block.frame)
        for cells in block.frame:
            if cells.name not in done:
                with suppress(_Undecided):
                    done[cells.name] = self._column(cells)
        self.must_decide = True
        frame = pl.DataFrame(
            [done[c.name] if c.name in done else self._column(c) for c in block.frame]
        )
        return frame.fill_nan(None)

    def _whole_numbers(self, frame: pl.DataFrame) -> dict[str, pl.Series]:
        """The columns of bare integers, all in one step, since a table may have thousands."""
        if self.opened.declared or self.missing:
            return {}
        text = [
            c
            for c in frame
            if c.dtype == pl.String and self.kinds.get(c.name, "number") == "number"
        ]
        likely = pl.DataFrame([c for c in text if len(c) and (c[0] or "0").lstrip("-").isdigit()])
        if not likely.width:
            return {}
        whole = likely.select(pl.all().cast(pl.Int64, strict=False))
        padded = pl.all().str.starts_with("0") & (pl.all().str.len_bytes() > 1)
        return {
            column.name: column
            for column, cells, code in zip(whole, likely, likely.select(padded.any()).row(0))  # noqa: B905
            if column.null_count() == cells.null_count() < len(cells) and not code
        }

    def _column(self, cells: pl.Series) -> pl.Series:
        kind = self.kinds.get(cells.name)
        if cells.dtype != pl.String:
            cells = self._without_missing(cells)
            if (own := _declared_kind(cells)) == (kind or own):
                return cells
            if cells.dtype == pl.Boolean and kind == "number":
                return cells.cast(pl.Int8)
            cells = as_text(cells)
        elif kind is None and self.opened.declared:
            kind = "category"
        cells = cells.str.strip_chars(" \t\r\n\0\u00a0\u202f\u2009\u3000\u200b\ufeff")
        gaps = ["", *ERRORS, *self.missing, *("?" * (cells.name == self.target))]
        cells = cells.set(cells.is_in(gaps).fill_null(False), None)
        if kind != "category" and (ordered := self._ordered(cells, kind)) is not None:
            return self._without_missing(ordered.rename(cells.name))
        return self._categories(categories.composed(cells))

    def _without_missing(self, cells: pl.Series) -> pl.Series:
        if not self.missing or not cells.dtype.is_numeric():
            return cells
        codes = pl.Series(self.missing).cast(pl.Float64, strict=False).drop_nulls().to_list()
        return cells.set(cells.cast(pl.Float64).is_in(codes).fill_null(False), None)

    def _ordered(self, cells: pl.Series, kind: str | None) -> pl.Series | None:
        """The column as numbers or dates, or None if it is a category."""
        if kind != "date" and (plain := self._plain(cells)) is not None:
            return plain
        values = cells.drop_nulls().unique()
        filled = values.filter(~numbers.is_gap(values))
        if filled.is_empty():
            dtype = pl.Date if kind == "date" else pl.Float64
            return (
                pl.repeat(None, len(cells), dtype=dtype, eager=True)
                if kind or values.is_empty()
                else None
            )
        if kind is None and cells.name in self.opened.pointed:
            kind = "number"
        if kind is None and (not filled.str.contains("[0-9]").any() or numbers.is_code(filled)):
            return None
        if kind == "date" or (kind is None and 2 * filled.str.contains(DATE).sum() >= len(filled)):
            parsed = self._dates(cells, filled, kind)
        else:
            parsed = self._numbers(cells, filled, kind)
        if parsed is None:
            return None
        return cells.replace_strict(filled, parsed, default=None, return_dtype=parsed.dtype)

    def _plain(self, cells: pl.Series) -> pl.Series | None:
        mark = self.marks.get(cells.name) or self.request.options.decimal
        shown = proven_mark(cells.drop_nulls().head(50))
        if shown is None or shown != (mark or shown):
            return None
        if (plain := numbers.plain_numbers(cells, shown)) is not None:
            self._settle_mark(cells.name, shown)
        return plain

    def _numbers(self, cells: pl.Series, values: pl.Series, kind: str | None) -> pl.Series | None:
        name, layout = cells.name, self.request.layout
        known = layout.units.get(self.known[name].name) if layout and name in self.known else None
        bare, unit = (values, None) if name == self.target else numbers.without_unit(values, known)
        fixed = self.marks.get(name) or self.request.options.decimal
        fits = {mark: numbers.suits(bare, mark) for mark in ([fixed] if fixed else _MARKS)}
        mark = max(fits, key=lambda mark: fits[mark].sum())
        if not self._accept(cells, values, fits[mark], "number", kind):
            return None
        if bare.str.contains("[.,]").any():
            if len(fits) > 1 and all(fit.all() for fit in fits.values()):
                mark = self._choose_mark(cells, values.filter(bare.str.contains("[.,]")))
            self._settle_mark(name, mark)
        if unit is not None:
            self.units[name] = unit
            how = "as fractions, so 12% is 0.12" if unit == "%" else f"without the unit {unit!r}"
            self.request.decide(f"Column {name!r} is read {how}.", "note")
        return numbers.to_numbers(bare, mark)

    def _settle_mark(self, name: str, mark: Mark) -> None:
        self.marks[name] = mark
        if mark == ",":
            self.request.decide("Numbers have a decimal comma (--decimal overrides).")

    def _choose_mark(self, cells: pl.Series, marked: pl.Series) -> Mark:
        where = self._first(cells, marked)
        mark = self._convention(self.marks, "decimal")
        if mark is None and marked.str.contains(",", literal=True).any():
            raise DataError(
                f"Column {cells.name!r} has {where}, where the comma may mark decimals or "
                "thousands. Give --decimal , for decimals, or --decimal . for thousands."
            )
        if marked.str.contains("." if mark == "," else ",", literal=True).any():
            self.request.decide(f"Column {cells.name!r} groups thousands, as in {where}.", "note")
        elif mark is None and self.opened.separator == ";":
            self.request.decide(
                f"Column {cells.name!r} has {where}, read with a decimal point; if the point "
                "groups thousands, give --decimal ,",
                "warning",
            )
        return mark or "."

    def _dates(self, cells: pl.Series, values: pl.Series, kind: str | None) -> pl.Series | None:
        name = cells.name
        fixed = self.orders.get(name) or self.request.options.dates
        readings = {order: dates.to_moments(values, order) for order in _ORDERS}
        order = fixed or min(readings, key=lambda order: readings[order].null_count())
        if (
            kind is None
            and values.str.contains(r"^([0-9]\.|[0-9]+\.[0-9]\.)[0-9.]*\.?[0-9]{2}$").any()
        ):
            if not values.str.contains("[0-9]{4}").any():  # versions, such as 1.2.10
                return None
        if not self._accept(cells, values, readings[order].is_not_null(), "date", kind):
            return None
        differs = readings["day-first"].ne_missing(readings["month-first"])
        if differs.any():
            if fixed is None and not any(moments.has_nulls() for moments in readings.values()):
                order = self._choose_order(cells, values.filter(differs))
            self.orders[name] = order
            self.request.decide(f"Dates in column {name!r} are {order} (--dates overrides).")
        return dates.plainest(readings[order])

    def _choose_order(self, cells: pl.Series, doubtful: pl.Series) -> DateOrder:
        if order := self._convention(self.orders, "dates"):
            return order
        raise DataError(
            f"Column {cells.name!r} has {self._first(cells, doubtful)}, and no date in it shows "
            "whether the day or the month comes first. Give --dates day-first or month-first."
        )

    def _convention(self, settled: Mapping[str, Any], name: str) -> Any:
        """What the other columns agree on, or else what a training file of this kind did."""
        if not self.must_decide:
            raise _Undecided
        if len(found := set(settled.values())) == 1:
            return found.pop()
        layout = self.request.layout
        alike = layout is not None and layout.separator == self.opened.separator
        return getattr(layout, name) if alike and not found else None

    def _accept(
        self, cells: pl.Series, values: pl.Series, fit: pl.Series, noun: str, kind: str | None
    ) -> bool:
        """True if all values fit, and False for a category. A few strays are a mistake."""
        if fit.all():
            return True
        good, bad = values.filter(fit), values.filter(~fit)
        if kind is None:
            n_good, n_bad = (cells.is_in(part.implode()).sum() for part in (good, bad))
            rare = n_bad <= max(1, _RARE * (n_good + n_bad)) and n_good >= 3
            varied = len(good) > MANY and len(bad) <= max(_FEW_WORDS, _RARE * len(good))
            exact = noun == "date" or good.str.contains("[.,][0-9]").any()
            if not (rare or varied or (exact and n_good > n_bad)):
                if n_good > n_bad:
                    self.request.decide(
                        f"Column {cells.name!r} is a category, since beside {noun}s it has "
                        f"{self._first(cells, bad)} (--{noun} overrides).",
                        "note",
                    )
                return False
        self._refuse(cells, bad, noun)

    def _refuse(self, cells: pl.Series, bad: pl.Series, noun: str) -> NoReturn:
        name = cells.name
        fix = "Correct it, or give --missing WORD if it stands for a gap"
        if name not in self.known:
            fix += f", or --category {name!r} if the column is a category"
        if cells.is_in(bad.implode()).arg_true()[0] == 0 and not self.opened.named:
            fix += ", or --header if this is the header"
        other = " with one order of day and month" if noun == "date" else ""
        raise DataError(
            f"Column {name!r} holds {noun}s{other}, but has {self._first(cells, bad)}. {fix}."
        )

    def _first(self, cells: pl.Series, values: pl.Series) -> str:
        row = cells.is_in(values.implode()).arg_true()[0]
        return f"{cells[row][:60]!r} on {self.opened.place} {self.lines[row]}"

    def _categories(self, cells: pl.Series) -> pl.Series:
        name = cells.name
        if name not in self.levels:
            categories.point_out_gap_words(cells, self.request)
            return categories.merge_spellings(cells, self.lines, self.opened.place, self.request)
        cells, unseen = self.levels[name].respell(cells)
        if unseen is not None and name not in self.unseen and name != self.target:
            self.unseen.add(name)
            where = self._first(cells, pl.Series([unseen]))
            self.request.decide(
                f"Column {name!r} has values new to the model, such as {where}.", "note"
            )
        return cells


def as_text(cells: pl.Series) -> pl.Series:
    """Any column as text, with a whole number spelt without a point."""
    text = cells.cast(pl.String)
    if cells.dtype.is_float():
        return text.str.strip_suffix(".0").set(cells.is_nan().fill_null(False), None)
    return text.str.strip_suffix(".000000") if cells.dtype == pl.Datetime else text


def _declared_kind(cells: pl.Series) -> str:
    if cells.dtype.is_numeric():
        return "number"
    if cells.dtype in (pl.Date, pl.Datetime):
        return "date"
    if cells.dtype == pl.Boolean:
        return "category"
    raise DataError(
        f"Column {cells.name!r} holds {cells.dtype}, which no model takes. Leave it out with --drop."
    )
