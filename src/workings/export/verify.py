"""Run an export on real rows, and compare it with `predict`."""

import sqlite3
from collections.abc import Container
from contextlib import closing
from typing import Any, NamedTuple

import numpy as np

from workings.arrays import Floats
from workings.encoding import Schema, encode
from workings.encoding.schema import Column
from workings.errors import DataError
from workings.export.dialects import DIALECTS
from workings.export.models import open_model, plain_labels
from workings.export.python import to_python
from workings.export.sql import SqlWriter


class Verdict(NamedTuple):
    rows: int
    # Each row where the two differ, as (position, the model's class, the export's).
    differences: list[tuple[int, Any, Any]]


def verify_sql(model: Any, X: Any) -> Verdict:
    """Put the rows in an SQLite table in memory, and select the model's SQL from it."""
    exportable = open_model(model)
    writer = SqlWriter(exportable.schema, DIALECTS["sqlite"])
    expression = writer.expression(exportable)
    expected = _predictions(model, X)
    columns = _columns(X, exportable.schema, writer.used)
    # A table needs a column, even if the model reads none.
    names = list(map(writer.dialect.name, columns)) or ["unused"]
    rows = zip(*columns.values(), strict=True) if columns else [(None,)] * len(expected)
    try:
        with closing(sqlite3.connect(":memory:")) as database:
            database.execute(f"CREATE TABLE data ({', '.join(names)})")
            marks = ", ".join("?" * len(names))
            database.executemany(f"INSERT INTO data VALUES ({marks})", rows)
            # Lets Ctrl-C through.
            database.set_progress_handler(lambda: None, 1_000_000)
            found = [answer for (answer,) in database.execute(f"SELECT {expression} FROM data")]
    except (sqlite3.Error, OverflowError) as error:
        if getattr(error, "sqlite_errorcode", None) == sqlite3.SQLITE_INTERRUPT:
            raise KeyboardInterrupt from None
        raise DataError(f"SQLite could not run this model on these rows: {error}.") from None
    return _compare(expected, found)


def verify_python(model: Any, X: Any) -> Verdict:
    """Run the model's Python source on each row."""
    schema, expected = open_model(model).schema, _predictions(model, X)
    program: dict[str, Any] = {}
    exec(to_python(model), program)  # our own text, in which the user's names are only literals
    columns = _columns(X, schema, set(schema.names))
    rows = zip(*columns.values(), strict=True) if columns else [()] * len(expected)
    found = [program["predict"](dict(zip(columns, row, strict=True))) for row in rows]
    return _compare(expected, found)


def _predictions(model: Any, X: Any) -> list[Any]:
    classes, codes = np.unique(model.predict(X), return_inverse=True)
    return np.array(plain_labels(classes), dtype=object)[codes].tolist()


def _compare(expected: list[Any], found: list[Any]) -> Verdict:
    pairs = enumerate(zip(expected, found, strict=True))
    return Verdict(
        len(expected), [(i, ours, theirs) for i, (ours, theirs) in pairs if ours != theirs]
    )


def _columns(X: Any, schema: Schema, names: Container[str]) -> dict[str, list[Any]]:
    """The values of these columns, with the types that they had in training."""
    # A tree read from text may list a column twice; as a number it loses nothing, so that is last.
    ordered = sorted(schema.columns, key=lambda column: column.kind != "category")
    if len(set(schema.names)) < len(schema):
        schema = Schema(tuple({column.name: column for column in ordered}.values()), schema.named)
    values = encode(X, schema).values
    columns = enumerate(schema.columns)
    return {c.name: _values(c, values[:, j]) for j, c in columns if c.name in names}


def _values(column: Column, values: Floats) -> list[Any]:
    gaps = np.isnan(values)
    known = np.where(gaps, 0, values)
    if column.kind == "category":
        plain = np.array([*column.levels, _new_level(column)], dtype=object)[known.astype(np.intp)]
    elif column.kind == "number":
        plain = known.astype(object)
    else:
        moments = np.round(known * 1e6).astype(np.int64).astype("datetime64[us]")
        plain = np.datetime_as_string(moments).astype(object)
    plain[gaps] = None
    return plain.tolist()


def _new_level(column: Column) -> str:
    """Stands for every value that training did not see; model and export treat all alike."""
    return "new" + "?" * max((len(str(level)) for level in column.levels), default=0)
