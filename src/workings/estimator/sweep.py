"""The words in which a search asks a model to share work between the cells of a grid.

A *cell* is an unfitted estimator with one combination of settings. The search groups the cells
whose `Classifier._sweep_key` is equal and hands each group, with all its folds, to
`Classifier._sweep`, which reports what each cell would answer on each fold.
"""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from workings.arrays import Array, Floats, Ints
from workings.encoding import Table, Training, prepare
from workings.encoding.training import ClassWeight


class Fold(NamedTuple):
    """Row numbers to fit on (in order, perhaps repeated) and to answer for."""

    train: Ints
    query: Ints


class Sweep(NamedTuple):
    """The data of a sweep. `table` has not been scanned for gaps or infinities."""

    table: Table
    y: Array
    sample_weight: Floats | None
    folds: Sequence[Fold]

    def training(self, fold: Fold, class_weight: ClassWeight = None) -> Training:
        """What a plain fit on this fold would start from."""
        weights = None if self.sample_weight is None else self.sample_weight[fold.train]
        return prepare(self.table[fold.train], self.y[fold.train], weights, class_weight)


class Answer(NamedTuple):
    """What one cell, fitted on one fold, returns from `Classifier._scores` for the query rows."""

    cell: int
    fold: int
    classes: Array
    scores: Floats


# Takes each answer as it is ready, in any order and from any thread.
Report = Callable[[Answer], None]
