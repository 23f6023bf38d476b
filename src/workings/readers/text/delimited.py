"""CSV, TSV and space-aligned text, a few megabytes at a time."""

import os
import re
from collections import Counter
from collections.abc import Iterator
from itertools import zip_longest
from typing import IO

from workings.encoding.schema import fold_name
from workings.errors import DataError
from workings.readers.grid.body import tidy
from workings.readers.grid.heading import HEAD_ROWS, Heading, Row, enough_rows, find_heading
from workings.readers.opened import Block, Opened
from workings.readers.options import Mark
from workings.readers.request import Request
from workings.readers.spelling import GAPS, proven_mark
from workings.readers.text.dialect import MAX_LINE, Dialect, find_dialect
from workings.readers.text.scanning import count, newlines
from workings.readers.text.splitting import Numeric, Splitter

_WHOLE = re.compile("-?(?:0|[1-9][0-9]{0,14})")
BLOCK_BYTES = 1 << 23
_HEAD_BYTES = 1 << 16
_LONGEST_QUOTE = 1 << 20


def open_delimited(stream: IO[bytes], request: Request) -> Opened:
    skip = request.options.skip or 0
    for _ in range(skip):
        if not _line(stream):
            break
    start, head = stream.tell(), _read_head(stream)
    lines = newlines(head).decode().split("\n", HEAD_ROWS)[:HEAD_ROWS]
    dialect = find_dialect("\n".join(lines), request.options.separator)
    head += _finish_record(stream, head, dialect.quote)
    rows = _first_rows(newlines(head).decode(), dialect, skip + 1)
    if any(len(row.cells) > 1 for row in rows):
        request.decide(f"Cells are separated by {dialect.name} (--separator overrides).")
    heading = find_heading(rows, request, "line")
    width, sizes = len(heading.names), list(map(len, head.splitlines(keepends=True)))
    # An estimate from the first lines, halved so that it refuses only what is surely too large.
    request.check_size(os.fstat(stream.fileno()).st_size / len(head) * len(sizes) / 2, width)
    body = start + sum(sizes[: heading.body[0].line - skip - 1])
    numeric = _numeric_columns(heading, request)
    marks = {name: mark for name, mark in numeric.marks.items() if mark}
    first = Splitter(dialect, heading, numeric, request)

    def blocks(splitter: Splitter) -> Iterator[Block]:
        stream.seek(body)
        # Each stretch costs some time for each column, so those of a wide table are longer.
        stretches = _stretches(stream, BLOCK_BYTES * min(1 + width // 1000, 4), dialect.quote)
        return tidy(splitter.split(stretches), heading, marks, request, "line")

    def reread() -> Iterator[Block] | None:
        codes = first.respelt - first.numeric.marks.keys()
        return (
            blocks(Splitter(dialect, heading, numeric.without(codes), request)) if codes else None
        )

    return Opened(
        heading.names,
        blocks(first),
        named=heading.named,
        declared=False,
        place="line",
        separator=dialect.separator,
        marks=marks,
        unnamed=frozenset(heading.unnamed),
        reread=reread,
    )


def _read_head(stream: IO[bytes]) -> bytes:
    lines, size, filled = [], 0, 0
    while (filled < HEAD_ROWS // 4 or size < _HEAD_BYTES) and size < 4 * MAX_LINE:
        if not (line := _line(stream)):
            break
        lines.append(line)
        size, filled = size + len(line), filled + bool(line.strip(b",; \t\r\n"))
    return b"".join(lines)


def _first_rows(text: str, dialect: Dialect, first_line: int) -> list[Row]:
    rows: list[Row] = []
    for line, cells in dialect.records(dialect.delimited(text), first_line):
        cells = list(map(str.strip, cells))
        if dialect.separator == " " and not rows and cells[:1] == ["#"]:
            cells = cells[1:]  # NumPy writes a header as "# a b c"
        if any(cells):
            rows.append(Row(line, cells))
            if enough_rows(rows):
                break
    return rows


def _line(stream: IO[bytes]) -> bytes:
    line = stream.readline(MAX_LINE)
    if len(line) == MAX_LINE:
        raise DataError(f"It has a line longer than the limit of {MAX_LINE:,} bytes.")
    return line


def _finish_record(stream: IO[bytes], data: bytes, quote: str) -> bytes:
    """The lines that close a quote left open in `data`. A stray quote is given up on."""
    lines, size = [], 0
    is_open = ord(quote) in data and count(data, quote) % 2 == 1
    while is_open and size < _LONGEST_QUOTE and (line := _line(stream)):
        lines.append(line)
        size, is_open = size + len(line), line.count(ord(quote)) % 2 == 0
    return b"".join(lines)


def _stretches(stream: IO[bytes], least: int, quote: str) -> Iterator[bytes]:
    """The rest of the file in whole records, about `least` bytes at a time."""
    end = os.fstat(stream.fileno()).st_size
    while (start := stream.tell()) < end:
        # Find the end of a line first, so that the stretch is read in one piece and not copied.
        stop = stream.seek(min(start + least, end)) + len(_line(stream))
        stream.seek(start)
        if not (data := stream.read(stop - start)):
            return
        yield data + _finish_record(stream, data, quote)


def _numeric_columns(heading: Heading, request: Request) -> Numeric:
    """The columns whose first rows are bare numbers that can be read in only one way."""
    options, layout = request.options, request.layout
    spelt = [*options.category, *options.date, *options.drop, *request.as_typed]
    if layout is not None:
        spelt += [column.name for column in layout.features if column.kind != "number"]
        if any(isinstance(label, str) for label in layout.classes):
            spelt.append(layout.target or heading.names[-1])
        if spelt and not (heading.named and layout.named):  # no telling yet which they are
            return Numeric({})
    excluded = {fold_name(part) for name in spelt for part in (name, *name.split(","))}
    marks: dict[str, Mark | None] = {}
    gap_words: Counter[str] = Counter()
    columns = zip_longest(*(row.cells for row in heading.body), fillvalue="")
    for name, column in zip(heading.names[: heading.width], columns, strict=False):
        if fold_name(name) in excluded:
            continue
        cells = set(column) - {""}
        gaps = {cell for cell in cells if cell.lower() in GAPS}
        if not (filled := cells - gaps):
            continue
        if all(map(_WHOLE.fullmatch, filled)):
            marks[name] = None
        elif (mark := proven_mark(filled)) and options.decimal in (None, mark):
            marks[name] = mark
        if name in marks:
            gap_words.update(sorted(gaps))
    return Numeric(marks, max(gap_words, key=gap_words.__getitem__, default=None))
