"""A table split into features and labels, with an account of how it was read."""

from dataclasses import dataclass

import numpy as np
import polars as pl

from workings.arrays import Array, Ints
from workings.files import PathLike
from workings.readers.options import Layout, ReadOptions
from workings.readers.source import locate
from workings.readers.table import read_table


@dataclass(frozen=True, eq=False)
class Dataset:
    """Rows ready for a model."""

    name: str  # of the file, as given
    X: pl.DataFrame
    y: Array  # None only where labels were not needed
    target: str
    unlabelled: int  # rows that had no label, and are left out
    rows: Ints  # where each row of X stood among the file's rows, from 0
    decisions: tuple[str, ...]  # a sentence for each thing the reader decided
    notes: tuple[str, ...]  # those of them that a user should see without asking
    layout: Layout  # hand it to `save`


def read_dataset(
    data: PathLike,
    target: str | None = None,
    labels: PathLike | None = None,
    options: ReadOptions | None = None,
    layout: Layout | None = None,
    need_labels: bool = True,
) -> Dataset:
    """Read a table and its labels; with a `layout`, read it as the training table was."""
    frame = read_table(data).drop(options.drop if options else ())
    known = "species" if data == "sample:penguins" else frame.columns[-1]
    target = target or (layout and layout.target) or known
    rows = np.flatnonzero(frame[target].is_not_null().to_numpy())
    unlabelled, frame = len(frame) - len(rows), frame[rows]
    notes = (f"The target is {target!r}.",)
    X, y = frame.drop(target), frame[target].to_numpy()
    layout = Layout(target, tuple(frame.columns))
    return Dataset(locate(data).name, X, y, target, unlabelled, rows, notes, notes, layout)
