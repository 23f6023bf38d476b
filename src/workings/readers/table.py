"""Any supported file as a typed frame."""

import warnings
from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace
from typing import Literal, NamedTuple

import polars as pl

from workings.errors import DataError
from workings.files import PathLike
from workings.readers.columns.converter import Converter
from workings.readers.formats.detection import open_source
from workings.readers.grid.body import is_blank, join
from workings.readers.names import resolve
from workings.readers.opened import Block, Opened, is_text
from workings.readers.options import ReadOptions
from workings.readers.request import Request
from workings.readers.source import locate


class Loaded(NamedTuple):
    """A whole table in memory, with the converter that knows its conventions."""

    frame: pl.DataFrame
    converter: Converter


def read_table(
    path: PathLike,
    *,
    drop: str | Sequence[str] = (),
    number: str | Sequence[str] = (),
    category: str | Sequence[str] = (),
    date: str | Sequence[str] = (),
    missing: str | Sequence[str] = (),
    header: bool | None = None,
    skip: int | None = None,
    skip_end: int | None = None,
    separator: str | None = None,
    decimal: Literal[".", ","] | None = None,
    dates: Literal["day-first", "month-first"] | None = None,
    case: Literal["merge", "keep"] | None = None,
    encoding: str | None = None,
) -> pl.DataFrame:
    """Read a table as people save it, finding its header and the type of each column.

    A file that could be read in two ways is refused with the keyword that settles it. A row
    that is left out, such as totals, or a spelling that is merged, gives a warning.

    Parameters
    ----------
    path : str or path
        A CSV, TSV, space-aligned text, xlsx, Parquet, ARFF, .npy, .npz or .mat file;
        ``"FILE:NAME"`` for one sheet or variable; ``"-"`` for standard input; or
        ``"sample:penguins"`` (also iris, wine, digits and breast-cancer).
    drop : str or list of str
        Columns to leave out.
    number, category, date : str or list of str
        Columns to read as that kind.
    missing : str or list of str
        Further words or numbers that stand for a gap.
    header : bool, optional
        Whether the table's first row names the columns. If not, they are x0, x1, ...
    skip, skip_end : int, optional
        The number of lines above the table, and of rows to leave out at its end.
    separator : str, optional
        One character; ``" "`` stands for any run of spaces.
    decimal : {".", ","}, optional
        The decimal mark. The other mark may then group thousands.
    dates : {"day-first", "month-first"}, optional
        How to read a date such as 01/02/2024.
    case : {"merge", "keep"}, optional
        What to do with categories that differ only by letter case.
    encoding : str, optional
        The text encoding. UTF-8, UTF-16 and Windows-1252 are found without it.

    Returns
    -------
    polars.DataFrame
        Numbers, dates, and categories as strings. A gap is null.

    Examples
    --------
    >>> import workings as wk
    >>> wk.read_table("sample:penguins", drop="year").shape
    (344, 7)
    """
    keywords = {name: value for name, value in locals().items() if name != "path"}
    request = Request(ReadOptions(**keywords))
    with open_source(locate(path), request) as opened:
        frame = convert(gather(opened, request), opened, request).frame
    for decision in request.decisions:
        if decision.level == "warning":
            warnings.warn(decision.text, stacklevel=2)
    return frame


def filled_blocks(opened: Opened, request: Request) -> Iterator[Block]:
    """The blocks of a file, within the limit on its size; a file without rows is refused."""
    rows = 0
    for block in opened.blocks:
        rows += len(block.lines)
        request.check_size(rows, len(opened.names))
        if len(block.lines):
            yield block
    if not rows or not opened.names:
        raise DataError("It has no rows of data.")


def gather(opened: Opened, request: Request) -> Block:
    """All the rows."""
    blocks = list(filled_blocks(opened, request))
    if again := opened.reread():
        blocks.clear()
        blocks += filled_blocks(replace(opened, blocks=again), request)
    frame, lines = join(blocks, opened.marks)
    return Block(without_nameless_blanks(frame, opened, request), lines)


def without_nameless_blanks(frame: pl.DataFrame, opened: Opened, request: Request) -> pl.DataFrame:
    """Leave out the columns that have neither a name nor a value.

    In new rows without a header, such a column may be one of the model's, with only gaps.
    """
    layout = request.layout
    if layout is not None and not opened.named and layout.by_position(frame.width):
        return frame
    empty = {name for name in opened.unnamed if is_empty(frame[name])}
    if not empty:
        return frame
    request.decide(f"{len(empty)} empty column(s) without a name are left out.")
    return without(frame, empty)


def without(frame: pl.DataFrame, names: Collection[str]) -> pl.DataFrame:
    return pl.DataFrame([cells for cells in frame if cells.name not in names]) if names else frame


def is_empty(cells: pl.Series) -> bool:
    if not is_text(cells):
        return cells.null_count() == len(cells)
    if any(map(str.isalnum, cells[0] or "")):  # spares a wide table thousands of calls to polars
        return False
    return bool(is_blank(cells.head(10)).all() and is_blank(cells).all())


def convert(block: Block, opened: Opened, request: Request, target: str | None = None) -> Loaded:
    """Type the columns that were not dropped."""
    dropped = set(resolve(request.options.drop, opened.names))
    kept = without(block.frame, dropped)
    if not kept.width:
        raise DataError("No column is left.")
    converter = Converter(opened, request, {}, target)
    return Loaded(converter.convert(Block(kept, block.lines)), converter)
