"""What the columns of a table are, and the table as a matrix."""

import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from functools import cached_property
from typing import Any, ClassVar, Literal, NamedTuple

import numpy as np

from workings import threads
from workings.arrays import Bools, Floats, Ints
from workings.errors import DataError

Kind = Literal["number", "category", "date", "datetime"]
Level = str | bool | int | float

UNSEEN = -1.0
EPOCH = datetime(1970, 1, 1)
MAX_ONE_HOT_CELLS = 1_000_000_000
_BLOCK_CELLS = 1 << 19  # a block that stays in the cache


class Column(NamedTuple):
    """One column. `levels` are a category's values in ascending order."""

    name: str
    kind: Kind = "number"
    levels: tuple[Level, ...] = ()

    def show(self, value: float) -> str:
        """Write a matrix entry as the user knows it; a number reads back to the same float."""
        if np.isnan(value):
            return "missing"
        if self.kind == "category":
            return "a new value" if value == UNSEEN else str(self.levels[int(value)])
        if self.kind == "number":
            return repr(float(value)).removesuffix(".0")
        moment = EPOCH + timedelta(seconds=float(value))
        return moment.isoformat(sep=" ").removesuffix(" 00:00:00")


@dataclass(frozen=True)
class Schema:
    """The columns a model was fitted on. Those of a bare array are x0, x1, ... and not `named`."""

    columns: tuple[Column, ...]
    named: bool

    def __len__(self) -> int:
        return len(self.columns)

    @cached_property
    def names(self) -> list[str]:
        return [column.name for column in self.columns]

    @cached_property
    def categorical(self) -> Bools:
        return np.array([column.kind == "category" for column in self.columns], dtype=bool)

    @cached_property
    def n_levels(self) -> Ints:
        """Levels in each column; 0 for an ordered one."""
        return np.array([len(column.levels) for column in self.columns], dtype=np.int64)

    @cached_property
    def all_numbers(self) -> bool:
        return all(column.kind == "number" for column in self.columns)

    @cached_property
    def one_hot_columns(self) -> list[tuple[int, int | None]]:
        """(column, level) for each column of `one_hot`; the level of an ordered one is None."""
        return [
            (j, level)
            for j, column in enumerate(self.columns)
            for level in (range(len(column.levels)) if column.kind == "category" else [None])
        ]

    @property
    def one_hot_names(self) -> list[str]:
        return [
            self.names[j] if level is None else f"{self.names[j]}={self.columns[j].levels[level]}"
            for j, level in self.one_hot_columns
        ]

    def one_hot(self, values: Floats) -> Floats:
        """Give each level a 0/1 column, in place of its category; a new level is all zeros."""
        if not self.categorical.any():
            return values
        widths = np.where(self.categorical, self.n_levels, 1)
        if len(values) * int(widths.sum()) > MAX_ONE_HOT_CELLS:
            widest = self.columns[int(widths.argmax())]
            raise DataError(
                f"Column {widest.name!r} has {len(widest.levels):,} levels; one-hot encoding "
                f"would pass the limit of {MAX_ONE_HOT_CELLS:,} cells. Leave it out or use a tree."
            )
        starts, ordered = np.cumsum(widths) - widths, ~self.categorical
        wide = np.zeros((len(values), widths.sum()))

        def fill(span: tuple[int, int]) -> None:
            block, part = wide[slice(*span)], values[slice(*span)]
            block[:, starts[ordered]] = part[:, ordered]
            codes = part[:, self.categorical]
            cells = (
                codes + starts[self.categorical] + np.arange(len(block))[:, None] * block.shape[1]
            )
            block.reshape(-1)[cells[codes >= 0].astype(np.intp)] = 1.0

        threads.run(fill, threads.spans(len(wide), max(1, _BLOCK_CELLS // max(1, wide.shape[1]))))
        return wide

    def select(self, columns: Sequence[int]) -> "Schema":
        return replace(self, columns=tuple(self.columns[j] for j in columns))


@dataclass(frozen=True, eq=False)
class Table:
    """An encoded table. Every estimator takes one in place of X, and skips the conversion.

    `values` may be the user's own array, in any memory order: never write to it.
    """

    schema: Schema
    values: Floats
    # What scikit-learn asks of a transformer's output.
    ndim: ClassVar[int] = 2
    dtype: ClassVar[np.dtype[np.float64]] = np.dtype(np.float64)

    @property
    def shape(self) -> tuple[int, ...]:
        return self.values.shape

    def __len__(self) -> int:
        return len(self.values)

    def __getitem__(self, rows: Any) -> "Table":
        """The given rows; scikit-learn asks for them as ``[rows, ...]``."""
        return Table(self.schema, self.values[rows])

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> Floats:
        """The one-hot matrix, for estimators of other libraries."""
        return np.array(self.schema.one_hot(self.values), dtype=dtype, copy=copy)

    def select(self, columns: Sequence[int]) -> "Table":
        return Table(self.schema.select(columns), self.values[:, list(columns)])

    def check_finite(self, gaps_advice: str | None = None) -> None:
        """Refuse infinities; with `gaps_advice`, which ends the message, refuse gaps too."""
        if _all_finite(self.values):
            return
        self._refuse(np.isinf(self.values), "an infinite value (inf)", "Replace or drop it.")
        if gaps_advice is not None:
            self._refuse(np.isnan(self.values), "a missing value (NaN)", gaps_advice)

    def _refuse(self, mask: Bools, what: str, advice: str) -> None:
        if mask.any():
            row, column = np.unravel_index(mask.argmax(), mask.shape)
            name = self.schema.names[column]
            raise DataError(f"Column {name!r} has {what}, first in data row {row + 1}. {advice}")


def _all_finite(values: Floats) -> bool:
    if values.size <= _BLOCK_CELLS:
        return bool(np.isfinite(values).all())
    lines = values.T if values.flags.f_contiguous else values
    blocks = threads.spans(len(lines), max(1, _BLOCK_CELLS // lines.shape[1]))
    return all(threads.run(lambda span: np.isfinite(lines[slice(*span)]).all(), blocks))


def match_names(wanted: Sequence[str], present: Sequence[str]) -> list[int]:
    """Find each wanted name: as written, or else ignoring case, outer spaces and accent form."""
    exact = {name: j for j, name in enumerate(present)}
    loose: dict[str, list[int]] = {}
    if absent := [name for name in wanted if name not in exact]:
        taken = set(wanted)
        for j, name in enumerate(present):
            if name not in taken:
                loose.setdefault(fold_name(name), []).append(j)
    for name in absent:
        if len(found := loose.pop(fold_name(name), [])) != 1:
            shown = ", ".join(map(repr, present[:12])) + (", ..." if len(present) > 12 else "")
            raise DataError(f"The table has no column {name!r}. Its columns are {shown}.")
        exact[name] = found[0]
    return [exact[name] for name in wanted]


def fold_name(name: str) -> str:
    return unicodedata.normalize("NFC", name).strip().casefold()
