"""Spreadsheets. Cells are spelt as text, so that the rule for text files serves them too."""

import re
import zipfile
from collections.abc import Iterator
from datetime import timedelta
from functools import partial
from itertools import chain, islice
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl
from python_calamine import CalamineWorkbook, SheetVisibleEnum

from workings.errors import DataError
from workings.readers.columns.converter import as_text
from workings.readers.grid.body import Cut, tidy, without_blanks
from workings.readers.grid.heading import Row, enough_rows, find_heading
from workings.readers.opened import Block, Opened, Request, parsing
from workings.readers.source import Source, choose_part

MAX_UNPACKED_BYTES = 2 << 30
MAX_SHEET_CELLS = 30_000_000
_FILLED_CELL = re.compile(rb'<(?:\w+:)?c r="([A-Z]{1,3})([0-9]{1,10})"[^>/]*>')


def open_workbook(path: Path, source: Source, request: Request) -> Opened:
    with parsing("a spreadsheet"), path.open("rb") as stream:
        _check_size(path)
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
    text, height = _spell_all(list(chain(*columns.values()))), len(grid) - first + 1
    frame = pl.DataFrame({name: text.slice(j * height, height) for j, name in enumerate(columns)})
    cut = Cut(without_blanks(Block(frame, np.arange(first, len(grid) + 1)), request), {})
    return Opened(
        heading.names,
        tidy([cut], heading, request, "row"),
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
        _check_extent(sheet.end[0] + 1, sheet.end[1] + 1)
    return sheet.to_python(skip_empty_area=False)


def _check_size(path: Path) -> None:
    """A sheet is unpacked into a full grid, so one far-off cell can ask for gigabytes."""
    if not zipfile.is_zipfile(path):
        return
    with zipfile.ZipFile(path) as archive:
        if (size := sum(member.file_size for member in archive.infolist())) > MAX_UNPACKED_BYTES:
            raise DataError(
                f"It unpacks to {size:,} bytes, and the limit is {MAX_UNPACKED_BYTES:,}. Save the "
                "sheet as CSV."
            )
        for name in archive.namelist():
            is_sheet = re.fullmatch(r"xl/worksheets/[^/]+\.xml", name)
            if is_sheet and not _surely_fits(_stretches(archive, name)):
                _check_cells(_stretches(archive, name))


def _stretches(archive: zipfile.ZipFile, name: str) -> Iterator[bytes]:
    """A member in pieces that overlap, so that no tag is cut in two."""
    with archive.open(name) as sheet:
        carried = b""
        for stretch in iter(partial(sheet.read, 1 << 20), b""):
            yield carried + stretch
            carried = stretch[-200:]


def _surely_fits(stretches: Iterator[bytes]) -> bool:
    """Judge by the longest references alone, which is quicker than reading each one."""
    letters, digits = 1, 1
    for stretch in stretches:
        while True:
            longer = rb'c r="(?=[A-Z]{%d}|[A-Z]++[0-9]{%d})' % (letters + 1, digits + 1)
            found = re.search(longer + b"([A-Z]+)([0-9]*)", stretch)
            if 27**letters * 10**digits > MAX_SHEET_CELLS:
                return False
            if not found:
                break
            letters, digits = max(letters, len(found[1][:10])), max(digits, len(found[2][:10]))
    return True


def _check_cells(stretches: Iterator[bytes]) -> None:
    rows, columns = 0, 0
    for stretch in stretches:
        if found := _FILLED_CELL.findall(stretch):
            letters, numbers = zip(*found, strict=True)
            last = max(set(letters), key=lambda name: (len(name), name))
            columns = max(columns, sum((c - 64) * 26**i for i, c in enumerate(reversed(last))))
            rows = max(rows, *map(int, set(numbers)))
            _check_extent(rows, columns)


def _check_extent(rows: int, columns: int) -> None:
    if rows * columns > MAX_SHEET_CELLS:
        raise DataError(
            f"A sheet reaches to row {rows:,} and column {columns:,}, and the limit is "
            f"{MAX_SHEET_CELLS:,} cells. Clear any stray far-off cell, or save the sheet as CSV."
        )


def _spell(value: Any) -> str:
    if type(value) is str:
        return value
    if isinstance(value, bool):
        return "TRUE" if value else "FALSE"
    if isinstance(value, timedelta):
        value = value.total_seconds()
    return str(value).removesuffix(".0")


def _spell_all(values: list[Any]) -> pl.Series:
    """`_spell` for each. polars spells a float faster, and alike if it needs no exponent."""
    floats = np.array([value if type(value) is float else np.inf for value in values])
    rest = np.flatnonzero(~((abs(floats) >= 1e-4) & (abs(floats) < 1e15)))
    spelt = pl.Series([_spell(values[i]) for i in rest.tolist()], dtype=pl.String)
    return as_text(pl.Series(floats)).scatter(rest, spelt)


def _has_decimals(cells: tuple[Any, ...]) -> bool:
    """Whether most of the first cells are numbers, some with a fraction."""
    filled = list(islice((cell for cell in cells if cell != ""), 200))
    floats = [cell for cell in filled if type(cell) is float]
    return 2 * len(floats) > len(filled) and not all(map(float.is_integer, floats))
