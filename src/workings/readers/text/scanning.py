"""Searches through megabytes of text, which NumPy does many times faster than `re` or `in`."""

from collections.abc import Callable

import numpy as np

from workings.arrays import Array
from workings.readers.text.dialect import Dialect

_SCAN_BYTES = 1 << 18  # small enough for the temporaries to stay in the cache
_TAB, _NEWLINE, _RETURN, _SPACE, _ZERO = b"\t\n\r 0"


def count(data: bytes, character: str) -> int:
    return int(np.count_nonzero(np.frombuffer(data, np.uint8) == ord(character)))


def is_plain_ascii(data: bytes) -> bool:
    """Whether every byte is from 1 to 127."""
    return bool(np.frombuffer(data, np.int8).min(initial=1) > 0)


def has_leading_zero(data: bytes, dialect: Dialect) -> bool:
    """Whether any cell begins with a 0 and another digit, as ``re.search(",0[0-9]")`` tells."""
    delimiter, quote = ord(dialect.delimiter), ord(dialect.quote)
    if data[:1] == b"0" and data[1:2].isdigit():
        return True
    edge = max(delimiter, quote)  # a rougher test takes fewer steps, and clears most files
    return _occurs(data, 3, lambda a, b, c: (a <= edge) & (b == _ZERO) & (c >= _ZERO)) and _occurs(
        data, 3, lambda a, b, c: ((a == delimiter) | (a <= quote)) & (b == _ZERO) & (c - _ZERO < 10)
    )


def has_padded_quote(data: bytes, dialect: Dialect) -> bool:
    """Whether a space stands between a separator and a quote."""
    delimiter, quote = ord(dialect.delimiter), ord(dialect.quote)
    return _SPACE in data and _occurs(
        data, 3, lambda a, b, c: (a == delimiter) & (b == _SPACE) & (c == quote)
    )


def has_lone_return(data: bytes) -> bool:
    """Whether a carriage return has something other than a newline after it."""
    return _RETURN in data and _occurs(data, 2, lambda a, b: (a == _RETURN) & (b != _NEWLINE))


def newlines(data: bytes) -> bytes:
    """Every line end as a newline."""
    if data.endswith(b"\r") or has_lone_return(data):
        return data.replace(b"\r\n", b"\n").replace(b"\r", b"\n")
    return data.replace(b"\r", b"") if _RETURN in data else data  # one byte is quicker to find


def delimited(data: bytes, dialect: Dialect) -> bytes:
    """`Dialect.delimited` for bytes. Plain ASCII is not taken apart into words.

    A line ends in a newline, or in CRLF where polars can be left to take that off.
    """
    if dialect.separator != " ":
        is_plain = _RETURN not in data or not (
            ord(dialect.quote) in data or data.endswith(b"\r") or has_lone_return(data)
        )
        return data if is_plain else newlines(data)
    data = newlines(data)
    if (
        dialect.spans
        or ord(dialect.quote) in data
        or not data.isascii()
        or _occurs(data, 1, lambda a: (a < _SPACE) & (a != _NEWLINE) & (a != _TAB))
    ):
        return dialect.delimited(data.decode()).encode()
    data = data.replace(b"\t", b" ").strip(b" ")
    if not _occurs(data, 2, lambda a, b: (a <= _SPACE) & (b <= _SPACE)):
        return data
    codes = np.frombuffer(data, np.uint8)
    codes = codes[np.append(True, (codes[1:] != _SPACE) | (codes[:-1] > _SPACE))]
    return codes.tobytes().replace(b" \n", b"\n")


def _occurs(data: bytes, length: int, test: Callable[..., Array]) -> bool:
    """Whether some run of `length` bytes passes the test, which gets an array for each place."""
    codes = np.frombuffer(data, np.uint8)
    runs = len(codes) - length + 1
    for start in range(0, runs, _SCAN_BYTES):
        stop = min(start + _SCAN_BYTES, runs)
        if test(*(codes[start + k : stop + k] for k in range(length))).any():
            return True
    return False
