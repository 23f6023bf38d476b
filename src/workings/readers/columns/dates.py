"""Text as dates. A time with a zone becomes UTC."""

import re
from typing import Literal

import polars as pl

from workings.readers.options import DateOrder
from workings.readers.spelling import DATES

_MONTHS = "jan feb mar apr may jun jul aug sep oct nov dec".split()  # noqa: SIM905
_ISO = "^[0-9]{4}-[0-9]{2}-[0-9]{2}[ T][0-9]{2}:[0-9]{2}:[0-9]{2}$"
_ORDERS: tuple[DateOrder, DateOrder] = ("day-first", "month-first")
_DAY = 86_400_000_000  # microseconds
_YEAR_FIRST = re.compile(DATES[0])
# The parts that polars' own parser reads just as `_date` and `_time` do, and its codes for them.
_FIELDS = {
    "year": ("[1-9][0-9]{3}", "%Y"),
    "month": ("[0-9]{2}", "%m"),
    "day": ("[0-9]{2}", "%d"),
    "hour": ("[0-9]{2}", "%H"),
    "minute": ("[0-9]{2}", "%M"),
    "second": ("[0-5][0-9]", "%S"),
}


def readings(values: pl.Series) -> dict[DateOrder, pl.Series]:
    """Each value as a moment or null, in each order. They differ only if the year comes last."""
    if values.str.contains(_ISO).all():  # timestamps are many, and this way is ten times faster
        plain = values.str.replace("T", " ", literal=True)
        moments = plain.str.to_datetime("%Y-%m-%d %H:%M:%S", time_unit="us", strict=False)
        return dict.fromkeys(_ORDERS, moments)
    values = values.str.replace("^([0-9]{4})([0-9]{2})([0-9]{2})$", "$1-$2-$3")
    unread = pl.repeat(None, len(values), dtype=pl.Datetime("us"), eager=True)
    found = dict.fromkeys(_ORDERS, unread)
    # The streaming engine shares the rows among its threads, but is slow to start.
    engine: Literal["streaming", "in-memory"] = "streaming" if len(values) > 5000 else "in-memory"
    for pattern in DATES:
        if values.str.contains(pattern).any():
            parts = pl.LazyFrame({"text": values}).select(pl.first().str.extract_groups(pattern))
            other = _date("month", "day") if pattern == DATES[-1] else pl.col("date")
            both = (
                parts.unnest("text")
                .with_columns(date=_date("day", "month"), time=_time())
                .select(pl.col("date") + pl.col("time"), other=other + pl.col("time"))
                .collect(engine=engine, optimizations=pl.QueryOptFlags.none())
            )
            for order, moments in zip(_ORDERS, both, strict=True):
                found[order] = found[order].fill_null(moments)
    return found


def spelt_like(example: str, column: str) -> pl.Expr | None:
    """The moments in a column that differ from a year-first example only in their digits.

    All else is null. Such moments need no search for their parts, which is most of the work.
    """
    found = _YEAR_FIRST.fullmatch(example)
    if not found or found["half"] or int(found["zone"] or 0) or int(found["zone_minute"] or 0):
        return None
    shape, form, end = "", "", 0
    for part, (digits, code) in _FIELDS.items():
        if found[part]:
            between, end = example[end : found.start(part)], found.end(part)
            shape, form = shape + pl.escape_regex(between) + digits, form + between + code
    if "." in (found["second"] or ""):
        shape, form = shape + "(?:[.][0-9]{1,6})?", form + "%.f"
    text, shape = pl.col(column), f"^{shape}{pl.escape_regex(example[end:])}$"
    moments = text.str.to_datetime(form + example[end:], time_unit="us", strict=False, cache=False)
    return pl.when(text.str.contains(shape)).then(moments.dt.replace_time_zone(None))


def are_versions(values: pl.Series) -> bool:
    """Whether these are such as 1.2.10: a date with points has a full year or padded parts."""
    loose = values.str.contains(r"^(?:[0-9]\.[0-9]+|[0-9]+\.[0-9])\.[0-9]{2}$")
    return bool(loose.any() and not values.str.contains("[0-9]{4}").any())


def plainest(moments: pl.Series) -> pl.Series:
    """Dates, if no moment has a time of day."""
    timed = (moments.to_physical() % _DAY).max()
    return moments if timed else moments.cast(pl.Date)


def _date(day: str, month: str) -> pl.Expr:
    year = pl.col("year").cast(pl.Int32)
    # As POSIX has it, 69 to 99 are in the 1900s.
    century = pl.when(year >= 69).then(1900).otherwise(2000)
    year += pl.when(pl.col("year").str.len_bytes() == 2).then(century).otherwise(0)
    name = pl.col(month).str.head(3).str.to_lowercase()
    numbered = name.replace(_MONTHS, [str(number) for number in range(1, 13)])
    text = pl.concat_str(pl.when(year > 0).then(year), numbered, day, separator="-")
    return text.str.to_date("%Y-%m-%d", strict=False).cast(pl.Datetime("us"))


def _time() -> pl.Expr:
    hour, minute, second, zone, zone_minute = (
        pl.col(part).cast(pl.Float64).fill_null(0)
        for part in ("hour", "minute", "second", "zone", "zone_minute")
    )
    half = pl.col("half").str.to_lowercase()
    valid = (hour <= pl.when(half.is_null()).then(24).otherwise(12)) & (minute < 60) & (second < 61)
    hour = pl.when(half.is_null()).then(hour).otherwise(hour % 12 + 12 * (half == "pm"))
    west = pl.col("zone").str.starts_with("-").fill_null(False)
    minutes = 60 * (hour - zone) + minute - pl.when(west).then(-zone_minute).otherwise(zone_minute)
    micro = ((60 * minutes + second) * 1e6).round().cast(pl.Int64)
    return pl.when(valid).then(micro).cast(pl.Duration("us"))
