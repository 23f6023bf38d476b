"""What every format's reader hands on: column names, then rows in blocks."""

from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

import numpy as np
import polars as pl

from workings.arrays import Array, Ints
from workings.errors import DataError, WorkingsError
from workings.readers.layout import Layout
from workings.readers.options import Mark, ReadOptions

MAX_CELLS = 500_000_000
MAX_COLUMNS = 100_000
BLOCK_CELLS = 1_000_000


class Decision(NamedTuple):
    """A "note" is shown unasked. A "warning" is too, and says that data was changed or left out."""

    text: str
    level: Literal["plain", "note", "warning"] = "plain"


@dataclass(frozen=True)
class Request:
    """What is asked of a reader, and the account that it keeps."""

    options: ReadOptions
    layout: Layout | None = None
    streaming: bool = False  # the blocks will not all be held at once
    as_typed: tuple[str, ...] = ()  # columns whose spelling is needed, even if they hold numbers
    as_column: bool = False  # a single row of an array stands for a column
    decisions: dict[Decision, None] = field(default_factory=dict)

    def decide(self, text: str, level: Literal["plain", "note", "warning"] = "plain") -> None:
        self.decisions[Decision(text, level)] = None

    @property
    def notes(self) -> tuple[str, ...]:
        return tuple(decision.text for decision in self.decisions if decision.level != "plain")

    def check_size(self, rows: float, columns: int, held: bool = False) -> None:
        """Refuse too large a table; `held` says that this format cannot be read in blocks."""
        if columns > MAX_COLUMNS:
            raise DataError(f"It has {columns:,} columns, and the limit is {MAX_COLUMNS:,}.")
        if rows * columns > MAX_CELLS and (held or not self.streaming):
            raise DataError(
                f"It has some {rows:,.0f} rows of {columns:,} columns, and the limit is "
                f"{MAX_CELLS:,} cells. Use a sample of the rows."
            )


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
