"""workings fit: fit one model and save it."""

from pathlib import Path
from typing import Annotated, Literal

from cyclopts import Parameter

from workings.cli.inputs import check_output, read_training
from workings.cli.options import AUTOMATIC, Columns, Data, Json, Reading
from workings.cli.output import note, show, show_json
from workings.cli.settings import match_class_weight, parse_settings


def fit(
    data: Data,
    /,
    *,
    model: Literal[
        "tree", "small-tree", "optimal-tree", "knn", "means", "perceptron", "svm"
    ] = "tree",
    fixed: Annotated[
        tuple[str, ...], Parameter(name="--set", metavar="NAME=VALUE", show_default=False)
    ] = (),
    output: Annotated[Path | None, Parameter(alias="-o")] = None,
    balance: Literal["none", "over", "under", "weights"] = "none",
    scale: Literal["standard", "range", "none"] = "standard",
    keep: Columns = (),
    json: Json = False,
    reading: Reading = AUTOMATIC,
) -> None:
    """Fit one model on all rows and save it.

    Parameters
    ----------
    model
        The model to fit.
    fixed
        A setting of the model, as max_depth=3. Repeat the flag for more.
    output
        Save the model to this file, such as model.wk.
    balance
        How to treat uneven classes.
    scale
        How to scale numbers for the distance and margin models.
    keep
        Use a column that looks like an identifier.
    """
    from workings.modelfile.archive import save
    from workings.readers.columns import resolve
    from workings.report.fitting import fit_model

    check_output(output, data, reading.labels)
    settings = parse_settings(fixed)
    rows = read_training(data, reading)
    settings = match_class_weight(settings, dict.fromkeys(rows.y.tolist()))
    kept = resolve(keep, rows.X.columns)
    fitted = fit_model(rows.X, rows.y, rows.target, model, settings, scale, balance, kept, note)
    if output is not None:
        save(fitted.model, output, layout=rows.conventions)
    if json:
        show_json(fitted.to_dict() | {"unlabelled_rows": rows.unlabelled, "output": output})
    else:
        show(fitted)
    note(f"Wrote {output}" if output else "The model was not saved; -o model.wk saves it.")
