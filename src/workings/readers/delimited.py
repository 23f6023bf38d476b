"""CSV, TSV and space-aligned text, a few megabytes at a time."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import TextIO

from workings.encoding.schema import fold_name
from workings.errors import DataError
from workings.readers.body import tidy
from workings.readers.decoding import undecodable
from workings.readers.dialect import MAX_LINE, find_dialect
from workings.readers.heading import HEAD_ROWS, Heading, Row, enough_rows, find_heading
from workings.readers.opened import Opened, Request
from workings.readers.options import Mark
from workings.readers.spelling import GAPS, proven_mark
from workings.readers.splitting import Numeric, Splitter

_WHOLE = re.compile("-?(?:0|[1-9][0-9]{0,14})")
BLOCK_CHARACTERS = 1 << 23
_HEAD_CHARACTERS = 1 << 16
_LONGEST_QUOTE = 1 << 20


def open_delimited(stream: TextIO, path: Path, request: Request) -> Opened:
    skip = request.options.skip or 0
    head = _read_head(stream, skip)
    rows: list[Row] = []
    dialect = find_dialect("\n".join(head.split("\n")[:HEAD_ROWS]), request.options.separator)
    head += _finish_record(stream, head, dialect.quote)
    for line, cells in dialect.records(dialect.delimited(head), skip + 1):
        cells = [cell.strip() for cell in cells]
        if any(cells):  # NumPy writes a header as "# a b c"
            rows.append(Row(line, cells[dialect.separator == " " and cells[0] == "#" :] or cells))
            if enough_rows(rows):
                break
    if any(len(row.cells) > 1 for row in rows):
        request.decide(f"Cells are separated by {dialect.name} (--separator overrides).")
    heading = find_heading(rows, request, "line")
    # An estimate from the first lines, halved so that it refuses only what is surely too large.
    request.check_size(path.stat().st_size / len(head) * head.count("\n") / 2, len(heading.names))
    first = heading.body[0].line
    numeric = _numeric_columns(heading, request)
    splitter = Splitter(dialect, heading, numeric, request)
    texts = _texts(stream, head.split("\n", first - skip - 1)[-1], dialect.quote)
    return Opened(
        heading.names,
        tidy(map(splitter.split, texts), heading, request, "line"),
        named=heading.named,
        declared=False,
        place="line",
        separator=dialect.separator,
        marks={name: mark for name, mark in numeric.marks.items() if mark},
        unnamed=frozenset(heading.unnamed),
    )


def _read_head(stream: TextIO, skip: int) -> str:
    for _ in range(skip):
        if not _line(stream):
            break
    lines, size, filled = [], 0, 0
    while (filled < HEAD_ROWS // 4 or size < _HEAD_CHARACTERS) and (line := _line(stream)):
        lines.append(line)
        size, filled = size + len(line), filled + bool(line.strip(",; \t\n"))
        if size > 4 * MAX_LINE:
            break
    return "".join(lines).removeprefix("\ufeff")


def _line(stream: TextIO) -> str:
    line = stream.readline(MAX_LINE)
    if len(line) == MAX_LINE:
        raise DataError(f"It has a line longer than the limit of {MAX_LINE:,} characters.")
    return line


def _finish_record(stream: TextIO, text: str, quote: str) -> str:
    """The lines that close a quote left open in `text`. A stray quote is given up on."""
    lines, size = [], 0
    is_open = quote in text and text.count(quote) % 2 == 1
    while is_open and size < _LONGEST_QUOTE and (line := _line(stream)):
        lines.append(line)
        size, is_open = size + len(line), line.count(quote) % 2 == 0
    return "".join(lines)


def _texts(stream: TextIO, text: str, quote: str) -> Iterator[str]:
    """The rest of the file in whole records, beginning with `text`."""
    try:
        while text := text + stream.read(BLOCK_CHARACTERS) + _line(stream):
            yield text + _finish_record(stream, text, quote)
            text = ""
    except UnicodeError as error:
        raise undecodable(error) from None


def _numeric_columns(heading: Heading, request: Request) -> Numeric:
    """The columns whose first rows are bare numbers that can be read in only one way."""
    options, layout = request.options, request.layout
    spelt = [*options.category, *options.date, *options.drop, *request.as_typed]
    if layout is not None:
        spelt += [column.name for column in layout.features if column.kind != "number"]
        if any(isinstance(label, str) for label in layout.classes):
            spelt.append(layout.target or heading.names[-1])
        if spelt and not (heading.named and layout.named):  # no telling yet which they are
            return Numeric({}, [])
    excluded = {fold_name(part) for name in spelt for part in (name, *name.split(","))}
    marks: dict[str, Mark | None] = {}
    gap_words: set[str] = set()
    for j, name in enumerate(heading.names[: heading.width]):
        cells = {row.cells[j] for row in heading.body if j < len(row.cells)} - {""}
        gaps = {cell for cell in cells if cell.lower() in GAPS}
        if fold_name(name) in excluded or not (filled := cells - gaps):
            continue
        if all(map(_WHOLE.fullmatch, filled)):
            marks[name] = None
        elif (mark := proven_mark(filled)) and options.decimal in (None, mark):
            marks[name] = mark
        gap_words |= gaps if name in marks else set()
    return Numeric(marks, sorted(gap_words))
