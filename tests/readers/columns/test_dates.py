"""Dates read a shape at a time, against one at a time."""

import random
import re
from datetime import datetime, timedelta
from decimal import ROUND_HALF_UP, Decimal

import polars as pl
import pytest

from workings.readers.columns import dates
from workings.readers.spelling import DATES, MONTHS

DAYS = ["%Y-%m-%d", "%Y/%m/%d", "%d/%m/%Y", "%m.%d.%y", "%d\u00a0%B %Y", "%b %d, %y", "%Y%m%d"]
TIMES = ["", " %H:%M", "T%H:%M:%S.%f51Z", ", %I:%M:%S.5 %p", " %H:%M:%S-03:30", " %H:%M +01"]


def plainly(text, order):
    text = re.sub("^([0-9]{4})([0-9]{2})([0-9]{2})$", r"\1-\2-\3", text or "")
    if not (found := next(filter(None, (re.fullmatch(form, text) for form in DATES)), None)):
        return None
    n = {name: int(part) for name, part in found.groupdict("0").items() if part.isdigit()}
    if len(found["year"]) == 2:
        n["year"] = datetime.strptime(found["year"], "%y").year
    if "month" not in n:
        n["month"] = MONTHS.index(found["month"][:3].lower()) + 1
    if order == "month-first" and found.re.pattern == DATES[-1]:
        n["day"], n["month"] = n["month"], n["day"]
    if n["hour"] > (12 if found["half"] else 24) or n["minute"] > 59 or n["second"] > 60:
        return None
    if found["half"]:
        n["hour"] = n["hour"] % 12 + 12 * (found["half"].lower() == "pm")
    micro = Decimal(f"0.{found['fraction'] or 0}e6").quantize(1, ROUND_HALF_UP)
    time = timedelta(0, n["second"], int(micro), minutes=n["minute"], hours=n["hour"])
    zone = timedelta(hours=n["zone"], minutes=n["zone_minute"]) * (
        -1 if found["sign"] == "-" else 1
    )
    try:
        return datetime(n["year"], n["month"], n["day"]) + time - zone
    except ValueError:
        return None


@pytest.mark.parametrize("copies", [1, 5])
def test_shapes_read_as_single_values_do(monkeypatch, copies):
    monkeypatch.setattr(dates, "_PART_ROWS", 700)
    rng, values = random.Random(0), [None, "", "soon", "2023-02-29", "0000-01-01", "9999-12-31"]
    for _ in range(1000):
        moment = datetime(1950, 1, 1) + timedelta(rng.random() * 40_000)
        text = moment.strftime(rng.choice(DAYS) + rng.choice(TIMES))
        i = rng.randrange(len(text))
        values += [text, text[:i] + rng.choice(["", *"0369 /:"]) + text[i + 1 :]]
    for order, moments in dates.readings(pl.Series(values * copies)).items():
        assert moments.to_list() == [plainly(text, order) for text in values] * copies
        assert 0.1 < moments.null_count() / len(moments) < 0.7
