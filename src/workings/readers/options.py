"""Overrides for the reader's decisions."""

import codecs
from dataclasses import dataclass
from typing import Literal

from workings.errors import SettingError

Mark = Literal[".", ","]
DateOrder = Literal["day-first", "month-first"]
Case = Literal["merge", "keep"]

SEPARATOR_NAMES = {"comma": ",", "semicolon": ";", "tab": "\t", "bar": "|", "space": " "}
_CHOICES = {
    "header": (True, False),
    "decimal": (".", ","),
    "dates": ("day-first", "month-first"),
    "case": ("merge", "keep"),
}


@dataclass(frozen=True, kw_only=True)
class ReadOptions:
    """The keywords of `read_table`. None, or nothing, leaves a decision to the reader."""

    drop: tuple[str, ...] = ()
    number: tuple[str, ...] = ()
    category: tuple[str, ...] = ()
    date: tuple[str, ...] = ()
    missing: tuple[str, ...] = ()
    header: bool | None = None
    skip: int | None = None
    skip_end: int | None = None
    separator: str | None = None
    decimal: Mark | None = None
    dates: DateOrder | None = None
    case: Case | None = None
    encoding: str | None = None

    def __post_init__(self) -> None:
        for name in ("drop", "number", "category", "date", "missing"):
            given = getattr(self, name)
            listed = [given] if isinstance(given, str | int | float) else given
            object.__setattr__(self, name, tuple(map(str, listed)))
        for name, choices in _CHOICES.items():
            if (value := getattr(self, name)) is not None and value not in choices:
                raise SettingError(f"{name} must be {choices[0]!r} or {choices[1]!r}: {value!r}.")
        for name in ("skip", "skip_end"):
            if (value := getattr(self, name)) is not None and (type(value) is not int or value < 0):
                raise SettingError(f"{name} must be a whole number of at least 0; got {value!r}.")
        if self.separator is not None:
            object.__setattr__(self, "separator", _separator(self.separator))
        if self.encoding is not None:
            try:
                "".encode(codecs.lookup(self.encoding).name)
            except (LookupError, ValueError):
                raise SettingError(f"There is no text encoding {self.encoding!r}.") from None


def _separator(given: str) -> str:
    character = (SEPARATOR_NAMES | {"\\t": "\t"}).get(given, given)
    if len(character) != 1 or not character.isascii() or character in '"\r\n\0':
        raise SettingError(f"separator must be one ASCII character, tab or space; got {given!r}.")
    return character
