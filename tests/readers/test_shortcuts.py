"""Each quick way gives what the plain one does."""

import random
import re
from datetime import date, datetime, timedelta

import polars as pl
import pytest

from tests.readers.test_fuzz import CELLS, nonsense
from workings import WorkingsError
from workings.readers.columns import converter as columns
from workings.readers.columns import dates
from workings.readers.dataset import read_dataset
from workings.readers.formats import workbook
from workings.readers.text import scanning
from workings.readers.text.dialect import Dialect


def test_scans_of_bytes(monkeypatch):
    monkeypatch.setattr(scanning, "_SCAN_BYTES", 4)
    rng, commas, spaces = random.Random(0), Dialect(","), Dialect(" ")
    for _ in range(3000):
        letters = rng.choice(["a  \n\t", 'a, "', "a\r\n", "01,\n", 'a \n\x0b\u00a0"'])
        text = "".join(rng.choices(letters, k=rng.randint(0, 12)))
        data = text.encode()
        assert scanning.newlines(data) == re.sub(b"\r\n?", b"\n", data)
        assert scanning.delimited(data, spaces) == spaces.delimited(text).encode()
        assert scanning.has_padded_quote(data, commas) == (', "' in text)
        assert scanning.has_leading_zero(data, commas) == bool(re.search("(^|[,\n])0[01]", text))


@pytest.mark.parametrize(
    "time", ["", " %H:%M", "T%H:%M:%S", ", %H:%M:%S.%f", "T%H:%M:%S.5Z", " %H:%M:%S+00:00"]
)
def test_dates_that_are_spelt_alike(time):
    rng = random.Random(0)
    moments = [datetime(1950, 1, 1) + timedelta(rng.random() * 40_000) for _ in range(1000)]
    sound = [moment.strftime(f"%Y/%m/%d{time}") for moment in moments]
    places = [rng.randrange(len(text)) for text in sound]
    slips = [t[:i] + rng.choice("0369 ") + t[i + 1 :] for t, i in zip(sound, places, strict=True)]
    text = pl.Series("t", sound + slips)
    quick = text.to_frame().select(dates.spelt_like(sound[0], "t")).to_series()
    read = quick.is_not_null()
    assert read[: len(sound)].all()
    assert quick.filter(read).equals(dates.readings(text)["day-first"].filter(read))


def test_pooled_columns_read_as_single_ones(write, monkeypatch):
    def outcome(path, most):
        monkeypatch.setattr(columns, "_MOST_POOLED", most)
        try:
            data = read_dataset(path)
        except WorkingsError as error:
            return str(error)
        return data.X.schema, data.X.cast(pl.String).rows(), data.decisions

    rng = random.Random(0)
    more = ["level 6", "US$5", "(12)", "12-", "−3", "5 kg", "Feb 13, 2024", "e\u0301"]
    tables = [f"a;b\n{cell};x\nword;y\n{cell};x\n{cell};y\n" for cell in CELLS + more]
    for table in tables + [nonsense(rng) for _ in range(100)]:
        path = write(table)
        assert outcome(path, 1000) == outcome(path, -1)


def test_spelling_a_sheet_at_once():
    rng = random.Random(0)
    values = [rng.gauss(0, 1) * 10.0 ** rng.randint(-8, 20) for _ in range(2000)]
    values += [0.0, -0.0, 1e-4, 100.0, 1e15, 7, True, "", "1.0", date(2024, 1, 31), timedelta(1)]
    assert workbook._spell_all(values).to_list() == list(map(workbook._spell, values))


@pytest.mark.parametrize(
    ("cells", "fits"),
    [("A1 Z999999", True), ("ZZ1 A9999", True), ("XFD1 A9999", False), ("AAAAAAAAAAAA1", False)],
)
def test_the_quick_bound_on_a_sheet(cells, fits):
    assert workbook._surely_fits(f'<c r="{cell}">'.encode() for cell in cells.split()) == fits
