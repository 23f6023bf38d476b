"""workings compare: tune and rank the models on a table, and write a report."""

import shlex
from contextlib import suppress
from dataclasses import asdict, replace
from typing import TYPE_CHECKING, Annotated, Any, Literal

from cyclopts import Parameter

from workings.cli.inputs import check_report, read_like, read_training
from workings.cli.options import (
    AUTOMATIC,
    Data,
    Folds,
    GroupBy,
    Json,
    Keep,
    Metric,
    Reading,
    Report,
    Scale,
    Scheduler,
    Seed,
)
from workings.cli.output import note, show, show_json
from workings.errors import DataError, SettingError

if TYPE_CHECKING:
    from workings.readers.dataset import Dataset


def compare(
    data: Data,
    /,
    *,
    output: Report = None,
    test: Annotated[str | None, Parameter(metavar="DATA")] = None,
    test_labels: Annotated[str | None, Parameter(metavar="FILE")] = None,
    models: Annotated[
        tuple[str, ...], Parameter(name=["--models", "--model"], show_default=False)
    ] = (),
    metric: Metric = "auto",
    group: GroupBy = None,
    balance: Literal["auto", "none", "over", "under", "weights", "all"] = "auto",
    scale: Scale = "standard",
    keep: Keep = (),
    folds: Folds = 5,
    seed: Seed = 0,
    scheduler: Scheduler = None,
    json: Json = False,
    reading: Reading = AUTOMATIC,
) -> None:
    """Tune and rank the models on a table, and write a report.

    Parameters
    ----------
    test
        Score on these rows instead of by nested folds.
    test_labels
        A separate file or variable with the labels of the test rows.
    models
        Some of tree, small-tree, optimal-tree, knn, means, perceptron and svm, separated by
        commas. By default all but optimal-tree.
    balance
        How to treat uneven classes. auto tunes class weights if they are lopsided; all sets the
        other four side by side.
    """
    from workings.readers.names import resolve
    from workings.report.compare import comparison
    from workings.report.compare.ranking import Origin

    check_report(output, data, test, test_labels, reading.labels)
    if test_labels and not test:
        raise SettingError("--test-labels needs --test.")
    rows = read_training(data, reading)
    keep = tuple(resolve(keep, rows.X.columns))
    held = None if test is None else _read_test(test, test_labels, reading, rows, group, keep)
    names = [name.strip() for item in models for name in item.split(",") if name.strip()]
    choices: dict[str, Any] = {"metric": metric, "group": group, "balance": balance}
    choices |= {"scale": scale, "keep": keep, "folds": folds, "seed": seed}
    result = comparison.compare(
        rows.X,
        rows.y,
        target=rows.target,
        test=None if held is None else (held.X, held.y),
        models=names or comparison.DEFAULT_MODELS,
        client=scheduler,
        **choices,
    )
    flags = asdict(reading) | {"test": test, "test_labels": test_labels, "models": ",".join(names)}
    flags |= {"target": None if reading.labels else rows.target, **choices, "output": output}
    decisions = [*rows.decisions, *(f"Test rows: {text}" for text in (held.notes if held else ()))]
    result.origin = Origin(_command(data, flags), rows.name, decisions)
    if output is not None:
        result.save(output)
    if json:
        show_json(result.to_dict() | {"unlabelled_rows": rows.unlabelled})
    else:
        show(result.summary())
    if output is not None:
        note(f"Wrote {output}")


def _read_test(
    data: str,
    labels: str | None,
    reading: Reading,
    rows: "Dataset",
    group: str | None,
    keep: tuple[str, ...],
) -> "Dataset":
    """The test rows need only the columns that the models use. Their groups are welcome."""
    from workings.readers.names import resolve
    from workings.report.audit.identifiers import tying_identifier, without_identifiers

    def read(names: list[str]) -> "Dataset":
        return read_like(data, reading, replace(rows, X=rows.X[names]), labels)

    given = resolve((group,) if group else (), rows.X.columns)
    table, identifiers = without_identifiers(rows.X, keep, given)
    if tying := next(iter(given), None) or tying_identifier(rows.X, identifiers):
        with suppress(DataError):  # any other mistake in the file is met again below
            return read([*table.schema.names, tying])
    return read(table.schema.names)


def _command(data: str, flags: dict[str, Any]) -> str:
    """A command line that gives these flags, less those left to their defaults."""
    defaults = asdict(AUTOMATIC) | (compare.__kwdefaults__ or {})
    words = ["workings", "compare", data]
    for name, value in flags.items():
        flag = name.replace("_", "-")
        if value in (defaults[name], ""):
            continue
        if isinstance(value, bool):
            words.append(f"--{flag}" if value else f"--no-{flag}")
        else:
            for item in value if isinstance(value, tuple) else [value]:
                words += [f"--{flag}", str(item)]
    return shlex.join(words)
