"""What a command's DATA and model arguments lead to."""

from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Any

from workings import files
from workings.cli.options import Reading
from workings.cli.output import note
from workings.readers.options import ReadOptions
from workings.readers.source import locate

if TYPE_CHECKING:
    from workings.modelfile.archive import SavedModel
    from workings.readers.dataset import Dataset


def check_output(output: files.PathLike | None, *inputs: files.PathLike | None) -> None:
    """Refuse an output that is one of the inputs: DATA arguments, `reading.labels` or paths."""
    if output is not None:
        paths = [locate(given).path for given in inputs if given is not None]
        files.check_output(output, [path for path in paths if path is not None])


def check_report(output: files.PathLike | None, *inputs: files.PathLike | None) -> None:
    """As `check_output`, for an output whose suffix must name a format of document."""
    from workings.document import Document

    check_output(output, *inputs)
    if output is not None:
        Document.check_path(output)


def read_options(reading: Reading) -> ReadOptions:
    flags: dict[str, Any] = asdict(reading)
    del flags["target"], flags["labels"]
    return ReadOptions(**flags)


def read_training(data: str, reading: Reading) -> "Dataset":
    """Read labelled rows to fit on, and tell the user the target and what was left out."""
    from workings.readers.dataset import read_dataset

    return _announced(read_dataset(data, reading.target, reading.labels, read_options(reading)))


def read_like(
    data: str, reading: Reading, training: "Dataset", labels: str | None = None
) -> "Dataset":
    """Read further labelled rows, such as a test set, by the columns of the training rows."""
    from workings.readers.dataset import read_dataset

    return _announced(read_dataset(data, None, labels, read_options(reading), training.layout))


def load_model(path: Path) -> "SavedModel":
    """A saved model as `.model`, with `.layout`, whose `.target` names what it predicts."""
    from workings.modelfile.archive import load_saved

    return load_saved(path)


def read_for_model(
    saved: "SavedModel", data: str, reading: Reading, need_labels: bool = True
) -> "Dataset":
    """Read rows by a saved model's columns.

    Without `need_labels` every row is kept, and `y` is None unless each one has a label.
    """
    from workings.readers.dataset import read_dataset

    options = read_options(reading)
    return _announced(
        read_dataset(data, reading.target, reading.labels, options, saved.layout, need_labels)
    )


def _announced(dataset: "Dataset") -> "Dataset":
    for text in dataset.notes:
        note(text)
    return dataset
