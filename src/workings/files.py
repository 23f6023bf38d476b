"""Write an output whole or not at all, and never over an input."""

import os
import shutil
import uuid
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

from workings.errors import SettingError

PathLike = str | os.PathLike[str]


def check_output(path: PathLike, inputs: Iterable[PathLike] = ()) -> None:
    """Refuse, before any work is done, an output that cannot or must not be written."""
    target = Path(path)
    if target.is_dir():
        raise SettingError(f"{target} is a folder; name a file to write.")
    if not target.parent.is_dir():
        raise SettingError(f"Cannot write {target}: there is no folder {target.parent}.")
    if target.exists() and any(Path(p).exists() and target.samefile(p) for p in inputs):
        raise SettingError(f"{target} is an input of this command; choose another output name.")


@contextmanager
def replacing(path: PathLike) -> Iterator[BinaryIO]:
    """Open a scratch file that takes the place of `path` only if the block succeeds."""
    check_output(path)
    if Path(path).exists() and not Path(path).is_file():  # a pipe or device cannot be replaced
        with Path(path).open("wb") as stream:
            yield stream
        return
    target = Path(path).resolve()
    scratch = target.with_name(f".{uuid.uuid4().hex}.part")
    try:
        with scratch.open("xb") as stream:
            if target.exists():
                shutil.copymode(target, scratch)
            yield stream
        scratch.replace(target)
    finally:
        scratch.unlink(missing_ok=True)
