"""Give each column of a block its type."""

import re
from collections.abc import Mapping

import polars as pl

from workings.arrays import Ints
from workings.encoding.schema import Column
from workings.errors import SettingError
from workings.readers.columns.categories import KnownLevels, merge_spellings
from workings.readers.columns.cells import (
    Survey,
    TextColumn,
    as_text,
    declared_kind,
    null_for_nan,
    survey,
    with_gaps,
)
from workings.readers.columns.conventions import Conventions, Undecided
from workings.readers.names import resolve
from workings.readers.opened import Block, Opened, is_text
from workings.readers.request import Request
from workings.readers.spelling import MAY_BE_VALUE

_may_be_value = re.compile(MAY_BE_VALUE).search


class Converter:
    """Converts block after block of one file. `known` has a model's columns by the file's names."""

    def __init__(
        self,
        opened: Opened,
        request: Request,
        known: Mapping[str, Column],
        target: str | None = None,
    ) -> None:
        self.opened, self.request, self.known, self.target = opened, request, known, target
        self.conventions = Conventions(opened, request)
        options, layout = request.options, request.layout
        self.kinds = {name: column.kind.removesuffix("time") for name, column in known.items()}
        for kind in ("number", "category", "date"):
            for name in resolve(getattr(options, kind), opened.names):
                if (other := self.kinds.setdefault(name, kind)) != kind:
                    raise SettingError(f"Column {name!r} cannot be both a {other} and a {kind}.")
        self.missing = [*options.missing, *(layout.missing if layout else ())]
        loosely = (options.case or (layout and layout.case)) != "keep"
        self.levels = {
            name: KnownLevels(column.levels, loosely, request)
            for name, column in known.items()
            if column.kind == "category"
        }

    def convert(self, block: Block) -> pl.DataFrame:
        """Columns are settled as early as they can be: by their own type, as bare numbers or
        dates, by their distinct values, or last of all by what the other columns showed."""
        frame, lines = block
        self.conventions.may_wait = True
        columns = [cells if is_text(cells) else self._typed(cells) for cells in frame]
        columns = [self._bare(cells, lines) if is_text(cells) else cells for cells in columns]
        text = [j for j, cells in enumerate(columns) if is_text(cells)]
        undecided = {}
        for j, found in zip(text, survey([columns[j] for j in text], self.missing), strict=True):
            column = self._surveyed(found, lines)
            try:
                columns[j] = self._read(column)
            except Undecided:
                undecided[j] = column
        self.conventions.may_wait = False
        for j, column in undecided.items():
            columns[j] = self._read(column)
        return pl.DataFrame(columns)

    def _typed(self, cells: pl.Series) -> pl.Series:
        """A column that came with a type: as it is, or as text if another kind is demanded."""
        cells, kind = self._without_missing(cells), self.kinds.get(cells.name)
        if (own := declared_kind(cells)) == (kind or own):
            return null_for_nan(cells)
        if cells.dtype == pl.Boolean and kind == "number":
            return cells.cast(pl.Int8)
        return as_text(cells)

    def _kind(self, name: str) -> str | None:
        """The kind that a column of text must be, if that is not left to its values."""
        if self.opened.declared:
            return self.kinds.get(name, "category")
        return self.kinds.get(name, "number" if name in self.opened.marks else None)

    def _describe(
        self, cells: pl.Series, distinct: pl.Series, lines: Ints, kind: str | None
    ) -> TextColumn:
        name = cells.name
        known_as = self.known[name].name if name in self.known else None
        return TextColumn(
            cells, distinct, lines, self.opened.place, kind, known_as, name == self.target
        )

    def _bare(self, cells: pl.Series, lines: Ints) -> pl.Series:
        """Numbers or dates if they need no tidying, and otherwise the same text."""
        kind = self._kind(cells.name)
        if kind == "category" or self.missing or not _may_be_value(cells[0] or "0"):
            return cells
        try:
            bare = self.conventions.bare(self._describe(cells, cells, lines, kind))
        except Undecided:
            return cells
        return cells if bare is None else null_for_nan(bare)

    def _surveyed(self, found: Survey, lines: Ints) -> TextColumn:
        cells, distinct, only_words = found
        if cells.name == self.target and (distinct == "?").any():
            cells, distinct = with_gaps(cells, cells == "?"), distinct.filter(distinct != "?")
        kind = self._kind(cells.name) or ("category" if only_words else None)
        return self._describe(cells, distinct, lines, kind)

    def _read(self, column: TextColumn) -> pl.Series:
        if column.kind != "category" and (ordered := self.conventions.parse(column)) is not None:
            return null_for_nan(self._without_missing(ordered.alias(column.name)))
        if column.name in self.levels:
            return self.levels[column.name].respell(column)
        return merge_spellings(column, self.request)

    def _without_missing(self, cells: pl.Series) -> pl.Series:
        if not self.missing or not cells.dtype.is_numeric():
            return cells
        codes = pl.Series(self.missing).cast(pl.Float64, strict=False).drop_nulls().to_list()
        return with_gaps(cells, cells.cast(pl.Float64).is_in(codes))
