"""Text as dates. A time with a zone becomes UTC."""

import polars as pl

from workings.readers.options import DateOrder
from workings.readers.spelling import DATES

_MONTHS = "jan feb mar apr may jun jul aug sep oct nov dec".split()  # noqa: SIM905
_ISO = "^[0-9]{4}-[0-9]{2}-[0-9]{2}[ T][0-9]{2}:[0-9]{2}:[0-9]{2}$"


def to_moments(values: pl.Series, order: DateOrder) -> pl.Series:
    """Each value as a moment, or null. `order` matters only where the year comes last."""
    if values.str.contains(_ISO).all():  # timestamps are many, and this way is ten times faster
        plain = values.str.replace("T", " ", literal=True)
        return plain.str.to_datetime("%Y-%m-%d %H:%M:%S", time_unit="us", strict=False)
    values = values.str.replace("^([0-9]{4})([0-9]{2})([0-9]{2})$", "$1-$2-$3")
    moments = pl.repeat(None, len(values), dtype=pl.Datetime("us"), eager=True)
    for pattern in DATES:
        if values.str.contains(pattern).any():
            parts = values.str.extract_groups(pattern).struct.unnest()
            if pattern == DATES[-1] and order == "month-first":
                parts = parts.rename({"day": "month", "month": "day"})
            moments = moments.fill_null(parts.select(_date() + _time()).to_series())
    return moments


def are_versions(values: pl.Series) -> bool:
    """Whether these are such as 1.2.10: a date with points has a full year or padded parts."""
    loose = values.str.contains(r"^(?:[0-9]\.[0-9]+|[0-9]+\.[0-9])\.[0-9]{2}$")
    return bool(loose.any() and not values.str.contains("[0-9]{4}").any())


def plainest(moments: pl.Series) -> pl.Series:
    """Dates, if no moment has a time of day."""
    dates = moments.cast(pl.Date)
    return dates if (dates.cast(moments.dtype) == moments).all() else moments


def _date() -> pl.Expr:
    year = pl.col("year").cast(pl.Int32)
    # As POSIX has it, 69 to 99 are in the 1900s.
    century = pl.when(year >= 69).then(1900).otherwise(2000)
    year += pl.when(pl.col("year").str.len_bytes() == 2).then(century).otherwise(0)
    name = pl.col("month").str.head(3).str.to_lowercase()
    month = name.replace(_MONTHS, [str(number) for number in range(1, 13)])
    text = pl.concat_str(pl.when(year > 0).then(year), month, "day", separator="-")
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
