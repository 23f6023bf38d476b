"""Text as dates. A time with a zone becomes UTC.

Values that differ only in their digits have the same *shape*, so their parts lie in the same
places. The plain way is to match every value to `DATES` and hand its parts to `datetime`. Here one
value of each shape is matched, and NumPy works out the parts of all the others at once.
"""

import re
from collections.abc import Iterator
from functools import cache

import numpy as np
import polars as pl

from workings import threads
from workings.arrays import Array, Ints
from workings.readers.options import DateOrder
from workings.readers.spelling import DATE, DATES, MONTHS

Readings = dict[DateOrder, pl.Series]

_ORDERS: tuple[DateOrder, DateOrder] = ("day-first", "month-first")
_COMPACT = "^(?P<year>[0-9]{4})(?P<month>[0-9]{2})(?P<day>[0-9]{2})$"
_PATTERNS = [re.compile(pattern) for pattern in (_COMPACT, *DATES)]
_SECOND, _DAY = 10**6, 86_400 * 10**6  # in microseconds
_UNREAD = np.iinfo(np.int64).min  # NumPy's "not a time"
_ZERO = ord("0")
_PART_ROWS = 100_000
_SAMPLE_ROWS = 2000


def readings(values: pl.Series) -> Readings:
    """Each value as a moment or null, in each order. They differ only if the year comes last."""
    if not _repeats(values):
        return _read_all(values)
    distinct = values.unique().drop_nulls()
    places = values.replace_strict(distinct, np.arange(len(distinct)), default=None)
    return {order: moments.gather(places) for order, moments in _read_all(distinct).items()}


def are_versions(values: pl.Series) -> bool:
    """Whether these are such as 1.2.10: a date with points has a full year or padded parts."""
    if re.search("[0-9]{4}", values[0] or ""):
        return False
    loose = values.str.contains(r"^(?:[0-9]\.[0-9]+|[0-9]+\.[0-9])\.[0-9]{2}$")
    return bool(loose.any() and not values.str.contains("[0-9]{4}").any())


def years_may_lead(values: pl.Series) -> bool:
    """Whether these are such as 24-01-31, and their first parts vary less than their last."""
    if not re.match(r"(?:[0-9]{2}[-/.]){2}[0-9]{2}\b", values.drop_nulls()[0]):
        return False
    first, last = values.str.slice(0, 2), values.str.slice(6, 2)
    return first.n_unique() < last.n_unique() and bool((last <= "31").all())


def plainest(moments: pl.Series) -> pl.Series:
    """Dates, if no moment has a time of day."""
    ticks = moments.to_physical()
    timed = (ticks[0] or 0) % _DAY or (ticks % _DAY).max()
    return moments if timed else moments.cast(pl.Date)


