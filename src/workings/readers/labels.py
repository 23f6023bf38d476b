"""The target's values, from a column or from a file of their own."""

import os
from contextlib import nullcontext
from dataclasses import replace

import polars as pl

from workings.encoding.schema import Column
from workings.errors import DataError
from workings.files import PathLike
from workings.readers.columns.cells import as_text
from workings.readers.columns.converter import Converter
from workings.readers.formats.detection import open_source
from workings.readers.layout import Layout
from workings.readers.names import named
from workings.readers.opened import Block, Opened
from workings.readers.options import ReadOptions
from workings.readers.request import Request
from workings.readers.source import Source, locate, on_disk
from workings.readers.table import gather


def label_column(name: str, layout: Layout) -> Column:
    """How to read labels so that they compare equal to a model's classes."""
    if all(type(label) in (int, float) for label in layout.classes):
        return Column(name)
    return Column(name, "category", tuple(map(str, layout.classes)))


def as_labels(cells: pl.Series, layout: Layout | None) -> pl.Series:
    """Whole numbers as integers and dates as text; for a model, its own classes' type."""
    if cells.dtype.is_float() and ((cells % 1 == 0) & (cells.abs() < 2**53)).all():
        return cells.cast(pl.Int64)
    if layout and layout.classes and all(type(label) is bool for label in layout.classes):
        truths = as_text(cells).str.to_lowercase()
        if truths.is_in(["true", "false"]).all():
            return truths == "true"
    elif layout and label_column("", layout).kind == "category":
        return as_text(cells)
    return as_text(cells) if cells.dtype.is_temporal() else cells


def read_labels(
    labels: PathLike, data: Source, rows: int, column: str | None, outer: Request
) -> pl.Series:
    """One label for each of the `rows` of `data`. A bare name may be a part of data's file."""
    source = locate(labels)
    if data.part and data.path and source.path and not source.path.exists():
        source = Source(f"{data.path}:{os.fspath(labels)}", data.path, os.fspath(labels))
    options = ReadOptions(missing=outer.options.missing, case=outer.options.case)
    with on_disk(source) if source.path or not source.part else nullcontext() as path:
        source = source._replace(path=path)
        # One column says little about a header; the number of rows says more.
        opened, block = _read(source, Request(replace(options, header=False), as_column=True))
        phrases = opened.separator == " " and len(block.lines) > 1 and column is None
        header = None if len(block.lines) > rows or column else False
        options = replace(options, header=header, separator="\t" if phrases else None)
        request = Request(options, as_column=True)
        if not opened.declared:
            opened, block = _read(source, request)
    try:
        cells = _one_column(block, opened, column, replace(request, layout=outer.layout))
        if len(cells) != rows:
            raise DataError(f"It has {len(cells):,} labels, but {data.name} has {rows:,} rows.")
    except DataError as error:
        raise DataError(f"{source.name}: {error}") from None
    outer.decisions.update({d: None for d in request.decisions if d.level == "warning"})
    outer.decide(f"The labels are from {source.name}.")
    return cells if opened.named else cells.alias("label")


def _read(source: Source, request: Request) -> tuple[Opened, Block]:
    with open_source(source, request) as opened:
        return opened, gather(opened, request)


def _one_column(block: Block, opened: Opened, column: str | None, request: Request) -> pl.Series:
    frame, lines = block
    if len(frame) == 1 and not opened.named:  # all on one line
        row = pl.concat([as_text(cells) for cells in frame]).alias(frame.columns[0])
        frame, lines = row.to_frame(), lines.repeat(len(row))
    if column is None and frame.width > 1:
        raise DataError(f"It has {frame.width:,} columns. Name the one of labels with --target.")
    name = named(column, frame.columns) if column else frame.columns[0]
    known = {name: label_column(name, request.layout)} if request.layout else {}
    return Converter(opened, request, known, name).convert(Block(frame[[name]], lines))[name]
