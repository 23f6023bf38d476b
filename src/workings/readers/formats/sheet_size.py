"""Refuse a workbook that would not fit in memory, before it is unpacked."""

import re
import zipfile
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from workings.errors import DataError

MAX_UNPACKED_BYTES = 2 << 30
MAX_SHEET_CELLS = 30_000_000
_FILLED_CELL = re.compile(rb'<(?:\w+:)?c r="([A-Z]{1,3})([0-9]{1,10})"[^>/]*>')


def check_workbook(path: Path) -> None:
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
            check_extent(rows, columns)


def check_extent(rows: int, columns: int) -> None:
    if rows * columns > MAX_SHEET_CELLS:
        raise DataError(
            f"A sheet reaches to row {rows:,} and column {columns:,}, and the limit is "
            f"{MAX_SHEET_CELLS:,} cells. Clear any stray far-off cell, or save the sheet as CSV."
        )
