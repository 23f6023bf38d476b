"""Weka's ARFF, dense or sparse."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import islice
from typing import IO, Any

import arff
import polars as pl

from workings.errors import DataError
from workings.readers.columns.dates import plainest
from workings.readers.opened import Opened, block_rows, in_sequence, parsing
from workings.readers.request import Request

_STRING = r"""(?:'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*")"""
_UP_TO_COMMENT = re.compile(rf"""(?:{_STRING}|[^%'"])*(?=%)""")
_ATTRIBUTE = re.compile(rf"(?i)@attribute\s+({_STRING}|[^\s{{]+)\s*(.*)")
_JAVA_FIELDS = {
    **{"yyyy": "%Y", "yy": "%y", "MMMM": "%B", "MMM": "%b", "MM": "%m", "M": "%m", "dd": "%d"},
    **{"d": "%d", "HH": "%H", "H": "%H", "hh": "%I", "h": "%I", "mm": "%M", "ss": "%S"},
    **{"SSS": "%3f", "a": "%p", "Z": "%z", "XXX": "%:z", "EEE": "%a"},
}


def open_arff(stream: IO[bytes], request: Request) -> Opened:
    date_formats: dict[int, str] = {}
    lines = _Lines(stream)
    with lines.parsing():
        content = arff.load(_plain_lines(lines, date_formats), return_type=arff.DENSE_GEN)
    schema = {
        name: pl.Float64 if kind == "NUMERIC" else pl.String for name, kind in content["attributes"]
    }
    request.check_size(1, len(schema))
    return Opened(list(schema), in_sequence(_frames(lines, content["data"], schema, date_formats)))


class _Lines:
    """The lines of a file, counted, since liac-arff loses count when it reads lazily."""

    def __init__(self, stream: IO[bytes]) -> None:
        self.stream, self.count = stream, 0

    def __iter__(self) -> Iterator[str]:
        for line in self.stream:
            self.count += 1
            yield line.decode()

    @contextmanager
    def parsing(self) -> Iterator[None]:
        with parsing("ARFF"):
            try:
                yield
            except arff.ArffException as error:  # its own str() fails on a value with a % in it
                raise ValueError(error.message.replace("%d", str(self.count))) from None


def _plain_lines(lines: _Lines, date_formats: dict[int, str]) -> Iterator[str]:
    """Lines as liac-arff takes them: it knows no dates or trailing comments, and it rounds
    "integer" values, which to Weka are any numbers."""
    position = 0
    for line in lines:
        if "%" in line and (code := _UP_TO_COMMENT.match(line)):
            line = code[0]
        line = line.strip()
        if attribute := _ATTRIBUTE.match(line):
            name, kind = attribute.groups()
            if kind.lower().startswith("date"):
                pattern = kind[4:].strip()
                pattern = pattern[1:-1] if pattern[:1] in "'\"" else pattern
                date_formats[position] = _strftime(pattern or "yyyy-MM-dd'T'HH:mm:ss")
                kind = "string"
            kind = re.sub(r"(?i)^(integer|real|numeric)\b.*", "numeric", kind)
            line, position = f"@attribute {name} {kind}", position + 1
        elif line.lower().startswith("@relation"):
            line = "@relation unused"
        yield line


def _strftime(java: str) -> str:
    def convert(found: re.Match[str]) -> str:
        return _JAVA_FIELDS.get(found[0], found[0].strip("'"))

    return re.sub(r"'[^']*'|([a-zA-Z])\1*", convert, java)


def _frames(
    lines: _Lines, rows: Iterator[list[Any]], schema: dict[str, Any], date_formats: dict[int, str]
) -> Iterator[pl.DataFrame]:
    with lines.parsing():
        while batch := list(islice(rows, block_rows(len(schema)))):
            frame = pl.DataFrame(batch, schema=schema, orient="row")
            dates = [_dates(frame.to_series(j), form) for j, form in date_formats.items()]
            yield frame.with_columns(dates)


def _dates(cells: pl.Series, form: str) -> pl.Series:
    moments = cells.str.to_datetime(form, time_unit="us", strict=False).dt.replace_time_zone(None)
    if len(bad := cells.filter(moments.is_null()).drop_nulls()):
        raise DataError(f"Column {cells.name!r} has {bad[0]!r}, which is not in its date format.")
    return plainest(moments)
