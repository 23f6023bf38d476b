"""Bytes to text."""

import codecs
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import IO, TextIO

import chardet

from workings import threads
from workings.errors import DataError
from workings.readers.request import Request
from workings.readers.text.scanning import has_lone_return, is_plain_ascii

_ENCODINGS = ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "cp1252"]
_SAMPLE_BYTES = 1 << 20


def _open_text(path: Path, request: Request) -> TextIO:
    """The file as text, with any line end read as a newline."""
    encoding = request.options.encoding or _detect(path)
    if encoding is None:
        raise DataError(
            "It is neither text nor a format that can be read (xlsx, Parquet, .npy, .npz, .mat). "
            "Unpack it if it is compressed; if it is text, give --encoding."
        )
    request.decide(f"The text is {encoding} (--encoding overrides).")
    return path.open(encoding=encoding)


@contextmanager
def open_utf8(path: Path, request: Request) -> Iterator[IO[bytes]]:
    """The file as UTF-8 whose lines end in a newline: itself if it is that, or else a copy."""
    with _open_text(path, request) as text, path.open("rb") as stream:
        start = stream.read(_SAMPLE_BYTES)
        is_utf8 = codecs.lookup(text.encoding).name.startswith("utf-8")
        if is_utf8 and not has_lone_return(start):
            stream.seek(len(codecs.BOM_UTF8) * start.startswith(codecs.BOM_UTF8))
            yield stream
            return
        with tempfile.TemporaryFile() as copy:
            shutil.copyfileobj(text, codecs.getwriter("utf-8")(copy))
            copy.seek(0)
            yield copy


def _detect(path: Path) -> str | None:
    spans = threads.spans(path.stat().st_size, 16 * _SAMPLE_BYTES)
    if not (sample := next(filter(None, threads.run(partial(_sample, path), spans)), None)):
        return "utf-8"
    return chardet.detect(sample, include_encodings=_ENCODINGS, max_bytes=len(sample))["encoding"]


def _sample(path: Path, span: tuple[int, int]) -> bytes | None:
    """ASCII says nothing of the encoding, so the sample is the first stretch that has more."""
    with path.open("rb") as stream:
        stream.seek(span[0])
        stretches = (stream.read(_SAMPLE_BYTES) for _ in range(*span, _SAMPLE_BYTES))
        return next((s for s in stretches if not is_plain_ascii(s)), None)
