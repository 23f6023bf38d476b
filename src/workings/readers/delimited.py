"""CSV, TSV and space-aligned text, a few megabytes at a time.

Python's `csv` module defines how a line is split. A block that is regular, as nearly all are,
goes to polars instead, which gives the same cells and parses the plain decimals as it goes.
"""

from collections.abc import Iterator
from itertools import chain
from pathlib import Path
from typing import TextIO

import numpy as np
import polars as pl

from workings.errors import DataError
from workings.readers.body import Cut, tidy
from workings.readers.decoding import undecodable
from workings.readers.dialect import MAX_LINE, Dialect, find_dialect
from workings.readers.heading import HEAD_ROWS, Heading, Row, enough_rows, find_heading
from workings.readers.layout import find_name
from workings.readers.numbers import plain_numbers
from workings.readers.opened import Block, Opened, Request
from workings.readers.spelling import proven_mark

BLOCK_CHARACTERS = 1 << 23
_HEAD_CHARACTERS = 1 << 16
_LONGEST_QUOTE = 1 << 20


def open_delimited(stream: TextIO, path: Path, request: Request) -> Opened:
    skip = request.options.skip or 0
    head, rows = _read_head(stream, skip), []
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
    splitter = _Splitter(dialect, heading, _decimal_columns(heading, request), first)
    texts = _texts(stream, head.split("\n", first - skip - 1)[-1], dialect.quote)
    return Opened(
        heading.names,
        tidy(map(splitter.split, texts), heading, request, "line"),
        named=heading.named,
        declared=False,
        place="line",
        separator=dialect.separator,
        pointed=frozenset(splitter.decimals),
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
            yield (text + _finish_record(stream, text, quote)).removesuffix("\x1a")
            text = ""
    except UnicodeError as error:
        raise undecodable(error) from None


def _decimal_columns(heading: Heading, request: Request) -> list[str]:
    """The columns whose first rows prove them to be numbers with a decimal point."""
    options, layout = request.options, request.layout
    if options.decimal == ",":
        return []
    spelt = [*options.category, *options.date, *options.drop, *request.as_typed]
    if layout is not None:
        spelt += [column.name for column in layout.features if column.kind != "number"]
        if any(isinstance(label, str) for label in layout.classes):
            spelt.append(layout.target or heading.names[-1])
        if spelt and not (heading.named and layout.named):  # no telling yet which they are
            return []
    parts = chain(spelt, *(name.split(",") for name in spelt))
    excluded = {find_name(part, heading.names) for part in parts}
    return [
        name
        for j, name in enumerate(heading.names[: heading.width])
        if name not in excluded
        and proven_mark(row.cells[j] for row in heading.body if j < len(row.cells)) == "."
    ]


class _Splitter:
    """Cuts consecutive stretches of text into cells, counting lines."""

    def __init__(self, dialect: Dialect, heading: Heading, decimals: list[str], line: int) -> None:
        self.dialect, self.heading, self.decimals, self.line = dialect, heading, decimals, line
        self.as_text = dict.fromkeys(heading.names, pl.String)
        self.parse_decimals = bool(decimals)

    def split(self, text: str) -> Cut:
        text = self.dialect.delimited(text)
        return self._split_regular(text) or self._split_any(text)

    def _split_regular(self, text: str) -> Cut | None:
        dialect = self.dialect
        quoted = dialect.quote in text
        if dialect.escape or (quoted and f"{dialect.delimiter} {dialect.quote}" in text):
            return None
        data = text.encode(errors="replace")
        if (frame := self._parse(data)) is None:
            return None
        heights = np.ones(len(frame), np.int64)
        words = [cells for cells in frame if cells.dtype == pl.String] if quoted else []
        if words and text.count("\n") + (not text.endswith("\n")) != len(frame):
            heights += sum(_occurrences(cells, "\n") for cells in words)
        if any(cells.str.contains(dialect.quote, literal=True).any() for cells in words):
            return None  # only the csv module is trusted with a quote inside a value
        if frame.to_series(-1).has_nulls() and not self._all_full(text, data, frame, words):
            return None
        lines = self.line + np.cumsum(heights) - heights
        self.line += int(heights.sum())
        return Cut(Block(self._with_decimals(frame), lines), {})

    def _parse(self, data: bytes) -> pl.DataFrame | None:
        floats = dict.fromkeys(self.decimals if self.parse_decimals else (), pl.Float64)
        try:
            return pl.read_csv(
                data,
                has_header=False,
                schema=self.as_text | floats,
                separator=self.dialect.delimiter,
                quote_char=self.dialect.quote,
            )
        except pl.exceptions.PolarsError:
            self.parse_decimals = False  # a word such as NA is among them
            return self._parse(data) if floats else None

    def _all_full(
        self, text: str, data: bytes, frame: pl.DataFrame, words: list[pl.Series]
    ) -> bool:
        """polars pads a short row with gaps, so count the separators."""
        delimiter = self.dialect.delimiter
        found = np.count_nonzero(np.frombuffer(data, np.uint8) == ord(delimiter))
        found -= sum(int(_occurrences(cells, delimiter).sum()) for cells in words)
        if found == len(frame) * (frame.width - 1):
            return True
        empty = text.removesuffix("\n").split("\n").count("")
        return not words and found == (len(frame) - empty) * (frame.width - 1)

    def _split_any(self, text: str) -> Cut:
        least, most = self.heading.width, len(self.heading.names)
        lines, rows, ragged = [], [], {}
        for line, cells in self.dialect.records(text, self.line):
            if len(cells) != most:
                if len(cells) < least or "".join(cells[most:]).strip():
                    ragged[line] = len(cells)
                kept = cells[:most] if "".join(cells[:most]).strip() else cells[-most:]
                cells = kept + [""] * (most - len(cells))
            lines.append(line)
            rows.append(cells)
        self.line += text.count("\n")
        columns = zip(*rows, strict=True)
        frame = pl.DataFrame(dict(zip(self.as_text, columns, strict=True)), schema=self.as_text)
        return Cut(Block(self._with_decimals(frame[:-1]), np.array(lines[:-1], np.int64)), ragged)

    def _with_decimals(self, frame: pl.DataFrame) -> pl.DataFrame:
        """Numbers take less room than their text, so convert them before blocks pile up."""
        texts = [frame[name] for name in self.decimals if frame[name].dtype == pl.String]
        numbers = [plain_numbers(cells, ".") for cells in texts]
        return frame.with_columns(column for column in numbers if column is not None)


def _occurrences(cells: pl.Series, character: str) -> np.ndarray:
    return cells.str.count_matches(character, literal=True).fill_null(0).to_numpy()
