"""Load a polars frame into each engine as a user would, and run a model's export there."""

import sqlite3
from contextlib import closing
from datetime import date

import polars as pl

import workings as wk

TYPES = {
    pl.Float64: "DOUBLE PRECISION",
    pl.Float32: "REAL",
    pl.Int64: "BIGINT",
    pl.String: "TEXT",
    pl.Boolean: "BOOLEAN",
    pl.Date: "DATE",
    pl.Datetime: "TIMESTAMP",
}
MYSQL_TYPES = TYPES | {pl.Float32: "FLOAT", pl.Datetime: "DATETIME(6)"}


def create(frame, quote='"', types=TYPES):
    columns = (
        f"{quote}{name.replace(quote, 2 * quote)}{quote} {types[dtype.base_type()]}"
        for name, dtype in frame.schema.items()
    )
    return f"CREATE TEMPORARY TABLE data ({', '.join(columns)})"


def on_python(model, frame):
    program = {}
    exec(wk.to_python(model), program)

    def answer(row):
        try:
            return program["predict"](row)
        except ValueError:
            return None

    return [answer(row) for row in frame.iter_rows(named=True)]


def on_sqlite(model, frame):
    rows = [[str(v) if isinstance(v, date) else v for v in row] for row in frame.iter_rows()]
    with closing(sqlite3.connect(":memory:")) as database:
        database.execute(create(frame))
        database.executemany(f"INSERT INTO data VALUES ({', '.join('?' * frame.width)})", rows)
        return [row[0] for row in database.execute(f"SELECT {wk.to_sql(model)} FROM data")]


def on_duckdb(connection, model, frame):
    connection.register("data", frame.to_arrow())
    rows = connection.execute(f"SELECT {wk.to_sql(model, 'duckdb')} FROM data").fetchall()
    return [row[0] for row in rows]


def on_postgres(connection, model, frame):
    with connection.transaction(force_rollback=True), connection.cursor() as cursor:
        cursor.execute(create(frame))
        with cursor.copy("COPY data FROM STDIN") as copy:
            for row in frame.iter_rows():
                copy.write_row(row)
        cursor.execute(f"SELECT {wk.to_sql(model, 'postgres')} FROM data ORDER BY ctid")
        return [row[0] for row in cursor.fetchall()]


def on_mariadb(connection, model, frame):
    rows = frame.fill_nan(None).rows()  # it cannot store NaN
    with connection.cursor() as cursor:
        cursor.execute("DROP TEMPORARY TABLE IF EXISTS data")
        cursor.execute(create(frame, "`", MYSQL_TYPES))
        cursor.executemany(f"INSERT INTO data VALUES ({', '.join(['%s'] * frame.width)})", rows)
        cursor.execute(f"SELECT {wk.to_sql(model, 'mysql')} FROM data")
        return [row[0] for row in cursor.fetchall()]
