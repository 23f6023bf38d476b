"""Parquet files."""

from collections.abc import Iterator
from pathlib import Path

import polars as pl
import polars.selectors as cs

from workings.readers.opened import Opened, Request, block_rows, in_sequence, parsing
from workings.readers.source import Source


def open_parquet(path: Path, source: Source, request: Request) -> Opened:
    with parsing("Parquet"):
        scan = pl.scan_parquet(path.absolute(), glob=False, hive_partitioning=False)
        scan = scan.drop(cs.matches(r"^__index_level_\d+__$"))  # pandas' row labels
        names, rows = scan.collect_schema().names(), scan.select(pl.len()).collect().item()
    request.check_size(rows, len(names))
    step = block_rows(len(names)) if request.streaming else max(rows, 1)
    return Opened(names, in_sequence(_frames(scan, rows, step)))


def _frames(scan: pl.LazyFrame, rows: int, step: int) -> Iterator[pl.DataFrame]:
    with parsing("Parquet"):
        for start in range(0, rows, step):
            yield (
                scan.slice(start, step)
                .collect()
                .with_columns(
                    cs.decimal().cast(pl.Float64),
                    cs.by_dtype(pl.Null).cast(pl.Float64),
                    cs.duration().dt.total_microseconds() / 1e6,
                    (cs.categorical() | cs.enum() | cs.time()).cast(pl.String),
                    cs.datetime().dt.convert_time_zone("UTC").dt.replace_time_zone(None),
                )
            )
