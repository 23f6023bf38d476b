"""What a DATA argument names: a file, a part of one, a sample or standard input."""

import os
from pathlib import Path
from typing import NamedTuple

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
    return Source(name, Path(name))
