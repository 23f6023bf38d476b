"""What every format's reader hands on: column names, then rows in blocks."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np
import polars as pl

from workings.arrays import Array, Ints
from workings.errors import DataError, WorkingsError
from workings.readers.options import Mark

BLOCK_CELLS = 1_000_000


class Block(NamedTuple):
    """Consecutive rows, and the line or row of the file on which each begins."""

    frame: pl.DataFrame
    lines: Ints

    def keep(self, mask: Array) -> "Block":
        return Block(self.frame.filter(mask), self.lines[mask])


@dataclass(frozen=True)
class Opened:
    """A file whose columns are known."""

    names: list[str]
    blocks: Iterable[Block]
    named: bool = True
    declared: bool = True  # the file states its types, so text is text
    place: str = "row"  # what `Block.lines` counts
    separator: str | None = None
    marks: Mapping[str, Mark] = field(default_factory=dict)  # of columns known to be decimals
    unnamed: frozenset[str] = frozenset()  # columns with a made-up name, left out if empty
    target: str | None = None
    # After the last block: all of them anew, if a column that began as numbers proved to be text.
    reread: Callable[[], Iterable[Block] | None] = field(default=lambda: None)


def is_text(cells: pl.Series) -> bool:
    return isinstance(cells.dtype, pl.String)


def in_sequence(frames: Iterable[pl.DataFrame]) -> Iterator[Block]:
    """Blocks for a format in which every row is a row of data."""
    start = 1
    for frame in frames:
        yield Block(frame, np.arange(start, start + len(frame)))
        start += len(frame)


def block_rows(width: int) -> int:
    return max(1, BLOCK_CELLS // max(width, 1))


@contextmanager
def parsing(format_name: str) -> Iterator[None]:
    """Put a library's complaint about a damaged file, of whatever type, into our words."""
    try:
        yield
    except (WorkingsError, MemoryError):
        raise
    except BaseException as error:  # a panic in a Rust library is not an Exception
        if not isinstance(error, Exception) and type(error).__name__ != "PanicException":
            raise
        cause = str(error).partition("\n")[0].rstrip(".")[:200] or type(error).__name__
        raise DataError(f"It cannot be read as {format_name}: {cause}.") from error
