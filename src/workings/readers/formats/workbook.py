"""Spreadsheets. Cells are numbers or text, so that the rule for text files serves them too."""

from collections.abc import Iterator
from datetime import timedelta
from functools import partial
from itertools import islice
from pathlib import Path
from types import NoneType
from typing import Any

import numpy as np
import polars as pl
from python_calamine import CalamineWorkbook, SheetVisibleEnum

from workings.readers.formats.sheet_size import check_extent, check_workbook
from workings.readers.grid.body import Cut, tidy, without_blanks
from workings.readers.grid.heading import Row, enough_rows, find_heading
from workings.readers.opened import Block, Opened, parsing
from workings.readers.request import Request
from workings.readers.source import Source, choose_part


def open_workbook(path: Path, source: Source, request: Request) -> Opened:
    with parsing("a spreadsheet"), path.open("rb") as stream:
        check_workbook(path)
        grid = _read_sheet(CalamineWorkbook.from_filelike(stream), source, request)
    head: list[Row] = []
    for line, values in islice(enumerate(grid, 1), request.options.skip, None):
        if any(cells := [_spell(value).strip() for value in values]):
            head.append(Row(line, cells))
            if enough_rows(head):
                break
    heading = find_heading(head, request, "row")
    first = heading.body[0].line
    columns = dict(zip(heading.names, zip(*grid[first - 1 :], strict=True), strict=True))
    frame = pl.DataFrame([_column(name, cells) for name, cells in columns.items()])
    cut = Cut(without_blanks(Block(frame, np.arange(first, len(grid) + 1)), request), {})
    return Opened(
        heading.names,
        tidy([cut], heading, {}, request, "row"),
        named=heading.named,
        declared=False,
        marks={name: "." for name, cells in columns.items() if _has_decimals(cells)},
        unnamed=frozenset(heading.unnamed),
    )


def _read_sheet(book: CalamineWorkbook, source: Source, request: Request) -> list[list[Any]]:
    """The named sheet, or the first visible one that has a table, from cell A1."""
    names, load = book.sheet_names, partial(book.get_sheet_by_name, load_merged_cells=False)
    if source.part is not None:
        name = choose_part(source.part, names, "sheet", str(source.path))
        sheet = load(name)
    else:
        shown = [s.name for s in book.sheets_metadata if s.visible == SheetVisibleEnum.Visible]
        sheets: Iterator[Any] = map(load, shown)
        table = next((s for s in sheets if s.height > 1 and s.width > 1), None)
        sheet = table or load((shown or names)[0])
        if len(names) > 1:
            others = ", ".join(repr(name) for name in names if name != sheet.name)
            request.decide(
                f"Read sheet {sheet.name!r}; FILE:SHEET reads another ({others}).", "note"
            )
    if sheet.end is not None:
        check_extent(sheet.end[0] + 1, sheet.end[1] + 1)
    return sheet.to_python(skip_empty_area=False)


def _spell(value: Any) -> str:
    if type(value) is str:
        return value
    if isinstance(value, bool):
        return "TRUE" if value else "FALSE"
    if isinstance(value, timedelta):
        value = value.total_seconds()
    return str(value).removesuffix(".0")


def _column(name: str, cells: tuple[Any, ...]) -> pl.Series:
    """Numbers if there is nothing else, and otherwise text."""
    values = [None if cell == "" else cell for cell in cells]
    if set(map(type, values)) - {NoneType} != {float}:
        return pl.Series(name, list(map(_spell, cells)), pl.String)
    numbers = pl.Series(name, values, pl.Float64)
    is_whole = all(value.is_integer() and abs(value) < 1e16 for value in filter(None, values))
    return numbers.cast(pl.Int64) if is_whole else numbers


def _has_decimals(cells: tuple[Any, ...]) -> bool:
    """Whether most of the first cells are numbers, some with a fraction."""
    filled = list(islice((cell for cell in cells if cell != ""), 200))
    floats = [cell for cell in filled if type(cell) is float]
    return 2 * len(floats) > len(filled) and not all(map(float.is_integer, floats))
