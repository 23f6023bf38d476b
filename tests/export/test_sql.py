"""The text of the SQL, in the dialects that no test can run too."""

import sqlite3
from contextlib import closing

import numpy as np
import polars as pl
import pytest
import sqlglot
from sklearn.exceptions import NotFittedError
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import PolynomialFeatures, StandardScaler
from sqlglot import exp

import workings as wk
from tests.export.cases import TEXTS, linear_case, tree_case
from workings.export.dialects import DIALECTS

X, Y = [[1], [2], [3], [4], [5], [6], [7]], list("aabbaac")


@pytest.mark.parametrize("dialect", DIALECTS)
def test_each_dialect_parses_and_names_only_the_users_columns(dialect):
    named = 0
    for seed in range(12):
        for model, rows in (tree_case(seed), linear_case(seed)):
            (query,) = sqlglot.parse(f"SELECT {wk.to_sql(model, dialect)} FROM t", dialect)
            columns = {c.name for c in query.find_all(exp.Column) if c.this.quoted}
            assert columns <= set(rows.columns)
            named += len(columns)
    assert named > 24


@pytest.mark.parametrize("dialect", DIALECTS)
@pytest.mark.parametrize("text", [*TEXTS, "\\'; DROP TABLE t; --"])
def test_a_text_reads_back_in_each_dialect(dialect, text):
    literal = DIALECTS[dialect].text(text)
    parts = sqlglot.parse_one(literal, dialect).find_all(exp.Literal, exp.National, bfs=False)
    read = [
        p.name if p.is_string or isinstance(p, exp.National) else chr(int(p.name)) for p in parts
    ]
    assert "".join(read) == text


def test_sqlite_reads_every_number_as_the_same_double():
    rng = np.random.default_rng(0)
    values = rng.normal(size=30_000) * 10.0 ** rng.choice([-320, -200, -20, 0, 0, 20, 300], 30_000)
    with closing(sqlite3.connect(":memory:")) as database:
        for batch in values.reshape(-1, 500).tolist():
            literals = ", ".join(map(DIALECTS["sqlite"].number, batch))
            assert list(database.execute(f"SELECT {literals}").fetchone()) == batch


def test_rules_are_flat_merged_and_in_the_users_units():
    for steps in ([], [StandardScaler()]):
        tree = make_pipeline(*steps, wk.DecisionTreeClassifier(thresholds="observed")).fit(X, Y)
        case = sqlglot.parse_one(wk.to_sql(tree), "sqlite")
        assert [when.args["true"].name for when in case.args["ifs"]] == ["b", "c"]
        limits = [float(n.name) for n in case.find_all(exp.Literal, bfs=False) if n.is_number]
        assert limits == pytest.approx([2, 4, 6])


def test_a_split_with_one_class_on_both_sides_is_dropped():
    tree = wk.DecisionTreeClassifier(max_depth=1).fit(X, list("aabaaaa"))
    assert (tree.get_n_leaves(), wk.to_sql(tree)) == (2, "'a'")


def test_text_is_compared_exactly_where_collations_ignore_case():
    tree = wk.DecisionTreeClassifier().fit(pl.DataFrame({"c": ["a", "A", "A"]}), [0, 1, 1])
    assert "AS BINARY" in wk.to_sql(tree, "mysql")
    assert "COLLATE Latin1_General_100_BIN2" in wk.to_sql(tree, "SQL Server")


def test_sqlite_does_not_take_an_absent_column_for_a_text():
    sql = wk.to_sql(wk.DecisionTreeClassifier().fit(X, Y))
    with closing(sqlite3.connect(":memory:")) as database, pytest.raises(sqlite3.OperationalError):
        database.execute(f"SELECT {sql} FROM (SELECT 1 AS other)")


def test_postgres_time_zones_and_string_settings_change_nothing(postgres):
    times = pl.Series(["2024-01-01 10:00:00", "2024-01-01 12:00:00"]).str.to_datetime()
    tree = wk.DecisionTreeClassifier().fit(pl.DataFrame({"t": times}), ["\\", "\\'"])
    with postgres.transaction(force_rollback=True):
        postgres.execute("SET TIME ZONE 'Asia/Tokyo'; SET standard_conforming_strings = off")
        rows = "(VALUES ('2024-01-01 11:00:00Z'::timestamptz), ('2024-01-01 11:00:01Z')) AS v (t)"
        found = postgres.execute(f"SELECT {wk.to_sql(tree, 'postgres')} FROM {rows}").fetchall()
    assert found == [("\\",), ("\\'",)]


def test_refusals():
    tree = wk.DecisionTreeClassifier()
    with pytest.raises(NotFittedError):
        wk.to_sql(tree)
    with pytest.raises(wk.SettingError, match="sqlite, postgres"):
        wk.to_sql(tree.fit(X, Y), "oracle")
    with pytest.raises(wk.SettingError, match="KNeighborsClassifier"):
        wk.to_python(wk.KNeighborsClassifier().fit(X, Y))
    with pytest.raises(wk.SettingError, match="linear"):
        wk.to_sql(wk.SVC().fit(X, Y))
    with pytest.raises(wk.SettingError, match="PolynomialFeatures"):
        wk.to_sql(make_pipeline(PolynomialFeatures(), tree).fit(X, Y))
    with pytest.raises(wk.DataError, match="only by case"):
        wk.to_sql(tree.fit(pl.DataFrame({"a": [0, 0], "A": [0, 1]}), [0, 1]))
    with pytest.raises(wk.SettingError, match="limit"):
        wk.to_sql(wk.Perceptron.from_weights(np.ones((1001, 1000))))
