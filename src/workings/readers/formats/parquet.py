"""Parquet files."""

import re
from collections.abc import Iterator
from pathlib import Path

import polars as pl

from workings.readers.opened import Opened, block_rows, in_sequence, parsing
from workings.readers.request import Request
from workings.readers.source import Source

_ROW_LABELS = re.compile(r"__index_level_\d+__")  # as pandas stores an index without a name


def open_parquet(path: Path, source: Source, request: Request) -> Opened:
    with parsing("Parquet"):
        scan = pl.scan_parquet(path.absolute(), glob=False, hive_partitioning=False)
        names = [name for name in scan.collect_schema() if not _ROW_LABELS.fullmatch(name)]
        rows = scan.select(pl.len()).collect().item()
    request.check_size(rows, len(names))
    step = block_rows(len(names)) if request.streaming else max(rows, 1)
    return Opened(names, in_sequence(_frames(scan, names, rows, step)))


def _frames(scan: pl.LazyFrame, names: list[str], rows: int, step: int) -> Iterator[pl.DataFrame]:
    with parsing("Parquet"):
        for start in range(0, rows, step):
            frame = scan.slice(start, step).collect()
            yield pl.DataFrame([_plain(frame[name]) for name in names])


def _plain(cells: pl.Series) -> pl.Series:
    """The same values in a type that a model takes."""
    match cells.dtype:
        case pl.Decimal() | pl.Null():
            return cells.cast(pl.Float64)
        case pl.Duration():
            return cells.dt.total_microseconds() / 1e6
        case pl.Categorical() | pl.Enum() | pl.Time():
            return cells.cast(pl.String)
        case pl.Datetime(time_zone=str()):
            return cells.dt.convert_time_zone("UTC").dt.replace_time_zone(None)
    return cells
