"""What a column of text is taken to hold."""

from datetime import date, datetime

import pytest

from workings import DataError, NearestCentroid, read_table


@pytest.fixture
def column(write):
    def read(cells, **options):
        rows = "".join(f'"{cell}"\t{i % 2}\n' for i, cell in enumerate(cells))
        return read_table(write("v\tk\n" + rows), header=True, **options)["v"].to_list()

    return read


@pytest.mark.parametrize(
    "cells",
    [
        ["T", "F", "T"],
        ["true", "false"],
        ["02134", "10001", "94105"],
        ["NA", "None", "EU"],
        ["NA", "None"],
        ["2", "3", "4", "5more"] * 5,
        ["1.2.10", "1.3.11", "2.1.12"],
        ["12 Market 10", "13 Junction 12"],
        ["3G", "4G", "5G"],
        ["1" * 25, "2" * 25],
        ["9223372036854775808", "9223372036854775809"],
        ["<5", "it's", "=1+1"],
        ["Nan", "Inf", "Bob"],
    ],
)
def test_stays_as_typed(column, cells):
    assert column(cells) == cells


@pytest.mark.parametrize(
    ("cells", "values"),
    [
        (["1", "", "?", "NA", "NaN", "#DIV/0!", "#N/A", "null", "2"], [1, *[None] * 7, 2]),
        (["1.5", "", "?", "NA", "NaN", "#VALUE!", "-", "2"], [1.5, *[None] * 6, 2]),
        (["+1", "-1", "1e3", ".5", "5.", "−2", "(3)", "4-"], [1, -1, 1000, 0.5, 5, -2, -3, -4]),
        (["1,234.5", "12", "1,23,456"], [1234.5, 12, 123456]),
        (["1.234,5", "0,1", "1'000"], [1234.5, 0.1, 1000]),
        (["1,234,567", "1,000"], [1234567, 1000]),
        (["1.234", "5.678"], [1.234, 5.678]),
        (["12%", "0", "7.1 %"], [0.12, 0, 0.071]),
        (["-$5", "$1,200.50", "3"], [-5, 1200.5, 3]),
        (["$ (1,234.50)", "$   5.25", "$ -", "($2)", "–$3"], [-1234.5, 5.25, 0, -2, -3]),
        ([str(2**53 + 1), "1"], [2**53 + 1, 1]),
        (["0.1234567890123456789", "inf"], [0.1234567890123456789, float("inf")]),
        (["red", "", "#N/A"], ["red", None, None]),
    ],
)
def test_values(column, cells, values):
    assert column(cells) == values


@pytest.mark.parametrize(
    "cells",
    [
        ["2024-02-01", "2024-02-13"],
        ["2024/2/1", "2024/2/13"],
        ["01/02/2024", "13/02/2024"],
        ["2/1/24", "2/13/24"],
        ["01.02.2024", "13.02.2024"],
        ["1-Feb-24", "13 February 2024"],
        ["1 FEBRUARY 2024", "2024-02-13 00:00:00,000"],
        ["Feb 1, 2024", "2024-02-13 00:00:00"],
    ],
)
def test_dates(column, cells):
    assert column([*cells, "NA"]) == [date(2024, 2, 1), date(2024, 2, 13), None]


def test_times_of_day_and_zones(column):
    cells = ["2024-02-01T10:30:00-03:30", "2024-02-01 2:00 PM", "2024-02-01T14:00:00.000Z"]
    assert column(cells) == [datetime(2024, 2, 1, 14)] * 3


@pytest.mark.parametrize(
    ("cells", "message"),
    [
        (["01/02/2024", "03/04/2024"], "'01/02/2024' on line 2.*--dates"),
        (["13/02/2024", "14/02/2024", "02/13/2024"], "'02/13/2024' on line 4"),
        (["2024-02-01", "2024-02-02", "2024-02-30"], "'2024-02-30' on line 4"),
        (["2024-02-01", "2024-02-02", "soon"], "'soon' on line 4"),
        (["950", "1,234"], "'1,234' on line 3.*--decimal"),
        (["$1.50", "$2.50", "€3.50"], "'€3.50' on line 4"),
        (["10%", "20%", "30%", "40"], "'40' on line 5"),
        ([*map(str, range(1000)), "1O"], "'1O' on line 1002"),
        ([*map(str, range(30)), *["unknown"] * 70], "'unknown' on line 32"),
        ([*map(str, range(30)), "007", "abc"], "'abc' on line 33"),
    ],
)
def test_doubt_is_refused(column, cells, message):
    with pytest.raises(DataError, match=f"Column 'v'.*{message}"):
        column(cells)


def test_every_month_by_name(column):
    days = [date(2024, month, 1) for month in range(1, 13)]
    assert column([f"{day:%d %B %Y}" for day in days] + ["1 Sept 2024"]) == [*days, days[8]]


def test_a_short_year_that_may_come_first_gives_a_warning(column):
    cells = ["24-01-31", "24-02-15", "23-12-25"]
    with pytest.warns(UserWarning, match="'24-01-31' on line 2, read with the year last"):
        assert column(cells) == column(cells, dates="day-first")
    assert column(["31-01-24", "15-02-24", "25-12-23"])[0] == date(2024, 1, 31)


def test_subtotals_inside_the_table_give_a_warning(column):
    with pytest.warns(UserWarning, match="'Subtotal' on line 3"):
        assert len(column(["north", "Subtotal", "south", "south"])) == 4


def test_other_columns_settle_a_doubt(write):
    found = read_table(write("a;b;c;d\n01/02/2024;13/02/2024;1.234;0,5\n"))
    assert found.row(0) == (date(2024, 2, 1), date(2024, 2, 13), 1234, 0.5)


def test_overrides(column):
    assert column(["01/02/2024"], dates="month-first") == [date(2024, 1, 2)]
    assert column(["1,234"], decimal=",") == [1.234]
    assert column(["1,234"], decimal=".") == [1234]
    assert column(["1.50", "2"], category="V") == ["1.50", "2"]
    assert column(["007", "010"], number="v") == [7, 10]
    assert column(["20240201"], date="v") == [date(2024, 2, 1)]
    assert column(["1.5", "-999.0", "n.d."], missing=[-999, "n.d."]) == [1.5, None, None]
    assert column(["EU", "NA"], missing="NA") == ["EU", None]
    assert column(["Aa", "AA", "aa"], case="keep") == ["Aa", "AA", "aa"]
    with pytest.warns(UserWarning, match="merged"):
        assert column(["y", "Y", "y"], case="merge") == ["y"] * 3


def test_too_many_levels_are_refused_at_the_fit(monkeypatch):
    monkeypatch.setattr("workings.encoding.training.MAX_LEVELS", 2)
    with pytest.raises(DataError, match="'x0' has 3 levels"):
        NearestCentroid().fit([["a"], ["b"], ["c"]], [0, 1, 1])
