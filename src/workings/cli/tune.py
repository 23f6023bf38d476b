"""workings tune: cross-validate one model over a grid of settings."""

from pathlib import Path
from typing import Literal

from workings.cli.inputs import check_output, check_report, read_training
from workings.cli.options import (
    AUTOMATIC,
    Data,
    Folds,
    GroupBy,
    Json,
    Keep,
    Metric,
    Model,
    Pairs,
    Reading,
    Report,
    Scale,
    Scheduler,
    Seed,
    Settings,
)
from workings.cli.output import note, show, show_json
from workings.cli.settings import match_class_weight, parse_grid, parse_settings
from workings.errors import SettingError


def tune(
    data: Data,
    /,
    *,
    model: Model,
    grid: Pairs = (),
    fixed: Settings = (),
    output: Report = None,
    save: Path | None = None,
    choose: Literal["best", "simplest"] = "best",
    metric: Metric = "auto",
    group: GroupBy = None,
    balance: Literal["auto", "none", "over", "under", "weights"] = "auto",
    scale: Scale = "standard",
    keep: Keep = (),
    folds: Folds = 5,
    seed: Seed = 0,
    scheduler: Scheduler = None,
    json: Json = False,
    reading: Reading = AUTOMATIC,
) -> None:
    """Cross-validate one model over a grid of settings.

    Parameters
    ----------
    model
        The model to tune.
    grid
        A setting and its values, as C=0.1,1,10 or n_neighbors=1..5. Repeat the flag for more. By
        default, the grid that compare uses.
    fixed
        A setting that all cells share.
    save
        Save the chosen model, fitted on all rows, to this file.
    choose
        simplest takes the simplest cell within one standard error of the best.
    balance
        How to treat uneven classes, inside each fold. Without --grid, auto tunes class weights if
        they are lopsided.
    """
    from workings.modelfile import archive
    from workings.readers.names import resolve
    from workings.report.searching import search_model, search_record, search_report
    from workings.report.trial import set_up

    check_report(output, data, reading.labels)
    check_output(save, data, reading.labels)
    if output and save and save.resolve() == output.resolve():
        raise SettingError("The report and the model need different file names.")
    values, shared = parse_grid(grid), parse_settings(fixed)
    if both := sorted(set(values) & set(shared)):
        raise SettingError(f"{both[0]} is given to both --grid and --set.")
    rows = read_training(data, reading)
    trial = set_up(
        rows.X,
        rows.y,
        target=rows.target,
        group=group,
        keep=resolve(keep, rows.X.columns),
        metric=metric,
        folds=folds,
        seed=seed,
    )
    classes = trial.classes.tolist()
    shared = match_class_weight(shared, classes)
    values = {
        name: [match_class_weight({name: value}, classes)[name] for value in tried]
        for name, tried in values.items()
    }
    options = {"choose": choose, "client": scheduler, "refit": save is not None, "verbose": 1}
    search = search_model(trial, model, values, shared, scale, balance, **options)
    if output is not None:
        search_report(search, trial, model, picture=True).save(output)
    if save is not None:
        archive.save(search.best_estimator_, save, layout=rows.conventions)
    if json:
        show_json(search_record(search, trial))
    else:
        show(search_report(search, trial, model, picture=False))
    for path in filter(None, (output, save)):
        note(f"Wrote {path}")
