"""Columns surveyed together, against each cell on its own."""

import random
from unicodedata import normalize

import polars as pl

from tests.readers.test_fuzz import CELLS, nonsense
from workings import WorkingsError
from workings.readers.columns import cells
from workings.readers.dataset import read_dataset

MORE = ["level 6", "US$5", "(12)", "12-", "−3", "5 kg", "Feb 13, 2024", "e\u0301", "-$ 5", " a "]


def test_a_survey_tidies_each_cell():
    def tidy(cell):
        cell = normalize("NFC", (cell or "").strip(" \t\r\0"))
        return None if cell in ("", "#N/A", "b") else cell

    rng, pool = random.Random(0), [*CELLS, *MORE, "#N/A", None]
    columns = [rng.choices(rng.sample(pool, rng.randint(1, 3)), k=5) for _ in range(300)]
    series = [pl.Series(str(j), column, pl.String) for j, column in enumerate(columns)]
    for j, found in enumerate(cells.survey(series, ["b"])):
        expected = list(map(tidy, columns[j]))
        assert (found.cells.name, found.cells.to_list()) == (str(j), expected)
        assert sorted(found.distinct) == sorted(set(expected) - {None})


def test_columns_that_are_settled_early_read_as_the_rest(write, monkeypatch):
    def outcome(table):
        try:
            data = read_dataset(write(table))
        except WorkingsError as error:
            return str(error)
        return data.X.schema, data.X.cast(pl.String).rows(), set(data.decisions)

    rng = random.Random(0)
    tables = [f"a;b\n{c};x\n{d};y\n{c};x\n{c};y\n" for c in CELLS + MORE for d in ("word", "NA")]
    tables += [nonsense(rng) for _ in range(100)]
    early = list(map(outcome, tables))
    monkeypatch.setattr(cells, "MAY_BE_VALUE", "")
    monkeypatch.setattr("workings.readers.columns.conventions.Conventions.bare", lambda *_: None)
    assert list(map(outcome, tables)) == early
