"""workings check: mark hand-built trees against the data."""

from pathlib import Path
from typing import Any

from workings.cli.inputs import check_output, check_report, read_training
from workings.cli.options import (
    AUTOMATIC,
    Data,
    Json,
    Keep,
    Output,
    Reading,
    Settings,
)
from workings.cli.output import emit, note, show, show_json
from workings.cli.settings import match_class_weight, parse_settings

WRONG = 3  # the exit status for one answer that is wrong


def check(
    data: Data,
    answer: Path,
    /,
    *,
    conventions: Settings = (),
    output: Output = None,
    keep: Keep = (),
    json: Json = False,
    reading: Reading = AUTOMATIC,
) -> int:
    """Mark a hand-built tree: it is right if some way of breaking ties gives it.

    The exit status is 3 if a single answer is wrong.

    Parameters
    ----------
    answer
        A file of if-then text, or a folder of them.
    conventions
        One of the course's conventions, as criterion=entropy or categorical_splits=multiway.
        Repeat the flag for more.
    output
        Write the feedback as .html, .pdf, .md, .tex or .txt; or one row for each answer as .csv.
    """
    from workings.readers.names import resolve
    from workings.report.audit.identifiers import identifier_notes, without_identifiers
    from workings.worked import checker

    several = answer.is_dir()
    answers = checker.answer_files(answer).values() if several else [answer]
    as_table = output is not None and output.suffix.lower() == ".csv"
    (check_output if as_table else check_report)(output, data, reading.labels, *answers)
    settings = parse_settings(conventions)
    rows = read_training(data, reading)
    settings = match_class_weight(settings, dict.fromkeys(rows.y.tolist()))
    table, identifiers = without_identifiers(rows.X, resolve(keep, rows.X.columns))
    left_out = dict(zip(identifiers, identifier_notes(identifiers), strict=True))
    for text in left_out.values():  # as `fit` does, so that its tree is right
        note(text)
    result = checker.mark(table, rows.y, answer, None, settings, left_out)
    records = result.records() if several else [{"answer": answer.name} | result.record()]
    if output is not None:
        emit(_as_csv(records), output) if as_table else result.save(output)
        note(f"Wrote {output}")
    if json:
        show_json(records if several else records[0])
    else:
        show(result)
    return 0 if several or result.right else WRONG


def _as_csv(records: list[dict[str, Any]]) -> str:
    import polars as pl

    from workings.document.blocks import inert
    from workings.modelfile.predictions import as_csv

    rows = [record | {"slips": "; ".join(record["slips"])} for record in records]
    cells = [{k: inert(v) or None if isinstance(v, str) else v for k, v in r.items()} for r in rows]
    return "".join(as_csv([pl.DataFrame(cells, infer_schema_length=None)]))
