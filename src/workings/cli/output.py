"""Results go to stdout and notes to stderr. No text from a user's file can drive the terminal."""

import json
import math
import sys
from collections.abc import Mapping
from typing import Any, TextIO

from workings.files import PathLike, replacing


def note(text: str) -> None:
    """Tell the user something that is not the result."""
    _print(text, sys.stderr)


def show(result: object) -> None:
    """Print a result for people: a string, or a `Document`."""
    if sys.stdout.isatty() and hasattr(result, "__rich_console__"):  # its text is already inert
        from rich.console import Console

        Console().print(result, soft_wrap=True)
    else:
        _print(str(result).rstrip("\n"), sys.stdout)


def show_json(result: Any) -> None:
    """Print a result for scripts. NumPy values are taken, and NaN or infinity becomes null."""
    print(json.dumps(_plain(result), indent=2, allow_nan=False, default=str))


def emit(text: str, path: PathLike | None = None) -> None:
    """Write text that a program will read, as UTF-8, to a file or else to stdout."""
    if path is not None:
        with replacing(path) as stream:
            stream.write(text.encode())
    elif sys.stdout.isatty():
        _print(text, sys.stdout, end="")
    else:
        sys.stdout.flush()
        sys.stdout.buffer.write(text.encode())


def _print(text: str, stream: TextIO, end: str = "\n") -> None:
    from workings.document.blocks import inert

    encoding = stream.encoding or "utf-8"
    shown = (
        "\n".join(map(inert, text.split("\n")))
        .encode(encoding, "backslashreplace")
        .decode(encoding)
    )
    print(shown, file=stream, end=end, flush=True)


def _plain(value: Any) -> Any:
    if hasattr(value, "tolist"):
        value = value.tolist()
    if isinstance(value, Mapping):
        return {str(key): _plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_plain(item) for item in value]
    return None if isinstance(value, float) and not math.isfinite(value) else value
