"""workings fit: fit one model and save it."""

from typing import Literal

from workings.cli.inputs import check_output, read_training
from workings.cli.options import (
    AUTOMATIC,
    Data,
    Json,
    Keep,
    Model,
    Output,
    Reading,
    Scale,
    Settings,
)
from workings.cli.output import note, show, show_json
from workings.cli.settings import match_class_weight, parse_settings


def fit(
    data: Data,
    /,
    *,
    model: Model = "tree",
    fixed: Settings = (),
    output: Output = None,
    balance: Literal["none", "over", "under", "weights"] = "none",
    scale: Scale = "standard",
    keep: Keep = (),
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
    """
    from workings.modelfile.archive import save
    from workings.readers.names import resolve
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
