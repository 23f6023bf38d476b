"""Results go to stdout and notes to stderr. No text from a user's file can drive the terminal."""

import json
import math
import re
import sys
from collections.abc import Mapping
from typing import Any, TextIO

from workings.files import PathLike, replacing

# Control characters other than tab and newline, and the marks that reverse the text after them.
_ACTIVE = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")


def printable(text: str) -> str:
    """The text with each control character spelt as its escape."""
    return _ACTIVE.sub(lambda found: ascii(found[0])[1:-1], text)


def note(text: str) -> None:
    """Tell the user something that is not the result."""
    _print(text, sys.stderr)


def show(result: object) -> None:
    """Print a result for people: a string, or a `Document`."""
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
    encoding = stream.encoding or "utf-8"
    shown = printable(text).encode(encoding, "backslashreplace").decode(encoding)
    print(shown, file=stream, end=end, flush=True)


def _plain(value: Any) -> Any:
    if hasattr(value, "tolist"):
        value = value.tolist()
    if isinstance(value, Mapping):
        return {str(key): _plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_plain(item) for item in value]
    return None if isinstance(value, float) and not math.isfinite(value) else value
