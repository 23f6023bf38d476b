"""workings compare: tune and rank the models on a table, and write a report."""

import shlex
from dataclasses import asdict
from typing import Annotated, Any, Literal

from cyclopts import Parameter

from workings.cli.inputs import check_output, read_like, read_training
from workings.cli.options import AUTOMATIC, Data, Json, Reading
from workings.cli.output import note, show, show_json
from workings.cli.tuning_options import Folds, GroupBy, Metric, Output, Scheduler, Seed


def compare(
    data: Data,
    /,
    *,
    output: Output = None,
    test: Annotated[str | None, Parameter(metavar="DATA")] = None,
    test_labels: Annotated[str | None, Parameter(metavar="FILE")] = None,
    models: Annotated[
        tuple[str, ...], Parameter(name=["--models", "--model"], show_default=False)
    ] = (),
    metric: Metric = "auto",
    group: GroupBy = None,
    balance: Literal["auto", "none", "over", "under", "weights", "all"] = "auto",
    scale: Literal["standard", "range", "none"] = "standard",
    keep: Annotated[tuple[str, ...], Parameter(metavar="COL", show_default=False)] = (),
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
    scale
        How to scale numbers for the distance and margin models.
    keep
        Use a column that looks like an identifier.
    """
    from workings.document import Document
    from workings.errors import SettingError
    from workings.report import comparison
    from workings.report.ranking import Origin

    check_output(output, data, test, test_labels, reading.labels)
    if output is not None:
        Document.check_path(output)
    if test_labels and not test:
        raise SettingError("--test-labels needs --test.")
    rows = read_training(data, reading)
    held = None if test is None else read_like(test, reading, rows, test_labels)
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
