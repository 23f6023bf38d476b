"""Counts and lists in words."""

from collections.abc import Sequence
from typing import Any


def counted(count: Any, noun: str, plural: str = "") -> str:
    return f"{count:,} {noun if count == 1 else plural or noun + 's'}"


def listed(items: Sequence[Any], most: int = 8, word: str = "and") -> str:
    """``a, b and c``, or ``a, b and 12 more``. Semicolons part items that have commas."""
    names = [str(item) for item in items[:most]]
    comma = "; " if any(", " in name for name in names) else ", "
    names += [f"{len(items) - most:,} more"] * (len(items) > most)
    return f" {word} ".join(filter(None, [comma.join(names[:-1]), *names[-1:]]))


def quoted(items: Sequence[Any], most: int = 8) -> str:
    """``'a', 'b' and 'c'``, for users' names and labels."""
    return listed([repr(item) for item in items], most)
