"""workings score: measure a saved model on labelled rows."""

from workings.cli.inputs import check_report, load_model, read_for_model
from workings.cli.options import (
    AUTOMATIC,
    Data,
    Json,
    ModelFile,
    Reading,
    Report,
)
from workings.cli.output import note, show, show_json


def score(
    model: ModelFile,
    data: Data,
    /,
    *,
    output: Report = None,
    json: Json = False,
    reading: Reading = AUTOMATIC,
) -> None:
    """Show a saved model's error rate, confusion matrix and per-class figures on labelled rows."""
    from workings.document import Document
    from workings.report import scoring

    check_report(output, model, data, reading.labels)
    saved = load_model(model)
    rows = read_for_model(saved, data, reading)
    card = scoring.score(saved.model, rows.X, rows.y)
    document = card.document()
    subtitle = f"{model.name} on {rows.name}; the target is {rows.target!r}"
    document = Document(document.title, document.blocks, subtitle)
    if output is not None:
        document.save(output)
        note(f"Wrote {output}")
    if json:
        show_json({"target": rows.target, "unlabelled_rows": rows.unlabelled} | card.to_dict())
    else:
        show(document)
