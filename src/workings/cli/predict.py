"""workings predict: write a saved model's predictions."""

from typing import Annotated

from cyclopts import Parameter

from workings.cli.inputs import check_output, load_model, read_options
from workings.cli.options import AUTOMATIC, Columns, Data, Json, ModelFile, Output, Reading
from workings.cli.output import emit, note
from workings.errors import SettingError
from workings.files import replacing

_OTHER_FORMATS = (".xlsx", ".xls", ".ods", ".parquet", ".tsv", ".npy", ".html", ".pdf", ".wk")


def predict(
    model: ModelFile,
    data: Data,
    /,
    *,
    output: Output = None,
    keep: Annotated[Columns, Parameter(alias="--id")] = (),
    probabilities: Annotated[bool, Parameter(alias="--proba")] = False,
    json: Json = False,
    reading: Reading = AUTOMATIC,
) -> None:
    """Write a saved model's predictions as CSV, one row for each row of DATA.

    Parameters
    ----------
    output
        Write to this file, whole or not at all, instead of stdout.
    keep
        Copy a column, such as an identifier, in front of the prediction.
    probabilities
        Add a column for each class's probability.
    """
    from workings.modelfile.predictions import as_csv, as_json, predict_file
    from workings.readers.request import Request

    check_output(output, model, data)
    suffix = output.suffix.lower() if output else ""
    if suffix in _OTHER_FORMATS:
        raise SettingError(f"predict writes .csv or .json, not {suffix}.")
    if reading.labels is not None or reading.target is not None:
        raise SettingError("predict takes no --target or --labels; `workings score` uses them.")
    saved = load_model(model)
    request = Request(read_options(reading), saved.layout, streaming=True, as_typed=keep)
    frames = predict_file(saved, data, request, probabilities)
    texts = as_json(frames) if json or suffix == ".json" else as_csv(frames)
    if output is None:
        for text in texts:
            emit(text)
    else:
        with replacing(output) as stream:
            stream.writelines(text.encode() for text in texts)
    for text in request.notes:
        note(text)
    if output is not None:
        note(f"Wrote {output}")
