"""New rows for a model, a block at a time, so that a file may be larger than memory."""

from collections.abc import Iterator
from typing import NamedTuple

import polars as pl

from workings.files import PathLike
from workings.readers.columns.cells import as_text
from workings.readers.columns.converter import Converter
from workings.readers.dataset import in_model_terms, match_columns
from workings.readers.formats.detection import open_source
from workings.readers.layout import Layout
from workings.readers.names import resolve
from workings.readers.opened import Block
from workings.readers.request import Request
from workings.readers.source import locate
from workings.readers.table import filled_blocks, without_nameless_blanks


class Batch(NamedTuple):
    X: pl.DataFrame
    kept: list[pl.Series]  # the request's `as_typed` columns, as the file has them
    start: str  # such as "line 2"


def read_batches(data: PathLike, request: Request, layout: Layout) -> Iterator[Batch]:
    with open_source(locate(data), request) as opened:
        kept = list(dict.fromkeys(resolve(request.as_typed, opened.names)))
        converter = None
        for frame, lines in filled_blocks(opened, request):
            if converter is None:
                first = without_nameless_blanks(frame, opened, request)
                features = match_columns(first, opened, request, layout)[0]
                converter = Converter(opened, request, features)
            X = converter.convert(Block(pl.DataFrame([frame[n] for n in features]), lines))
            copies = [frame[n] if frame[n].dtype.is_numeric() else as_text(frame[n]) for n in kept]
            yield Batch(in_model_terms(X, features), copies, f"{opened.place} {lines[0]}")
