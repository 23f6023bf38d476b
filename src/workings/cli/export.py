"""`workings export`: a saved model as SQL, Python, text or DOT."""

from typing import Annotated, Any, Literal

from cyclopts import Parameter

from workings.cli import inputs
from workings.cli.options import AUTOMATIC, Json, ModelFile, Output, Reading
from workings.cli.output import emit, note, show_json
from workings.errors import SettingError

Language = Literal["sql", "python", "text", "dot"]
_SUFFIXES: dict[str, Language] = {".py": "python", ".txt": "text", ".dot": "dot", ".gv": "dot"}
_SHOWN = 10


def export(
    model: ModelFile,
    /,
    *,
    to: Language | None = None,
    dialect: str | None = None,
    output: Output = None,
    verify: Annotated[str | None, Parameter(metavar="DATA", allow_leading_hyphen=True)] = None,
    reading: Reading = AUTOMATIC,
    json: Json = False,
) -> int:
    """Write a saved model as SQL, Python, text or Graphviz dot.

    Parameters
    ----------
    to
        The language. By default it follows the output's suffix, or is SQL.
    dialect
        sqlite (the default), postgres, duckdb, mysql, tsql (SQL Server), bigquery, snowflake or
        spark.
    output
        The file to write, in place of standard output.
    verify
        Run the export on these rows (SQL in SQLite) and compare it with the model's predictions.
        If any row differs, nothing is written and the exit status is 1.
    """
    language = to or _SUFFIXES.get(output.suffix.lower() if output else "", "sql")
    if dialect is not None and language != "sql":
        raise SettingError(f"--dialect goes with SQL, not with --to {language}.")
    if verify is not None and language not in ("sql", "python"):
        raise SettingError(f"--verify runs SQL or Python; there is nothing to run in {language}.")
    if verify is None and reading != AUTOMATIC:
        raise SettingError("The flags for reading data go with --verify DATA.")
    inputs.check_output(output, model, verify, reading.labels)
    saved = inputs.load_model(model)
    source = _write(saved.model, language, dialect or "sqlite")
    result: dict[str, Any] = {"language": language}
    if verify is not None:
        rows = inputs.read_for_model(saved, verify, reading, need_labels=False)
        result |= _verify(saved.model, rows, language, dialect or "sqlite")
    failed = bool(result.get("rows_that_differ"))
    if not failed and (output or not json):
        emit(source, output)
    if json:
        show_json(result if failed else result | {"source": source})
    return int(failed)


def _write(model: Any, language: Language, dialect: str) -> str:
    import workings as wk

    if language == "sql":
        return wk.to_sql(model, dialect) + "\n"
    return getattr(wk, f"to_{language}")(model).rstrip("\n") + "\n"


def _verify(model: Any, rows: Any, language: Language, dialect: str) -> dict[str, Any]:
    from workings.export.dialects import find_dialect
    from workings.export.verify import verify_python, verify_sql

    verdict = (verify_sql if language == "sql" else verify_python)(model, rows.X)
    differences = [(int(rows.rows[i]) + 1, ours, found) for i, ours, found in verdict.differences]
    where = "SQLite" if language == "sql" else "Python"
    outcome = f"{len(differences):,} differ from" if differences else "all agree with"
    note(f"Compared {verdict.rows:,} rows in {where}: {outcome} the model.")
    if (target := find_dialect(dialect).title) != "SQLite":
        note(f"That ran the same rules in SQLite's dialect; the {target} text was not run.")
    for row, ours, found in differences[:_SHOWN]:
        note(f"Row {row:,}: the model says {ours!r}, the export {found!r}.")
    return {
        "verified_in": where,
        "rows_compared": verdict.rows,
        "rows_that_differ": [row for row, _, _ in differences],
    }
