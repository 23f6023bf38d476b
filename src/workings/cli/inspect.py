"""workings inspect: show how a file is read."""

from workings.cli.inputs import read_options
from workings.cli.options import (
    AUTOMATIC,
    Data,
    Json,
    Reading,
)
from workings.cli.output import show, show_json


def inspect(data: Data, /, *, json: Json = False, reading: Reading = AUTOMATIC) -> None:
    """Show how a file is read: its columns, its target, and each decision with its override."""
    from workings.readers.dataset import read_dataset
    from workings.readers.summary import summarize, summary_document

    dataset = read_dataset(data, reading.target, reading.labels, read_options(reading))
    summary = summarize(dataset)
    if json:
        show_json(summary)
    else:
        show(summary_document(summary))
