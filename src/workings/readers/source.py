"""What a DATA argument names: a file, a part of one, a sample or standard input."""

import os
import shutil
import sys
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, nullcontext
from pathlib import Path
from typing import NamedTuple

from workings.errors import DataError
from workings.files import PathLike

STDIN = "-"
SAMPLE = "sample:"


class Source(NamedTuple):
    """`path` is None for a sample, which `part` then names, and for standard input."""

    name: str
    path: Path | None
    part: str | None = None


def locate(data: PathLike) -> Source:
    """A file's own name wins over reading its colon as FILE:PART."""
    name = os.fspath(data)
    if data == STDIN:
        return Source("standard input", None)
    if not os.path.exists(name):  # noqa: PTH110 - unlike Path.exists, it never raises
        if name.startswith(SAMPLE):
            return Source(name, None, name.removeprefix(SAMPLE))
        file, _, part = name.rpartition(":")
        if os.path.isfile(file):  # noqa: PTH113
            return Source(name, Path(file), part)
    return Source(name, Path(name).expanduser() if name.startswith("~/") else Path(name))


@contextmanager
def on_disk(source: Source) -> Iterator[Path]:
    """A file that can be read more than once: a pipe is copied to a temporary one."""
    if source.path is not None and source.path.is_file():
        yield source.path
        return
    with (
        source.path.open("rb") if source.path else nullcontext(sys.stdin.buffer) as pipe,
        tempfile.TemporaryDirectory() as folder,
    ):
        copy = Path(folder, "input")
        with copy.open("wb") as stream:
            shutil.copyfileobj(pipe, stream)
        yield copy


def choose_part(part: str | None, parts: Sequence[str], noun: str, file: str) -> str:
    """The variable or sheet that was named, or the only one."""
    if part in parts or (part is None and len(parts) == 1):
        return part or parts[0]
    if not parts:
        raise DataError(f"The file holds no {noun}s.")
    problem = f"It holds {len(parts)} {noun}s" if part is None else f"There is no {noun} {part!r}"
    listed = ", ".join(parts[:50]) + (", ..." if len(parts) > 50 else "")
    raise DataError(f"{problem}. Name one of {listed}, as in {file}:{parts[0]}")