def _repeats(values: pl.Series) -> bool:
    """Whether there are so few distinct values that it pays to read only those."""
    if len(values) < 5 * _SAMPLE_ROWS:
        return False
    sample = values.gather_every(len(values) // _SAMPLE_ROWS)
    return sample.n_unique() < 0.9 * len(sample)


def _read_all(values: pl.Series) -> Readings:
    parts = threads.run(
        lambda span: _read(values[slice(*span)]), threads.spans(len(values) or 1, _PART_ROWS)
    )
    return dict(zip(_ORDERS, map(pl.concat, zip(*parts, strict=True)), strict=True))


def _read(values: pl.Series) -> list[pl.Series]:
    day_first, month_first = np.full(len(values), _UNREAD), np.full(len(values), _UNREAD)
    for rows, example, text in _shapes(values):
        day_first[rows], month_first[rows] = _moments(example, text)
    return [
        pl.Series(values.name, ticks.view("datetime64[us]")) for ticks in (day_first, month_first)
    ]


def _shapes(values: pl.Series) -> Iterator[tuple[Array, re.Match[str], Array]]:
    """For each shape of date: a mask of its rows, one of them matched, and their `_places`."""
    lengths = values.str.len_bytes().to_numpy()
    waiting = lengths > 0
    while waiting.any():
        first = int(waiting.argmax())
        if example := next(filter(None, (p.fullmatch(values[first]) for p in _PATTERNS)), None):
            rows = waiting & (lengths == lengths[first])
            text = _places(values.filter(rows), int(lengths[first]))
            if not (alike := _shaped_like_first(text)).all():
                rows[rows.nonzero()], text = alike, text.compress(alike, axis=1)
            yield rows, example, text
            waiting &= ~rows
        else:  # words have countless shapes, so all of them go at once
            waiting &= values.str.contains(f"{DATE}|^[0-9]{{8}}$").fill_null(False).to_numpy()
            waiting[first] = False


def _places(values: pl.Series, length: int) -> Array:
    """Values of one length, as a matrix with a row for each byte's place."""
    codes = values.cast(pl.Binary).bin.reinterpret(dtype=pl.Array(pl.UInt8, length))
    return np.ascontiguousarray(codes.to_numpy().T)


def _shaped_like_first(text: Array) -> Array:
    is_digit = text[:, :1] - _ZERO < 10  # a byte below the zero wraps round
    lowest = np.where(is_digit, _ZERO, text[:, :1])
    return np.logical_and.reduce(text - lowest <= is_digit * np.uint8(9))


def _moments(example: re.Match[str], text: Array) -> tuple[Ints, Ints]:
    """Microseconds since 1970, read day first and month first."""
    year, day = _part(example, text, "year"), _part(example, text, "day")
    if len(example["year"]) == 2:
        year += np.where(year >= 69, 1900, 2000)  # as POSIX has it
    if example["month"].isdigit():
        month = _part(example, text, "month")
    else:
        month = np.full_like(day, MONTHS.index(example["month"][:3].casefold()) + 1)
    time, on_clock = _time(example, text) if example.groupdict().get("hour") else (0, True)

    def moments(month: Array, day: Array) -> Ints:
        starts, months = _month_starts(), 12 * year + month - 1
        days = starts.take(months, mode="clip") + (day - 1)
        real = (year > 0) & (month >= 1) & (month <= 12) & (day >= 1) & on_clock
        real &= days < starts.take(months + 1, mode="clip")
        return np.where(real, days * _DAY + time, _UNREAD)

    usual = moments(month, day)
    return usual, moments(day, month) if example.re is _PATTERNS[-1] else usual


def _time(example: re.Match[str], text: Array) -> tuple[Ints, Array]:
    """Microseconds since midnight UTC, and whether a clock could show them."""
    hour, minute, second = (_part(example, text, name) for name in ("hour", "minute", "second"))
    half = (example["half"] or "").lower()
    on_clock = (hour <= (12 if half else 24)) & (minute < 60) & (second <= 60)
    if half:
        hour = hour % 12 + 12 * (half == "pm")
    if example["sign"]:
        zone = 60 * _part(example, text, "zone") + _part(example, text, "zone_minute")
        minute += zone if example["sign"] == "-" else -zone
    time = (3600 * hour + 60 * minute + second) * np.int64(_SECOND)
    if example["fraction"]:
        tenths = _part(example, text, "fraction") * 10 ** (7 - len(example["fraction"]))
        time += (tenths + 5) // 10
    return time, on_clock


def _part(example: re.Match[str], text: Array, name: str) -> Array:
    """The numbers that stand where the example has this part; 0 if it has none."""
    start = len(example.string[: example.start(name)].encode())
    number = np.zeros(text.shape[1], np.int32)
    for digits in text[start : start + len(example[name] or "")]:
        number *= 10
        number += digits - _ZERO
    return number


@cache
def _month_starts() -> Ints:
    """Days since 1970 of the first of each month, from the year 0 to the year 10000."""
    months = np.arange("0000-01", "10000-02", dtype="datetime64[M]")
    return months.astype("datetime64[D]").view(np.int64)
