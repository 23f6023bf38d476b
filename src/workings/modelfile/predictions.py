"""A saved model's predictions for a file, a block of rows at a time."""

from collections.abc import Iterable, Iterator
from typing import Any

import polars as pl

from workings.arrays import Ints
from workings.errors import DataError, SettingError
from workings.estimator.wrappers import unwrap
from workings.files import PathLike
from workings.modelfile.archive import SavedModel
from workings.readers.request import Request
from workings.readers.stream import read_batches

# A spreadsheet runs a cell that begins so, unless it is a lone sign or a plain number.
_FORMULA = r"^(?:[\t\r]|\s*[=+\-@＝＋－＠])"
_HARMLESS = r"^(?:[-+]|[-+]?(?:[0-9]+[.,]?[0-9]*|\.[0-9]+)(?:[eE][-+]?[0-9]+)?)$"


def predict_file(
    saved: SavedModel, data: PathLike, request: Request, probabilities: bool
) -> Iterator[pl.DataFrame]:
    """Frames of the kept columns, `prediction`, and if asked a probability for each class."""
    model, classes = saved.model, saved.layout.classes
    if probabilities and not hasattr(model, "predict_proba"):
        raise SettingError(f"A {type(unwrap(model).model).__name__} gives no probabilities.")
    labels = pl.Series("prediction", classes, strict=False)
    for number, batch in enumerate(read_batches(data, request, saved.layout)):
        try:
            if probabilities:
                shares = model.predict_proba(batch.X)
                names = (f"probability_{label}" for label in classes)
                results = [labels[shares.argmax(axis=1)], *map(pl.Series, names, shares.T)]
            else:
                results = [labels[_positions(model, batch.X)]]
        except ValueError as error:  # scikit-learn's steps refuse rows in their own words
            where = f"Counting rows from {batch.start}: " if number else ""
            raise DataError(f"{where}{error}") from None
        taken = {column.name for column in results}
        kept = [c.alias(f"input_{c.name}") if c.name in taken else c for c in batch.kept]
        yield pl.DataFrame([*kept, *results])


def _positions(model: Any, X: pl.DataFrame) -> Ints:
    """`predict` as positions among the classes, which spares making a Python label a row."""
    parts = unwrap(model)
    return parts.model._winners(parts.model._encode(parts.transform(X)))


def as_csv(frames: Iterable[pl.DataFrame]) -> Iterator[str]:
    """CSV in which an apostrophe stands before any text that a spreadsheet would run."""
    for number, frame in enumerate(frames):
        if not number:
            names = _inert(pl.Series(frame.columns)).to_frame().transpose()
            yield names.write_csv(include_header=False)
        safe = [_inert(cells) if cells.dtype == pl.String else cells for cells in frame]
        yield pl.DataFrame(safe).write_csv(include_header=False)


def as_json(frames: Iterable[pl.DataFrame]) -> Iterator[str]:
    """One array, with an object for each row."""
    for number, frame in enumerate(frames):
        yield (",\n" if number else "[\n") + frame.write_ndjson().rstrip("\n").replace("\n", ",\n")
    yield "\n]\n"


def _inert(cells: pl.Series) -> pl.Series:
    risky = cells.str.contains(_FORMULA).fill_null(False)
    if not risky.any():
        return cells
    return ("'" + cells).zip_with(risky & ~cells.str.contains(_HARMLESS), cells).alias(cells.name)
