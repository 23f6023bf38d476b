"""Spreadsheets, and the limits on their size."""

from datetime import date

import openpyxl
import polars as pl
import pytest

from workings import DataError, read_table
from workings.readers.formats import sheet_size


def book(path, **sheets):
    made = openpyxl.Workbook()
    made.remove(made.active)
    for name, rows in sheets.items():
        sheet = made.create_sheet(name)
        for row in rows:
            sheet.append(row)
    made.save(path)
    return path


def test_a_messy_sheet(tmp_path):
    rows = [
        ["Survey"],
        [],
        [None, "zip", "size", None, "day", "ok", "region"],
        [None, "02134", 1.234, None, date(2024, 2, 1), True, "NA"],
        [None, "10001", "#DIV/0!", None, date(2024, 2, 3), False, " EU "],
        [],
        [None, 94105, "2.5", None, None, True, "NA"],
        [None, "Total", 3.734],
    ]
    path = book(tmp_path / "b.xlsx", cover=[["Hello"]], data=rows, other=[["a", "b"], [1, 2]])
    with pytest.warns(UserWarning, match=r"row 8.*totals"):
        assert read_table(path).to_dict(as_series=False) == {
            "zip": ["02134", "10001", "94105"],
            "size": [1.234, None, 2.5],
            "day": [date(2024, 2, 1), date(2024, 2, 3), None],
            "ok": ["TRUE", "FALSE", "TRUE"],
            "region": ["NA", "EU", "NA"],
        }
    assert read_table(f"{path}:other").rows() == [(1, 2)]
    with pytest.raises(DataError, match="cover, data, other"):
        read_table(f"{path}:absent")


def test_a_sheets_own_numbers_ignore_the_decimal_mark(tmp_path):
    path = book(tmp_path / "b.xlsx", s=[["a", "b"], [1.234, "0,5"], [5.678, "1,5"]])
    assert read_table(path, decimal=",").rows() == [(1.234, 0.5), (5.678, 1.5)]


def test_workbook_limits(tmp_path, monkeypatch):
    path = book(tmp_path / "b.xlsx", s=[["a", "b"], [1, 2]])
    made = openpyxl.load_workbook(path)
    made.active["XFD1048576"] = 1
    made.save(path)
    with pytest.raises(DataError, match="row 1,048,576 and column 16,384"):
        read_table(path)
    monkeypatch.setattr(sheet_size, "MAX_UNPACKED_BYTES", 100)
    with pytest.raises(DataError, match="unpacks to"):
        read_table(path)


@pytest.mark.parametrize(
    ("cells", "fits"),
    [("A1 Z999999", True), ("ZZ1 A9999", True), ("XFD1 A9999", False), ("AAAAAAAAAAAA1", False)],
)
def test_the_quick_bound_on_a_sheet(cells, fits):
    assert sheet_size._surely_fits(f'<c r="{cell}">'.encode() for cell in cells.split()) == fits


def test_a_sheets_own_numbers_take_the_same_options_as_text(tmp_path):
    rows = [["n", "x", "code", "day"], [1, 1e-7, 10, 20240201], [None, -999, 2.5, 20240213]]
    path = book(tmp_path / "b.xlsx", s=rows)
    found = read_table(path, missing=-999, category="code", date="day")
    assert found.rows() == [
        (1, 1e-7, "10", date(2024, 2, 1)),
        (None, None, "2.5", date(2024, 2, 13)),
    ]
    assert found.dtypes[:2] == [pl.Int64, pl.Float64]
