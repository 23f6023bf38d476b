"""Cut stretches of text into cells.

Python's `csv` module defines how a line is split. A stretch that is regular, as nearly all are,
goes to polars instead, which gives the same cells and parses bare numbers as it goes.
"""

from collections import deque
from collections.abc import Collection, Iterable, Iterator, Mapping
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Any, NamedTuple

import numpy as np
import polars as pl

from workings.arrays import Ints
from workings.readers.columns.numbers import plain_numbers
from workings.readers.grid.body import Cut, blank_rows, without_blanks
from workings.readers.grid.heading import Heading
from workings.readers.opened import Block, is_text
from workings.readers.options import Mark
from workings.readers.request import Request
from workings.readers.text.dialect import Dialect
from workings.readers.text.scanning import (
    count,
    delimited,
    has_leading_zero,
    has_padded_quote,
    newlines,
)

_Parsed = tuple[pl.DataFrame, Ints]  # the rows, and the lines above each and above the end
_AHEAD = 3


class Numeric(NamedTuple):
    """The columns that began with bare numbers, and the word that stood for their gaps."""

    marks: Mapping[str, Mark | None]  # None for whole numbers
    gap_word: str | None = None

    def without(self, names: Collection[str]) -> "Numeric":
        return self._replace(marks={n: mark for n, mark in self.marks.items() if n not in names})


class Splitter:
    """Splits consecutive stretches, counting lines. A column that it cannot parse stays text."""

    def __init__(
        self, dialect: Dialect, heading: Heading, numeric: Numeric, request: Request
    ) -> None:
        self.dialect, self.heading, self.numeric, self.request = dialect, heading, numeric, request
        self.line = heading.body[0].line
        self.as_text: dict[str, Any] = dict.fromkeys(heading.names, pl.String())
        self.respelt: set[str] = set()  # columns whose whole numbers may have hidden a + or an NA

    def split(self, stretches: Iterable[bytes]) -> Iterator[Cut]:
        """Stretches are parsed a few ahead, so that polars works while the next is being read."""
        with ThreadPoolExecutor(_AHEAD) as pool:
            waiting: deque[tuple[bytes, Future[_Parsed | None]]] = deque()
            for data in stretches:
                data = delimited(data, self.dialect)
                waiting.append((data, pool.submit(self._split_regular, data, self.numeric)))
                if len(waiting) > _AHEAD:
                    yield self._finish(*waiting.popleft())
            while waiting:
                yield self._finish(*waiting.popleft())

    def _finish(self, data: bytes, attempt: Future[_Parsed | None]) -> Cut:
        if (parsed := attempt.result()) is None:
            block, ragged = self._split_any(newlines(data).decode())
        else:
            frame, starts = parsed
            block, ragged = Block(frame, self.line + starts[:-1]), {}
            self.line += int(starts[-1])
        frame, lines = without_blanks(block, self.request)
        frame = self._with_numbers(frame)
        whole = [cells for cells in frame if cells.dtype == pl.Int64]
        signed = bool(whole) and b"+" in data
        self.respelt.update(cells.name for cells in whole if signed or cells.has_nulls())
        return Cut(Block(frame, lines), ragged)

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
        columns = dict(zip(self.as_text, zip(*rows, strict=True), strict=True))
        return Cut(Block(pl.DataFrame(columns, schema=self.as_text), np.array(lines)), ragged)

    def _split_regular(self, data: bytes, numeric: Numeric) -> _Parsed | None:
        dialect = self.dialect
        quoted = ord(dialect.quote) in data
        if dialect.escape or (quoted and has_padded_quote(data, dialect)):
            return None
        frame = self._parse_numbers(data, numeric)
        if frame is None and (frame := self._parse(data, self.as_text)) is None:
            return None
        words = [cells for cells in frame if is_text(cells)] if quoted else []
        inside = pl.concat(words).str.join("").item() if words else ""  # one search, not many
        if dialect.quote in inside and not _quoted_by_the_book(data, dialect):
            return None  # only the csv module is trusted with a stray quote
        if frame.to_series(-1).has_nulls() and not self._all_full(data, frame, inside, bool(words)):
            return None
        starts = np.arange(len(frame) + 1)
        if "\n" in inside:
            breaks = (cells.str.count_matches("\n", literal=True).fill_null(0) for cells in words)
            starts[1:] += np.cumsum(sum(n.to_numpy() for n in breaks), dtype=np.int64)
        return frame, starts

    def _parse_numbers(self, data: bytes, numeric: Numeric) -> pl.DataFrame | None:
        marks, gap_word = numeric
        # polars takes a point even when told of decimal commas, and drops leading zeros.
        comma = "," in marks.values() and self.dialect.delimiter != "," and b"." not in data
        whole = None in marks.values() and not has_leading_zero(data, self.dialect)
        types = {"," if comma else ".": pl.Float64()} | ({None: pl.Int64()} if whole else {})
        if not (numbers := {name: types[mark] for name, mark in marks.items() if mark in types}):
            return None
        gaps = dict.fromkeys(numbers, gap_word) if gap_word else None
        frame = self._parse(data, self.as_text | numbers, decimal_comma=comma, null_values=gaps)
        if frame is not None and gap_word and blank_rows(frame).any():
            return None  # a row of NAs is not an empty row
        return frame

    def _parse(self, data: bytes, schema: dict[str, Any], **form: Any) -> pl.DataFrame | None:
        quote = self.dialect.quote if ord(self.dialect.quote) in data else None  # None is quicker
        form |= {"separator": self.dialect.delimiter, "quote_char": quote}
        try:
            return pl.read_csv(data, has_header=False, schema=schema, **form)
        except pl.exceptions.PolarsError:
            return None

    def _all_full(self, data: bytes, frame: pl.DataFrame, inside: str, quoted: bool) -> bool:
        """polars pads a short row with gaps, so count the separators."""
        delimiter = self.dialect.delimiter
        found = count(data, delimiter) - inside.count(delimiter)
        if found == len(frame) * (frame.width - 1):
            return True
        empty = newlines(data).removesuffix(b"\n").split(b"\n").count(b"")
        return not quoted and found == (len(frame) - empty) * (frame.width - 1)

    def _with_numbers(self, frame: pl.DataFrame) -> pl.DataFrame:
        """Numbers take less room than their text, so convert them before blocks pile up."""
        marks = self.numeric.marks
        text = [cells for cells in map(frame.get_column, marks) if is_text(cells)]
        numbers = {cells.name: plain_numbers(cells, marks[cells.name]) for cells in text}
        # A column that has more than bare numbers would make polars fail on later stretches too.
        if mixed := {name for name, column in numbers.items() if column is None}:
            self.numeric = self.numeric.without(mixed)
        parsed = [column for column in numbers.values() if column is not None]
        return frame.with_columns(parsed) if parsed else frame


def _quoted_by_the_book(data: bytes, dialect: Dialect) -> bool:
    quote, ends = dialect.quote, f"\\x{ord(dialect.delimiter):02x}\n"
    cell = f"(?:{quote}(?:[^{quote}]|{quote}{quote})*{quote}|[^{quote}{ends}]*)"
    return pl.Series([data.decode()]).str.contains(f"^{cell}(?:[{ends}]{cell})*$").item()
